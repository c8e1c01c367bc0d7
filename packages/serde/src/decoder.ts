/** What every format gives for a record: its fields, or why they cannot be read. */
import type { FieldTree } from './field-tree.ts';
import type { BinaryType } from './schema.ts';
import type { TypedValues, UntypedValue, ValueType } from './values.ts';

/**
 * One record, as positions in a buffer. The caller reuses both the view and the buffer for the next
 * record, so neither may be kept.
 */
export interface RecordView {
  readonly bytes: Buffer;
  readonly keyStart: number;
  /** -1 for a null key. */
  readonly keyLength: number;
  readonly valueStart: number;
  /** -1 for a null value. */
  readonly valueLength: number;
  /** The schema of a value that comes with its own, as in an Avro container. */
  readonly valueType?: BinaryType;
  /** Milliseconds since the epoch, or -1 if the record has no timestamp. */
  readonly timestamp: number;
  /** The first call decodes the headers, so call it only when they are needed. */
  headers(): readonly { key: string; value: Buffer | null }[];
}

/**
 * The fields of one record, or of one item of a list. A `slot` is the number that the field tree
 * gave to a path. A method that builds a list or a map throws `RepeatedKey` if a map in it holds a
 * key twice, and may throw `TooManyValues`.
 */
export interface DecodedRecord {
  /** Whether the format is denser than JSON, and has times and dates of its own. */
  readonly isBinary: boolean;
  /** Whether the record holds the field with a value other than null. */
  has(slot: number): boolean;
  /** Whether the record holds the field, and its value is null. */
  isNull(slot: number): boolean;
  /** Whether `read` would give a value. This can be cheaper than building the value. */
  is(slot: number, type: ValueType): boolean;
  /** Returns undefined if the field is absent, null or of another type. */
  read<T extends ValueType>(slot: number, type: T): TypedValues[T] | undefined;
  /** Reads a field that is present, and whose type no rule declares. */
  readUntyped(slot: number): UntypedValue;
  /** Reads every field of the record, including those that are not in the field tree. */
  readWhole(): Map<string, UntypedValue> | UntypedValue[];
  /**
   * The keys of a field that is a map, including those whose value is null. They are a Set if they
   * come from the schema, and so may be many more than the record has bytes.
   */
  keys(slot: number): Iterable<string>;
  /**
   * The items of a field that is a list. Each item is the root of `itemTree`, and is valid until
   * the iterator moves on.
   */
  items(slot: number, itemTree: FieldTree): Iterable<DecodedRecord>;
  /** Whether the record holds the field twice, so that consumers may disagree on its value. */
  isRepeated(slot: number): boolean;
  /** Says why a field is not of a type, without quoting it: "must be an int, but is a list". */
  describeMismatch(slot: number, type: ValueType): string;
  /** The value as JSON to show to a person. Empty if the record does not hold the field. */
  text(slot: number): string;
}

/** Consumers disagree on which value of a repeated key counts, so such a map has no one meaning. */
export class RepeatedKey extends Error {}

/** A read would build more values than a record of this size may. */
export class TooManyValues extends Error {}

/** The types that only some values of their kind have: that kind, and what such a value must be. */
const NARROW_TYPES: Partial<Record<ValueType, readonly [kind: string, narrowed: string]>> = {
  int: ['a number', 'a whole number that fits int64'],
  double: ['a number', 'a number that fits a double'],
  timestamp: ['a string', 'a real RFC 3339 time, such as 2024-09-01T00:00:00Z'],
};

/** Says why a value of some kind, such as "a list", is not of a type. */
export function describeMismatch(type: ValueType, kind: string): string {
  const [rightKind, narrowed] = NARROW_TYPES[type] ?? [];
  if (kind === rightKind) return `must be ${narrowed}`;
  return `must be ${type === 'int' ? 'an' : 'a'} ${type}, but is ${kind}`;
}

/** Bytes that are not valid in their format. */
export class Malformed {
  /** The reason of the violation. */
  readonly reason: 'malformed' | 'schema' = 'malformed';
  /**
   * Says what is wrong. It never quotes the record, because it goes into headers, logs and error
   * responses.
   */
  readonly cause: string;
  /** The fields, if they could be read all the same. They can still name the record's owner. */
  readonly fields: DecodedRecord | undefined;

  constructor(cause: string, fields?: DecodedRecord) {
    this.cause = cause;
    this.fields = fields;
  }
}

/** A record whose schema is unknown, unusable or not allowed, or that breaks its JSON Schema. */
export class OutsideSchema extends Malformed {
  override readonly reason = 'schema';
}

/** A record whose schema is not at hand for now, as when the registry is down. It may well be good. */
export class Unchecked {
  readonly reason = 'unchecked';
  readonly cause: string;

  constructor(cause: string) {
    this.cause = cause;
  }
}

export type Decoded = DecodedRecord | Malformed | Unchecked;

/**
 * Fetches the schemas that a batch needs. It ends within a bounded time, and never rejects: a record
 * whose schema it could not get is `Unchecked`. It holds no record, so the batch can be freed.
 */
export type SlowStep = () => Promise<void>;

/** Decodes into flat arrays, which the rule engine's generated code reads without allocating. */
export interface FastDecoder {
  /**
   * Whether the record was decoded into `output`. If not, `PartDecoder.decode` must read the record,
   * which may still be valid. That is so for every tombstone, and when a field of the tree repeats.
   */
  decode(record: RecordView): boolean;
  /** Holds the record that was decoded last. Fast decoders may share this object. */
  readonly output: FastRecord;
}

export interface FastRecord {
  /** Four words for each slot: the value's kind, start, end and flags. See slots.ts. */
  readonly slots: Int32Array;
  /**
   * Two doubles for each slot: a timestamp's seconds and nanoseconds, or a number's value in the
   * first. NaN means that the number must be read with `slowNumber`.
   */
  readonly numbers: Float64Array;
  /** The same record as a DecodedRecord, for the checks that generated code does not cover. */
  readonly fields: DecodedRecord;
  slowNumber(slot: number): number;
  /** Reads a slot whose kind is String. */
  string(slot: number): string;
  /** True only if the slot holds a string that is sure to be well-formed Unicode. */
  isWellFormedString(slot: number): boolean;
}
