/**
 * How far apart two healthy windows can be by chance.
 *
 * If records come independently, the difference of two totals has a standard deviation of about the
 * root of the sum of all their squared values. For a count that is Poisson's noise. For a sum it
 * grows with a rare large value, so a heavy tail does not pass for a change.
 */
import { clamp, DAY, WEEK } from '../time.ts';
import type { History } from './history.ts';

const FEW_PAIRS = 4;
const PAIRS_COMPARED = 40;
const MOST_PAIRS_READ = 512;
/** Four in five values of a normal distribution are within 1.28 standard deviations. */
const QUANTILE = 0.8;
const DEVIATIONS_AT_QUANTILE = 1.28;
/** A count this far beyond any in the history is not noise, although it raises the deviation. */
const TIMES_LARGEST_COUNT_NORM = 10;
/** A heavy tail's next value may be larger than all before it, by up to this factor. */
const MOST_TAIL_GROWTH = 4;

function* lastWeek(index: number, windowMs: number): Generator<number> {
  const windows = WEEK / windowMs;
  const step = Math.ceil(windows / MOST_PAIRS_READ);
  for (let back = 1; back <= windows; back += step) yield index - back;
}

/** The standard deviation of the difference of two windows, if records come independently. */
function deviation(history: History, index: number, other: number): number {
  return Math.hypot(history.norm(index), history.norm(other));
}

/**
 * The same for the window on trial. Wrong prices must not pass for noise, so its values count only
 * as far as the history has had such values. The further the heaviest window stands out from the
 * reference, the heavier is the tail, and the more room is left above it.
 */
export function chanceDeviation(
  history: History,
  index: number,
  other: number,
  heaviest: number,
): number {
  const own = deviation(history, index, other);
  if (heaviest === 0) return own;
  if (history.isCount) return Math.min(own, heaviest * TIMES_LARGEST_COUNT_NORM);
  const usual = history.norm(other);
  const ceiling = heaviest * clamp(heaviest / usual, 1, MOST_TAIL_GROWTH);
  return Math.min(own, Math.hypot(ceiling, usual));
}

/** The largest total and the largest norm of the earlier windows that did not fail. */
export function largestBefore(history: History, index: number): { total: number; norm: number } {
  const failed = history.failed();
  const largest = { total: 0, norm: 0 };
  for (let each = history.oldest; each < index; each++) {
    if (failed.has(each)) continue;
    largest.total = Math.max(largest.total, Math.abs(history.total(each) ?? 0));
    largest.norm = Math.max(largest.norm, history.norm(each));
  }
  return largest;
}

/**
 * How many times noisier than independent records the series has been, as it is when records come
 * in batches or bursts. It is measured on last week's pairs of windows that are nearest to `size`.
 */
export function burstiness(
  history: History,
  index: number,
  size: number,
  windowMs: number,
): number {
  const failed = history.failed();
  const healthy = (each: number): boolean => history.isUsable(each) && !failed.has(each);
  const estimates: number[] = [];
  // A rhythm adds to the differences at each of these distances, so the least is the best estimate.
  for (const lag of [WEEK / windowMs, DAY / windowMs, 1].filter(Number.isInteger)) {
    const pairs: { distance: number; deviations: number }[] = [];
    for (const later of lastWeek(index, windowMs)) {
      if (!healthy(later) || !healthy(later - lag)) continue;
      const [a, b] = [history.total(later)!, history.total(later - lag)!];
      if (a === 0 && b === 0) continue;
      const distance = Math.abs(Math.log((Math.abs(a) + Math.abs(b)) / size));
      const deviations = Math.abs(a - b) / deviation(history, later, later - lag);
      pairs.push({ distance, deviations });
    }
    if (pairs.length < (lag === 1 ? 1 : FEW_PAIRS)) continue;
    const nearest = pairs.sort((a, b) => a.distance - b.distance).slice(0, PAIRS_COMPARED);
    const sorted = nearest.map(({ deviations }) => deviations).sort((a, b) => a - b);
    const estimate = sorted[Math.floor(sorted.length * QUANTILE)]! / DEVIATIONS_AT_QUANTILE;
    // An estimate from few pairs may be far too low.
    estimates.push(estimate * (1 + FEW_PAIRS / sorted.length));
  }
  return estimates.length === 0 ? 1 : Math.max(1, Math.min(...estimates));
}
