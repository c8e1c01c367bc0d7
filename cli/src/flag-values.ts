import { parseRfc3339 } from '@kafka-gatekeeper/serde';

const DAY_MS = 86_400_000;
const BYTE_UNITS: Record<string, number> = { '': 1, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };
const TIME_UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/**
 * The largest count, size or time that a flag takes. Buffer sizes and timer delays need 31 bits.
 */
const LARGEST = 2 ** 31 - 1;

function bounded(value: number, expected: string): number {
  if (!(value >= 1)) throw new Error(`expected ${expected}`);
  if (value > LARGEST) throw new Error('that is too large');
  return value;
}

export function parseCount(text: string): number {
  return bounded(/^\d+$/.test(text) ? Number(text) : Number.NaN, 'a whole number above 0');
}

export function parseBytes(text: string): number {
  const [, amount, unit = ''] = /^(\d+)(Ki|Mi|Gi)?B?$/.exec(text) ?? [];
  return bounded(Number(amount) * BYTE_UNITS[unit]!, 'a size such as 65536, 512KiB or 100MiB');
}

export function parseDurationMs(text: string): number {
  const [, amount, unit = ''] = /^(\d+)(ms|s|m|h)$/.exec(text) ?? [];
  return bounded(Number(amount) * TIME_UNITS[unit]!, 'a time such as 500ms, 30s, 11m or 1h');
}

/** A point in time, in milliseconds: an age such as 7d, a day in UTC, or an RFC 3339 time. */
export function parseTime(text: string): number {
  const [, amount, unit] = /^(\d+)(s|m|h|d)$/.exec(text) ?? [];
  if (unit) return Math.max(Date.now() - Number(amount) * (TIME_UNITS[unit] ?? DAY_MS), 0);
  const nanos = parseRfc3339(/^[\d-]{10}$/.test(text) ? `${text}T00:00:00Z` : text);
  if (nanos === undefined) throw new Error('expected 7d, 12h, 2026-03-01 or 2026-03-01T09:30:00Z');
  return Number(nanos / 1_000_000n);
}

export function requireSinceBeforeUntil({
  since,
  until,
}: {
  since?: number;
  until?: number;
}): void {
  if (since !== undefined && until !== undefined && since >= until)
    throw new Error('--since must be before --until');
}

export function parseHost(text: string): string {
  const host = text.replace(/^\[(.*)\]$/, '$1');
  if (/^[\w.-]+$/.test(host) || /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(host)) return host;
  throw new Error('expected a host name or an IP address, with no port');
}

export function parseTopicPrefix(text: string): string {
  if (/^[\w.-]{1,200}$/.test(text)) return text;
  throw new Error('expected letters, digits, ".", "_" and "-"');
}

/** Collects the values of a flag that may be given more than once. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
