/** Timestamps and durations to the nanosecond. The library's are Dates, which stop at milliseconds. */
import { Failure } from './failure.ts';

export const SECOND = 1_000_000_000n;
export const MILLISECOND = 1_000_000n;

const EARLIEST = -62_135_596_800n * SECOND;
const LATEST = 253_402_300_800n * SECOND - 1n;

export class Timestamp {
  /** Since the epoch. */
  readonly nanos: bigint;

  constructor(nanos: bigint) {
    if (nanos < EARLIEST || nanos > LATEST) throw new Failure('a timestamp is out of range');
    this.nanos = nanos;
  }

  get subsecond(): bigint {
    return ((this.nanos % SECOND) + SECOND) % SECOND;
  }

  get seconds(): bigint {
    return (this.nanos - this.subsecond) / SECOND;
  }

  toString(): string {
    const whole = new Date(Number(this.seconds) * 1000).toISOString().slice(0, 19);
    return `${whole}${fractionText(this.subsecond)}Z`;
  }
}

export class Duration {
  readonly nanos: bigint;

  constructor(nanos: bigint) {
    if (BigInt.asIntN(64, nanos) !== nanos) throw new Failure('a duration is out of range');
    this.nanos = nanos;
  }

  toString(): string {
    const size = this.nanos < 0n ? -this.nanos : this.nanos;
    return `${this.nanos < 0n ? '-' : ''}${size / SECOND}${fractionText(size % SECOND)}s`;
  }
}

function fractionText(nanos: bigint): string {
  return nanos === 0n ? '' : `.${String(nanos).padStart(9, '0').replace(/0+$/, '')}`;
}

const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d):(\d\d))$/;

/** Only real dates: no February 30 and, as in CEL, no leap second and no year 0. */
export function parseTimestamp(text: string): Timestamp | undefined {
  const match = RFC_3339.exec(text);
  if (match === null) return undefined;
  const part = (index: number): number => Number(match[index] ?? 0);
  if (part(4) > 23 || part(5) > 59 || part(6) > 59 || part(9) > 23 || part(10) > 59)
    return undefined;
  const date = new Date(0);
  date.setUTCFullYear(part(1), part(2) - 1, part(3));
  if (date.getUTCMonth() !== part(2) - 1 || date.getUTCDate() !== part(3)) return undefined;
  const offset = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const milliseconds = date.setUTCHours(part(4), part(5) - offset, part(6));
  const fraction = (match[7] ?? '').slice(0, 9).padEnd(9, '0');
  const nanos = BigInt(milliseconds) * MILLISECOND + BigInt(fraction);
  return nanos < EARLIEST || nanos > LATEST ? undefined : new Timestamp(nanos);
}

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

/** The form of Go, such as `1h30m` or `-1.5s`. */
export function parseDuration(text: string): Duration | undefined {
  const body = text.replace(/^[+-]/, '');
  if (body === '0') return new Duration(0n);
  let nanos = 0n;
  let read = 0;
  const terms = body.matchAll(/(?=\.?\d)(\d{0,20})(?:\.(\d{0,20}))?(ns|us|µs|ms|s|m|h)/gy);
  for (const [term, whole, fraction = '', unit] of terms) {
    nanos += (BigInt(whole! + fraction) * UNITS[unit!]!) / 10n ** BigInt(fraction.length);
    read += term.length;
  }
  if (read === 0 || read < body.length) return undefined;
  return new Duration(text.startsWith('-') ? -nanos : nanos);
}
