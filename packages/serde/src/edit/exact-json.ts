/** JSON whose numbers keep every digit, and which can be changed without touching the rest. */
import { Decimal } from 'decimal.js';
import { ExactNumber } from '../binary/datum.ts';

export type Json = null | boolean | string | ExactNumber | Json[] | Map<string, Json>;

/** A value cannot be read or written as it was asked. The message may name fields, but no values. */
export class EditError extends Error {}

/** A value, and where it lies in its text. */
export interface JsonNode {
  readonly value: Json;
  readonly start: number;
  readonly end: number;
  /** The entries of an object or the items of an array. An entry starts at its key. */
  readonly members: { readonly key: string; readonly start: number; readonly node: JsonNode }[];
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s"{}[\],:]+/g;
const MAX_DEPTH = 500;

export function parseJsonNode(text: string): JsonNode {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new EditError('it is not JSON', { cause: error });
  }
  // The text is well formed, so its commas and colons say nothing more.
  const tokens = text.matchAll(TOKEN);
  const next = (): RegExpExecArray => tokens.next().value!;

  function read({ 0: token, index: start }: RegExpExecArray, depth: number): JsonNode {
    const members: JsonNode['members'] = [];
    if (token !== '{' && token !== '[') {
      const value = /^[-\d]/.test(token) ? new ExactNumber(token) : (JSON.parse(token) as Json);
      return { value, start, end: start + token.length, members };
    }
    if (depth > MAX_DEPTH) throw new EditError(`it nests deeper than ${MAX_DEPTH} levels`);
    const isObject = token === '{';
    let first = next();
    for (; first[0] !== '}' && first[0] !== ']'; first = next()) {
      const key = isObject ? (JSON.parse(first[0]) as string) : String(members.length);
      members.push({ key, start: first.index, node: read(isObject ? next() : first, depth + 1) });
    }
    const entries = new Map(members.map(({ key, node }) => [key, node.value]));
    if (entries.size < members.length) throw new EditError('it holds a key twice');
    const value = isObject ? entries : [...entries.values()];
    return { value, start, end: first.index + 1, members };
  }
  return read(next(), 0);
}

export function parseJson(text: string): Json {
  return parseJsonNode(text).value;
}

export function jsonText(value: Json): string {
  if (value instanceof ExactNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(jsonText).join(',')}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const entries = [...value].map(([key, entry]) => `${JSON.stringify(key)}:${jsonText(entry)}`);
  return `{${entries.join(',')}}`;
}

/** The order of keys and the spelling of numbers do not count. */
export function isSameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a instanceof ExactNumber && b instanceof ExactNumber) return new Decimal(a.text).eq(b.text);
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSameJson(item, b[index]));
  if (a instanceof Map && b instanceof Map)
    return a.size === b.size && [...a].every(([key, entry]) => isSameJson(entry, b.get(key)));
  return a === b;
}

function membersOf(value: Json[] | Map<string, Json>): Map<string, Json> {
  return value instanceof Map ? value : new Map(value.map((item, at) => [String(at), item]));
}

/** The text of `node`, changed as little as it takes to spell `wanted`. */
export function patchJson(text: string, node: JsonNode, wanted: Json): string {
  const { value, start, end, members } = node;
  if (isSameJson(value, wanted)) return text.slice(start, end);
  const areObjects = value instanceof Map && wanted instanceof Map;
  const areArrays = Array.isArray(value) && Array.isArray(wanted);
  if (!(areObjects || areArrays) || members.length === 0) return jsonText(wanted);

  const left = new Map(membersOf(wanted));
  let body = '';
  for (const [index, member] of members.entries()) {
    if (!left.has(member.key)) continue;
    if (body !== '') body += text.slice(members[index - 1]!.node.end, member.start);
    body += text.slice(member.start, member.node.start);
    body += patchJson(text, member.node, left.get(member.key)!);
    left.delete(member.key);
  }
  const added = jsonText(areObjects ? left : [...left.values()]).slice(1, -1);
  if (added !== '') body += body === '' ? added : `,${added}`;
  return text.slice(start, members[0]!.start) + body + text.slice(members.at(-1)!.node.end, end);
}
