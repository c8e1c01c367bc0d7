/** JSON as plain values, with what JSON.parse would lose: exact numbers and repeated keys. */
import { hash } from 'node:crypto';
import { Char, isDigit } from '../json/tokens.ts';
import { charge } from './budget.ts';
import { SAFE_DIGITS, type LongNumbers } from './exact-numbers.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** V8 is slow to list an object that has many keys, or numbers as keys. */
export function keysOf(object: JsonObject): string[] {
  const keys = Object.keys(object);
  const isSlowest = keys.length >= 128 || isDigit(keys[0]?.charCodeAt(0) ?? 0);
  charge(12 + keys.length * (isSlowest ? 40 : Math.min(keys.length / 2, 12)));
  return keys;
}

export interface ParsedJson {
  readonly value: Json;
  /** How many keys the text has, with repeats. */
  readonly keyCount: number;
  readonly depth: number;
}

const isExponent = (byte: number): boolean => (byte | 0x20) === Char.E;
const isInNumber = (byte: number): boolean =>
  isDigit(byte) ||
  isExponent(byte) ||
  byte === Char.Dot ||
  byte === Char.Plus ||
  byte === Char.Minus;

/** The bytes must be well-formed JSON. Numbers that a double would round go into `numbers`. */
export function parseJson(bytes: Buffer, numbers: LongNumbers): ParsedJson {
  const end = bytes.length;
  let text = '';
  let copied = 0;
  let keyCount = 0;
  let depth = 0;
  let deepest = 0;
  let position = 0;
  while (position < end) {
    const first = position;
    const byte = bytes[position++]!;
    if (byte === Char.Quote) {
      while (position < end && bytes[position] !== Char.Quote) {
        position += bytes[position] === Char.Backslash ? 2 : 1;
      }
      position++;
    } else if (byte === Char.Colon) {
      keyCount++;
    } else if (byte === Char.OpenBrace || byte === Char.OpenBracket) {
      deepest = Math.max(deepest, ++depth);
    } else if (byte === Char.CloseBrace || byte === Char.CloseBracket) {
      depth--;
    } else if (isDigit(byte) || byte === Char.Minus) {
      let hasExponent = false;
      for (; position < end && isInNumber(bytes[position]!); position++) {
        hasExponent ||= isExponent(bytes[position]!);
      }
      if (!hasExponent && position - first <= SAFE_DIGITS) continue;
      const standIn = numbers.standIn(bytes.toString('latin1', first, position));
      if (standIn === undefined) continue;
      text += bytes.toString('utf8', copied, first) + standIn;
      copied = position;
    }
  }
  text += bytes.toString('utf8', copied, end);
  return { value: JSON.parse(text) as Json, keyCount, depth: deepest };
}

function countKeys(value: Json): number {
  if (typeof value !== 'object' || value === null) return 0;
  const isList = Array.isArray(value);
  const children = isList ? value : Object.values(value);
  let count = isList ? 0 : children.length;
  for (const child of children) count += countKeys(child);
  return count;
}

export function hasRepeatedKey({ value, keyCount }: ParsedJson): boolean {
  return countKeys(value) < keyCount;
}

/** JSON text that is the same for all values that JSON Schema calls equal. */
export function canonicalText(value: Json, numbers: LongNumbers): string {
  let text: string;
  if (typeof value === 'number') {
    text = String(numbers.exact(value));
    if (!Number.isInteger(value) || value >= 2 ** 31) charge(20);
  } else if (Array.isArray(value)) {
    text = `[${value.map((item) => canonicalText(item, numbers)).join()}]`;
  } else if (isObject(value)) {
    const entries = keysOf(value)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${canonicalText(value[key]!, numbers)}`);
    charge(20 + 25 * entries.length);
    text = `{${entries.join()}}`;
  } else {
    text = JSON.stringify(value);
  }
  charge(12 + text.length / 2);
  return text;
}

/** V8 hashes a very long string by its length alone, so a set of them would take quadratic time. */
export function setKey(text: string): string {
  return text.length > 4096 ? `#${hash('sha256', text, 'base64')}` : text;
}
