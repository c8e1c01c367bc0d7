/** Turns a snapshot of version 1 into the ledger's present state. */
import {
  BEFORE_AUDIT,
  gapForEveryone,
  judgeGroup,
  newPartition,
  type LedgerHead,
  type Partition,
  type ReporterState,
} from '@kafka-gatekeeper/ledger';
import { union } from '@kafka-gatekeeper/ledger/ranges';
import { blockOf, addGroup, clientOf, intervalReaderOf } from './migrate-v1-group.ts';
import * as v1 from './v1.ts';

/** Reads a snapshot's first line, and returns a function that reads each further line. */
export function fromVersion1(firstLine: unknown): {
  head: LedgerHead;
  partitionOf: (line: unknown) => Partition;
} {
  const head = headOf(v1.head.parse(firstLine));
  return { head, partitionOf: (line) => partitionOf(v1.history.parse(line), head) };
}

function headOf({ next, time, blindAt, reporters: stored }: v1.Head): LedgerHead {
  const { clock, horizon: finalBefore } = stored;
  const reporters = stored.reporters.map(([incarnation, old], index): [string, ReporterState] => {
    const { since, status, previousAt, ...kept } = old;
    const reporter: ReporterState = {
      ...kept,
      // An id is normally the offset of a first report. Every stored reporter has written one, so
      // the indexes all lie below the id of any later reporter.
      id: index,
      seenMs: since,
      status: status === 'missing' ? 'silent' : status,
      flushes: status === 'other' ? [] : [[-1, previousAt]],
      advertised: '',
      writtenOffAt: null,
    };
    return [incarnation, reporter];
  });
  const recentGaps = blindAt === null ? [] : [gapForEveryone(BEFORE_AUDIT, blindAt)];
  return { next, base: 0, time, recentGaps, reporting: { clock, finalBefore, reporters } };
}

function partitionOf(old: v1.History, head: LedgerHead): Partition {
  const { clock } = head.reporting;
  const fetchers = old.readers.filter(({ group }) => group === null);
  const now = { at: old.stateAt, clock: old.since };
  const partition: Partition = {
    ...newPartition(old.topic, old.partition, now),
    topicId: old.topicId,
    state: old.state,
    policy: old.policy,
    start: old.start,
    highWatermark: old.highWatermark,
    end: old.end,
    epoch: old.epoch,
    startMoves: old.expiries,
    expiredBelow: old.expired,
    produced: old.produced.map(blockOf),
    ackedRecords: union(
      old.produced.filter(
        ({ conditional, count, begin, end }) => !conditional && count === end - begin,
      ),
    ),
    confirmedInLog: old.confirmed,
    logFaults: old.faults,
    electionDoubts: old.unproven,
    findings: old.findings,
    // Version 1 kept neither an election's epoch, nor whether its winner was in sync.
    elections: old.elections.map(({ offset, at, until }) => ({
      endOffset: offset,
      at,
      epoch: -1,
      after: -1,
      mayBeUnclean: true,
      oldLeaderEnd: until ?? Math.max(old.end, old.produced.at(-1)?.end ?? 0),
    })),
    emptyRanges: old.hollow,
    knownRecords: old.owed,
    withheld: withheldOf(fetchers),
    producers: old.producers.map(clientOf),
    producedAgain: old.rivals.map(blockOf),
    v1Readers: fetchers.map(intervalReaderOf),
  };
  if (old.blindAt !== null || old.blindBelow > 0) {
    const doubtBelow = old.blindAt === null ? old.blindBelow : null;
    partition.gaps = [
      { ...gapForEveryone(BEFORE_AUDIT, old.blindAt ?? head.next - 1), clients: [], doubtBelow },
    ];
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
