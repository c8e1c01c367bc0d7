/**
 * Every request repeats the same few topic names and client ids, so short strings are cached. A
 * cache hit is cheaper than decoding, and V8 has already hashed the cached string for later Map
 * lookups.
 */
export const MAX_NAME_BYTES = 64;

const ENTRIES = 1024;
const names = Array.from({ length: ENTRIES }, () => '');

export function decodeName(bytes: Buffer, start: number, end: number): string {
  let hash = 0;
  let bits = 0;
  for (let at = start; at < end; at++) {
    hash = (Math.imul(hash, 31) + bytes[at]!) | 0;
    bits |= bytes[at]!;
  }
  // Only ASCII names are cached, because the comparison below takes one byte for one character.
  if (bits > 0x7f) return bytes.toString('utf8', start, end);
  const entry = hash & (ENTRIES - 1);
  const known = names[entry]!;
  let same = known.length === end - start;
  for (let at = start; same && at < end; at++) same = known.charCodeAt(at - start) === bytes[at];
  return same ? known : (names[entry] = bytes.toString('latin1', start, end));
}
