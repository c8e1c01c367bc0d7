import { z } from 'zod';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const duration = z
  .string()
  .max(32)
  .regex(/^([1-9][0-9]{0,5}(ms|s|m|h))+$/, 'must be a duration such as 500ms, 5s or 1h30m');

/** A duration that may run to days, and has no use for parts of a second. */
export const period = z
  .string()
  .max(32)
  .regex(/^([1-9][0-9]{0,5}(s|m|h|d))+$/, 'must be a duration such as 30s, 15m, 1h30m or 7d');

/** Converts a duration that the schema has accepted, such as `1h30m`, to milliseconds. */
export function durationMs(text: string): number {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/(\d+)(ms|s|m|h|d)/g)) {
    total += Number(amount) * UNIT_MS[unit!]!;
  }
  return total;
}
