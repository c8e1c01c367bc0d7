/** Parses the schema that a rule gives for a record's value or key. */
import { SCHEMA_SOURCES, type SchemaSources } from '@kafka-gatekeeper/crds';
import { Malformed, parseSchema, SchemaError } from '@kafka-gatekeeper/serde';
import type { PartSchema, RecordType, SchemaText } from '@kafka-gatekeeper/serde';
import { problemAt, type Problem } from '../problem.ts';

interface Spec extends SchemaSources {
  readonly ignore?: boolean;
  readonly format?: string;
}

/** The schema that the rule spells out, and its place within the spec. */
function writtenSchema(spec: Spec): { source: SchemaText; place: string[] } | undefined {
  const { avro, protobuf, jsonSchema } = spec;
  if (avro !== undefined) return { source: { format: 'Avro', text: avro }, place: ['avro'] };
  if (protobuf !== undefined) {
    return { source: { format: 'Protobuf', text: protobuf.source }, place: ['protobuf', 'source'] };
  }
  if (jsonSchema === undefined) return undefined;
  const text = JSON.stringify(jsonSchema);
  return { source: { format: 'JSON Schema', text }, place: ['jsonSchema'] };
}

function writtenType(spec: Spec, place: string[], problems: Problem[]): RecordType | undefined {
  const written = writtenSchema(spec);
  if (written === undefined) return undefined;
  const { format } = written.source;
  if (spec.format !== undefined && !format.toLowerCase().startsWith(spec.format)) {
    problems.push(
      problemAt([...place, 'format'], `is ${spec.format}, but the schema is ${format}`),
    );
  }
  try {
    const type = parseSchema(written.source).recordType(spec.protobuf?.message);
    if (!(type instanceof Malformed)) return type;
    problems.push(problemAt([...place, 'protobuf', 'message'], type.cause));
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    problems.push(problemAt([...place, ...written.place], `cannot be used: ${error.message}`));
  }
  return undefined;
}

/** Returns undefined if the rule leaves it to each record to say how it is written. */
export function compileSchema(
  spec: Spec | undefined,
  name: 'schema' | 'key',
  problems: Problem[],
): PartSchema | undefined {
  if (spec === undefined) return undefined;
  const place = ['spec', name];
  const given: string[] = SCHEMA_SOURCES.filter((source) => spec[source] !== undefined);
  if (spec.ignore) given.push('ignore');
  if (given.length > 1) {
    problems.push(problemAt(place, `has ${given.join(' and ')}, and may have only one of them`));
  }
  const type = writtenType(spec, place, problems);
  const isFramed = spec.format !== undefined && spec.format !== 'json';
  const { subject } = spec;
  return type || subject !== undefined || isFramed ? { type, subject, isFramed } : undefined;
}
