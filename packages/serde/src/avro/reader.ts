/** Reads the values of a record that has passed `checkRecord`, as far as a rule asks for them. */
import { DatumList, DatumMap, decimalOf, floatOf, type Datum } from '../binary/datum.ts';
import { Day, Time } from '../values.ts';
import { Cursor } from './cursor.ts';
import { takeDecimal } from './decimals.ts';
import { DURATION_FIELDS, type LogicalType } from './logical-types.ts';
import type { AvroType, CollectionType, RecordType } from './types.ts';

type Wanted = Parameters<DatumMap['entries']>[0];
type Entry = readonly [string, Datum];

export class Reader extends Cursor {
  /** Stays at the start of a record, an array or a map. `finish` moves past it. */
  read(declared: AvroType): Datum {
    const type = this.branchOf(declared);
    switch (type.kind) {
      case 'null':
        return null;
      case 'boolean':
        return this.boolean();
      case 'int':
        return type.logical?.valueType === 'date' ? new Day(this.int()) : BigInt(this.int());
      case 'long': {
        const unit = type.logical?.nanosPerUnit;
        return unit === undefined ? this.long() : new Time(this.long() * unit);
      }
      case 'float':
        return floatOf(this.bytes.readFloatLE(this.take(4)));
      case 'double':
        return this.bytes.readDoubleLE(this.take(8));
      case 'string':
        return this.string();
      case 'bytes':
      case 'fixed':
        return this.readBytes(this.sizeOf(type), type.logical);
      case 'enum':
        return this.choose(type.symbols, 'enum symbol');
      case 'record':
        return new AvroRecord(new Extent(this, type));
      case 'array':
        return new AvroArray(new Extent(this, type));
      case 'map':
        return new AvroMap(new Extent(this, type));
    }
  }

  readBytes(length: number, logical: LogicalType | undefined): Datum {
    if (logical === undefined) return this.slice(length).toString('base64');
    if (logical.name === 'duration') return new Duration(this.slice(length));
    if (logical.name === 'uuid') return uuidText(this.slice(length));
    const { start, end, scale } = takeDecimal(this, length, logical);
    return decimalOf(this.bytes.subarray(start, end), scale);
  }

  /**
   * Moves past the value that `read` gave last. One that its caller has read through is not walked
   * again, so reading a whole record takes one pass however deep it nests.
   */
  finish(datum: Datum): void {
    const isLazy =
      datum instanceof AvroRecord || datum instanceof AvroArray || datum instanceof AvroMap;
    if (!isLazy) return;
    const { type, end } = datum.extent;
    if (end === undefined) this.skip(type);
    else this.position = end;
  }

  skip(declared: AvroType): void {
    const type = this.branchOf(declared);
    switch (type.kind) {
      case 'record':
        for (const field of type.fields) this.skip(field.type);
        break;
      case 'array':
      case 'map':
        for (let left = this.blockCount(); left > 0; left = left - 1 || this.blockCount()) {
          if (type.kind === 'map') this.take(this.length());
          this.skip(type.items);
        }
        break;
      default:
        this.skipScalar(type);
    }
  }

  /** Reads how many items the next block holds. Zero ends the array or the map. */
  blockCount(): number {
    const count = this.roughLong();
    if (count < 0) this.roughLong();
    return Math.abs(count);
  }
}

function uuidText(bytes: Buffer): string {
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Where a record, an array or a map lies. */
class Extent<T extends AvroType> {
  readonly type: T;
  /** Known once the value has been read through. */
  end: number | undefined;
  readonly #outer: Cursor;
  readonly #start: number;

  constructor(outer: Cursor, type: T) {
    this.type = type;
    this.#outer = outer;
    this.#start = outer.position;
  }

  open(): Reader {
    return new Reader(this.#outer.bytes, this.#start, this.#outer.end);
  }
}

class AvroRecord extends DatumMap {
  readonly extent: Extent<RecordType>;

  constructor(extent: Extent<RecordType>) {
    super();
    this.extent = extent;
  }

  *entries(wanted?: Wanted): Iterable<Entry> {
    const reader = this.extent.open();
    for (const { name, type } of this.extent.type.fields) {
      if (wanted?.has(name) === false) {
        reader.skip(type);
        continue;
      }
      const value = reader.read(type);
      yield [name, value];
      reader.finish(value);
    }
    this.extent.end = reader.position;
  }
}

class AvroArray extends DatumList {
  readonly extent: Extent<CollectionType>;

  constructor(extent: Extent<CollectionType>) {
    super();
    this.extent = extent;
  }

  *items(): Iterable<Datum> {
    const reader = this.extent.open();
    for (let left = reader.blockCount(); left > 0; left = left - 1 || reader.blockCount()) {
      const item = reader.read(this.extent.type.items);
      yield item;
      reader.finish(item);
    }
    this.extent.end = reader.position;
  }
}

class AvroMap extends DatumMap {
  readonly extent: Extent<CollectionType>;

  constructor(extent: Extent<CollectionType>) {
    super();
    this.extent = extent;
  }

  *entries(wanted?: Wanted): Iterable<Entry> {
    const reader = this.extent.open();
    const { items } = this.extent.type;
    for (let left = reader.blockCount(); left > 0; left = left - 1 || reader.blockCount()) {
      const key = reader.string();
      if (wanted?.has(key) === false) {
        reader.skip(items);
        continue;
      }
      const value = reader.read(items);
      yield [key, value];
      reader.finish(value);
    }
    this.extent.end = reader.position;
  }
}

class Duration extends DatumMap {
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    super();
    this.#bytes = bytes;
  }

  entries(): Iterable<Entry> {
    return DURATION_FIELDS.map((name, at) => [name, BigInt(this.#bytes.readUInt32LE(4 * at))]);
  }
}
