import { SchemaError, type Schema, type SchemaText } from '../schema.ts';

export function parseProtobuf(_source: SchemaText): Schema {
  throw new SchemaError('Protobuf is not read yet');
}
