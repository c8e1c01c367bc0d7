/**
 * Avro and Protobuf each have a JSON form of their own, which their console consumers print. This
 * turns either into the readable JSON that rules judge. Readable JSON stays as it is.
 */
import { epochUnits, hasFormat } from '@kafka-gatekeeper/serde';
import type { Shape, Spelling, ValueType } from '@kafka-gatekeeper/serde';
import { ITEM, joinPath, type Path } from '../cel/path.ts';
import { didYouMean } from '../did-you-mean.ts';
import type { NamedField } from '../schema-fit/named-fields.ts';

/** The JSON does not tell what a rule would see in the record. The message says why. */
export class UnclearJson extends Error {}

export interface Conversion {
  readonly format: 'Avro' | 'Protobuf';
  /** The rules' uses of the field at a path. */
  usesOf(path: Path): readonly NamedField[];
}

type JsonObject = Record<string, unknown>;

const AVRO_TYPE = /^(boolean|int|long|float|double|bytes|string|array|map)$/;
const AVRO_NAME = /^[a-z_][\w.]*$/i;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const ZEROS: Partial<Record<ValueType, unknown>> = {
  bool: false,
  string: '',
  int: JSON.rawJSON('0'),
  double: JSON.rawJSON('0.0'),
  list: [],
  map: {},
};

/** Numbers keep their digits, since a double would round a long or a decimal. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, { source }: { source?: string }) =>
    typeof value === 'number' ? JSON.rawJSON(source!) : value,
  );
}

export function isObject(json: unknown): json is JsonObject {
  return typeof json === 'object' && json !== null && !Array.isArray(json) && !JSON.isRawJSON(json);
}

/** A field's name in Protobuf's JSON. */
export function camelCase(name: string): string {
  return name.replace(/_+(.?)/g, (_, next: string) => next.toUpperCase());
}

/** The names of a Protobuf message's fields, by each key that may stand for one. */
export function namesByKey({ fields }: Shape): Map<string, string> {
  const names = [...(fields?.keys() ?? [])];
  return new Map([
    ...names.map((name) => [camelCase(name), name] as const),
    ...names.map((name) => [name, name] as const),
  ]);
}

/** Avro writes a union's value as an object whose one key names the branch. */
function outOfUnion(json: unknown, { optional, types, fields, otherFields }: Shape): unknown {
  const isUnion = optional || types.length > 1;
  if (!isUnion || !isObject(json) || Object.keys(json).length !== 1) return json;
  const [branch, value] = Object.entries(json)[0]!;
  if (fields?.has(branch)) return json;
  if (otherFields) return branch === 'map' && isObject(value) ? value : json;
  // A named branch is a record, an enum or a fixed. A readable record would have had the key.
  const mayBeNamed = isObject(value) || (typeof value === 'string' && types.join() !== 'map');
  return AVRO_TYPE.test(branch) || (AVRO_NAME.test(branch) && mayBeNamed) ? value : json;
}

/** What Protobuf's reader gives for a field that is not on the wire. */
function unsetValue({ optional, types, symbols, fields }: Shape): unknown {
  if (optional) return null;
  return fields ? undefined : (symbols?.[0] ?? ZEROS[types[0]!]);
}

function readsEpoch(declared: Spelling): boolean {
  return epochUnits(declared).length > 0 || hasFormat(declared, 'epochDays');
}

/** Says what to do if a rule would misread a time or a decimal, whose unit a shape does not give. */
function adviceFor(
  json: unknown,
  type: string,
  path: Path,
  conversion: Conversion,
): string | undefined {
  const uses = conversion.usesOf(path);
  if (uses.length === 0) return undefined;
  const isAvro = conversion.format === 'Avro';
  const inOwnForm = `is written as in ${conversion.format}'s own JSON. Write it as`;
  if (type === 'decimal') {
    const isEncoded = isAvro ? typeof json === 'string' : isObject(json);
    return isEncoded ? `${inOwnForm} a number with no quotes` : undefined;
  }
  const declared = uses.find((use) => use.declared)?.declared ?? { type: 'timestamp' };
  if (typeof json === 'string') {
    const readsText = hasFormat(declared, 'rfc3339') || hasFormat(declared, 'sql');
    return readsText
      ? undefined
      : 'is in RFC 3339. To read that in JSON, add rfc3339 to its formats';
  }
  const isEncoded = isAvro ? JSON.isRawJSON(json) && !readsEpoch(declared) : isObject(json);
  return isEncoded ? `${inOwnForm} a ${type} in RFC 3339` : undefined;
}

function readableFields(json: JsonObject, shape: Shape, path: Path, conversion: Conversion) {
  const isProtobuf = conversion.format === 'Protobuf';
  const names = isProtobuf ? namesByKey(shape) : undefined;
  const entries = new Map<string, unknown>();
  for (const [key, value] of Object.entries(json)) {
    const name = names?.get(key) ?? key;
    const inner = shape.fields?.get(name) ?? shape.otherFields;
    // The field that was meant would be taken for unset, and might pass.
    if (isProtobuf && inner === undefined) {
      const hint = didYouMean(key, shape.fields?.keys() ?? []);
      throw new UnclearJson(`the Protobuf message has no field ${joinPath([...path, key])}${hint}`);
    }
    entries.set(name, inner ? toReadable(value, inner, [...path, name], conversion) : value);
  }
  for (const [name, field] of shape.fields ?? []) {
    if (isProtobuf) entries.set(name, entries.get(name) ?? unsetValue(field));
    else if (field.optional && !entries.has(name)) entries.set(name, null);
  }
  return Object.fromEntries(entries);
}

export function toReadable(
  given: unknown,
  shape: Shape,
  path: Path,
  conversion: Conversion,
): unknown {
  const { types, items } = shape;
  const json = conversion.format === 'Avro' ? outOfUnion(given, shape) : given;
  const type = types.join();
  const advice = /^(timestamp|date|decimal)$/.test(type) && adviceFor(json, type, path, conversion);
  if (advice) throw new UnclearJson(`${joinPath(path)} ${advice}, or give the record's bytes`);
  if (Array.isArray(json) && items) {
    return json.map((item) => toReadable(item, items, [...path, ITEM], conversion));
  }
  if (isObject(json) && types.includes('map')) return readableFields(json, shape, path, conversion);
  // Protobuf's JSON puts 64-bit numbers in quotes.
  const isQuoted = conversion.format === 'Protobuf' && /^(int|double|decimal)$/.test(type);
  return isQuoted && typeof json === 'string' && JSON_NUMBER.test(json) ? JSON.rawJSON(json) : json;
}
