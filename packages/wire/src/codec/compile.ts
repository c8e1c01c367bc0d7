/** Compiles a layout into a codec for one API version, so that no version is tested per message. */
import { WireError } from '../errors.ts';
import type { Field, Layout, Primitive, Tagged } from './layout.ts';
import { Reader } from './reader.ts';
import { Writer } from './writer.ts';

/** The all-zero id, which means "no id". Ids are base64url text, as Kafka's tools print them. */
export const ZERO_UUID = 'AAAAAAAAAAAAAAAAAAAAAA';

/**
 * The most array elements and tagged fields in one message. It is far above any real cluster's
 * partition count, and keeps a hostile message from filling the heap.
 */
const MAX_ELEMENTS = 1_000_000;
let elementsLeft = 0;

export interface Codec<T = unknown> {
  read(reader: Reader): T;
  write(writer: Writer, value: T): void;
  empty(): T;
}

type Struct = Record<string, unknown> & Tagged;

export function compile(layout: Layout, version: number): Codec {
  const codec = struct(layout.fields, version, version >= layout.flexibleFrom);
  return {
    ...codec,
    read(reader) {
      elementsLeft = MAX_ELEMENTS;
      return codec.read(reader);
    },
  };
}

function spend(elements: number): void {
  elementsLeft -= elements;
  if (elementsLeft < 0) throw new WireError(`has more than ${MAX_ELEMENTS} elements`);
}

function codecOf<T>(empty: T, read: Codec<T>['read'], write: Codec<T>['write']): Codec<T> {
  return { read, write, empty: () => empty };
}

// oxfmt-ignore
function primitive(type: Primitive, flexible: boolean): Codec {
  switch (type) {
    case 'bool': return codecOf(false, (r) => r.int8() !== 0, (w, v) => w.int8(v ? 1 : 0));
    case 'int8': return codecOf(0, (r) => r.int8(), (w, v) => w.int8(v));
    case 'int16': return codecOf(0, (r) => r.int16(), (w, v) => w.int16(v));
    case 'uint16': return codecOf(0, (r) => r.int16() & 0xffff, (w, v) => w.int16((v << 16) >> 16));
    case 'int32': return codecOf(0, (r) => r.int32(), (w, v) => w.int32(v));
    case 'int64': return codecOf(0n, (r) => r.int64(), (w, v) => w.int64(v));
    case 'uuid': return codecOf(ZERO_UUID, readUuid, writeUuid);
    case 'string': return codecOf<string | null>('', (r) => r.string(flexible), (w, v) => w.string(v, flexible));
    case 'bytes': return bytes(flexible);
  }
}

function readUuid(reader: Reader): string {
  return reader.bytes.toString('base64url', reader.skip(16), reader.position);
}

function writeUuid(writer: Writer, uuid: string): void {
  const raw = Buffer.from(uuid, 'base64url');
  if (raw.length !== 16) throw new WireError('an id must be 16 bytes in base64url');
  writer.raw(raw);
}

function bytes(flexible: boolean): Codec<Buffer | null> {
  return codecOf<Buffer | null>(
    Buffer.alloc(0),
    (reader) => {
      const length = reader.length(flexible);
      return length < 0 ? null : reader.slice(length);
    },
    (writer, value) => {
      writer.count(value?.length ?? -1, flexible);
      if (value !== null) writer.raw(value);
    },
  );
}

function array(element: Codec, flexible: boolean): Codec<unknown[] | null> {
  return {
    empty: () => [],
    read(reader) {
      const length = reader.length(flexible);
      if (length < 0) return null;
      spend(length);
      const values: unknown[] = [];
      for (let index = 0; index < length; index++) values.push(element.read(reader));
      return values;
    },
    write(writer, values) {
      writer.count(values?.length ?? -1, flexible);
      for (const value of values ?? []) element.write(writer, value);
    },
  };
}

/** On the wire, a nullable struct starts with a byte that says whether it is null. */
function nullableStruct(codec: Codec): Codec {
  return {
    empty: () => null,
    read: (reader) => (reader.int8() < 0 ? null : codec.read(reader)),
    write(writer, value) {
      writer.int8(value === null ? -1 : 1);
      if (value !== null) codec.write(writer, value);
    },
  };
}

function notNull(name: string, codec: Codec): Codec {
  const refuse = (): never => {
    throw new WireError(`${name} is null, which this version does not allow`);
  };
  return {
    empty: () => codec.empty() ?? '',
    read: (reader) => codec.read(reader) ?? refuse(),
    write: (writer, value) => codec.write(writer, value ?? refuse()),
  };
}

function fieldCodec(field: Field, version: number, flexible: boolean): Codec {
  const { type, nullable } = field;
  let codec: Codec =
    typeof type === 'string' ? primitive(type, flexible) : struct(type, version, flexible);
  if (field.array) codec = array(codec, flexible);
  const mayBeNull = nullable !== undefined && version >= nullable[0] && version <= nullable[1];
  if (!mayBeNull && (field.array || type === 'string' || type === 'bytes')) {
    codec = notNull(field.name, codec);
  }
  if (mayBeNull && !field.array && typeof type !== 'string') codec = nullableStruct(codec);
  const useDefault = field.default !== undefined && (field.default !== null || mayBeNull);
  const absentAsNull = field.default === null && !isPresent(field, version);
  return useDefault || absentAsNull ? { ...codec, empty: () => field.default } : codec;
}

function isPresent(field: Field, version: number): boolean {
  return version >= (field.from ?? 0) && version <= (field.to ?? Infinity);
}

interface Member {
  name: string;
  present: boolean;
  codec: Codec;
}

function struct(fields: readonly Field[], version: number, flexible: boolean): Codec<Struct> {
  const plain: Member[] = [];
  const tagged = new Map<number, Member>();
  for (const field of fields) {
    const codec = fieldCodec(field, version, flexible);
    const member = { name: field.name, present: isPresent(field, version), codec };
    if (field.tag === undefined) plain.push(member);
    else if (member.present) tagged.set(field.tag, member);
  }
  return {
    empty: () => Object.fromEntries(plain.map(({ name, codec }) => [name, codec.empty()])),
    read: structReader(plain, flexible ? tagged : undefined),
    write(writer, value) {
      for (const { name, present, codec } of plain) {
        if (present) codec.write(writer, value[name] === undefined ? codec.empty() : value[name]);
      }
      if (flexible) writeTags(writer, tagged, value);
    },
  };
}

/**
 * Generates a reader for one struct, so that V8 sees a single object shape and inlines each field's
 * reader. A loop shared by all structs would make every store a dictionary lookup. The generated
 * code is safe: its field names come from our own tables, never from the wire.
 */
function structReader(
  plain: readonly Member[],
  tagged?: Map<number, Member>,
): Codec<Struct>['read'] {
  const fields = plain.map(({ name, present }, index) => {
    return `${JSON.stringify(name)}: codec${index}.${present ? 'read(reader)' : 'empty()'}`;
  });
  const source = `
    const [${plain.map((_, index) => `codec${index}`).join()}] = codecs;
    return (reader) => {
      const value = { ${fields.join()} };
      const tags = ${tagged ? 'reader.uvarint()' : '0'};
      if (tags > 0) readTags(reader, tags, tagged, value);
      return value;
    };`;
  // oxlint-disable-next-line typescript/no-implied-eval -- see above
  const link = new Function('codecs', 'tagged', 'readTags', source);
  return link(
    plain.map(({ codec }) => codec),
    tagged,
    readTags,
  ) as Codec<Struct>['read'];
}

function readTags(reader: Reader, count: number, known: Map<number, Member>, value: Struct): void {
  spend(count);
  for (let index = 0; index < count; index++) {
    const tag = reader.uvarint();
    const data = reader.slice(reader.uvarint());
    const member = known.get(tag);
    if (member === undefined) (value.unknownTags ??= []).push({ tag, data });
    else value[member.name] = member.codec.read(new Reader(data));
  }
}

function writeTags(writer: Writer, known: Map<number, Member>, value: Struct): void {
  const tags = [...(value.unknownTags ?? [])];
  for (const [tag, { name, codec }] of known) {
    if (value[name] === undefined) continue;
    const data = new Writer();
    codec.write(data, value[name]);
    tags.push({ tag, data: data.finish() });
  }
  writer.uvarint(tags.length);
  for (const { tag, data } of tags.sort((a, b) => a.tag - b.tag)) {
    writer.uvarint(tag).uvarint(data.length).raw(data);
  }
}
