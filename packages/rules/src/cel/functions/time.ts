import type { Environment } from '@marcbachmann/cel-js';
import { parseDate, utcOffsetSeconds } from '@kafka-gatekeeper/serde';
import { charge } from '../budget.ts';
import { Failure } from '../failure.ts';
import {
  CalendarDate,
  Duration,
  MILLISECOND,
  parseDuration,
  parseTimestamp,
  SECOND,
  Timestamp,
} from '../time.ts';

type Time = Timestamp | Duration;

const DAY_MS = 86_400_000;
const ZONE_LOOKUP_COST = 100;

/** Each function reads a Date that was shifted so that its UTC fields show the local time. */
const CALENDAR: Record<string, (local: Date) => number> = {
  getFullYear: (local) => local.getUTCFullYear(),
  getMonth: (local) => local.getUTCMonth(),
  getDate: (local) => local.getUTCDate(),
  getDayOfMonth: (local) => local.getUTCDate() - 1,
  getDayOfWeek: (local) => local.getUTCDay(),
  getDayOfYear: (local) => (local.getTime() - new Date(local).setUTCMonth(0, 1)) / DAY_MS,
  getHours: (local) => local.getUTCHours(),
  getMinutes: (local) => local.getUTCMinutes(),
  getSeconds: (local) => local.getUTCSeconds(),
  getMilliseconds: (local) => local.getUTCMilliseconds(),
};

const DURATION_UNITS = {
  getHours: 3600n * SECOND,
  getMinutes: 60n * SECOND,
  getSeconds: SECOND,
  getMilliseconds: MILLISECOND,
};

const COMPARISONS: Record<string, (left: Time, right: Time) => boolean> = {
  '==': (left, right) => left.nanos === right.nanos,
  '<': (left, right) => left.nanos < right.nanos,
  '<=': (left, right) => left.nanos <= right.nanos,
  '>': (left, right) => left.nanos > right.nanos,
  '>=': (left, right) => left.nanos >= right.nanos,
};

function offsetSeconds(milliseconds: number, zone: string): number {
  if (!/^[+-]?\d\d:\d\d$/.test(zone)) charge(ZONE_LOOKUP_COST);
  return utcOffsetSeconds(milliseconds, zone);
}

function localTime(time: Timestamp, zone?: string): Date {
  const milliseconds = Number(time.seconds * 1000n + time.subsecond / MILLISECOND);
  return new Date(
    milliseconds + (zone === undefined ? 0 : offsetSeconds(milliseconds, zone) * 1000),
  );
}

function parsed<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Failure(`a string is not ${what}`);
  return value;
}

function dateOf(time: Timestamp, zone?: string): CalendarDate {
  return new CalendarDate(Math.floor(localTime(time, zone).getTime() / DAY_MS));
}

function registerDate(cel: Environment): void {
  cel.registerFunction('_date(string): date', (text: string) => {
    return new CalendarDate(parsed(parseDate(text), 'a date such as 2024-09-01'));
  });
  cel.registerFunction('_date(timestamp): date', dateOf);
  cel.registerFunction('_date(timestamp, string): date', dateOf);
  cel.registerFunction('_timestamp(date): timestamp', ({ nanos }: Time) => new Timestamp(nanos));
  for (const [operator, compare] of Object.entries(COMPARISONS)) {
    cel.registerOperator(`date ${operator} timestamp`, compare);
    // The library adds the mirror image of `==` by itself.
    if (operator !== '==') cel.registerOperator(`timestamp ${operator} date`, compare);
  }
}

export function registerTime(cel: Environment): void {
  cel.registerType('timestamp', Timestamp).registerType('duration', Duration);
  cel.registerType('date', CalendarDate);
  registerDate(cel);
  cel.registerFunction('_timestamp(string): timestamp', (text: string) =>
    parsed(parseTimestamp(text), 'an RFC 3339 timestamp'),
  );
  cel.registerFunction('_timestamp(int): timestamp', (at: bigint) => new Timestamp(at * SECOND));
  cel.registerFunction('_duration(string): duration', (text: string) =>
    parsed(parseDuration(text), 'a duration such as 1h30m'),
  );
  cel.registerFunction('_int(timestamp): int', (time: Timestamp) => time.seconds);

  for (const type of ['timestamp', 'date', 'duration']) {
    cel.registerFunction(`_${type}(${type}): ${type}`, (time: Time) => time);
    cel.registerFunction(`string(${type}): string`, String);
    for (const [operator, compare] of Object.entries(COMPARISONS)) {
      cel.registerOperator(`${type} ${operator} ${type}`, compare);
    }
  }
  for (const [operation, Result, sign] of [
    ['timestamp + duration: timestamp', Timestamp, 1n],
    ['duration + timestamp: timestamp', Timestamp, 1n],
    ['duration + duration: duration', Duration, 1n],
    ['timestamp - duration: timestamp', Timestamp, -1n],
    ['timestamp - timestamp: duration', Duration, -1n],
    ['duration - duration: duration', Duration, -1n],
    ['date + duration: timestamp', Timestamp, 1n],
    ['duration + date: timestamp', Timestamp, 1n],
    ['date - duration: timestamp', Timestamp, -1n],
    ['date - date: duration', Duration, -1n],
    ['date - timestamp: duration', Duration, -1n],
    ['timestamp - date: duration', Duration, -1n],
  ] as const) {
    cel.registerOperator(operation, (a: Time, b: Time) => new Result(a.nanos + sign * b.nanos));
  }
  for (const [name, read] of Object.entries(CALENDAR)) {
    const get = (time: Timestamp, zone?: string): bigint => BigInt(read(localTime(time, zone)));
    cel.registerFunction(`timestamp._${name}(): int`, get);
    cel.registerFunction(`timestamp._${name}(string): int`, get);
    if (!(name in DURATION_UNITS)) cel.registerFunction(`date._${name}(): int`, get);
  }
  for (const [name, unit] of Object.entries(DURATION_UNITS)) {
    cel.registerFunction(`duration._${name}(): int`, (span: Duration) => span.nanos / unit);
  }
}
