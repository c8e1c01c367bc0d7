/**
 * Writes a changed record under its schema. What is unchanged keeps its bytes, and so its union
 * branch, which decoding and encoding the whole record would have to guess.
 */
import type { Writer } from 'protobufjs';
import { EditError, isSameJson, jsonText, type Json } from '../edit/exact-json.ts';
import { asBoolean, asBytes, asDays, asDecimal, asDouble, asInteger } from '../edit/scalars.ts';
import { asList, asLong, asNanos, asObject, asString, misfit, placeOf } from '../edit/scalars.ts';
import { requireKnown, twosComplement } from '../edit/scalars.ts';
import { loadProtobufjs } from '../protobuf/load-protobufjs.cjs';
import { DURATION_FIELDS } from './logical-types.ts';
import { Reader } from './reader.ts';
import type { AvroType, BranchType, CollectionType, FixedType } from './types.ts';
import type { PrimitiveType, RecordType, UnionType } from './types.ts';

/** A value as the record has it now. */
export interface Stored {
  readonly bytes: Buffer;
  readonly json: Json;
}

/** Avro's numbers are Protobuf's `sint64`, `float` and `double`, bit for bit. */
function encoded(write: (writer: Writer) => Writer): Buffer {
  return Buffer.from(write(loadProtobufjs().Writer.create()).finish());
}

function long(value: bigint | number): Buffer {
  return encoded((writer) => writer.sint64(asLong(BigInt(value))));
}

function sized(bytes: Buffer): Buffer {
  return Buffer.concat([long(bytes.length), bytes]);
}

function readerOf({ bytes }: Stored): Reader {
  return new Reader(bytes, 0, bytes.length);
}

function take(reader: Reader, type: AvroType, json: Json): Stored {
  const start = reader.position;
  reader.skip(type);
  return { bytes: reader.bytes.subarray(start, reader.position), json };
}

export function rewriteAvro(type: AvroType, wanted: Json, place: string, old?: Stored): Buffer {
  if (old && isSameJson(old.json, wanted)) return old.bytes;
  switch (type.kind) {
    case 'union':
      return writeUnion(type, wanted, place, old);
    case 'record':
      return writeRecord(type, asObject(wanted, place), place, old);
    case 'array':
      return writeArray(type, asList(wanted, place), place, old);
    case 'map':
      return writeMap(type, asObject(wanted, place), place, old);
    case 'enum': {
      const index = type.symbols.indexOf(asString(wanted, place));
      return index < 0 ? misfit(place, "one of its enum's symbols") : long(index);
    }
    default:
      return writeScalar(type, wanted, place);
  }
}

/** The value stays in its branch if it fits there. */
function writeUnion(type: UnionType, wanted: Json, place: string, old?: Stored): Buffer {
  const reader = old && readerOf(old);
  const current = reader?.branchOf(type);
  const inBranch = old && take(reader!, current!, old.json);
  const rank = (branch: BranchType): number => (branch === current ? 0 : 1);
  const fitting = type.branches.filter(({ kind }) => (kind === 'null') === (wanted === null));
  let failure: EditError | undefined;
  for (const branch of fitting.sort((a, b) => rank(a) - rank(b))) {
    try {
      const bytes = rewriteAvro(branch, wanted, place, branch === current ? inBranch : undefined);
      return Buffer.concat([long(type.branches.indexOf(branch)), bytes]);
    } catch (error) {
      if (!(error instanceof EditError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return misfit(place, wanted === null ? 'present' : 'null');
}

function writeRecord(
  { fields }: RecordType,
  wanted: Map<string, Json>,
  place: string,
  old?: Stored,
): Buffer {
  requireKnown(wanted.keys(), new Set(fields.map(({ name }) => name)), place);
  const reader = old && readerOf(old);
  const parts = fields.map(({ name, type }) => {
    const stored = old && take(reader!, type, asObject(old.json, place).get(name)!);
    return rewriteAvro(type, wanted.get(name) ?? null, placeOf(place, name), stored);
  });
  return Buffer.concat(parts);
}

/** The items that a map or an array has now, by key or by index. */
function storedItems(type: CollectionType, old: Stored | undefined): Map<string | number, Stored> {
  const items = new Map<string | number, Stored>();
  if (old === undefined) return items;
  const reader = readerOf(old);
  const values = new Map<string | number, Json>((old.json as Json[] | Map<string, Json>).entries());
  for (let left = reader.blockCount(); left > 0; left = left - 1 || reader.blockCount()) {
    const key = type.kind === 'map' ? reader.string() : items.size;
    items.set(key, take(reader, type.items, values.get(key)!));
  }
  return items;
}

function block(items: Buffer[]): Buffer {
  return items.length === 0 ? long(0) : Buffer.concat([long(items.length), ...items, long(0)]);
}

function writeArray(type: CollectionType, wanted: Json[], place: string, old?: Stored): Buffer {
  const stored = storedItems(type, old);
  const byText = new Map([...stored.values()].map((item) => [jsonText(item.json), item]));
  const items = wanted.map((item, index) => {
    const here = stored.get(index);
    // An item that only moved keeps its bytes too.
    const before = isSameJson(here?.json, item) ? here : (byText.get(jsonText(item)) ?? here);
    return rewriteAvro(type.items, item, `${place}[${index}]`, before);
  });
  return block(items);
}

function writeMap(
  type: CollectionType,
  wanted: Map<string, Json>,
  place: string,
  old?: Stored,
): Buffer {
  const stored = storedItems(type, old);
  const entries = [...wanted].map(([key, item]) => {
    const value = rewriteAvro(type.items, item, placeOf(place, key), stored.get(key));
    return Buffer.concat([sized(Buffer.from(key)), value]);
  });
  return block(entries);
}

function writeScalar(type: PrimitiveType | FixedType, wanted: Json, place: string): Buffer {
  const { kind, logical } = type;
  switch (kind) {
    case 'null':
      return wanted === null ? Buffer.alloc(0) : misfit(place, 'null');
    case 'boolean':
      return Buffer.of(Number(asBoolean(wanted, place)));
    case 'int':
    case 'long': {
      if (logical?.valueType === 'date') return long(asDays(wanted, place));
      const unit = logical?.nanosPerUnit;
      const number = unit ? asNanos(wanted, place) / unit : asInteger(wanted, place);
      const bits = kind === 'int' ? 32 : 64;
      const fits = BigInt.asIntN(bits, number) === number;
      return fits ? long(number) : misfit(place, `a number of ${bits} bits`);
    }
    case 'float':
    case 'double':
      return encoded((writer) => writer[kind](asDouble(wanted, place)));
    case 'string':
      return sized(Buffer.from(asString(wanted, place)));
    case 'bytes':
      return sized(bytesOf(type, wanted, place));
    case 'fixed': {
      const bytes = bytesOf(type, wanted, place, type.size);
      return bytes.length === type.size ? bytes : misfit(place, `${type.size} bytes`);
    }
  }
}

function bytesOf(
  { logical }: PrimitiveType | FixedType,
  wanted: Json,
  place: string,
  size?: number,
): Buffer {
  switch (logical?.name) {
    case 'decimal':
      return twosComplement(asInteger(wanted, place, logical.scale), size);
    case 'big-decimal': {
      const scale = asDecimal(wanted, place).decimalPlaces();
      return Buffer.concat([sized(twosComplement(asInteger(wanted, place, scale))), long(scale)]);
    }
    case 'uuid':
      return Buffer.from(asString(wanted, place).replaceAll('-', ''), 'hex');
    case 'duration': {
      const counts = DURATION_FIELDS.map((name) => asObject(wanted, place).get(name) ?? null);
      return Buffer.concat(counts.map((n) => twosComplement(asInteger(n, place), 4).reverse()));
    }
    default:
      return asBytes(wanted, place);
  }
}
