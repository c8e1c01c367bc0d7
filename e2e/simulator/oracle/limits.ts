/** What the wire cannot show. Each case is decided from the truth alone, and is counted. */
import {
  NEVER,
  type Entry,
  type Fate,
  type GroupTruth,
  type PartitionTruth,
  type Party,
} from './truth.ts';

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
  return acknowledged !== undefined && acknowledged.at < acknowledged.by.reportedUntil;
}

/** It came and went, and no report says that it ever existed. */
export function leftNoTrace(partition: PartitionTruth, entry: Entry): boolean {
  if (isAcknowledgementReported(entry)) return false;
  if (entry.truncatedAt !== NEVER) return true;
  return partition.deletedAt !== NEVER && entry.offset >= partition.surveyedEnd;
}
