/**
 * Only timestamps place the records that were in the log before the monitors first looked. A source
 * that stamps its records with the time of the event leaves the end of that past empty, although it
 * never paused. So the past is believed only as far as a series' own timestamps go.
 */
import type { Past } from '../state.ts';
import { MINUTE } from '../time.ts';
import type { Arrival } from '../timeline.ts';

/** A daily rhythm that is shifted by less than this still fits itself. */
const HARMLESS_SHIFT_MS = 30 * MINUTE;
/** A few records out of order, as from a retried batch, do not discredit the whole past. */
const TOLERATED_STRAYS = 1 / 20;

export function emptyPast({ earliest, latest }: Arrival): Past {
  return { end: latest, newest: earliest, reach: 0, count: 0, strays: 0 };
}

/** Takes a record's time, or undefined if its timestamp cannot be true. */
export function addToPast(past: Past, time: number | undefined, windowMs: number): void {
  past.count++;
  if (time === undefined) {
    past.strays++;
    return;
  }
  past.newest = Math.max(past.newest, time);
  past.reach = Math.max(past.reach, time % windowMs);
}

/** Whether records that came in the window from `start` may have been counted in others, or not at all. */
export function mayLackRecords(past: Past, start: number, toleratedMs: number): boolean {
  const { end, newest, reach, count, strays } = past;
  if (start < end && strays > count * TOLERATED_STRAYS) return true;
  if (end - Math.max(newest, start) <= toleratedMs) return false;
  // A source that sends at the start of each window has nothing more to send in the rest of it.
  return newest < start || newest < start + reach - toleratedMs;
}

/** Whether a record that came later shows that the whole past lies earlier than it arrived. */
export function provesShift({ end, newest }: Past, at: Arrival, toleratedMs: number): boolean {
  const harmless = Math.max(toleratedMs, HARMLESS_SHIFT_MS);
  return end - newest > harmless && at.time - at.timestamp > harmless;
}
