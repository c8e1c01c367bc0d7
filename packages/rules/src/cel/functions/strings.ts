/**
 * CEL's string extension. Positions count code points, as CEL requires. The library's own functions
 * count UTF-16 units.
 */
import type { Environment } from '@marcbachmann/cel-js';
import { STRING_FORMATS } from '@kafka-gatekeeper/serde';
import { chargeLength, reserveText } from '../budget.ts';
import { Failure } from '../failure.ts';
import { matches } from '../regex.ts';
import { format } from './format.ts';

const WHITE_SPACE = /\p{White_Space}/u;
const QUOTED: Record<string, string> = {
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
  '\\': '\\\\',
  '"': '\\"',
};

/** The UTF-16 offset of the code point at `position`, which may also be the string's end. */
function offsetOf(text: string, position: bigint): number {
  const points = Array.from(text);
  if (position < 0n || position > points.length) throw new Failure('an index is out of range');
  return points.slice(0, Number(position)).join('').length;
}

function positionOf(text: string, offset: number): bigint {
  return BigInt(offset < 0 ? -1 : Array.from(text.slice(0, offset)).length);
}

function substring(text: string, start: bigint, end?: bigint): string {
  if (end !== undefined && end < start) throw new Failure('an index is out of range');
  return text.slice(offsetOf(text, start), end === undefined ? end : offsetOf(text, end));
}

function charAt(text: string, position: bigint): string {
  const point = text.codePointAt(offsetOf(text, position));
  return point === undefined ? '' : String.fromCodePoint(point);
}

function indexOf(text: string, part: string, from = 0n): bigint {
  return positionOf(text, text.indexOf(part, offsetOf(text, from)));
}

function lastIndexOf(text: string, part: string, from?: bigint): bigint {
  // At worst, a backward search compares the whole of `part` at every position of `text`.
  chargeLength(text.length * part.length);
  return positionOf(text, text.lastIndexOf(part, from === undefined ? from : offsetOf(text, from)));
}

function limited(parts: string[], separator: string, limit: bigint): string[] {
  if (limit === 0n) return [];
  if (limit < 0n || parts.length <= limit) return parts;
  const whole = Number(limit) - 1;
  return [...parts.slice(0, whole), parts.slice(whole).join(separator)];
}

function split(text: string, separator: string, limit = -1n): string[] {
  return limited(separator === '' ? Array.from(text) : text.split(separator), separator, limit);
}

function join(parts: unknown[], separator = ''): string {
  if (parts.some((part) => typeof part !== 'string')) throw new Failure('join needs strings');
  chargeLength(parts.length * separator.length);
  reserveText(parts.length * separator.length);
  return parts.join(separator);
}

function replace(text: string, old: string, fresh: string, limit = -1n): string {
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  return join(limited(parts, old, limit < 0n ? limit : limit + 1n), fresh);
}

function trim(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && WHITE_SPACE.test(text[start]!)) start++;
  while (start < end && WHITE_SPACE.test(text[end - 1]!)) end--;
  return text.slice(start, end);
}

/** The methods that test the everyday formats, such as `isUuid`, named as protovalidate names them. */
export const FORMAT_TESTS = Object.entries(STRING_FORMATS).map(([name, { test }]) => {
  return { method: `is${name[0]!.toUpperCase()}${name.slice(1)}`, test };
});

export function registerStrings(cel: Environment): void {
  const functions = {
    '_matches(string, string): bool': matches,
    'string._matches(string): bool': matches,
    'string._charAt(int): string': charAt,
    'string._indexOf(string): int': indexOf,
    'string._indexOf(string, int): int': indexOf,
    'string._lastIndexOf(string): int': lastIndexOf,
    'string._lastIndexOf(string, int): int': lastIndexOf,
    'string._substring(int): string': substring,
    'string._substring(int, int): string': substring,
    'string._split(string): list<string>': split,
    'string._split(string, int): list<string>': split,
    'list._join(): string': join,
    'list._join(string): string': join,
    'string._replace(string, string): string': replace,
    'string._replace(string, string, int): string': replace,
    'string._trim(): string': trim,
    'string._format(list): string': format,
    'string._reverse(): string': (text: string) => Array.from(text).reverse().join(''),
    'string._lowerAscii(): string': (text: string) =>
      text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
    'string._upperAscii(): string': (text: string) =>
      text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
    // Kubernetes has these two as functions.
    '_isURL(string): bool': STRING_FORMATS.url.test,
    '_isIP(string): bool': STRING_FORMATS.ip.test,
    '_strings_quote(string): string': (text: string) =>
      `"${Array.from(text, (point) => QUOTED[point] ?? point).join('')}"`,
  };
  for (const [signature, run] of Object.entries(functions)) cel.registerFunction(signature, run);
  for (const { method, test } of FORMAT_TESTS)
    cel.registerFunction(`string._${method}(): bool`, test);
}
