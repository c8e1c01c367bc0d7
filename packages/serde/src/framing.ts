/**
 * Finds the schema that a key or a value names, as Confluent's deserializers do. Checking it under
 * any other schema would check one thing while consumers read another.
 */
import { Malformed, type RecordView } from './decoder.ts';
import type { SchemaId } from './registry/lookup.ts';

export type PartName = 'key' | 'value';

/** Some bytes of a buffer. */
export interface Span {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
}

export interface Framing {
  readonly id: SchemaId;
  /** What follows the id, in the prefix or in the header. Protobuf has its message indexes there. */
  readonly afterId: Span;
  readonly isInHeader: boolean;
}

const MAGIC_ID = 0;
const MAGIC_GUID = 1;
const ID_BYTES = 4;
const GUID_BYTES = 16;
const HEADERS = { key: '__key_schema_id', value: '__value_schema_id' };

/** As deep as Protobuf's messages can nest. */
const MAX_INDEXES = 100;
const MAX_VARINT_BYTES = 5;
/** Where the indexes are missing, the record's contents stand in their place, so none is quoted. */
const DAMAGED_INDEXES = new Malformed('its message indexes are missing or damaged');

export function spanOf(record: RecordView, part: PartName): Span {
  const start = part === 'key' ? record.keyStart : record.valueStart;
  const length = part === 'key' ? record.keyLength : record.valueLength;
  return { bytes: record.bytes, start, end: start + length };
}

function guidAt(bytes: Buffer, start: number): string {
  const hex = bytes.toString('hex', start, start + GUID_BYTES);
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function readId({ bytes, start, end }: Span, isInHeader: boolean): Framing | undefined {
  const magic = bytes[start];
  const idEnd = start + 1 + (magic === MAGIC_ID ? ID_BYTES : GUID_BYTES);
  if ((magic !== MAGIC_ID && magic !== MAGIC_GUID) || idEnd > end) return undefined;
  const id = magic === MAGIC_ID ? bytes.readInt32BE(start + 1) : guidAt(bytes, start + 1);
  return { id, afterId: { bytes, start: idEnd, end }, isInHeader };
}

/** Returns undefined for a part that names no schema. The part must not be null. */
export function findFraming(record: RecordView, part: PartName): Framing | Malformed | undefined {
  const name = HEADERS[part];
  const header = record.headers().findLast(({ key }) => key === name)?.value;
  if (header) {
    const framing = readId({ bytes: header, start: 0, end: header.length }, true);
    return framing ?? new Malformed(`the header ${name} does not hold a schema id`);
  }
  const framing = readId(spanOf(record, part), false);
  // No registry gives out the id 0. It is the first half of Apicurio 2's longer id.
  return framing?.id === 0 ? undefined : framing;
}

/** Reads Protobuf's message indexes: a count, then the path through the nested messages. */
export function readMessageIndexes(span: Span): { indexes: number[]; end: number } | Malformed {
  let position = span.start;

  function zigzag(): number | undefined {
    let value = 0;
    for (let count = 0; count < MAX_VARINT_BYTES && position < span.end; count++) {
      const byte = span.bytes[position++]!;
      value |= (byte & 0x7f) << (7 * count);
      if (byte < 0x80) return (value >>> 1) ^ -(value & 1);
    }
    return undefined;
  }

  const count = zigzag();
  if (count === undefined) return new Malformed('it has no message indexes');
  // A lone zero is short for the first message.
  if (count === 0) return { indexes: [0], end: position };
  if (count < 0 || count > MAX_INDEXES) {
    return DAMAGED_INDEXES;
  }
  const indexes: number[] = [];
  while (indexes.length < count) {
    const index = zigzag();
    if (index === undefined) return DAMAGED_INDEXES;
    indexes.push(index);
  }
  return { indexes, end: position };
}
