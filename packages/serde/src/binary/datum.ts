/**
 * The values in an Avro or Protobuf record. A format's reader checks the whole record first, so
 * reading a list or a map afterwards cannot fail, and is put off until a rule asks for it.
 */
import type { Day, Time, UntypedValue } from '../values.ts';

/**
 * A bigint fits int64, and a number is a floating-point value. An enum is its name, bytes are
 * base64, and a union is the value of its branch. Null also stands for a field that is not set.
 */
export type Datum =
  | null
  | boolean
  | bigint
  | number
  | string
  | ExactNumber
  | Time
  | Day
  | DatumList
  | DatumMap;

/** A decimal, or an integer that is too large for int64. */
export class ExactNumber {
  /** The number as JSON would have it. */
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export abstract class DatumList {
  abstract items(): Iterable<Datum>;
}

/** A record, a message or a map. */
export abstract class DatumMap {
  /** Gives every field that the schema has. It may leave out those that are not `wanted`. */
  abstract entries(wanted?: { has(key: string): boolean }): Iterable<readonly [string, Datum]>;
}

/** A message, whose bytes may hold only a few of its many fields. */
export abstract class SparseDatumMap extends DatumMap {
  abstract fieldNames(): ReadonlySet<string>;
  /** The value of each field that is not null when the bytes lack it. */
  abstract defaults(): ReadonlyMap<string, UntypedValue>;
  abstract writtenEntries(): Iterable<readonly [string, Datum]>;
}

/** How deep the lists and maps of one record may nest. Google's Protobuf libraries stop here too. */
export const MAX_DEPTH = 100;

/** One byte of a record can stand for an enum's symbol, which a rule then reads as a string. */
export const MAX_SYMBOL_LENGTH = 256;

/** The most bytes of a decimal's unscaled integer. More would hold more digits than a rule takes. */
export const MAX_DECIMAL_BYTES = 48;

/** Past this many zeros after the point, a decimal is written with an exponent. */
const MAX_PLAIN_SCALE = 100;

/** Reads a decimal whose unscaled integer is in big-endian two's complement. */
export function decimalOf(unscaled: Buffer, scale: number): ExactNumber {
  const value = BigInt.asIntN(unscaled.length * 8, BigInt(`0x0${unscaled.toString('hex')}`));
  if (scale === 0) return new ExactNumber(String(value));
  if (scale < 0 || scale > MAX_PLAIN_SCALE) return new ExactNumber(`${value}e${-scale}`);
  const sign = value < 0n ? '-' : '';
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return new ExactNumber(`${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** A float keeps every decimal of 6 digits, unless it is subnormal, and 9 tell all floats apart. */
const KEPT_FLOAT_DIGITS = 6;
const FLOAT_DIGITS = 9;
const MIN_NORMAL_FLOAT = 2 ** -126;

/**
 * Gives a 32-bit float as the shortest decimal that rounds to it. Otherwise the producer's 0.1
 * would reach a rule as 0.10000000149011612.
 */
export function floatOf(value: number): number {
  if (value === 0) return value;
  const fewest = Math.abs(value) < MIN_NORMAL_FLOAT ? 1 : KEPT_FLOAT_DIGITS;
  for (let digits = fewest; digits <= FLOAT_DIGITS; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}
