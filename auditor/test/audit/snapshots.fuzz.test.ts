import { readFileSync } from 'node:fs';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Ledger } from '../../src/ledger/ledger.ts';
import { encodeSnapshot, restoreLedger, Snapshots } from '../../src/state/snapshot.ts';
import { WholeView } from '../../src/view/whole-view.ts';
import { Script } from './script.ts';

const sample = (name: string) =>
  readFileSync(`${import.meta.dirname}/../fixtures/v1/${name}`, 'utf8');
const stored = JSON.parse(sample('audit-snapshot.json'));
const record = (label: string | Buffer, value: Buffer) => ({
  value,
  headers: [{ key: 'snapshot', value: Buffer.from(label) }],
});
const value = Buffer.from(stored.value, 'base64');

test('the stored samples of a snapshot and a finding of version 1 are read', () => {
  const snapshots = new Snapshots('reports');
  snapshots.add(record(JSON.stringify(stored.label), value));
  const view = new WholeView(1, snapshots, new Map());
  view.addStoredFinding({ value: Buffer.from(sample('audit-finding.json')) } as never);
  expect(view.partitions()[0].groups[0].ranges[1]).toEqual({
    begin: 10,
    end: 20,
    verdict: 'skipped',
    reason: 'seek',
  });
  expect(
    view
      .findings()
      .map(({ state }) => state)
      .sort(),
  ).toEqual(['acknowledged', 'open']);
  expect(restoreLedger(0, 1, snapshots.of(0)!).current('billing', 0)?.highWatermark).toBe(100);
});

test('an auditor of a later version takes the snapshot of version 1 through each migration', () => {
  const step = (name: string) => ({
    head: (head) => ({ ...head, next: head.next * 10 }),
    history: (history) => ({ ...history, topic: `${history.topic}.${name}` }),
  });
  const restored = (version: number, migrations) => {
    const snapshots = new Snapshots('reports', undefined, migrations);
    snapshots.add(record(JSON.stringify({ ...stored.label, version }), value));
    const ledger = restoreLedger(0, 1, snapshots.of(0)!);
    return [ledger.next, [...ledger.histories()][0].topic];
  };
  const next = Number(restored(1, [])[0]);
  const migrations = [step('v2'), step('v3')];
  expect(restored(1, migrations)).toEqual([next * 100, 'billing.v2.v3']);
  expect(restored(2, migrations)).toEqual([next * 10, 'billing.v3']);
  expect(restored(3, migrations)).toEqual([next, 'billing']);
});

test('a snapshot with a wrong checksum, or with no label, is reported', () => {
  const watcher = { onNewer: vi.fn(), onDamaged: vi.fn() };
  const snapshots = new Snapshots('reports', watcher);
  snapshots.add(record(JSON.stringify(stored.label), value.subarray(1)));
  snapshots.add({ value, headers: [] });
  expect(watcher.onDamaged.mock.calls.flat()).toEqual([
    'report partition 0: the checksum is wrong',
    'the header "snapshot" is missing or not valid',
  ]);
});

test('a snapshot that is cut short, or is of another report topic, leaves the one before it', () => {
  const script = new Script();
  const snapshots = new Snapshots('reports');
  const add = (records) => records.forEach((each) => snapshots.add(each));
  add(encodeSnapshot(script.ledger, 'reports', 0));
  for (let partition = 1; partition < 4000; partition++) script.log(0, 1, { partition });
  const large = encodeSnapshot(script.ledger, 'reports', 1);
  const histories = () => [...restoreLedger(0, 1, snapshots.of(0)!).histories()].length;
  add(large.slice(0, -1));
  add(encodeSnapshot(script.ledger, 'other', 1));
  expect([large.length > 1, histories()]).toEqual([true, 1]);
  add(large);
  expect(histories()).toBe(4000);
});

test('a damaged snapshot is passed over, and the view is still served', async () => {
  const label = Buffer.from(JSON.stringify(stored.label));
  await fc.assert(
    fc.property(fc.boolean(), fc.nat(), fc.integer({ min: 1, max: 255 }), (inLabel, at, flip) => {
      const [own, bytes] = [Buffer.from(label), Buffer.from(value)];
      const damaged = inLabel ? own : bytes;
      damaged[at % damaged.length] ^= flip;
      const snapshots = new Snapshots('reports');
      snapshots.add(record(own, bytes));
      const ranges = new WholeView(1, snapshots, new Map()).partitions()[0]?.groups[0].ranges;
      expect([undefined, 4]).toContain(ranges?.length);
    }),
  );
});

test('no order or value of well-formed reports stops the ledger', async () => {
  const script = new Script();
  script.skip();
  script.rounds(3);
  const reports = script.lines.map((line) => JSON.parse(line));
  const number = fc.oneof(fc.nat(120), fc.constantFrom(-1, 2 ** 40, 2 ** 53 - 1));
  const change = fc.dictionary(
    fc.constantFrom('offset_begin', 'offset_end', 'count', 'time', 'skipped_from', 'leader_epoch'),
    number,
    { maxKeys: 2 },
  );
  const variant = fc.constantFrom(
    {},
    {},
    { state: 'deleted' },
    { topic_id: 'Ag' },
    { topic_id: undefined },
    { policy: undefined },
    { bounds: undefined },
    { tier: 'broker', leader_epoch: 0 },
    { group: 'warehouse', parts: undefined },
  );
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom(...reports), change, variant), {
        maxLength: 24,
        size: 'max',
      }),
      (steps) => {
        const ledger = new Ledger(0, 1);
        for (const [sequence, [report, ...changes]] of steps.entries()) {
          ledger.apply(
            sequence,
            parseReport(JSON.stringify(Object.assign({ ...report, sequence }, ...changes))),
          );
        }
        expect(ledger.next).toBe(steps.length);
      },
    ),
  );
});
