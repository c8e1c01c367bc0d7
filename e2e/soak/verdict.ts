/** Tells growth from noise, in one process's readings. */
import { median } from '../bench/measure.ts';

/**
 * What each measure may gain and still count as flat. The first three are in MiB. A proxy's pool
 * takes a buffer of up to 2 MiB when it first needs that size.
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
 * The first third of the readings is warm-up. Of the rest, the last quarter is compared with the
 * first, by medians, so that a reading taken in the middle of some work decides nothing.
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
    // Negated, so that a reading which is not a number fails.
    return { measure, early, late, grew: !(late - early <= ALLOWANCES[measure]) };
  });
}
