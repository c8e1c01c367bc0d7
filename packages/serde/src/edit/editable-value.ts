/** Opens a record's value as JSON, and writes a changed one back in the record's own format. */
import { isUtf8 } from 'node:buffer';
import { readableJson } from '../binary/readable-json.ts';
import { Malformed, Unchecked, type RecordView } from '../decoder.ts';
import { findFraming, readMessageIndexes, spanOf, type Framing } from '../framing.ts';
import { afterPrefix } from '../json/json-decoder.ts';
import type { SchemaLookup } from '../registry/lookup.ts';
import type { BinaryType, RecordType, Schema } from '../schema.ts';
import { parseRfc3339 } from '../timestamps.ts';
import { EditError, isSameJson, parseJson, parseJsonNode, patchJson } from './exact-json.ts';
import type { Json } from './exact-json.ts';
import { placeOf } from './scalars.ts';

export interface EditableValue {
  readonly json: Json;
  /** The whole value with its framing. Throws an EditError if it cannot hold exactly `wanted`. */
  write(wanted: Json): Buffer;
}

export interface ValueSchemas {
  /** The schema that a rule gives for values with no framing. */
  readonly type?: RecordType;
  readonly registry?: SchemaLookup;
}

function must<T>(result: T | Malformed | Unchecked): T {
  if (result instanceof Malformed || result instanceof Unchecked) throw new EditError(result.cause);
  return result;
}

/** Throws an EditError if the value cannot be read. Its schema must have been fetched. */
export function openValue(record: RecordView, { type, registry }: ValueSchemas): EditableValue {
  if (record.valueLength < 0) throw new EditError('it is a tombstone');
  const span = spanOf(record, 'value');
  const value = span.bytes.subarray(span.start, span.end);
  if (type && type.format !== 'JSON Schema') return openBinary(type, value, 0);
  const framing = must(findFraming(record, 'value'));
  if (framing === undefined || type || registry === undefined) {
    const isPrefixed = framing && !framing.isInHeader;
    const { start } = isPrefixed ? framing.afterId : afterPrefix(span);
    return openJson(value, start - span.start);
  }
  const framed = framedType(framing, registry);
  const start = framing.isInHeader ? 0 : framed.start - span.start;
  if (framed.type.format === 'JSON Schema') return openJson(value, start);
  return openBinary(framed.type, value, start);
}

function framedType(
  { id, afterId }: Framing,
  registry: SchemaLookup,
): { type: RecordType; start: number } {
  const schema = must<Schema>(registry.schema(id));
  const path = schema.source.format === 'Protobuf' ? must(readMessageIndexes(afterId)) : undefined;
  return { type: must(schema.recordType(path?.indexes)), start: path?.end ?? afterId.start };
}

function openJson(value: Buffer, start: number): EditableValue {
  if (!isUtf8(value.subarray(start))) throw new EditError('it is not JSON');
  const text = value.toString('utf8', start);
  const root = parseJsonNode(text);
  return {
    json: root.value,
    write(wanted) {
      const patched =
        text.slice(0, root.start) + patchJson(text, root, wanted) + text.slice(root.end);
      return Buffer.concat([value.subarray(0, start), Buffer.from(patched)]);
    },
  };
}

function openBinary(type: BinaryType, value: Buffer, start: number): EditableValue {
  const read = (bytes: Buffer): Json =>
    parseJson(readableJson(must(type.read(bytes, 0, bytes.length))));
  const bytes = value.subarray(start);
  const json = read(bytes);
  return {
    json,
    write(wanted) {
      const written = type.rewrite({ bytes, json }, wanted);
      requireHeld(read(written), wanted, '');
      return Buffer.concat([value.subarray(0, start), written]);
    },
  };
}

/** A field that `wanted` leaves out is read back as null, or as its Protobuf default. */
function requireHeld(read: Json | undefined, wanted: Json, place: string): void {
  if (read instanceof Map && wanted instanceof Map) {
    for (const [key, entry] of wanted) requireHeld(read.get(key), entry, placeOf(place, key));
  } else if (Array.isArray(read) && Array.isArray(wanted) && read.length === wanted.length) {
    for (const [at, item] of wanted.entries()) requireHeld(read[at], item, `${place}[${at}]`);
  } else if (!isSameJson(read, wanted) && !isSameTime(read, wanted)) {
    throw new EditError(`its schema cannot hold exactly that value in ${place || 'the record'}`);
  }
}

function isSameTime(a: Json | undefined, b: Json): boolean {
  if (typeof a !== 'string' || typeof b !== 'string') return false;
  const time = parseRfc3339(a);
  return time !== undefined && time === parseRfc3339(b);
}
