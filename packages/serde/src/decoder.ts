/**
 * What a record format must implement. The caller works through one batch at a time:
 *
 *   1. It calls `prepare` with the batch, and awaits the slow step if the decoder returns one.
 *   2. It calls `decode` for each record. That call is synchronous.
 *   3. It reads from the decoded record: the fields that the rules name, or the whole record.
 */
import type { FieldTree } from './field-tree.ts';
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
  /** Milliseconds since the epoch, or -1 if the record has no timestamp. */
  readonly timestamp: number;
  /** Each call decodes the headers anew, so call it only when they are needed. */
  headers(): readonly { key: string; value: Buffer | null }[];
}

/**
 * The fields of one record, or of one item of a list. A `slot` is the number that the field tree
 * gave to a path. A method that builds a list or a map throws `RepeatedKey` if a map in it holds a
 * key twice.
 */
export interface DecodedRecord {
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
  /** The keys of a field that is a map, including those whose value is null. */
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
  /** The value as text to show to a person. Empty if the record does not hold the field. */
  text(slot: number): string;
}

/** Consumers disagree on which value of a repeated key counts, so such a map has no one meaning. */
export class RepeatedKey extends Error {}

/** What `decode` returns for a value that is not valid in the decoder's format. */
export class Malformed {
  /**
   * Says what is wrong. It never quotes the record, because it goes into headers, logs and error
   * responses.
   */
  readonly cause: string;

  constructor(cause: string) {
    this.cause = cause;
  }
}

/**
 * Fetches what a batch needs, such as its schemas, and leaves it where `decode` will find it.
 *
 * The producer's connection waits meanwhile, so the step needs a time limit of its own. If the step
 * rejects, the batch cannot be checked, and the producer may be shown the error's message.
 */
export type SlowStep = () => Promise<void>;

export interface Decoder {
  /**
   * Looks through a batch, tombstones included, and returns a slow step if `decode` lacks something
   * that the batch needs. A format that never needs anything leaves this method out.
   *
   * The caller may drop the step and ask again, so only the step may start a request. The step must
   * not refer to the records, because the caller frees the batch while it waits.
   */
  prepare?(records: Iterable<RecordView>, topic: string): SlowStep | undefined;
  /**
   * Decodes a record's value, which is never a tombstone. It must not throw. The result is valid
   * until the next call.
   */
  decode(record: RecordView, topic: string): DecodedRecord | Malformed;
  /**
   * An optional faster way to decode common records. Returns undefined if the field tree is too
   * large for it, and throws if this process cannot run it. A string in one of `parsedSlots` may
   * spell a time, a date or a number, and the decoder flags those that it recognises.
   */
  createFastDecoder?(parsedSlots: ReadonlySet<number>): FastDecoder | undefined;
}

/** Makes a decoder that reads the paths of the tree. */
export type DecoderFactory = (tree: FieldTree) => Decoder;

/** Decodes into flat arrays, which the rule engine's generated code reads without allocating. */
export interface FastDecoder {
  /**
   * Whether the record was decoded into `output`. If not, `Decoder.decode` must read the record,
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
