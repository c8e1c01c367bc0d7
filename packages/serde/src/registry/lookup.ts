/** What decoding needs of a schema registry. Only `prepare` and `latest` may make a request. */
import type { OutsideSchema, SlowStep, Unchecked } from '../decoder.ts';
import type { Schema } from '../schema.ts';

/** A schema's number, or its GUID in the usual form with dashes. */
export type SchemaId = number | string;

export interface SchemaQuery {
  readonly id: SchemaId;
  /** Set if a rule also needs to know whether the schema is a version of this subject. */
  readonly subject?: string;
}

export interface SchemaLookup {
  /**
   * Returns a step if something is worth asking for. The caller may drop the step, so only the step
   * starts a request. Each `asker`, such as a connection, gets a fair share of the requests.
   */
  prepare(queries: Iterable<SchemaQuery>, asker: string): SlowStep | undefined;
  /** The last answer for an id. An id that is unknown, or whose schema cannot be used, is final. */
  schema(id: SchemaId): Schema | OutsideSchema | Unchecked;
  /** The last answer to whether a known schema is a version of a subject. */
  isVersionOf(id: SchemaId, subject: string): boolean | Unchecked;
  /**
   * The newest schema of a subject, or undefined if there is no such subject. Rejects with a
   * SchemaError if the schema cannot be used, and with another error if the registry gives no answer.
   */
  latest(subject: string): Promise<Schema | undefined>;
}
