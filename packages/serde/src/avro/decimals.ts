/** The bytes of Avro's `decimal` and `big-decimal`. */
import { decimalOf, MAX_DECIMAL_BYTES } from '../binary/datum.ts';
import { Fault, type Cursor } from './cursor.ts';
import { digitsThatFit, type LogicalType } from './logical-types.ts';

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
  let start = cursor.take(length);
  const { bytes, position: end } = cursor;
  // A byte is padding if it only repeats the sign of the next one.
  while (start + 1 < end && bytes[start] === (bytes[start + 1]! < 0x80 ? 0x00 : 0xff)) start++;
  if (end - start <= MAX_DECIMAL_BYTES) return start;
  throw new Fault(`it has a decimal of more than ${MAX_DECIMAL_BYTES} bytes in`);
}

/** A big-decimal holds Avro's bytes for the integer, and then an int for the scale. */
function takeBigDecimal(cursor: Cursor, length: number): DecimalParts {
  const valueEnd = cursor.position + length;
  const start = takeUnscaled(cursor, cursor.length());
  const parts = { start, end: cursor.position, scale: cursor.int() };
  if (cursor.position !== valueEnd) throw new Fault('it has a big-decimal of the wrong length in');
  return parts;
}

export function takeDecimal(cursor: Cursor, length: number, type: LogicalType): DecimalParts {
  if (type.scale === undefined) return takeBigDecimal(cursor, length);
  return { start: takeUnscaled(cursor, length), end: cursor.position, scale: type.scale };
}

/** Java keeps the digits that go past the schema's precision, and Python rounds them away. */
export function checkDecimal(cursor: Cursor, length: number, type: LogicalType): void {
  const { start, end } = takeDecimal(cursor, length, type);
  const { precision = Infinity } = type;
  if (digitsThatFit(end - start) < precision) return;
  const digits = decimalOf(cursor.bytes.subarray(start, end), 0).text.replace('-', '');
  if (digits.length <= precision) return;
  throw new Fault(`it has a decimal of more digits than its precision of ${precision} in`);
}
