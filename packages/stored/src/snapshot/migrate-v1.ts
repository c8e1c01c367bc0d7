/** Turns a snapshot of version 1 into today's state. */
import {
  judgeGroup,
  newPartition,
  type LedgerHead,
  type Partition,
  type Reporter,
} from '@kafka-gatekeeper/ledger';
import { union } from '@kafka-gatekeeper/ledger/ranges';
import { blockOf, addGroup, clientOf, receiptOf } from './migrate-v1-group.ts';
import * as v1 from './v1.ts';

/** Takes a snapshot's first line, and says how to read the others. */
export function fromVersion1(firstLine: unknown): {
  head: LedgerHead;
  partitionOf: (line: unknown) => Partition;
} {
  const head = headOf(v1.head.parse(firstLine));
  return { head, partitionOf: (line) => partitionOf(v1.history.parse(line), head) };
}

/** It concerns everybody, and all that came before it. */
const gapUpTo = (at: number): LedgerHead['gaps'][number] => {
  return { proxy: null, after: -2, at, advertised: '' };
};

function headOf({ next, time, blindAt, reporters: stored }: v1.Head): LedgerHead {
  const { clock, horizon } = stored;
  const reporters = stored.reporters.map(([incarnation, old], index): [string, Reporter] => {
    const { since, status, previousAt, ...kept } = old;
    const reporter: Reporter = {
      ...kept,
      // Each has had a report, so no index reaches the position that names a later reporter.
      id: index,
      seen: since,
      status: status === 'missing' ? 'silent' : status,
      cuts: status === 'other' ? [] : [[-1, previousAt]],
      advertised: '',
      silentAt: null,
    };
    return [incarnation, reporter];
  });
  const gaps = blindAt === null ? [] : [gapUpTo(blindAt)];
  return { next, base: 0, time, gaps, coverage: { clock, horizon, reporters } };
}

function partitionOf(old: v1.History, head: LedgerHead): Partition {
  const { clock, horizon } = head.coverage;
  const fetchers = old.readers.filter(({ group }) => group === null);
  const now = { at: old.stateAt, clock: old.since, horizon, time: 0 };
  const partition: Partition = {
    ...newPartition(old.topic, old.partition, now),
    topicId: old.topicId,
    state: old.state,
    policy: old.policy,
    start: old.start,
    highWatermark: old.highWatermark,
    end: old.end,
    epoch: old.epoch,
    expiries: old.expiries,
    expired: old.expired,
    produced: old.produced.map(blockOf),
    acknowledged: union(
      old.produced.filter((it) => !it.conditional && it.count === it.end - it.begin),
    ),
    confirmed: old.confirmed,
    faults: old.faults,
    unproven: old.unproven,
    findings: old.findings,
    // Version 1 kept neither an election's epoch, nor whether its winner was in sync.
    elections: old.elections.map((election) => ({
      ...election,
      epoch: -1,
      after: -1,
      risky: true,
      until: election.until ?? Math.max(old.end, old.produced.at(-1)?.end ?? 0),
    })),
    empty: old.hollow,
    records: old.owed,
    withheld: withheldOf(fetchers),
    producers: old.producers.map(clientOf),
    duplicates: old.rivals.map(blockOf),
    receipts: fetchers.map(receiptOf),
  };
  if (old.blindAt !== null || old.blindBelow > 0) {
    const below = old.blindAt === null ? old.blindBelow : null;
    partition.outages = [{ ...gapUpTo(old.blindAt ?? head.next - 1), clients: [], below }];
  }
  for (const group of old.groups) addGroup(partition, group, old, head);
  if (old.policy) {
    for (const group of partition.groups)
      group.verdicts = judgeGroup(partition, group, clock).verdicts;
  }
  return partition;
}

/** Version 1 counted quarantined records for each client, and did not keep their offsets. */
function withheldOf(fetchers: readonly v1.Reader[]): Partition['withheld'] {
  const [most] = fetchers.toSorted((a, b) => b.withheld - a.withheld);
  if (!most?.withheld || most.served.length === 0) return [];
  return [{ begin: most.served[0]!.begin, end: most.served.at(-1)!.end, count: most.withheld }];
}
