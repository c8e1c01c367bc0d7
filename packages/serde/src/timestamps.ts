/** Timestamps as nanoseconds since the epoch, and dates as days since the epoch. */
import { scaleToInteger } from './numbers.ts';
import { localToUtc } from './time-zones.ts';

const DAY_MS = 86_400_000;
const NANOS_PER_MILLISECOND = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;
export const NANOS_PER_DAY = BigInt(DAY_MS) * NANOS_PER_MILLISECOND;
const START_OF_YEAR_1 = -62_135_596_800_000n * NANOS_PER_MILLISECOND;
const START_OF_YEAR_10000 = 253_402_300_800_000n * NANOS_PER_MILLISECOND;

const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
// Both patterns have the same groups: the date, the time, the fraction, then Z or the offset.
const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:([Zz])|([+-])(\d\d):(\d\d))$/;
/** PostgreSQL writes the offset as `+00`, Snowflake as ` +0000`, and BigQuery as ` UTC`. */
const SQL =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?: ?(?:([Zz]|UTC)|([+-])(\d\d)(?::?(\d\d))?))?$/;

/** For each unit of an epoch time, the power of ten that turns it into nanoseconds. */
export const EPOCH_UNITS = { epochSeconds: 9, epochMillis: 6, epochMicros: 3, epochNanos: 0 };
export type EpochUnit = keyof typeof EPOCH_UNITS;

/** A time in the year 5138. Read in the next finer unit, the same number is a time in 1973. */
const TOO_LATE_FOR_THE_UNIT = 10n ** 20n;

/** Whether the time lies in the years 1 to 9999, which CEL's timestamps cover. */
export function isTimestampInRange(nanos: bigint): boolean {
  return nanos >= START_OF_YEAR_1 && nanos < START_OF_YEAR_10000;
}

/** The start of the day that a pattern's first three groups name, if that day is real. */
function midnightMs([, year, month, day]: RegExpExecArray): number | undefined {
  // Date rolls a day such as February 30 into the next month, so a changed date was not real.
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  const isReal = date.getUTCMonth() === Number(month) - 1 && date.getUTCDate() === Number(day);
  return isReal ? date.getTime() : undefined;
}

function parseTime(pattern: RegExp, text: string, zone?: string): bigint | undefined {
  const match = pattern.exec(text);
  if (match === null) return undefined;
  const group = (index: number): number => Number(match[index] ?? 0);
  const [hour, minute, second] = [group(4), group(5), group(6)];
  const [zoneHours, zoneMinutes] = [group(10), group(11)];
  const midnight = midnightMs(match);
  if (midnight === undefined || hour > 23 || minute > 59 || second > 59) return undefined;
  if (zoneHours > 23 || zoneMinutes > 59) return undefined;

  const local = midnight + (hour * 3600 + minute * 60 + second) * 1000;
  const offset = (match[9] === '-' ? -1 : 1) * (zoneHours * 60 + zoneMinutes) * 60_000;
  const hasOffset = match[8] !== undefined || match[9] !== undefined;
  const milliseconds = hasOffset || zone === undefined ? local - offset : localToUtc(local, zone);
  const fraction = (match[7] ?? '').slice(0, 9).padEnd(9, '0');
  const nanos = BigInt(milliseconds) * NANOS_PER_MILLISECOND + BigInt(fraction);
  return isTimestampInRange(nanos) ? nanos : undefined;
}

/**
 * Parses a time to nanoseconds since the epoch. Returns undefined unless the time is real: no
 * February 30 and, as in CEL, no leap second and no year 0.
 */
export function parseRfc3339(text: string): bigint | undefined {
  return parseTime(RFC_3339, text);
}

/** Parses a time as databases write it. One with no offset is in `zone`, or else in UTC. */
export function parseSqlTime(text: string, zone?: string): bigint | undefined {
  return parseTime(SQL, text, zone);
}

/**
 * Reads a number as a time since the epoch. Of several units, it takes the coarsest that puts the
 * time before the year 5138, which is right for every time from March 1973 on.
 */
export function parseEpochTime(number: string, units: readonly EpochUnit[]): bigint | undefined {
  const powers = units.map((unit) => EPOCH_UNITS[unit]).sort((a, b) => b - a);
  let nanos: bigint | undefined;
  for (const power of powers) {
    nanos = scaleToInteger(number, power)?.value;
    if (nanos === undefined) continue;
    if (nanos < TOO_LATE_FOR_THE_UNIT && nanos > -TOO_LATE_FOR_THE_UNIT) break;
  }
  return nanos !== undefined && isTimestampInRange(nanos) ? nanos : undefined;
}

/** Returns the number if it is a day in the years 1 to 9999. */
export function epochDay(days: bigint): number | undefined {
  return isTimestampInRange(days * NANOS_PER_DAY) ? Number(days) : undefined;
}

/** Parses a real date such as `2024-01-31` to days since the epoch. */
export function parseDate(text: string): number | undefined {
  const match = DATE.exec(text);
  const midnight = match === null ? undefined : midnightMs(match);
  return midnight === undefined ? undefined : epochDay(BigInt(midnight / DAY_MS));
}

/** The digits after the point of a time or a duration, with the point. Empty for a whole second. */
export function fractionText(nanos: bigint): string {
  return nanos === 0n ? '' : `.${String(nanos).padStart(9, '0').replace(/0+$/, '')}`;
}

/** Writes a time in RFC 3339. It must be in range. */
export function timestampText(nanos: bigint): string {
  const subsecond = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  const whole = new Date(Number((nanos - subsecond) / NANOS_PER_MILLISECOND));
  return `${whole.toISOString().slice(0, 19)}${fractionText(subsecond)}Z`;
}

/** Writes the day of a time, such as `2024-01-31`. */
export function dateText(nanos: bigint): string {
  return timestampText(nanos).slice(0, 10);
}
