/** The bytes of Avro's `decimal` and `big-decimal`. */
import { MAX_DECIMAL_BYTES } from '../binary/datum.ts';
import { Fault, type Cursor } from './cursor.ts';

export interface DecimalParts {
  /** Where the unscaled integer lies, in big-endian two's complement. */
  readonly start: number;
  readonly end: number;
  readonly scale: number;
}

/** Moves past an unscaled integer. Returns where it starts, less the padding that a `fixed` has. */
function takeUnscaled(cursor: Cursor, length: number): number {
  // Java refuses these, and Python reads zero.
  if (length === 0) throw new Fault('it has a decimal of no bytes in');
  const { bytes } = cursor;
  const first = cursor.take(length);
  const start = Math.max(first, cursor.position - MAX_DECIMAL_BYTES);
  const padding = bytes[start]! < 0x80 ? 0x00 : 0xff;
  for (let at = first; at < start; at++) {
    if (bytes[at] === padding) continue;
    throw new Fault(`it has a decimal of more than ${MAX_DECIMAL_BYTES} bytes in`);
  }
  return start;
}

/** With no `scale`, the bytes are a big-decimal: Avro's bytes for the integer, then an int scale. */
export function takeDecimal(cursor: Cursor, length: number, scale?: number): DecimalParts {
  if (scale !== undefined) {
    return { start: takeUnscaled(cursor, length), end: cursor.position, scale };
  }
  const valueEnd = cursor.position + length;
  const start = takeUnscaled(cursor, cursor.length());
  const parts = { start, end: cursor.position, scale: cursor.int() };
  if (cursor.position !== valueEnd) throw new Fault('it has a big-decimal of the wrong length in');
  return parts;
}
