/**
 * A new leader writes on from where its own log ends. Whatever the old leader is known to have had
 * past that offset is lost. No report proves that an election was clean: the in-sync replicas can
 * change twice between two looks.
 */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import { outagesBetween } from './outages.ts';
import { addContested, addTruncated, addUnproven, blocksIn, keepBlocks } from './produced.ts';
import { below, intersect, type Range } from './ranges.ts';
import type { Election, Partition } from './state.ts';

export type Bounds = NonNullable<ReportOf<'log'>['bounds']>;

const MOST_ELECTIONS = 16;

export function endOf(ranges: readonly Range[]): number {
  return ranges.reduce((highest, { end }) => Math.max(highest, end), 0);
}

/** The partition still has the bounds of the look before. */
export function addElections(partition: Partition, bounds: Bounds, isNew: boolean, now: Now): void {
  const { inSync, highWatermark, start, ledAfter: after } = partition;
  const wasInSync = inSync.length > 1 && inSync.includes(bounds.leader ?? -1);
  const mayPredateAudit = partition.epoch === null && !isNew;
  const earliest = mayPredateAudit ? (partition.produced[0]?.begin ?? Infinity) : 0;
  const lowestCut = Math.max(earliest, wasInSync ? highWatermark : start);

  for (const [epoch, offset] of bounds.epoch_ends) {
    if (epoch < (partition.epoch ?? 0) || offset < earliest) continue;
    // Kafka says of no epoch that it ends below the log's start, so retention can hide the cut.
    if (offset <= bounds.start && bounds.end !== partition.end)
      addUnproven(partition, { begin: lowestCut, end: offset });
    cutLog(partition, offset);
    addElection(partition, { epoch, offset, after, at: now.at, risky: !wasInSync });
  }
}

/** Names what the log is known to have held from `offset` on, and forgets what was learnt of it. */
function cutLog(partition: Partition, offset: number): void {
  const earlier = blocksIn(partition).filter(({ at }) => at < partition.ledAfter);
  const reached = Math.max(partition.highWatermark, endOf(earlier));
  addTruncated(partition, { begin: offset, end: reached });
  const cut = earlier.filter(({ end }) => end > offset);
  // Its part below the cut can no longer be checked against an earlier election.
  for (const block of cut) if (block.waited !== null) addContested(partition, block);
  keepBlocks(partition, (block) => !cut.includes(block));

  partition.highWatermark = Math.min(partition.highWatermark, offset);
  partition.expired = Math.min(partition.expired, offset);
  partition.expiries = keep(partition.expiries, (it) => it.offset <= offset);
  partition.empty = intersect(partition.empty, below(offset));
  partition.confirmed = intersect(partition.confirmed, below(offset));
  partition.records = keep(partition.records, (it) => it < offset);
}

/** An acknowledgement names no leader, so the blocks past the cut are held against the log. */
function addElection(partition: Partition, election: Omit<Election, 'until'>): void {
  const contested = blocksIn(partition).filter(({ end }) => end > election.offset);
  for (const block of contested) block.waited ??= 0;
  const until = Math.max(election.offset, endOf(contested));
  partition.elections = append(partition.elections, { ...election, until }, MOST_ELECTIONS);
}

/** Once a round. */
export function ageElections(partition: Partition, now: Now): void {
  if (partition.state === 'online') partition.ledAfter = now.horizon;
  else addUnseenElection(partition, now);

  for (const election of partition.elections) {
    const { epoch, offset, after, at } = election;
    const sent = partition.sentEpochs.filter(([each]) => each <= epoch).map(([, end]) => end);
    addTruncated(partition, { begin: offset, end: Math.max(offset, ...sent) });
    if (at >= now.horizon) election.until = Math.max(election.until, receivedTo(partition));
    // The acknowledgements of records that it dropped may be among the lost reports.
    const mayHaveDropped = epoch >= 0 && (election.risky || partition.leaderOnlyAcks);
    if (mayHaveDropped && at < now.horizon && outagesBetween(partition, after, at).length > 0)
      addUnproven(partition, { begin: offset, end: election.until });
  }
}

/** A topic can be deleted before the log reader has seen its last leader. */
function addUnseenElection(partition: Partition, now: Now): void {
  const { elections, sentEpochs, duplicates, inSync, highWatermark, start } = partition;
  if (elections.some(({ at }) => at > partition.at)) return;
  const lowestCuts = duplicates.map(({ begin }) => begin);
  const hasNewLeader = sentEpochs.some(([epoch]) => epoch > partition.epoch!);
  if (hasNewLeader) lowestCuts.push(inSync.length > 1 ? highWatermark : start);
  if (lowestCuts.length === 0) return;
  // Its cut is not known. With no epoch and no time, it can make no finding.
  const offset = Math.min(...lowestCuts);
  addElection(partition, { epoch: -1, offset, after: -1, at: now.at, risky: false });
  // Offsets were written twice, so all that the old leader had from the cut on has been replaced.
  if (hasNewLeader && duplicates.length > 0)
    addUnproven(partition, { begin: offset, end: partition.elections.at(-1)!.until });
}

/** How far the readers have got whose reports name no leader epoch. */
function receivedTo({ receipts, groups }: Partition): number {
  const readers = [...receipts, ...groups.flatMap(({ application }) => application ?? [])];
  return endOf(readers.flatMap(({ unchecked }) => unchecked));
}
