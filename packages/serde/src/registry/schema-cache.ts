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

// What parsed schemas were measured to take on the heap, rounded up.
const BYTES_PER_SCHEMA = 8 << 10;
const BYTES_PER_CHARACTER = 12;
/** JSON Schema keeps checks for each object in its text, and a program for each pattern. */
const BYTES_PER_SUBSCHEMA = 2 << 10;
const BYTES_PER_PATTERN = 4 << 10;
const BYTES_PER_PATTERN_CHARACTER = 300;

/** A `pattern`, or the first of some `patternProperties`. */
const PATTERN = /"pattern(?:Properties)?"\s*:[\s{]*"(?:\\.|[^"\\])*"/g;

function estimateBytes({ schema }: CachedSchema): number {
  if (schema instanceof OutsideSchema) return BYTES_PER_SCHEMA;
  const { source } = schema;
  let bytes = BYTES_PER_SCHEMA;
  for (const { text } of [source, ...(source.references ?? [])]) {
    bytes += BYTES_PER_CHARACTER * text.length;
    if (source.format !== 'JSON Schema') continue;
    bytes += BYTES_PER_SUBSCHEMA * (text.match(/\{/g)?.length ?? 0);
    for (const [pattern] of text.matchAll(PATTERN))
      bytes += BYTES_PER_PATTERN + BYTES_PER_PATTERN_CHARACTER * pattern.length;
  }
  // The cache would refuse a schema that is larger than itself, and it would be fetched for ever.
  return Math.min(bytes, MAX_BYTES / 2);
}

export function createSchemaCache(): LRUCache<SchemaId, CachedSchema> {
  return new LRUCache({ maxSize: MAX_BYTES, sizeCalculation: estimateBytes });
}
