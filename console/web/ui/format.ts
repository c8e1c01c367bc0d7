export const NO_VALUE = '—';
export const MIB = 2 ** 20;

const whole = new Intl.NumberFormat('en');
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/**
 * The formatter is made on first use, because loading time zones is slow and many pages need none.
 */
function timeFormat(options: Intl.DateTimeFormatOptions): (time: number) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (time) => {
    format ??= new Intl.DateTimeFormat('en', { ...options, hourCycle: 'h23' });
    return format.format(time);
  };
}

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export function formatCount(count: number | null | undefined): string {
  return typeof count === 'number' ? whole.format(count) : NO_VALUE;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${whole.format(count)} ${count === 1 ? noun : many}`;
}

export function formatNames(names: readonly string[]): string {
  const rest = names.length > 3 ? ` and ${names.length - 3} more` : '';
  return names.slice(0, 3).join(', ') + rest || NO_VALUE;
}

export function formatBytes(bytes: number | null): string {
  if (bytes === null) return NO_VALUE;
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${rounded.format(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/** Formats a percentage. A share is never rounded down to 0%, or up to 100%. */
export function formatShare(part: number, all: number): string {
  if (all === 0) return NO_VALUE;
  const percent = (100 * part) / all;
  if (part > 0 && percent < 0.01) return '<0.01%';
  if (part < all && percent > 99.9) return '>99.9%';
  return `${rounded.format(percent < 1 ? Number(percent.toFixed(2)) : percent)}%`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 86_400) return formatExactDuration(Math.floor(seconds / 60) * 60_000);
  if (seconds < 172_800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

const TIME_UNITS = [
  ['day', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
  ['ms', 1],
] as const;

/** Formats a duration that somebody has set, of which no part may be rounded away. */
export function formatExactDuration(ms: number): string {
  const parts: string[] = [];
  let left = ms;
  for (const [unit, length] of TIME_UNITS) {
    const count = Math.floor(left / length);
    left %= length;
    if (count > 0) parts.push(unit === 'day' ? plural(count, unit) : `${count} ${unit}`);
  }
  return parts.join(' ') || '0 s';
}

export const formatMoment = timeFormat({ dateStyle: 'medium', timeStyle: 'medium' });
export const formatClock = timeFormat({ weekday: 'short', hour: '2-digit', minute: '2-digit' });

const formatDay = timeFormat({ month: 'short', day: 'numeric' });
const formatMinute = timeFormat({ timeStyle: 'short' });
const formatSecond = timeFormat({ timeStyle: 'medium' });

/** Labels a time axis: midnight by its date, and any other time as briefly as it allows. */
export function formatTimeTick(time: Date): string {
  if (time.getSeconds() > 0) return formatSecond(time.getTime());
  if (time.getHours() > 0 || time.getMinutes() > 0) return formatMinute(time.getTime());
  return formatDay(time.getTime());
}

/** Formats a range as its first and last offset. The API's `end` is one past the last. */
export function formatOffsets({ begin, end }: { begin: number; end: number }): string {
  return end - begin <= 1 ? whole.format(begin) : `${whole.format(begin)}–${whole.format(end - 1)}`;
}
