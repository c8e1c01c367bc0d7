/** What the wire cannot show. Each case is decided from the truth alone, and is counted. */
import {
  NEVER,
  type Entry,
  type Fate,
  type GroupTruth,
  type PartitionTruth,
  type Party,
  type Truth,
} from './truth.ts';

const LOSES_COMMITS = new Set(['lost proxy', 'overloaded proxy', 'topic made again']);

/** The two stated limits, under which a record that was never received may be called received. */
export function limitOver(entry: Entry, group: GroupTruth): string | undefined {
  const fate = group.fateOf(entry);
  const commitsPast = (party: Party): boolean =>
    group.commits.some(
      ({ by, at, offset }) => by === party && at >= fate.jumpedAt && offset > entry.offset,
    );
  if (fate.jumpedInsideBufferBy?.some(commitsPast)) return 'a jump inside the buffer';
  const hasReaderAsDouble = fate.passes.some(
    ({ by }) => !by.isMember && entry.sentTo.some((it) => !it.group && it.identity === by.identity),
  );
  return hasReaderAsDouble ? 'a reader with no group looks like the committer' : undefined;
}

/** A member read it and committed around the gateway, and until `time` nobody had seen that. */
export function isUnseenBypass(fate: Fate, time: number): boolean {
  return fate.vouchedAroundGateway && fate.vouchShownAt >= time;
}

export function isAcknowledgementReported({ acknowledged }: Entry): boolean {
  if (!acknowledged) return false;
  const { by, at } = acknowledged;
  return at < by.reportedUntil && !by.gaps.some(({ since, until }) => since <= at && at <= until);
}

/**
 * The record came and went between two looks of the auditor, and no proxy reported producing it.
 */
export function leftNoTrace(partition: PartitionTruth, entry: Entry): boolean {
  const goneAt = Math.min(entry.truncatedAt, partition.deletedAt);
  if (goneAt === NEVER || isAcknowledgementReported(entry)) return false;
  return !partition.surveyedAt.some((time) => entry.writtenAt < time && time < goneAt);
}

/** The topic was deleted before any report could show that the group had an offset there. */
export function beganUnseen(truth: Truth, partition: PartitionTruth, group: GroupTruth): boolean {
  const { deletedAt, surveyedAt } = partition;
  if (group.isRequired || deletedAt === NEVER) return false;
  const isInGap = (at: number): boolean =>
    truth.disturbances.some(
      ({ cause, since, until }) => LOSES_COMMITS.has(cause) && since <= at && at <= until,
    );
  return group.commits.every(
    ({ at, isPlain }) => (!isPlain || isInGap(at)) && !surveyedAt.some((time) => time > at),
  );
}
