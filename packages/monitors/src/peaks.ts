/** The charts of the monitors that have no windows of their own. */
import type { Peak } from './state.ts';
import type { PastWindow } from './view.ts';

export const PEAKS_KEPT = 48;
export const PEAKS_BYTES = PEAKS_KEPT * 112;

/** Finds or adds the point that holds a time. */
export function peakAt(peaks: Peak[], time: number, stepMs: number): Peak {
  const start = time - (time % stepMs);
  const before = peaks.findLastIndex(([each]) => each <= start);
  if (peaks[before]?.[0] === start) return peaks[before];
  const peak: Peak = [start, 0, null];
  peaks.splice(before + 1, 0, peak);
  if (peaks.length > PEAKS_KEPT) peaks.shift();
  return peak;
}

export function chartOf(peaks: readonly Peak[], stepMs: number, most: number): PastWindow[] {
  return peaks.slice(Math.max(0, peaks.length - most)).map(([start, value, max]) => {
    const point = { start, end: start + stepMs, value, min: null, max };
    if (max === null) return { ...point, state: 'unjudged' };
    return { ...point, state: value > max ? 'failing' : 'ok' };
  });
}
