/** Makes the decoders of rules, and fetches the schemas that a batch needs. */
import {
  PartDecoder,
  type FieldTree,
  type PartSchema,
  type RecordView,
  type SchemaLookup,
  type SchemaQuery,
  type SlowStep,
} from '@kafka-gatekeeper/serde';

/** How a program reads records, whatever its rules say. */
export interface Decoding {
  /** Without it, a record that names its schema can be read only if it is JSON. */
  readonly registry?: SchemaLookup;
  /**
   * Whether records are given as their readable JSON, as when a person types one. Of what rules say
   * about schemas, only a `jsonSchema` then applies.
   */
  readonly recordsAsJson?: boolean;
}

/**
 * Call it with each batch. If it returns a step, run and await that before reading the records. The
 * registry's requests are shared fairly among askers, such as connections.
 */
export type Prepare = (records: Iterable<RecordView>, asker: string) => SlowStep | undefined;

export function createDecoder(
  part: 'key' | 'value',
  tree: FieldTree,
  schema: PartSchema | undefined,
  { registry, recordsAsJson }: Decoding,
): PartDecoder {
  if (!recordsAsJson) return new PartDecoder(part, tree, schema, registry);
  if (schema?.type?.format === 'JSON Schema') return new PartDecoder(part, tree, schema);
  return new PartDecoder(part, tree, { isTypedKey: part === 'key' && schema !== undefined });
}

/** Most records have the schema of the record before, so such a repeat is left out. */
function* queriesFor(
  decoders: readonly PartDecoder[],
  records: Iterable<RecordView>,
): Generator<SchemaQuery> {
  const lastIds: unknown[] = [];
  for (const record of records) {
    for (const [index, decoder] of decoders.entries()) {
      const query = decoder.queryFor(record);
      if (query === undefined || query.id === lastIds[index]) continue;
      lastIds[index] = query.id;
      yield query;
    }
  }
}

/** Returns undefined if none of the decoders ever needs a schema fetched. */
export function prepareFor(
  decoders: readonly PartDecoder[],
  { registry }: Decoding,
): Prepare | undefined {
  const asking = decoders.filter(({ usesRegistry }) => usesRegistry);
  if (registry === undefined || asking.length === 0) return undefined;
  return (records, asker) => registry.prepare(queriesFor(asking, records), asker);
}
