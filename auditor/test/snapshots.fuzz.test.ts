import { crc32, zstdCompressSync } from 'node:zlib';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Ledger, newPartition } from '@kafka-gatekeeper/ledger';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import {
  decodeSnapshot,
  encodeSnapshot,
  restoreLedger,
} from '../../packages/stored/src/snapshot/snapshot.ts';
import { Snapshots } from '../src/state/snapshots.ts';
import { WholeView } from '../src/view/whole-view.ts';
import { findingRecord, sample, snapshotRecord } from './stored.ts';

const REPORTS = { topicId: 'reports', partitions: 1 };
const first = JSON.parse(sample('audit-snapshot.json'));

function watched() {
  const watcher = { onNewer: vi.fn(), onDamaged: vi.fn() };
  return { snapshots: new Snapshots(REPORTS, watcher), damage: watcher.onDamaged.mock.calls };
}

function ledgerOf(partitions: number): Ledger {
  const ledger = new Ledger(0, 1);
  for (let at = 0; at < partitions; at++)
    ledger.restore(newPartition('billing', at, { at: 0, clock: 0 }));
  return ledger;
}

const recordsOf = (snapshots: Snapshots, encoded, slot: number) =>
  snapshots.recordsOf(encoded, { shard: 0, slot, time: 0 });
const partitionsIn = (snapshots: Snapshots) =>
  snapshots.open(0, ({ own }) => [...own.partitions].length);

test('a snapshot with a wrong checksum, or with no label, is reported', () => {
  const { snapshots, damage } = watched();
  const record = snapshotRecord(first);
  snapshots.add({ ...record, value: record.value.subarray(1) });
  snapshots.add({ ...record, headers: [] });
  expect(damage.flat()).toEqual([
    'report partition 0: the checksum is wrong',
    'the header "snapshot" is missing or not valid',
  ]);
});

test('a snapshot that is cut short leaves the one before it', () => {
  const snapshots = new Snapshots(REPORTS);
  const add = (records) => records.forEach((each) => snapshots.add(each));
  add(recordsOf(snapshots, encodeSnapshot(ledgerOf(1)), 0));
  const large = recordsOf(snapshots, encodeSnapshot(ledgerOf(4000)), 1);
  add(large.slice(0, -1));
  expect([large.length > 1, partitionsIn(snapshots)]).toEqual([true, 1]);
  add(large);
  expect(partitionsIn(snapshots)).toBe(4000);
});

test('a partition that is larger than a chunk comes back whole, between its neighbours', () => {
  const ledger = ledgerOf(3);
  [...ledger.partitions()][1].topicId = 'é\n'.repeat(400_000);
  expect([...decodeSnapshot(encodeSnapshot(ledger)).partitions]).toEqual([...ledger.partitions()]);
});

test('a snapshot that does not fit its schema gives way to the one before it, and the field is named', () => {
  const { snapshots, damage } = watched();
  const broken = ledgerOf(2);
  [...broken.partitions()][1].groups = [{ name: 7 }];
  for (const [slot, ledger] of [ledgerOf(1), broken].entries())
    snapshots.add(recordsOf(snapshots, encodeSnapshot(ledger), slot)[0]);
  expect(partitionsIn(snapshots)).toBe(1);
  expect(damage.flat()).toEqual([expect.stringMatching(/^report partition 0: groups\.0\.name: /)]);
});

test('a reader that fails for a reason of its own costs no snapshot', () => {
  const { snapshots, damage } = watched();
  snapshots.add(snapshotRecord(first));
  expect(() => snapshots.open(0, () => expect.unreachable('a bug'))).toThrow('a bug');
  expect([partitionsIn(snapshots), damage]).toEqual([1, []]);
});

test('a damaged snapshot is passed over, and the view is still served', async () => {
  await fc.assert(
    fc.property(fc.boolean(), fc.nat(), fc.integer({ min: 1, max: 255 }), (inLabel, at, flip) => {
      const record = snapshotRecord(first);
      const damaged = inLabel ? record.headers[0].value : record.value;
      damaged[at % damaged.length] ^= flip;
      const snapshots = new Snapshots(REPORTS);
      snapshots.add(record);
      const ranges = new WholeView(1, snapshots, new Map()).partitions()[0]?.groups[0].ranges;
      expect([undefined, 4]).toContain(ranges?.length);
    }),
  );
});

test('any JSON under a right checksum counts as damage', async () => {
  await fc.assert(
    fc.property(fc.constantFrom(1, 2), fc.json({ maxDepth: 1 }), (version, json) => {
      const bytes = zstdCompressSync(json);
      const label = { ...first.label, version, shards: 1, generation: 1, crc32: crc32(bytes) };
      const { snapshots, damage } = watched();
      snapshots.add(snapshotRecord({ label, value: bytes }));
      expect([partitionsIn(snapshots), damage.length]).toEqual([undefined, 1]);
    }),
  );
});

test('the view has 5,000 closed findings, and then the oldest go', () => {
  const closed = JSON.parse(sample('audit-finding.json'));
  const view = new WholeView(1, new Snapshots(REPORTS), new Map());
  const add = (foundAt: number) =>
    view.addStoredFinding(findingRecord({ ...closed, id: `${foundAt}`, foundAt }));
  const kept = () => [view.findings().length, view.findings().at(-1)!.id];
  for (let at = 1; at <= 5000; at++) add(at);
  expect(kept()).toEqual([5000, '1']);
  add(5001);
  expect(kept()).toEqual([5000, '2']);
});

test('a resolved finding stays in view while the findings topic catches up', () => {
  const stored = JSON.parse(sample('audit-finding.json'));
  const view = new WholeView(1, new Snapshots(REPORTS), new Map());
  view.addFinding({ ...stored, state: 'resolved' });
  for (const state of ['open', 'acknowledged', 'resolved']) {
    view.addStoredFinding(findingRecord({ ...stored, state }));
    expect(view.findings()).toMatchObject([{ id: stored.id, state: 'resolved' }]);
  }
});

test('a later note stays in view while the findings topic catches up', () => {
  const stored = JSON.parse(sample('audit-finding.json'));
  const noted = { ...stored, laterAcknowledgements: [{ by: 'bob', at: 1, note: 'told finance' }] };
  const view = new WholeView(1, new Snapshots(REPORTS), new Map());
  view.addStoredFinding(findingRecord(noted));
  view.addStoredFinding(findingRecord(stored));
  expect(view.findings()).toMatchObject([{ laterAcknowledgements: [{ note: 'told finance' }] }]);
});

/** Well-formed reports of every kind, whose values need not make sense together. */
function anyFact() {
  const offset = fc.oneof(
    { arbitrary: fc.nat(40), weight: 9 },
    fc.constantFrom(2 ** 40, 2 ** 53 - 1),
  );
  const oneOf = fc.constantFrom;
  const [small, flag] = [fc.nat(3), fc.boolean()];
  const few = (item) => fc.array(item, { maxLength: 2 });
  const group = oneOf('warehouse', 'archive');
  const place = {
    topic: oneOf('billing'),
    topic_id: oneOf('AQ', 'AQ', 'AQ', 'Ag'),
    partition: oneOf(0),
  };
  const run = { begin: offset, parts: oneOf([[5, 5, 1]], [[10, 10, 2]]) };
  const sender = { client: fc.nat(1), connection: small };
  const stream = fc.record({
    ...sender,
    first_tick: small,
    last_tick: small,
    begin: offset,
    asked: offset,
    end: offset,
    state: oneOf('fetching', 'resting', 'closed'),
    out_of_range: flag,
    midstream: flag,
    leader_epoch: small,
    runs: few(fc.record(run)),
  });
  const position = fc.record({
    ...sender,
    tick: fc.nat(9),
    group,
    offset,
    member: oneOf('one', 'two', undefined),
    event: oneOf('lookup', 'commit', 'commit', 'transaction', 'leave'),
  });
  const traffic = fc.record({
    ...place,
    produced: few(fc.record({ ...run, client: oneOf(0) })),
    streams: few(stream),
    positions: few(position),
  });
  const bounds = fc.record({
    start: fc.nat(10),
    high_watermark: offset,
    end: offset,
    leader_epoch: fc.nat(1),
    epoch_ends: few(fc.tuple(small, offset)),
  });
  const policy = { name: 'all', owner: 'finops', groups: ['archive'], deadline_ms: 1, full: false };
  const kind = (name: string, fields = {}) => fc.record({ kind: oneOf(name), ...fields });
  const range = { offset_begin: fc.nat(20), offset_end: offset };
  return fc.oneof(
    kind('traffic', { clients: oneOf([{ id: 'a' }, { id: 'b' }]), partitions: few(traffic) }),
    kind('flush', {
      interval_ms: oneOf(0, 5000),
      topics: oneOf(['billing'], []),
      tick: small,
      blind: flag,
    }),
    kind('log', {
      ...place,
      state: oneOf('online', 'online', 'offline', 'deleted', 'unaudited'),
      bounds: fc.option(bounds, { nil: undefined }),
      policy: oneOf(policy, policy, undefined),
      committed: few(fc.tuple(group, offset)),
      all_groups: flag,
    }),
    kind('probe', { ...place, ...range, leader_epoch: fc.nat(1), found: flag }),
    kind('interval', {
      ...place,
      ...range,
      tier: oneOf('producer', 'broker', 'consumer'),
      client: oneOf('a'),
      count: small,
      summary: small,
      leader_epoch: small,
      group: oneOf('warehouse', undefined),
    }),
    kind('position', {
      ...place,
      client: oneOf('a'),
      group,
      offsets: fc.tuple(fc.oneof(offset, oneOf(-1))),
      event: oneOf('resume', 'commit', 'reset', 'provisional', 'midstream'),
    }),
    { arbitrary: kind('round'), weight: 3 },
  );
}

test('no order or value of well-formed reports stops the ledger, or leaves what cannot be stored', async () => {
  const envelope = { version: 2, guid: 'g', host: 'h', facility: '' };
  await fc.assert(
    fc.property(fc.array(anyFact(), { maxLength: 40, size: 'max' }), (facts) => {
      const ledger = new Ledger(0, 1);
      for (const [at, fact] of facts.entries()) {
        const incarnation = ['log', 'probe', 'round'].includes(fact.kind) ? 'auditor' : 'proxy';
        const report = { ...envelope, incarnation, sequence: at, time: 5000 * at, ...fact };
        ledger.apply(at, parseReport(JSON.stringify(report)));
      }
      const restored = restoreLedger(0, 1, decodeSnapshot(encodeSnapshot(ledger)));
      expect([restored.head(), ...restored.partitions()]).toEqual([
        ledger.head(),
        ...ledger.partitions(),
      ]);
    }),
  );
});
