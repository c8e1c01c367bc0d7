/**
 * Writes a changed message under its schema. Fields that are unchanged keep their bytes, and so do
 * those that the schema does not know.
 */
import type { Writer } from 'protobufjs';
import { readableJson } from '../binary/readable-json.ts';
import { Malformed } from '../decoder.ts';
import { isSameJson, jsonText, parseJson, type Json } from '../edit/exact-json.ts';
import { asBoolean, asBytes, asDouble, asInteger, asList, asLong } from '../edit/scalars.ts';
import { asObject, asString, misfit, placeOf, requireKnown } from '../edit/scalars.ts';
import { loadProtobufjs } from './load-protobufjs.cjs';
import { readMessage } from './read.ts';
import type { Scalar } from './scalars.ts';
import { isMap, type Field, type MessageType } from './types.ts';
import { wellKnownFields } from './well-known-fields.ts';
import { WireReader, WireType } from './wire.ts';

const NOTHING = Buffer.alloc(0);

function readJson(type: MessageType, bytes: Buffer): Json {
  const datum = readMessage(type, bytes, 0, bytes.length);
  return datum instanceof Malformed ? null : parseJson(readableJson(datum));
}

export function rewriteMessage(
  type: MessageType,
  wanted: Json,
  place: string,
  old: Buffer = NOTHING,
): Buffer {
  const before = old.length > 0 ? readJson(type, old) : undefined;
  if (isSameJson(before, wanted)) return old;
  const special = wellKnownFields(type, wanted, place);
  const after = special ?? asObject(wanted, place);
  requireKnown(after.keys(), type.fieldNames, place);
  const isChanged = ({ name }: Field): boolean =>
    special !== undefined ||
    !(before instanceof Map) ||
    !isSameJson(before.get(name) ?? null, after.get(name) ?? null);
  const changed = new Map(type.fields.filter(isChanged).map((field) => [field, [] as Buffer[]]));

  const parts: Buffer[] = [];
  const reader = new WireReader(old);
  while (reader.position < old.length) {
    const start = reader.position;
    const valueEnd = reader.nextWhole(old.length);
    const field = type.fieldOnWire(reader.number, reader.wireType);
    const stored = field && changed.get(field);
    if (stored) stored.push(old.subarray(reader.valueStart, valueEnd));
    else parts.push(old.subarray(start, reader.position));
  }
  for (const [field, stored] of changed) {
    const value = after.get(field.name) ?? null;
    if (value === null) continue;
    parts.push(Buffer.concat(writeField(field, value, placeOf(place, field.name), stored)));
  }
  return Buffer.concat(parts);
}

function writeField(field: Field, wanted: Json, place: string, stored: Buffer[]): Uint8Array[] {
  // The occurrences of a single message are merged, as if they were one run of bytes.
  if (!field.isRepeated) return [writeValue(field, wanted, place, Buffer.concat(stored))];
  if (isMap(field)) return writeEntries(field, asObject(wanted, place), place, stored);
  const { message } = field;
  const texts = message ? stored.map((bytes) => jsonText(readJson(message, bytes))) : [];
  const byText = new Map(texts.map((text, index) => [text, stored[index]]));
  return asList(wanted, place).map((item, index) => {
    const text = jsonText(item);
    // An item that only moved keeps its bytes too.
    const old = texts[index] === text ? stored[index] : (byText.get(text) ?? stored[index]);
    return writeValue(field, item, `${place}[${index}]`, old);
  });
}

function writeEntries(
  field: Field,
  wanted: Map<string, Json>,
  place: string,
  stored: Buffer[],
): Uint8Array[] {
  const type = field.message!;
  const [keyField, valueField] = [type.field(1)!, type.field(2)!];
  const isText = keyField.scalar!.name === 'string';
  const byKey = new Map<string, Buffer>();
  for (const bytes of stored) {
    const key = asObject(readJson(type, bytes), place).get(keyField.name)!;
    byKey.set(typeof key === 'string' ? key : jsonText(key), bytes);
  }
  return [...wanted].map(([key, value]) => {
    const entry = new Map([[keyField.name, isText ? key : parseJson(key)]]);
    entry.set(valueField.name, value);
    return writeValue(field, entry, placeOf(place, key), byKey.get(key));
  });
}

function writeValue(field: Field, wanted: Json, place: string, old?: Buffer): Uint8Array {
  const { number, wireType, scalar, message } = field;
  const tag = (type: number): Writer =>
    loadProtobufjs()
      .Writer.create()
      .uint32(number * 8 + type);
  if (scalar) return writeScalar(tag(wireType), scalar, wanted, place).finish();
  const body = rewriteMessage(message!, wanted, place, old);
  if (wireType === WireType.Length) return tag(wireType).bytes(body).finish();
  return Buffer.concat([tag(wireType).finish(), body, tag(WireType.EndGroup).finish()]);
}

/** A number that does not fit its type wraps here, and is refused when the record is read back. */
function writeScalar(writer: Writer, scalar: Scalar, wanted: Json, place: string): Writer {
  const { name, numbers } = scalar;
  switch (name) {
    case 'string':
      return writer.string(asString(wanted, place));
    case 'bytes':
      return writer.bytes(asBytes(wanted, place));
    case 'bool':
      return writer.bool(asBoolean(wanted, place));
    case 'float':
    case 'double':
      return writer[name](asDouble(wanted, place));
    case 'enum':
      if (typeof wanted !== 'string') return writer.int32(Number(asInteger(wanted, place)));
      return writer.int32(numbers!.get(wanted) ?? misfit(place, "one of its enum's names"));
    default: {
      const long = asLong(asInteger(wanted, place));
      return name.endsWith('64')
        ? writer[name as 'int64'](long)
        : writer[name as 'int32'](long.low);
    }
  }
}
