import { SchemaError, type Schema, type SchemaText } from '../schema.ts';

export function parseAvro(_source: SchemaText): Schema {
  throw new SchemaError('Avro is not read yet');
}
