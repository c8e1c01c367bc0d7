/** Avro: a schema becomes a tree of types, which one pass checks a record against and another reads. */
import stripJsonComments from 'strip-json-comments';
import { SchemaError } from '../schema.ts';
import type { BinaryType, Schema, SchemaText, Shape } from '../schema.ts';
import { checkRecord } from './checker.ts';
import { AvroParser } from './parser.ts';
import { nameText } from './paths.ts';
import { Reader } from './reader.ts';
import { rewriteAvro } from './rewrite.ts';
import { shapeOf } from './shape.ts';
import type { AvroType } from './types.ts';

/** Java's Avro allows comments, and many schema files start with a licence in one. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(stripJsonComments(text.replace(/^\uFEFF/, '')));
  } catch (error) {
    throw new SchemaError(`it is not JSON: ${(error as Error).message}`);
  }
}

export function parseTypes({ text, references = [] }: SchemaText): AvroType {
  const parser = new AvroParser();
  for (const reference of references) {
    try {
      parser.parse(parseJson(reference.text));
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      throw new SchemaError(`in its reference ${nameText(reference.name)}, ${error.message}`);
    }
  }
  const root = parser.parse(parseJson(text));
  parser.finish();
  return root;
}

export function parseAvro(source: SchemaText): Schema {
  const root = parseTypes(source);
  let shape: Shape | undefined;
  const type: BinaryType = {
    format: 'Avro',
    read(bytes, start, end, isFramed) {
      // Confluent's serializers write top-level bytes as they are, with no length before them.
      const isRaw = isFramed && root.kind === 'bytes';
      const written: AvroType = isRaw
        ? { kind: 'fixed', name: 'bytes', size: end - start, logical: root.logical }
        : root;
      return checkRecord(written, bytes, start, end) ?? new Reader(bytes, start, end).read(written);
    },
    rewrite: (record, wanted) => rewriteAvro(root, wanted, '', record),
    shape: () => (shape ??= shapeOf(root)),
  };
  return { source, recordType: () => type };
}
