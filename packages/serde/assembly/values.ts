/**
 * Reads the common forms of numbers and timestamps, whose JSON syntax is already checked. Each
 * reader writes the value at `out` and returns the slot's flags. JavaScript parses rarer forms.
 */
import { DATE, HUGE, LOCAL_TIME, SPACED_TIME, TIME, WHOLE } from './layout';

const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
  1e18, 1e19, 1e20, 1e21, 1e22,
]);
const DAYS_IN_MONTH = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
const MAX_EXACT: u64 = ((<u64>1) << 53) - 1;
const MAX_DIGITS: usize = 19;
/** A number with fewer digits than this, and an exponent below it, is far from a double's limit. */
const SAFE_MAGNITUDE = 100;

/** The value of a digit. Any other byte gives more than 9. */
export function digitAt(position: usize): u32 {
  return <u32>load<u8>(position) - 0x30;
}

/**
 * Writes a number's value at `out`, if one multiplication or division of two exact doubles gives
 * it, because IEEE 754 then rounds it correctly. Otherwise writes NaN, and JavaScript parses it.
 */
export function readNumber(start: usize, end: usize, out: usize): i32 {
  const negative = load<u8>(start) === 0x2d;
  const first = start + <usize>negative;
  let position = first;
  let digits: u64 = 0;
  let scale = 0;
  store<f64>(out, NaN);
  while (digitAt(position) <= 9) digits = digits * 10 + digitAt(position++);
  let count = position - first;
  if (load<u8>(position) === 0x2e) {
    const fraction = ++position;
    while (digitAt(position) <= 9) position++;
    let last = position;
    while (load<u8>(last - 1) === 0x30) last--;
    for (let at = fraction; at < last; at++) digits = digits * 10 + digitAt(at);
    count += last - fraction;
    scale = -(<i32>(last - fraction));
  }
  if (count > MAX_DIGITS || end - position > 5) {
    return position < end || count >= <usize>SAFE_MAGNITUDE ? HUGE : 0;
  }
  if (position < end) {
    const sign = load<u8>(++position);
    let exponent = 0;
    for (; position < end; position++) {
      if (digitAt(position) <= 9) exponent = exponent * 10 + digitAt(position);
    }
    scale += sign === 0x2d ? -exponent : exponent;
    if (scale >= SAFE_MAGNITUDE) return HUGE;
  }
  if (digits > MAX_EXACT) return scale === 0 && <i64>digits > 0 ? WHOLE : 0;
  if (abs(scale) > 22) return 0;
  const power = load<f64>(POWERS_OF_TEN + (abs(scale) << 3));
  const value = scale < 0 ? <f64>digits / power : <f64>digits * power;
  store<f64>(out, negative ? -value : value);
  return scale >= 0 && value <= <f64>MAX_EXACT ? WHOLE : 0;
}

/** The value of two digits. Other bytes give a number too large for any part of a time. */
function pairAt(position: usize): i32 {
  const tens = digitAt(position);
  const ones = digitAt(position + 1);
  return select<i32>(tens * 10 + ones, 10000, max(tens, ones) <= 9);
}

function daysSinceEpoch(year: i32, month: i32, day: i32): i32 {
  // Years are counted from March here, so that the leap day is the last day of a year.
  const years = <u32>(year - i32(month <= 2));
  const dayOfYear = <u32>(153 * (month + (month > 2 ? -3 : 9)) + 2) / 5 + day - 1;
  return <i32>(years * 365 + years / 4 - years / 100 + years / 400 + dayOfYear) - 719468;
}

/**
 * Writes the seconds and nanoseconds of a time or a date at `out`, and returns the flag of its form.
 * Returns 0 to leave it to JavaScript. That includes the years 1 and 9999, which a time zone could
 * take out of range. `start` and `end` leave out the quotes.
 */
export function readTimestamp(start: usize, end: usize, out: usize): i32 {
  if (end - start < 10 || load<u8>(start, 4) !== 0x2d || load<u8>(start, 7) !== 0x2d) return 0;
  const year = pairAt(start) * 100 + pairAt(start + 2);
  const month = pairAt(start + 5);
  if (year < 2 || year > 9998 || month > 12) return 0;
  const day = pairAt(start + 8);
  const leapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (day < 1 || day > <i32>load<u8>(DAYS_IN_MONTH + month) + i32(leapDay)) return 0;
  const midnight = <f64>daysSinceEpoch(year, month, day) * 86400;
  if (end - start === 10) {
    store<f64>(out, midnight);
    store<f64>(out, 0, 8);
    return DATE;
  }

  const separator = load<u8>(start, 10);
  if (end - start < 19 || (separator !== 0x54 && separator !== 0x20)) return 0;
  if (load<u8>(start, 13) !== 0x3a || load<u8>(start, 16) !== 0x3a) return 0;
  const hour = pairAt(start + 11);
  const minute = pairAt(start + 14);
  const second = pairAt(start + 17);
  if (hour > 23 || minute > 59 || second > 59) return 0;

  let position = start + 19;
  let nanos: u32 = 0;
  if (load<u8>(position) === 0x2e) {
    if (digitAt(++position) > 9) return 0;
    for (let place: u32 = 100000000; digitAt(position) <= 9; place /= 10) {
      nanos += place * digitAt(position++);
    }
  }
  const zone = load<u8>(position);
  let offset = 0;
  if (position !== end && (zone !== 0x5a || position + 1 !== end)) {
    if ((zone !== 0x2b && zone !== 0x2d) || position + 6 !== end) return 0;
    const hours = pairAt(position + 1);
    const minutes = pairAt(position + 4);
    if (load<u8>(position, 3) !== 0x3a || hours > 23 || minutes > 59) return 0;
    offset = (zone === 0x2b ? 60 : -60) * (hours * 60 + minutes);
  }
  const seconds = hour * 3600 + minute * 60 + second - offset;
  store<f64>(out, midnight + <f64>seconds);
  store<f64>(out, <f64>nanos, 8);
  if (position === end) return LOCAL_TIME;
  return separator === 0x54 ? TIME : SPACED_TIME;
}
