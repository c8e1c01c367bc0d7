/**
 * The fast scanner, in AssemblyScript. It fills the same slots as src/json/scanner.ts, but only for
 * a well-formed object with no repeated wanted key and no escape in a key that might be wanted. It
 * gives up on anything else, and the reference then says what is wrong, if anything.
 *
 * Each function takes the address of a token and returns the address after it, or 0 to give up. A
 * zero byte follows the input. No token can hold one, so no loop needs to test for the end.
 */
import { findKey, slotCount } from './keys';
import { ESCAPED, HUGE, INPUT, NUMBERS, QUOTED_NUMBER, QUOTED_WHOLE, SLOTS, WHOLE } from './layout';
import { digitAt, readNumber, readTimestamp } from './values';

export { intern, MAX_INTERNED_BYTES } from './intern';
export { addKey, beginTable, tableBytes } from './keys';
export * from './layout';

const MAX_DEPTH = 1000;
const NO_SLOT = -1;

/**
 * The bits of a key's role, which says whether rules read fields inside the key's value, and
 * whether they read a string there as a time, a date or a number.
 */
export const ROLE_PARENT: i32 = 1;
export const ROLE_PARSED: i32 = 2;

const NULL = 1;
const FALSE = 2;
const TRUE = 3;
const NUMBER = 4;
const STRING = 5;
const LIST = 6;
const MAP = 7;

/** Set whenever an escape is scanned. Clear it before a string to learn if the string has one. */
let escaped = false;

function skipSpaceRun(position: usize): usize {
  while (true) {
    const byte = load<u8>(position);
    if (byte > 0x20 || (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) {
      return position;
    }
    position++;
  }
}

function skipSpace(position: usize): usize {
  return load<u8>(position) > 0x20 ? position : skipSpaceRun(position);
}

function scanEscape(position: usize): usize {
  escaped = true;
  const byte = load<u8>(position, 1);
  if (byte === 0x22 || byte === 0x5c || byte === 0x2f || byte === 0x62) return position + 2;
  if (byte === 0x66 || byte === 0x6e || byte === 0x72 || byte === 0x74) return position + 2;
  if (byte !== 0x75) return 0;
  for (let at = position + 2; at < position + 6; at++) {
    if (digitAt(at) > 9 && (<u32>load<u8>(at) | 0x20) - 0x61 > 5) return 0;
  }
  return position + 6;
}

/**
 * Scans consecutive UTF-8 characters beyond ASCII. Returns 0 for invalid UTF-8, including overlong
 * forms, surrogates and code points past Unicode.
 */
function scanUtf8(position: usize): usize {
  do {
    const word = load<u32>(position);
    if ((word & 0xc0e0) === 0x80c0) {
      if ((word & 0x1e) === 0) return 0;
      position += 2;
    } else if ((word & 0xc0c0f0) === 0x8080e0) {
      if ((word & 0x200f) === 0 || (word & 0x200f) === 0x200d) return 0;
      position += 3;
    } else if ((word & 0xc0c0c0f8) === 0x808080f0) {
      const plane = ((word & 7) << 2) | ((word >> 12) & 3);
      if (plane === 0 || plane > 16) return 0;
      position += 4;
    } else {
      return 0;
    }
  } while (load<i8>(position) < 0);
  return position;
}

/** Finds the next quote, backslash, control character or byte beyond ASCII, 16 bytes at a time. */
function nextSpecial(position: usize): usize {
  while (true) {
    const block = v128.load(position);
    // Flipping one bit turns the quote into 0x20, so one signed comparison finds quotes, control
    // characters and bytes beyond ASCII, which are negative.
    const low = i8x16.lt_s(v128.xor(block, i8x16.splat(2)), i8x16.splat(0x21));
    const found = i8x16.bitmask(v128.or(low, i8x16.eq(block, i8x16.splat(0x5c))));
    if (found !== 0) return position + ctz(found);
    position += 16;
  }
}

function scanStringRest(position: usize): usize {
  while (true) {
    const byte = load<i8>(position);
    if (byte === 0x22) return position + 1;
    if (byte === 0x5c) position = scanEscape(position);
    else position = byte < 0 ? scanUtf8(position) : 0;
    if (position === 0) return 0;
    position = nextSpecial(position);
  }
}

function scanString(start: usize): usize {
  const position = inline.always(nextSpecial(start + 1));
  return load<u8>(position) === 0x22 ? position + 1 : scanStringRest(position);
}

/** Returns the address after the digits at `start`, or 0 if there are none. */
function scanDigits(start: usize): usize {
  let position = start;
  while (true) {
    const block = i8x16.sub(v128.load(position), i8x16.splat(0x30));
    const others = i8x16.bitmask(i8x16.gt_u(block, i8x16.splat(9)));
    position += ctz(others | 0x10000);
    if (others !== 0) return position === start ? 0 : position;
  }
}

function scanNumber(position: usize): usize {
  if (load<u8>(position) === 0x2d) position++;
  position = load<u8>(position) === 0x30 ? position + 1 : scanDigits(position);
  // If no digit was found, `position` is 0. Memory there holds zeros, which match neither `.` nor
  // `e`, so the 0 is returned without a test of its own.
  if (load<u8>(position) === 0x2e) position = scanDigits(position + 1);
  if ((load<u8>(position) | 0x20) !== 0x65) return position;
  const sign = load<u8>(position, 1);
  return scanDigits(position + (sign === 0x2b || sign === 0x2d ? 2 : 1));
}

function scanValue(start: usize, parent: i32, depth: i32): usize {
  const word = load<u32>(start);
  if (<u8>word === 0x22) return inline.always(scanString(start));
  if (word === 0x6c6c756e || word === 0x65757274) return start + 4; // null, true
  if (<u8>word <= 0x39) return scanNumber(start);
  if (word === 0x736c6166 && load<u8>(start, 4) === 0x65) return start + 5; // false
  if (depth >= MAX_DEPTH) return 0;
  if (<u8>word === 0x7b) return scanObject(start, parent, depth + 1);
  return <u8>word === 0x5b ? scanList(start, depth + 1) : 0;
}

function scanList(start: usize, depth: i32): usize {
  let position = skipSpace(start + 1);
  if (load<u8>(position) === 0x5d) return position + 1;
  while (true) {
    position = skipSpace(scanValue(position, NO_SLOT, depth));
    if (load<u8>(position) !== 0x2c) return load<u8>(position) === 0x5d ? position + 1 : 0;
    position = skipSpace(position + 1);
  }
}

/** Reads the time, date or number between a string's quotes, and returns the slot's flags. */
function parseString(start: usize, end: usize, out: usize): i32 {
  const time = readTimestamp(start, end, out);
  if (time !== 0 || scanNumber(start) !== end) return time;
  const flags = readNumber(start, end, out);
  if (flags === HUGE) return 0;
  return flags === WHOLE ? QUOTED_NUMBER | QUOTED_WHOLE : QUOTED_NUMBER;
}

function fillSlot(slot: i32, role: i32, start: usize, end: usize): void {
  const first = load<u8>(start);
  const out = NUMBERS + (slot << 4);
  let kind = MAP;
  let flags = 0;
  if (first === 0x22) {
    kind = STRING;
    if (escaped) flags = ESCAPED;
    else if (role & ROLE_PARSED) flags = parseString(start + 1, end - 1, out);
  } else if (first <= 0x39) {
    kind = NUMBER;
    flags = readNumber(start, end, out);
  } else if (first !== 0x7b) {
    kind = first === 0x6e ? NULL : first === 0x5b ? LIST : first === 0x74 ? TRUE : FALSE;
  }
  v128.store(SLOTS + (slot << 4), i32x4(kind, <i32>start, <i32>end, flags));
}

function scanObject(start: usize, parent: i32, depth: i32): usize {
  let position = skipSpace(start + 1);
  if (load<u8>(position) === 0x7d) return position + 1;
  while (true) {
    if (load<u8>(position) !== 0x22) return 0;
    escaped = false;
    const keyEnd = inline.always(scanString(position));
    const colon = inline.always(skipSpace(keyEnd));
    if (load<u8>(colon) !== 0x3a || (escaped && parent !== NO_SLOT)) return 0;
    const entry: usize =
      parent === NO_SLOT ? 0 : findKey(parent, position + 1, <i32>(keyEnd - position) - 2);
    const slot = load<i32>(entry, 4);
    const role = load<i32>(entry, 12);
    const value = inline.always(skipSpace(colon + 1));
    position = inline.always(scanValue(value, role & ROLE_PARENT ? slot : NO_SLOT, depth));
    if (entry !== 0) {
      if (position === 0 || load<i32>(SLOTS + (slot << 4)) !== 0) return 0;
      fillSlot(slot, role, value, position);
    }
    position = inline.always(skipSpace(position));
    if (load<u8>(position) !== 0x2c) return load<u8>(position) === 0x7d ? position + 1 : 0;
    position = inline.always(skipSpace(position + 1));
  }
}

/**
 * Scans the JSON object at INPUT into the slots. False means that the JavaScript scanner must read
 * the record, which may still be valid.
 */
export function scan(length: i32): bool {
  store<u8>(INPUT + length, 0);
  for (let slot = slotCount() - 1; slot > 0; slot--)
    v128.store(SLOTS + (slot << 4), i32x4.splat(0));
  const start = skipSpace(INPUT);
  if (load<u8>(start) !== 0x7b) return false;
  const end = scanObject(start, 0, 1);
  fillSlot(0, 0, start, end);
  return skipSpace(end) === INPUT + length;
}
