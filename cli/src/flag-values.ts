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

export function parseHost(text: string): string {
  const host = text.replace(/^\[(.*)\]$/, '$1');
  if (/^[\w.-]+$/.test(host) || /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(host)) return host;
  throw new Error('expected a host name or an IP address, with no port');
}

export function parseTopicPrefix(text: string): string {
  if (/^[\w.-]{1,200}$/.test(text)) return text;
  throw new Error('expected letters, digits, ".", "_" and "-"');
}
