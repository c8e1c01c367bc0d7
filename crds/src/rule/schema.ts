/** The parts of a rule that say how a record's value and key are written. */
import { z } from 'zod';

/** Several rules must fit one ConfigMap. A registry can hold a larger schema. */
const MAX_SCHEMA_LENGTH = 131_072;
/** Much of the code that copies, compares and hashes a rule is recursive. */
const MAX_JSON_DEPTH = 128;

const schemaText = z.string().min(1).max(MAX_SCHEMA_LENGTH);

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => nestsWithin(inner, levels - 1));
}

const sources = {
  subject: z
    .string()
    .min(1)
    .max(512)
    .optional()
    .describe('The subject in the schema registry of which the schema must be a version.'),
  avro: schemaText.optional().describe('The Avro schema, as text, of records with no framing.'),
  protobuf: z
    .strictObject({
      source: schemaText.describe('The text of the .proto file.'),
      message: z
        .string()
        .min(1)
        .max(512)
        .optional()
        .describe('The full name of the message. Without it, the first in the file.'),
    })
    .optional()
    .describe('The Protobuf schema of records with no framing.'),
  jsonSchema: z
    .record(z.string(), z.unknown())
    .refine((json) => nestsWithin(json, MAX_JSON_DEPTH), {
      error: `must nest at most ${MAX_JSON_DEPTH} levels deep`,
      abort: true,
    })
    .refine((json) => JSON.stringify(json).length <= MAX_SCHEMA_LENGTH, {
      error: `must be at most ${MAX_SCHEMA_LENGTH} characters as JSON. Keep a larger one in a registry`,
    })
    .optional()
    .describe('A JSON Schema that records must fit, from draft-07 to 2020-12.'),
};

/** A value or a key may have one of these. */
export const SCHEMA_SOURCES = Object.keys(sources) as (keyof typeof sources)[];

export type SchemaSources = z.infer<z.ZodObject<typeof sources>>;

export const schema = z
  .strictObject({
    ...sources,
    ignore: z
      .boolean()
      .optional()
      .describe('Whether the rule reads only the key and headers, so the value may be anything.'),
  })
  .optional()
  .describe("How the record's value is read.");

export const key = z
  .strictObject({
    format: z
      .enum(['json', 'avro', 'protobuf'])
      .optional()
      .describe('How the key is written. A key that names a schema in the registry is read by it.'),
    ...sources,
  })
  .optional()
  .describe("Makes paths such as kafka.key.id name the fields of the record's key.");

/** The subjects that a rule names, each with its place in the rule. */
export function subjectsOf(spec: {
  schema?: SchemaSources;
  key?: SchemaSources;
}): { field: string; subject: string }[] {
  return (['schema', 'key'] as const).flatMap((part) => {
    const subject = spec[part]?.subject;
    return subject === undefined ? [] : { field: `spec.${part}.subject`, subject };
  });
}
