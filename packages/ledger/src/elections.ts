/**
 * Finds the records that a change of leader has truncated. A new leader writes on from the end of
 * its own log, so whatever the old leader is known to have had past that offset is lost. No report
 * proves that an election was clean, as the in-sync replicas can change twice between two rounds.
 */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { gapsBetween } from './gaps.ts';
import { intervalReadersOf } from './hash-comparison.ts';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import {
  addElectionDoubt,
  addTruncated,
  allProduced,
  doubtContested,
  keepProduced,
} from './produced.ts';
import { below, intersect, type Range } from './ranges.ts';
import type { Election, Partition } from './state.ts';

export type ReportedBounds = NonNullable<ReportOf<'log'>['bounds']>;

const MAX_ELECTIONS = 16;

export function highestEnd(ranges: readonly Range[]): number {
  return ranges.reduce((highest, { end }) => Math.max(highest, end), 0);
}

/**
 * Notes the changes of leader that `bounds` shows. Call this before `bounds` is copied into the
 * partition, since it compares them with the partition's previous bounds.
 */
export function addElections(
  partition: Partition,
  bounds: ReportedBounds,
  isNewTopic: boolean,
  now: Now,
): void {
  const { inSync, highWatermark, start, leaderSeenAfter: after } = partition;
  const wasInSync = inSync.length > 1 && inSync.includes(bounds.leader ?? -1);
  const mayPredateAudit = partition.epoch === null && !isNewTopic;
  const firstAudited = mayPredateAudit ? (partition.produced[0]?.begin ?? Infinity) : 0;
  const lowestTruncation = Math.max(firstAudited, wasInSync ? highWatermark : start);

  for (const [epoch, endOffset] of bounds.epoch_ends) {
    if (epoch < (partition.epoch ?? 0) || endOffset < firstAudited) continue;
    // Kafka never says that an epoch ends below the log start offset, so retention can hide where
    // the log was truncated.
    if (endOffset <= bounds.start && bounds.end !== partition.end)
      addElectionDoubt(partition, { begin: lowestTruncation, end: endOffset });
    truncateLog(partition, endOffset);
    addElection(partition, { epoch, endOffset, after, at: now.at, mayBeUnclean: !wasInSync });
  }
}

/**
 * Calls the old leader's records from `offset` on lost, and forgets all else about those offsets.
 */
function truncateLog(partition: Partition, offset: number): void {
  const ofOldLeader = allProduced(partition).filter(({ at }) => at < partition.leaderSeenAfter);
  const oldEnd = Math.max(partition.highWatermark, highestEnd(ofOldLeader));
  addTruncated(partition, { begin: offset, end: oldEnd });
  const truncated = ofOldLeader.filter(({ end }) => end > offset);
  // A truncated block can no longer be compared with the log. If it was awaiting that comparison,
  // the offsets that an earlier election may have replaced stay in doubt.
  for (const block of truncated) if (block.roundsWaited !== null) doubtContested(partition, block);
  keepProduced(partition, (block) => !truncated.includes(block));

  partition.highWatermark = Math.min(partition.highWatermark, offset);
  partition.expiredBelow = Math.min(partition.expiredBelow, offset);
  partition.startMoves = keep(partition.startMoves, (move) => move.offset <= offset);
  partition.emptyRanges = intersect(partition.emptyRanges, below(offset));
  partition.confirmedInLog = intersect(partition.confirmedInLog, below(offset));
  partition.knownRecords = keep(partition.knownRecords, (record) => record < offset);
}

/**
 * Notes an election, and has the produced blocks past the old epoch's end compared with the log. A
 * Produce response names no epoch, so either leader may have acknowledged those blocks.
 */
function addElection(partition: Partition, election: Omit<Election, 'oldLeaderEnd'>): void {
  const contested = allProduced(partition).filter(({ end }) => end > election.endOffset);
  for (const block of contested) block.roundsWaited ??= 0;
  const oldLeaderEnd = Math.max(election.endOffset, highestEnd(contested));
  partition.elections = append(partition.elections, { ...election, oldLeaderEnd }, MAX_ELECTIONS);
}

/**
 * Once a round: uses the latest reports to work out what each election truncated or left in doubt.
 */
export function updateElections(partition: Partition, now: Now): void {
  if (partition.state === 'online') partition.leaderSeenAfter = now.finalBefore;
  else addUnseenElection(partition, now);

  for (const election of partition.elections) {
    const { epoch, endOffset, after, at } = election;
    const fetchedEnds = partition.fetchedEpochEnds
      .filter(([fetchedEpoch]) => fetchedEpoch <= epoch)
      .map(([, end]) => end);
    addTruncated(partition, { begin: endOffset, end: Math.max(endOffset, ...fetchedEnds) });
    if (at >= now.finalBefore) {
      election.oldLeaderEnd = Math.max(election.oldLeaderEnd, endWithoutEpoch(partition));
      continue;
    }
    // A gap in the reports may hide the acknowledgements of records that the election truncated.
    const mayHaveTruncated = epoch >= 0 && (election.mayBeUnclean || partition.leaderOnlyAcks);
    if (mayHaveTruncated && gapsBetween(partition, after, at).length > 0)
      addElectionDoubt(partition, { begin: endOffset, end: election.oldLeaderEnd });
  }
}

/** Infers a change of leader that the log reader missed because the topic was deleted first. */
function addUnseenElection(partition: Partition, now: Now): void {
  const { elections, fetchedEpochEnds, producedAgain, inSync, highWatermark, start } = partition;
  if (elections.some(({ at }) => at > partition.stateAt)) return;
  const possibleEnds = producedAgain.map(({ begin }) => begin);
  const hasNewLeader = fetchedEpochEnds.some(([epoch]) => epoch > partition.epoch!);
  if (hasNewLeader) possibleEnds.push(inSync.length > 1 ? highWatermark : start);
  if (possibleEnds.length === 0) return;
  // Where the old epoch ended is only a guess. An election with the epoch -1 raises no finding.
  const endOffset = Math.min(...possibleEnds);
  addElection(partition, { epoch: -1, endOffset, after: -1, at: now.at, mayBeUnclean: false });
  // Offsets were written twice under two leaders, so the old leader's last records were replaced.
  if (hasNewLeader && producedAgain.length > 0) {
    const { oldLeaderEnd } = partition.elections.at(-1)!;
    addElectionDoubt(partition, { begin: endOffset, end: oldLeaderEnd });
  }
}

/**
 * The end of the blocks that applications and version 1 proxies reported, and that are not yet
 * compared. Their reports name no leader epoch, so the blocks may be an old leader's.
 */
function endWithoutEpoch(partition: Partition): number {
  return highestEnd(intervalReadersOf(partition).flatMap(({ unchecked }) => unchecked));
}
