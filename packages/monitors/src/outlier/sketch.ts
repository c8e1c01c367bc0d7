/**
 * A histogram of magnitudes, in the manner of DDSketch. Only its top is of use, so when it is full
 * its lowest buckets are merged. A value moves a quantile by one rank, however large it is.
 */
import type { Sketch } from '../state.ts';

/** A bucket's top is 19% above its bottom. */
const BUCKETS_PER_DOUBLING = 4;
export const MOST_BUCKETS = 64;

export function addToSketch({ buckets, counts }: Sketch, magnitude: number): void {
  const bucket = Math.ceil(Math.log2(magnitude) * BUCKETS_PER_DOUBLING);
  const above = buckets.findLastIndex((each) => each >= bucket);
  if (buckets[above] === bucket || above === MOST_BUCKETS - 1) {
    counts[above]!++;
    return;
  }
  buckets.splice(above + 1, 0, bucket);
  counts.splice(above + 1, 0, 1);
  if (buckets.length <= MOST_BUCKETS) return;
  buckets.pop();
  counts[MOST_BUCKETS - 1]! += counts.pop()!;
}

export function countIn(sketches: readonly Sketch[]): number {
  return sketches.flatMap(({ counts }) => counts).reduce((sum, count) => sum + count, 0);
}

/** The largest magnitude after the `skipped` largest ones, rounded up to its bucket's top. */
export function largestAfter(sketches: readonly Sketch[], skipped: number): number {
  const all = sketches.flatMap(({ buckets, counts }) =>
    buckets.map((bucket, at) => ({ bucket, count: counts[at]! })),
  );
  let passed = 0;
  for (const { bucket, count } of all.sort((a, b) => b.bucket - a.bucket)) {
    passed += count;
    if (passed > skipped) return 2 ** (bucket / BUCKETS_PER_DOUBLING);
  }
  return 0;
}
