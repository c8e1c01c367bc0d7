/** What Avro, Protobuf and JSON Schema each implement. A schema is parsed once, and then shared. */
import type { Datum } from './binary/datum.ts';
import type { Malformed } from './decoder.ts';
import type { Json } from './edit/exact-json.ts';
import type { ValueType } from './values.ts';

export type SchemaFormat = 'Avro' | 'Protobuf' | 'JSON Schema';

/** Parsing holds up the whole process, so a schema and all that it refers to need a bound. */
export const MAX_SCHEMA_BYTES = 1 << 20;

export interface SchemaText {
  readonly format: SchemaFormat;
  readonly text: string;
  /**
   * The schemas that this one refers to, directly or through others. Each comes after those that it
   * needs. The name is an Avro type's, an imported file's, or the URL in a `$ref`.
   */
  readonly references?: readonly { readonly name: string; readonly text: string }[];
}

/** Thrown for a schema that cannot be used. The message names the cause and the place. */
export class SchemaError extends Error {}

export interface Schema {
  readonly source: SchemaText;
  /** For Protobuf, the full names of the messages that lie in no other. */
  readonly messageNames?: readonly string[];
  /**
   * The type of a record. Only a Protobuf schema has several: it picks one by its full name, or by
   * the message indexes of a framing, and otherwise gives the first.
   */
  recordType(message?: string | readonly number[]): RecordType | Malformed;
}

export type RecordType = BinaryType | JsonType;

export interface BinaryType {
  readonly format: 'Avro' | 'Protobuf';
  /**
   * Checks all the bytes, and never throws. The result may read from `bytes` later. A cause is a
   * clause such as "it ends inside items[2].price", with no word of the record's contents.
   * `isFramed` says that the record names its schema in a registry.
   */
  read(bytes: Buffer, start: number, end: number, isFramed?: boolean): Datum | Malformed;
  /** Changes a record that `read` accepts, given with its readable JSON. Throws an EditError. */
  rewrite(record: { bytes: Buffer; json: Json }, wanted: Json): Buffer;
  shape(): Shape;
}

export interface JsonType {
  readonly format: 'JSON Schema';
  /**
   * Says why well-formed JSON does not fit the schema, as in "price must be a number", with no word
   * of the record's contents. It never throws.
   */
  findFault(bytes: Buffer, start: number, end: number): string | undefined;
  shape(): Shape;
}

/** What a schema says of one value, in a rule's terms. A recursive schema's shapes form a cycle. */
export interface Shape {
  /** The types that the value may have: several for a union, and none if it may be anything. */
  readonly types: readonly ValueType[];
  /** Whether the value may be null or absent. */
  readonly optional: boolean;
  /** The named fields of a map. */
  readonly fields?: ReadonlyMap<string, Shape>;
  /** The value under any other key of a map. Undefined if the schema describes no other key. */
  readonly otherFields?: Shape;
  readonly items?: Shape;
  /** The names of an enum. */
  readonly symbols?: readonly string[];
  /** The schema's own name for a type that rules lack, such as `bytes`, `uuid` or `time-millis`. */
  readonly originalType?: string;
}
