import { RepeatedKey } from '../decoder.ts';
import { parseInt64 } from '../numbers.ts';
import type { UntypedValue } from '../values.ts';
import { Char, decodeString } from './tokens.ts';

/**
 * Decodes scanned JSON whose type no rule declares. A number written as an integer is an int, and
 * any other a double. A key whose value is null is left out, since null means absent.
 * Throws RepeatedKey if an object holds a key twice.
 */
export function decodeValue(bytes: Buffer, start: number, end: number): UntypedValue {
  let position = start;

  // The scanner has checked the syntax, so commas and colons can be skipped like white space.
  function nextToken(): number {
    while (isSeparator(bytes[position]!)) position++;
    return bytes[position]!;
  }

  function string(): string {
    const opening = position++;
    while (bytes[position] !== Char.Quote) position += bytes[position] === Char.Backslash ? 2 : 1;
    return decodeString(bytes, opening, ++position);
  }

  function scalar(): UntypedValue {
    const first = position;
    while (position < end && !endsScalar(bytes[position]!)) position++;
    const token = bytes.toString('latin1', first, position);
    if (token === 'null') return null;
    if (token === 'true' || token === 'false') return token === 'true';
    if (/[.eE]/.test(token)) return Number(token);
    return parseInt64(token) ?? Number(token);
  }

  function list(): UntypedValue {
    const items: UntypedValue[] = [];
    position++;
    while (nextToken() !== Char.CloseBracket) items.push(value());
    position++;
    return items;
  }

  function map(): UntypedValue {
    const entries = new Map<string, UntypedValue>();
    let nullKeys: string[] | undefined;
    position++;
    while (nextToken() !== Char.CloseBrace) {
      const key = string();
      const entry = value();
      const known = entries.size;
      if (entries.set(key, entry).size === known) throw new RepeatedKey();
      if (entry === null) (nullKeys ??= []).push(key);
    }
    for (const key of nullKeys ?? []) entries.delete(key);
    position++;
    return entries;
  }

  function value(): UntypedValue {
    const first = nextToken();
    if (first === Char.Quote) return string();
    if (first === Char.OpenBracket) return list();
    return first === Char.OpenBrace ? map() : scalar();
  }

  return value();
}

function isSeparator(byte: number): boolean {
  return byte <= Char.Space || byte === Char.Comma || byte === Char.Colon;
}

function endsScalar(byte: number): boolean {
  return isSeparator(byte) || byte === Char.CloseBracket || byte === Char.CloseBrace;
}
