/** Gets the schema to import, and says how a rule is to find it for each record. */
import { parse } from 'node:path';
import type { SchemaSources } from '@kafka-gatekeeper/crds';
import { parseSchema, SchemaError, SchemaRegistry } from '@kafka-gatekeeper/serde';
import type { RegistrySettings, Schema, SchemaFormat, SchemaText } from '@kafka-gatekeeper/serde';
import { withReferences } from './references.ts';
import { plainLine } from './rule-text.ts';
import { formatOf, isObject, jsonOf, readText } from './schema-file.ts';

export interface Source {
  readonly schema: Schema;
  /** For messages: the file, or the subject. */
  readonly origin: string;
  readonly part: 'key' | 'value';
  /** The topic that the source's name suggests. */
  readonly topic: string | undefined;
  readonly inRule: SchemaSources | undefined;
  /** Things that the person should know before applying the rule. */
  readonly advice: string[];
}

export interface FileOptions {
  readonly format?: SchemaFormat;
  readonly message?: string;
  readonly unframed?: boolean;
}

/** Confluent's serializers name a subject after its topic, unless they are told otherwise. */
const SUBJECT = /^(?::\.[^:]*:)?([\w.-]+)-(key|value)$/;
const FRAMED_BINARY =
  'The proxy needs --schema-registry. For records that name no schema, import with --unframed.';
const FRAMED_JSON =
  'Plain JSON is checked only by these fields. To check the whole schema too, import with --unframed.';

function unusable(origin: string, error: unknown): unknown {
  if (!(error instanceof SchemaError)) return error;
  return new Error(`${origin} cannot be used: ${plainLine(error.message)}`);
}

export async function fromSubject(subject: string, settings: RegistrySettings): Promise<Source> {
  const origin = `the subject ${subject}`;
  const registry = new SchemaRegistry(settings);
  try {
    const schema = await registry.latest(subject);
    if (schema === undefined) throw new Error(`the schema registry has no subject ${subject}`);
    const topic = SUBJECT.exec(subject)?.[1];
    const part = subject.endsWith('-key') ? 'key' : 'value';
    const advice = [
      "The fields are those of the subject's latest version. Make optional any that older records lack.",
    ];
    return { schema, origin, part, topic, inRule: { subject }, advice };
  } catch (error) {
    throw unusable(origin, error);
  } finally {
    registry.close();
  }
}

function spelledOut(source: SchemaText, file: string, message: string | undefined): SchemaSources {
  const names = (source.references ?? []).map(({ name }) => name);
  if (names.length > 0) {
    const why = '--unframed puts one schema into the rule';
    throw new Error(
      `${file} refers to ${plainLine(names.join(', '))}, but ${why}. Move them into one file`,
    );
  }
  const { text } = source;
  if (source.format === 'Avro') return { avro: text };
  if (source.format === 'Protobuf') return { protobuf: { source: text, message } };
  const jsonSchema: unknown = JSON.parse(text);
  return { jsonSchema: isObject(jsonSchema) ? jsonSchema : { allOf: [jsonSchema] } };
}

function adviceFor({ format, text }: SchemaText, isUnframed: boolean): string[] {
  if (!isUnframed) return [format === 'JSON Schema' ? FRAMED_JSON : FRAMED_BINARY];
  const hasLongNumber = format === 'JSON Schema' && /[:[,]\s*-?[\d.]{16}/.test(text);
  return hasLongNumber ? ["A rule rounds its jsonSchema's numbers to about 16 digits."] : [];
}

export async function fromFile(file: string, options: FileOptions): Promise<Source> {
  const text = await readText(file);
  const json = jsonOf(text);
  if (isObject(json) && typeof json.schema === 'string') {
    throw new Error(`${file} is a registry's answer, with a schema inside it. Use --subject`);
  }
  const format = options.format ?? formatOf(text, file);
  const source = await withReferences(format, text, file);
  const stem = parse(file)
    .name.replace(/\.schema$/i, '')
    .replace(/-value$/, '');
  try {
    return {
      schema: parseSchema(source),
      origin: file,
      part: 'value',
      topic: stem.replace(/[^\w.-]+/g, '-'),
      inRule: options.unframed ? spelledOut(source, file, options.message) : undefined,
      advice: adviceFor(source, options.unframed ?? false),
    };
  } catch (error) {
    throw unusable(`${file}, read as ${format},`, error);
  }
}
