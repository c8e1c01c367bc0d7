import { Decimal } from 'decimal.js';

/** A field has at most 100 digits, so this adds values that are far apart without rounding. */
export const Exact = Decimal.clone({ precision: 400 });

/** The square of this, summed over any window, is still a finite number. */
const LARGEST = 1e140;

/** A field's text as a number. An absurd one is capped, and NaN counts as no value. */
export function numberOf(text: string | undefined): number | undefined {
  const value = Number(text);
  return Number.isNaN(value) ? undefined : Math.max(-LARGEST, Math.min(LARGEST, value));
}

/** The same value with all its digits. */
export function exactOf(text: string, value: number): string | number {
  return value === 0 || Math.abs(value) === LARGEST ? value : text;
}
