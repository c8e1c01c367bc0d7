/** The unverifiable ranges that nobody has acknowledged. */
import { intersect, union } from '../ranges.ts';
import { remedyFor } from './remedies.ts';
import type { Doubt, JudgedRange, PartitionView, Span, UnverifiableRanges } from './schemas.ts';

type RangeTest = (range: JudgedRange) => boolean;

export function needsAcknowledging({ verdict, acknowledged }: JudgedRange): boolean {
  return verdict === 'unverifiable' && !acknowledged;
}

/** Counts the unacknowledged unverifiable offsets by reason, with the most common reason first. */
export function doubtsIn(ranges: readonly JudgedRange[]): Doubt[] {
  const byReason = Map.groupBy(ranges.filter(needsAcknowledging), ({ reason }) => reason);
  const doubts = [...byReason].map(([reason, same]) => {
    const offsets = same.reduce((sum, { begin, end }) => sum + end - begin, 0);
    return { reason, offsets, remedy: remedyFor(reason) };
  });
  return doubts.sort((a, b) => b.offsets - a.offsets);
}

export function unacknowledgedOf(
  partitions: readonly PartitionView[],
  group: string,
): UnverifiableRanges[] {
  return partitions.flatMap((view) => {
    const ranges = rangesOf(view, group, needsAcknowledging);
    return ranges.length > 0
      ? [{ topic: view.topic, partition: view.partition, group, ranges }]
      : [];
  });
}

/** Returns the parts of `wanted` that are unverifiable and not acknowledged. */
export function unacknowledgedIn(
  partitions: readonly PartitionView[],
  wanted: readonly UnverifiableRanges[],
): UnverifiableRanges[] {
  return partsOf(partitions, wanted, needsAcknowledging);
}

/** Returns the parts of `wanted` that are unverifiable, acknowledged or not. */
export function unverifiableIn(
  partitions: readonly PartitionView[],
  wanted: readonly UnverifiableRanges[],
): UnverifiableRanges[] {
  return partsOf(partitions, wanted, ({ verdict }) => verdict === 'unverifiable');
}

function partsOf(
  partitions: readonly PartitionView[],
  wanted: readonly UnverifiableRanges[],
  counts: RangeTest,
): UnverifiableRanges[] {
  // Acknowledgements go by topic name, so a deleted topic shares them with a new one of that name.
  const views = Map.groupBy(partitions, partitionKey);
  return wanted.flatMap((each) => {
    const named = views.get(partitionKey(each)) ?? [];
    const counted = named.flatMap((view) => rangesOf(view, each.group, counts));
    const ranges = intersect(union(counted), union(each.ranges));
    return ranges.length > 0 ? [{ ...each, ranges }] : [];
  });
}

function rangesOf({ groups }: PartitionView, group: string, counts: RangeTest): Span[] {
  const ranges = groups.find((each) => each.group === group)?.ranges ?? [];
  return ranges.filter(counts).map(({ begin, end }) => ({ begin, end }));
}

function partitionKey({ topic, partition }: { topic: string; partition: number }): string {
  return `${topic}-${partition}`;
}
