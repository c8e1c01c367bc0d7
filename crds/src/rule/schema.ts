/** The parts of a rule that say how a record's value and key are written. */
import { z } from 'zod';

/** Several rules must fit one ConfigMap. A registry can hold a larger schema. */
const schemaText = z.string().min(1).max(131_072);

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
