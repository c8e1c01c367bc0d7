/** Reads a record: checks all of it, and then builds only the values that are asked for. */
import { DatumList, DatumMap, SparseDatumMap, type Datum } from '../binary/datum.ts';
import { Malformed } from '../decoder.ts';
import type { UntypedValue } from '../values.ts';
import { checkBytes } from './check.ts';
import { locateEntries, locateFields, NO_SPANS, type Spans } from './locate.ts';
import { findMissing } from './required.ts';
import { isOutsideEnum } from './scalars.ts';
import { isMap, isPackable, type Field, type MessageType } from './types.ts';
import { WireReader } from './wire.ts';

type Wanted = { has(key: string): boolean };

class MessageDatum extends SparseDatumMap {
  readonly #type: MessageType;
  readonly #bytes: Buffer;
  readonly #spans: Spans;

  constructor(type: MessageType, bytes: Buffer, spans: Spans) {
    super();
    this.#type = type;
    this.#bytes = bytes;
    this.#spans = spans;
  }

  entries(wanted?: Wanted): (readonly [string, Datum])[] {
    const only = wanted && this.#type.fieldsAmong(wanted);
    const located = locateFields(this.#type, this.#bytes, this.#spans, only);
    const entries: [string, Datum][] = [];
    for (const field of only ?? this.#type.fields) {
      entries.push([field.name, fieldDatum(field, this.#bytes, located.get(field))]);
    }
    return entries;
  }

  fieldNames(): ReadonlySet<string> {
    return this.#type.fieldNames;
  }

  defaults(): ReadonlyMap<string, UntypedValue> {
    return this.#type.defaults();
  }

  *writtenEntries(): Iterable<readonly [string, Datum]> {
    for (const [field, spans] of locateFields(this.#type, this.#bytes, this.#spans)) {
      yield [field.name, fieldDatum(field, this.#bytes, spans)];
    }
  }
}

class ListDatum extends DatumList {
  readonly #field: Field;
  readonly #bytes: Buffer;
  readonly #spans: Spans;

  constructor(field: Field, bytes: Buffer, spans: Spans) {
    super();
    this.#field = field;
    this.#bytes = bytes;
    this.#spans = spans;
  }

  *items(): Iterable<Datum> {
    const spans = this.#spans;
    for (let at = 0; at < spans.length; at += 2) {
      if (isPackable(this.#field)) yield* this.#packedItems(spans[at]!, spans[at + 1]!);
      else yield singleDatum(this.#field, this.#bytes, spans.slice(at, at + 2));
    }
  }

  /** A value that has a tag of its own is read as a run of one. */
  *#packedItems(start: number, end: number): Iterable<Datum> {
    const scalar = this.#field.scalar!;
    const reader = new WireReader(this.#bytes);
    for (reader.position = start; reader.position < end;) {
      reader.skipValue(scalar.wireType, end);
      const { bytes, valueStart, position } = reader;
      if (isOutsideEnum(scalar, bytes, valueStart, position)) continue;
      yield scalar.read(bytes, valueStart, position);
    }
  }
}

class MapDatum extends DatumMap {
  readonly #entry: MessageType;
  readonly #bytes: Buffer;
  readonly #spans: Spans;

  constructor(entry: MessageType, bytes: Buffer, spans: Spans) {
    super();
    this.#entry = entry;
    this.#bytes = bytes;
    this.#spans = spans;
  }

  *entries(wanted?: Wanted): Iterable<readonly [string, Datum]> {
    const valueField = this.#entry.field(2)!;
    for (const [key, spans] of locateEntries(this.#entry, this.#bytes, this.#spans)) {
      if (!wanted || wanted.has(key)) yield [key, singleDatum(valueField, this.#bytes, spans)];
    }
  }
}

function messageDatum(type: MessageType, bytes: Buffer, spans: Spans): Datum {
  const plain = new MessageDatum(type, bytes, spans);
  if (type.wellKnown === undefined) return plain;
  const values = plain.entries().map(([, value]) => value);
  const datum = type.wellKnown.read(values);
  return datum === undefined ? plain : datum;
}

/** With no spans, this gives the type's default: a zero, or a message with nothing set. */
function singleDatum({ scalar, message }: Field, bytes: Buffer, spans: Spans): Datum {
  if (scalar === undefined) return messageDatum(message!, bytes, spans);
  return spans.length === 0 ? scalar.zero : scalar.read(bytes, spans[0]!, spans[1]!);
}

function fieldDatum(field: Field, bytes: Buffer, spans = NO_SPANS): Datum {
  if (isMap(field)) return new MapDatum(field.message!, bytes, spans);
  if (field.isRepeated) return new ListDatum(field, bytes, spans);
  return spans.length === 0 && field.hasPresence ? null : singleDatum(field, bytes, spans);
}

export function readMessage(
  type: MessageType,
  bytes: Buffer,
  start: number,
  end: number,
): Datum | Malformed {
  const spans = [start, end];
  const fault = checkBytes(type, bytes, start, end) ?? findMissing(type, bytes, spans);
  return fault ? new Malformed(fault.describe()) : messageDatum(type, bytes, spans);
}
