import { SchemaError, type Schema, type SchemaText } from '../schema.ts';

export function parseJsonSchema(_source: SchemaText): Schema {
  throw new SchemaError('JSON Schema is not read yet');
}
