/** Decides whether a closed window is healthy, from the history alone. */
import { Exact } from '../numbers.ts';
import type { Calendar, References } from './calendar.ts';
import type { History } from './history.ts';
import { burstiness, chanceDeviation, largestBefore } from './noise.ts';

/** A difference is noise unless it is this many standard deviations. */
const DEVIATIONS = 4.5;
/** Chance seldom puts a window below two others at once. */
const DEVIATIONS_BELOW_BOTH = 3.5;
/** Bursts go only upwards, so a rise must also pass `change` by this many. */
const BURST_DEVIATIONS = 2;

export interface Bounds {
  readonly windowMs: number;
  readonly min?: number;
  readonly max?: number;
  readonly change?: number;
}

interface Band {
  readonly min: number;
  readonly max: number;
}

export type Judgement =
  | { readonly state: 'unjudged'; readonly why: 'partial' | 'first' | 'no history' | 'weekend' }
  | (Band & {
      readonly state: 'ok' | 'failing';
      /** The fixed bound that was broken, if one was. */
      readonly broke?: 'min' | 'max';
      /** The earlier window, if `change` had one to go by. */
      readonly reference?: { readonly total: number; readonly basis: References['basis'] };
    });

/** `change` is a ratio, so that a halving is as far off as a doubling. */
function bandAround(total: number, change: number, noise: number, references: number): Band {
  const size = Math.abs(total);
  const fall = references > 1 ? DEVIATIONS_BELOW_BOTH : DEVIATIONS;
  const least = Math.min(size / (1 + change), size - fall * noise);
  const most = Math.max(size * (1 + change) + BURST_DEVIATIONS * noise, size + DEVIATIONS * noise);
  return total < 0 ? { min: -most, max: -least } : { min: least, max: most };
}

function holds({ min, max }: Band, value: number): boolean {
  return value >= min && value <= max;
}

function changeBand(
  history: History,
  index: number,
  others: readonly number[],
  bounds: Bounds,
): Band {
  const { windowMs, change } = bounds;
  const total = history.total(index)!;
  const bandWith = (noiseOf: (other: number) => number): Band => {
    const bands = others.map((other) =>
      bandAround(history.total(other)!, change!, noiseOf(other), others.length),
    );
    return {
      min: Math.min(...bands.map(({ min }) => min)),
      max: Math.max(...bands.map(({ max }) => max)),
    };
  };
  // Most windows lie well inside the narrowest band, and need no look at the rest of the week.
  const narrowest = bandWith((other) => history.norm(other));
  if (holds(narrowest, total)) return narrowest;

  const size = Math.abs(total) + Math.abs(history.total(others[0]!)!);
  const factor = burstiness(history, index, size, windowMs);
  const largest = largestBefore(history, index);
  const wide = bandWith((other) => {
    const independent = chanceDeviation(history, index, other, largest.norm);
    const noise = factor * Math.max(history.norm(other), independent);
    // An empty window says only that the source pauses. It may send its usual amount at any time.
    return history.norm(other) === 0 ? Math.max(noise, largest.total) : noise;
  });
  // The wider band can excuse the window, but says nothing of the other side.
  return total > narrowest.max ? { ...narrowest, max: wide.max } : { ...narrowest, min: wide.min };
}

/** `exact` is the window's total with all its digits, where that is still known. */
export function judge(
  history: History,
  index: number,
  bounds: Bounds,
  calendar: Calendar,
  exact?: string,
): Judgement {
  const total = history.total(index);
  if (total === undefined) return { state: 'unjudged', why: 'partial' };
  const fixed = { min: bounds.min ?? -Infinity, max: bounds.max ?? Infinity };
  const value = new Exact(exact ?? total);
  if (value.gt(fixed.max)) return { state: 'failing', ...fixed, broke: 'max' };
  if (history.beganIn(index)) return { state: 'unjudged', why: 'first' };
  if (value.lt(fixed.min)) return { state: 'failing', ...fixed, broke: 'min' };
  if (bounds.change === undefined) return { state: 'ok', ...fixed };

  const withoutChange = (why: 'no history' | 'weekend'): Judgement =>
    bounds.min === undefined && bounds.max === undefined
      ? { state: 'unjudged', why }
      : { state: 'ok', ...fixed };
  const references = calendar.references(index, (each) => history.isUsable(each));
  if (!references) return withoutChange('no history');
  const { indexes, basis, comparable } = references;
  const band = changeBand(history, index, indexes, bounds);
  if (!holds(band, total) && !comparable) return withoutChange('weekend');
  return {
    state: holds(band, total) ? 'ok' : 'failing',
    min: Math.max(band.min, fixed.min),
    max: Math.min(band.max, fixed.max),
    reference: { total: history.total(indexes[0]!)!, basis },
  };
}
