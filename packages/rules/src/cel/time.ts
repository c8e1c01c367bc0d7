/** Timestamps and durations to the nanosecond. The CEL library's own stop at milliseconds. */
import {
  dateText,
  fitsInt64,
  fractionText,
  isTimestampInRange,
  NANOS_PER_DAY,
  parseRfc3339,
  timestampText,
} from '@kafka-gatekeeper/serde';
import { Failure } from './failure.ts';

export const SECOND = 1_000_000_000n;
export const MILLISECOND = 1_000_000n;

export class Timestamp {
  /** Nanoseconds since the Unix epoch. */
  readonly nanos: bigint;

  constructor(nanos: bigint) {
    if (!isTimestampInRange(nanos)) throw new Failure('a timestamp is out of range');
    this.nanos = nanos;
  }

  get subsecond(): bigint {
    return ((this.nanos % SECOND) + SECOND) % SECOND;
  }

  get seconds(): bigint {
    return (this.nanos - this.subsecond) / SECOND;
  }

  toString(): string {
    return timestampText(this.nanos);
  }
}

/** A calendar day. Beside a timestamp or a duration, it stands for its midnight in UTC. */
export class CalendarDate extends Timestamp {
  constructor(daysSinceEpoch: number) {
    super(BigInt(daysSinceEpoch) * NANOS_PER_DAY);
  }

  override toString(): string {
    return dateText(this.nanos);
  }
}

export class Duration {
  readonly nanos: bigint;

  constructor(nanos: bigint) {
    if (!fitsInt64(nanos)) throw new Failure('a duration is out of range');
    this.nanos = nanos;
  }

  toString(): string {
    const size = this.nanos < 0n ? -this.nanos : this.nanos;
    return `${this.nanos < 0n ? '-' : ''}${size / SECOND}${fractionText(size % SECOND)}s`;
  }
}

export function parseTimestamp(text: string): Timestamp | undefined {
  const nanos = parseRfc3339(text);
  return nanos === undefined ? undefined : new Timestamp(nanos);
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

/** Parses Go's notation for durations, such as `1h30m` or `-1.5s`. */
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
