/** Time zones, by their IANA names. */

const DAY_MS = 86_400_000;
const REMEMBERED_DAYS = 4096;

const formatters = new Map<string, Intl.DateTimeFormat>();
/** Asking Intl takes microseconds, and the times in records cluster on a few days. */
const offsetsAtMidnight = new Map<string, number>();

/** Returns a zone's offset at some time, such as `+05:30`. Throws if the zone is unknown. */
function offsetText(milliseconds: number, zone: string): string {
  const timeZone = zone.toLowerCase();
  let formatter = formatters.get(timeZone);
  if (formatter === undefined) {
    formatter = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    formatters.set(timeZone, formatter);
  }
  return formatter.format(milliseconds).split('GMT')[1]!;
}

/** How far a zone's clocks are ahead of UTC. The zone is a name, or an offset such as `+05:30`. */
export function utcOffsetSeconds(milliseconds: number, zone: string): number {
  const offset = /^[+-]?\d\d:\d\d$/.test(zone) ? zone : offsetText(milliseconds, zone);
  const [hours = 0, minutes = 0, seconds = 0] = offset.split(':').map(Number);
  return (offset.startsWith('-') ? -1 : 1) * (Math.abs(hours) * 3600 + minutes * 60 + seconds);
}

export function isTimeZone(zone: string): boolean {
  try {
    offsetText(0, zone);
    return true;
  } catch {
    return false;
  }
}

function offsetMsAtMidnight(day: number, zone: string): number {
  const key = `${day} ${zone}`;
  let offset = offsetsAtMidnight.get(key);
  if (offset === undefined) {
    offset = utcOffsetSeconds(day * DAY_MS, zone) * 1000;
    if (offsetsAtMidnight.size >= REMEMBERED_DAYS) offsetsAtMidnight.clear();
    offsetsAtMidnight.set(key, offset);
  }
  return offset;
}

/**
 * Finds the moment at which a zone's clocks show a time. As in Java, a time that they show twice is
 * the earlier one, and a time that they skip is read with the offset from before the change.
 */
export function localToUtc(localMs: number, zone: string): number {
  const day = Math.floor(localMs / DAY_MS);
  const before = offsetMsAtMidnight(day - 1, zone);
  const after = offsetMsAtMidnight(day + 2, zone);
  if (before === after) return localMs - before;
  const holds = (offset: number): boolean =>
    utcOffsetSeconds(localMs - offset, zone) * 1000 === offset;
  return localMs - ([before, after].find(holds) ?? before);
}
