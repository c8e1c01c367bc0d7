/**
 * The release wrote fixtures/v1/ten-topics on a real broker, with two report partitions. Beside its
 * snapshots are the reports that followed them, and what it showed before and after those.
 */
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { expect, test } from 'vitest';
import {
  decodeSnapshot,
  encodeSnapshot,
  restoreLedger,
} from '../../packages/stored/src/snapshot/snapshot.ts';
import { Snapshots } from '../src/state/snapshots.ts';
import { WholeView } from '../src/view/whole-view.ts';
import { findingRecord, sample, sampleLines, snapshotRecord } from './stored.ts';

function tenTopics() {
  const stored = sampleLines('ten-topics/snapshots.jsonl');
  const snapshots = new Snapshots({ topicId: stored[0].label.source, partitions: 2 });
  for (const each of stored) snapshots.add(snapshotRecord(each));
  const ledgers = [0, 1].map((shard) =>
    snapshots.open(shard, ({ own }) => restoreLedger(shard, 2, own)),
  );
  return { snapshots, ledgers };
}

function viewOf(ledgers) {
  const owned = ledgers.map((ledger) => [ledger.shard, { ledger, revisionId: 'now' }]);
  return new WholeView(2, new Snapshots({ topicId: 'none', partitions: 2 }), new Map(owned));
}

function readOn(ledgers) {
  return sampleLines('ten-topics/later-reports.jsonl').map(({ partition, offset, report }) =>
    ledgers[partition].apply(offset, parseReport(JSON.stringify(report))),
  );
}

/** What the release showed. What it called received is no longer taken as proved. */
function shownByRelease(name: string) {
  const { partitions, findings } = JSON.parse(sample(`ten-topics/${name}.json`));
  for (const range of partitions.flatMap(({ groups }) => groups.flatMap(({ ranges }) => ranges))) {
    if (['complete', 'delivered'].includes(range.verdict)) range.reason = 'earlier-method';
  }
  return { partitions, findings };
}

const rangesOf = (partitions) =>
  partitions.flatMap(({ topic, groups }) =>
    groups.map(({ group, ranges }) => [topic, group, ranges]),
  );

test('the first samples of a snapshot and a finding are read', () => {
  const snapshots = new Snapshots({ topicId: 'reports', partitions: 1 });
  snapshots.add(snapshotRecord(JSON.parse(sample('audit-snapshot.json'))));
  const view = new WholeView(1, snapshots, new Map());
  view.addStoredFinding(findingRecord(JSON.parse(sample('audit-finding.json'))));
  expect(view.partitions()[0].groups[0].ranges).toEqual([
    { begin: 0, end: 10, verdict: 'complete', reason: 'earlier-method' },
    { begin: 10, end: 20, verdict: 'skipped', reason: 'seek' },
    { begin: 20, end: 30, verdict: 'complete', reason: 'earlier-method' },
    { begin: 30, end: 100, verdict: 'pending' },
  ]);
  const states = view.findings().map(({ state }) => state);
  expect(states.sort()).toEqual(['acknowledged', 'open']);
});

test("the release's snapshots show all that the release showed", () => {
  const view = new WholeView(2, tenTopics().snapshots, new Map());
  const { partitions, findings } = shownByRelease('shown');
  expect(view.findings()).toEqual(findings);
  expect(view.partitions()).toMatchObject(partitions);
  expect(rangesOf(view.partitions())).toEqual(rangesOf(partitions));
});

test('reading on from the stored offsets finishes the work in hand, as the release did', () => {
  const { ledgers } = tenTopics();
  expect(new Set(readOn(ledgers))).toEqual(new Set(['applied']));
  const view = viewOf(ledgers);
  const { partitions, findings } = shownByRelease('shown-later');
  expect(rangesOf(view.partitions())).toEqual(rangesOf(partitions));

  const [{ topic, group, begin, end, verdict, reason }, ...earlier] = findings;
  const raised = expect.objectContaining({ topic, group, begin, end, verdict, reason });
  expect(view.findings()).toEqual([raised, ...earlier]);
  expect(ledgers.flatMap(({ changed }) => [...changed.values()])).toEqual([raised]);
});

test('a migrated ledger is stored as version 2, and goes on from there alike', () => {
  const [direct, stored] = [tenTopics().ledgers, tenTopics().ledgers].map((ledgers, again) =>
    ledgers.map((it) =>
      again ? restoreLedger(it.shard, 2, decodeSnapshot(encodeSnapshot(it))) : it,
    ),
  );
  for (const ledgers of [direct, stored]) readOn(ledgers);
  const contents = (ledgers) => ledgers.map((it) => [it.head(), [...it.partitions()]]);
  expect(contents(stored)).toEqual(contents(direct));
  expect(encodeSnapshot(stored[0]).version).toBe(2);
});
