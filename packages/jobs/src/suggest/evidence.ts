/** How much a sample proves, and how to say so. */
import { formatCount } from '../text.ts';

/** Below this many values, an exception cannot be told from a variant. */
const MIN_FOR_EXCEPTIONS = 10;

/** How many exceptions among so many values count as faults: 3 of 100, 10 of 1,000, 33 of 10,000. */
export function fewOf(count: number): number {
  if (count < MIN_FOR_EXCEPTIONS) return 0;
  return Math.max(1, Math.floor(Math.min(0.03 * count, Math.sqrt(count) / 3)));
}

export function tally<T>(values: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function shareNewIn(values: readonly string[], known: readonly string[]): number {
  const seen = new Set(known);
  return values.filter((value) => !seen.has(value)).length / values.length;
}

/**
 * The chance that the next value is one not seen yet. Good and Turing estimate it by the values seen
 * once, and one is added, since seeing none proves little. That holds only while the values do not
 * drift, so each half of the sample must also foretell the other.
 */
export function chanceOfUnseen(values: readonly string[]): number {
  const seenOnce = [...tally(values).values()].filter((count) => count === 1).length;
  const middle = Math.floor(values.length / 2);
  const [early, late] = [values.slice(0, middle), values.slice(middle)];
  const drift = middle === 0 ? 0 : Math.max(shareNewIn(early, late), shareNewIn(late, early));
  return Math.max((seenOnce + 1) / values.length, drift);
}

/** A percentage, unless that would round to none or all. */
export function shareText(part: number, whole: number): string {
  const percent = Math.round((100 * part) / whole);
  const isRough = percent <= 1 || percent >= 99 || whole < 100;
  return isRough ? `${formatCount(part)} of ${formatCount(whole)}` : `${percent}%`;
}
