/** Timestamps as nanoseconds since the epoch. */

const NANOS_PER_MILLISECOND = 1_000_000n;
const START_OF_YEAR_1 = -62_135_596_800_000n * NANOS_PER_MILLISECOND;
const START_OF_YEAR_10000 = 253_402_300_800_000n * NANOS_PER_MILLISECOND;

const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])(\d\d):(\d\d))$/;

/** Whether the time lies in the years 1 to 9999, which CEL's timestamps cover. */
export function isTimestampInRange(nanos: bigint): boolean {
  return nanos >= START_OF_YEAR_1 && nanos < START_OF_YEAR_10000;
}

/**
 * Parses a time to nanoseconds since the epoch. Returns undefined unless the time is real: no
 * February 30 and, as in CEL, no leap second and no year 0.
 */
export function parseRfc3339(text: string): bigint | undefined {
  const match = RFC_3339.exec(text);
  if (match === null) return undefined;
  const group = (index: number): number => Number(match[index] ?? 0);
  const [year, month, day] = [group(1), group(2), group(3)];
  const [hour, minute, second] = [group(4), group(5), group(6)];
  const [zoneHours, zoneMinutes] = [group(9), group(10)];
  if (hour > 23 || minute > 59 || second > 59) return undefined;
  if (zoneHours > 23 || zoneMinutes > 59) return undefined;

  // Date rolls a day such as February 30 into the next month, so a changed date was not real.
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return undefined;

  const zoneSign = match[8] === '-' ? -1 : 1;
  const offsetMinutes = zoneSign * (zoneHours * 60 + zoneMinutes);
  const milliseconds = date.setUTCHours(hour, minute - offsetMinutes, second);
  const fraction = (match[7] ?? '').slice(0, 9).padEnd(9, '0');
  const nanos = BigInt(milliseconds) * NANOS_PER_MILLISECOND + BigInt(fraction);
  return isTimestampInRange(nanos) ? nanos : undefined;
}
