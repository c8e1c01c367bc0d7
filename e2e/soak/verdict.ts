/** Decides from one process's readings whether it leaks, or only fluctuates. */
import { median } from '../bench/measure.ts';

/**
 * How much each measure may grow without counting as a leak. The first three are in MiB. `buffers`
 * allows for the proxy's buffer pool, which allocates up to 2 MiB when it first needs a buffer of
 * some size.
 */
export const ALLOWANCES = { heap: 1, buffers: 4, resident: 12, sockets: 2, files: 2, timers: 3 };

export type Measure = keyof typeof ALLOWANCES;
export type Reading = Record<Measure, number>;

export interface Trend {
  measure: Measure;
  early: number;
  late: number;
  grew: boolean;
}

const LEAST_READINGS = 18;

/**
 * The first third of the readings is warm-up, and is ignored. Of the rest, the median of the last
 * quarter is compared with that of the first, so that a single spike decides nothing.
 */
export function trendsOf(readings: readonly Reading[]): Trend[] {
  if (readings.length < LEAST_READINGS) {
    throw new RangeError(`A verdict needs ${LEAST_READINGS} readings, not ${readings.length}`);
  }
  const warm = readings.slice(Math.floor(readings.length / 3));
  const quarter = Math.floor(warm.length / 4);
  return (Object.keys(ALLOWANCES) as Measure[]).map((measure) => {
    const values = warm.map((reading) => reading[measure]);
    const early = median(values.slice(0, quarter));
    const late = median(values.slice(-quarter));
    // The comparison is negated, so that a NaN reading counts as growth.
    return { measure, early, late, grew: !(late - early <= ALLOWANCES[measure]) };
  });
}
