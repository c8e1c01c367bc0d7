/** The schemas that the registry has. An id never changes its schema, so none of them expires. */
import { LRUCache } from 'lru-cache';
import { OutsideSchema } from '../decoder.ts';
import type { Schema } from '../schema.ts';
import type { SchemaId } from './lookup.ts';

export interface CachedSchema {
  /** Or why it cannot be used. */
  readonly schema: Schema | OutsideSchema;
  /** The subjects, of those that rules name, which have this schema as a version. */
  readonly subjects: Set<string>;
}

const MAX_BYTES = 64 << 20;
/** What a parsed schema takes in memory, at a generous estimate. */
const BYTES_PER_SCHEMA = 8192;
const BYTES_PER_CHARACTER = 12;

function estimateBytes({ schema }: CachedSchema): number {
  if (schema instanceof OutsideSchema) return BYTES_PER_SCHEMA;
  const { text, references = [] } = schema.source;
  const characters = references.reduce((sum, other) => sum + other.text.length, text.length);
  return BYTES_PER_SCHEMA + BYTES_PER_CHARACTER * characters;
}

export function createSchemaCache(): LRUCache<SchemaId, CachedSchema> {
  return new LRUCache({ maxSize: MAX_BYTES, sizeCalculation: estimateBytes });
}
