/**
 * Not every offset holds a record for consumers: some hold transaction markers or aborted records.
 * A group has missed a range only if the range held a record, which the log reader has to probe.
 */
import { covers, overlapping, overlaps, type Range, type Ranges } from '../ranges.ts';
import type { Partition } from '../state.ts';
import { isMissed, judged, type VerdictRange, type Verdicts } from '../verdicts.ts';

export function hasKnownRecord({ knownRecords }: Partition, { begin, end }: Range): boolean {
  return knownRecords.some((offset) => begin <= offset && offset < end);
}

/**
 * The range, starting at `offset`, that is known to hold nothing for consumers. Empty if none is.
 */
export function emptyFrom({ emptyRanges }: Partition, offset: number): Ranges {
  const around = overlapping(emptyRanges, { begin: offset, end: offset + 1 });
  return around.map(({ end }) => ({ begin: offset, end }));
}

/**
 * Lets a missed range keep its verdict only if it held a record. While the log can still tell, an
 * undecided range is `pending` and is added to `toProbe`.
 */
export function requireRecord(
  partition: Partition,
  range: VerdictRange,
  toProbe: Range[],
): Verdicts {
  if (!isMissed(range) || hasKnownRecord(partition, range)) return [range];
  if (covers(partition.emptyRanges, range)) return judged([range], 'complete');
  const isGone = range.begin < partition.start || partition.state === 'deleted';
  if (isGone) {
    const wasAcked = overlaps(partition.ackedRecords, range);
    return wasAcked ? [range] : judged([range], 'unverifiable', 'log-gone');
  }
  toProbe.push(range);
  return judged([range], 'pending');
}

/**
 * Calls a missed or unverifiable range `complete` once a probe shows that it holds no record.
 * Unlike with `requireRecord`, the verdict stands while the probe is awaited.
 */
export function completeIfEmpty(
  partition: Partition,
  range: VerdictRange,
  toProbe: Range[],
): Verdicts {
  if (!isMissed(range) && range.verdict !== 'unverifiable') return [range];
  if (covers(partition.emptyRanges, range)) return judged([range], 'complete');
  if (range.begin >= partition.start && !hasKnownRecord(partition, range)) toProbe.push(range);
  return [range];
}
