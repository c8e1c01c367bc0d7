/** Turns the readable JSON of a binary record back into what its encoders take. */
import { Decimal } from 'decimal.js';
import { ExactNumber } from '../binary/datum.ts';
import { parseDate, parseRfc3339 } from '../timestamps.ts';
import { EditError, type Json } from './exact-json.ts';

/** More digits than any type holds. It keeps a number such as 1e999999999 from being spelled out. */
const MAX_DIGITS = 200;

export function misfit(place: string, wanted: string): never {
  throw new EditError(`under its schema, ${place || 'the value'} must be ${wanted}`);
}

export function placeOf(outer: string, key: string): string {
  return outer === '' ? key : `${outer}.${key}`;
}

export function asObject(value: Json, place: string): Map<string, Json> {
  return value instanceof Map ? value : misfit(place, 'an object');
}

export function asList(value: Json, place: string): Json[] {
  return Array.isArray(value) ? value : misfit(place, 'a list');
}

export function asString(value: Json, place: string): string {
  return typeof value === 'string' ? value : misfit(place, 'a string');
}

export function asBoolean(value: Json, place: string): boolean {
  return typeof value === 'boolean' ? value : misfit(place, 'true or false');
}

export function asBytes(value: Json, place: string): Buffer {
  return Buffer.from(asString(value, place), 'base64');
}

export function asDouble(value: Json, place: string): number {
  if (value === 'NaN' || value === 'Infinity' || value === '-Infinity') return Number(value);
  return value instanceof ExactNumber ? Number(value.text) : misfit(place, 'a number');
}

export function asDecimal(value: Json, place: string): Decimal {
  const number = value instanceof ExactNumber ? new Decimal(value.text) : undefined;
  return number && Math.abs(number.e) <= MAX_DIGITS ? number : misfit(place, 'a number');
}

/** The number times ten to the power of `scale`, which must be whole. */
export function asInteger(value: Json, place: string, scale = 0): bigint {
  const number = asDecimal(value, place);
  if (number.decimalPlaces() > scale)
    misfit(place, scale === 0 ? 'a whole number' : `a number with at most ${scale} decimals`);
  return BigInt(number.toFixed(scale).replace('.', ''));
}

export function asNanos(value: Json, place: string): bigint {
  if (value instanceof ExactNumber) return asInteger(value, place);
  return parseRfc3339(asString(value, place)) ?? misfit(place, 'an RFC 3339 time');
}

export function asDays(value: Json, place: string): number {
  return parseDate(asString(value, place)) ?? misfit(place, 'a date such as 2026-03-01');
}

/** Big-endian two's complement, in `size` bytes or else in as few as hold it. */
export function twosComplement(value: bigint, size?: number): Buffer {
  const bits = (value < 0n ? ~value : value).toString(2).length + 1;
  const length = size ?? Math.ceil(bits / 8);
  const hex = BigInt.asUintN(8 * length, value).toString(16);
  return Buffer.from(hex.padStart(2 * length, '0'), 'hex');
}

/** The two halves in which protobufjs takes a 64-bit number. */
export function asLong(value: bigint): { low: number; high: number; unsigned: boolean } {
  const half = (bits: bigint): number => Number(BigInt.asIntN(32, bits));
  return { low: half(value), high: half(value >> 32n), unsigned: false };
}

export function requireKnown(keys: Iterable<string>, known: Set<string>, place: string): void {
  for (const key of keys)
    if (!known.has(key)) throw new EditError(`its schema has no field ${placeOf(place, key)}`);
}
