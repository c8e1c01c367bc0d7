import { parseAvro } from './avro/index.ts';
import { parseJsonSchema } from './json-schema/index.ts';
import { parseProtobuf } from './protobuf/index.ts';
import { MAX_SCHEMA_BYTES, SchemaError, type Schema, type SchemaText } from './schema.ts';

const PARSERS = { Avro: parseAvro, Protobuf: parseProtobuf, 'JSON Schema': parseJsonSchema };

/** Throws a SchemaError if the schema cannot be used. */
export function parseSchema(source: SchemaText): Schema {
  const texts = [source, ...(source.references ?? [])];
  const bytes = texts.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  if (bytes > MAX_SCHEMA_BYTES) {
    throw new SchemaError(`it takes ${bytes} bytes, and the limit is ${MAX_SCHEMA_BYTES}`);
  }
  return PARSERS[source.format](source);
}
