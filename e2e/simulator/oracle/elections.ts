/**
 * An acknowledgement names no leader epoch, and the in-sync replicas can shrink and grow again between
 * two looks of the auditor. So only the records themselves can show that an election was clean.
 */
import { NEVER, type Election, type Entry, type PartitionTruth } from './truth.ts';

/** The auditor's reports reach their topic this long after it has looked, at the latest. */
const REPORT_DELAY_MS = 2000;

/** Whether the log no longer shows if the entry came through an election unchanged. */
export function isUncheckable(partition: PartitionTruth, entry: Entry): boolean {
  // Two acknowledgements of one offset may be two leaders', and only the log could tell.
  if (entry.wasRetried && partition.deletedAt !== NEVER) return true;
  return partition.elections.some((election) => {
    const before = partition.surveyedAt.findLast((time) => time < election.at) ?? 0;
    const after = partition.surveyedAt.find((time) => time > election.at) ?? NEVER;
    return (
      hasExpiredWithCut(partition, entry, election, before, after) ||
      isInAlteredBlock(partition, entry, election, after)
    );
  });
}

/** Kafka says of no epoch that it ends below the log's start. */
function hasExpiredWithCut(
  { entries }: PartitionTruth,
  entry: Entry,
  { offset, isClean }: Election,
  before: number,
  after: number,
): boolean {
  const isCutHidden = offset === 0 || entries[offset - 1]!.some((it) => it.expiredAt < after);
  const wasUnseen = entry.writtenAt > before || (!isClean && entry.expiredAt > before);
  return isCutHidden && wasUnseen && entry.expiredAt < after;
}

/** Other content at an acknowledged offset, or none, is what a truncation leaves too. */
function isInAlteredBlock(
  partition: PartitionTruth,
  entry: Entry,
  election: Election,
  after: number,
): boolean {
  // If the topic was deleted before the auditor saw the election, its cut can have been anywhere.
  const lowestCut = after === NEVER ? 0 : election.offset;
  if (entry.offset < lowestCut || !entry.acknowledged) return false;
  const { by, at } = entry.acknowledged;
  const previous = by.flushes.findLast(({ cutAt }) => cutAt <= at)!;
  const cutAt = by.flushes.find((flush) => flush.cutAt > at)?.cutAt ?? NEVER;
  const isInFlush = ({ acknowledged }: Entry): boolean =>
    acknowledged?.by === by && previous.cutAt <= acknowledged.at && acknowledged.at < cutAt;
  const block = partition.entries.flat().filter(isInFlush);

  const mayPrecede = previous.markedAt <= after + REPORT_DELAY_MS;
  const isRewritten = block.some(({ offset }) => partition.entries[offset]!.length > 1);
  const isAltered = (it: Entry): boolean =>
    it.storedCorrupt ||
    it.compacted ||
    Math.min(it.expiredAt, it.truncatedAt, partition.deletedAt) !== NEVER;
  return (mayPrecede || isRewritten) && block.some(isAltered);
}
