/** Recognises short strings that were seen lately, so that JavaScript need not make them again. */
import { hashBytes, sameBytes } from './keys';
import { STRING_ENTRIES, STRINGS } from './layout';

/** The longest string that is cached. An entry has 64 bytes: one for the length, then the text. */
export const MAX_INTERNED_BYTES: i32 = 63;

/** Returns the number of the string's entry, or its bitwise complement if the entry is new. */
export function intern(start: usize, length: i32): i32 {
  const number = <i32>(hashBytes(start, length, 0) & (STRING_ENTRIES - 1));
  const entry = STRINGS + (number << 6);
  if (<i32>load<u8>(entry) === length && sameBytes(entry + 1, start, length)) return number;
  store<u8>(entry, length);
  for (let at = 0; at < length; at++) store<u8>(entry + at, load<u8>(start + at), 1);
  return ~number;
}
