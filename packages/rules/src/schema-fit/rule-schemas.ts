/** Finds the schemas with which a rule's value or key is compared. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { Malformed, SchemaError } from '@kafka-gatekeeper/serde';
import type { RecordType, Schema, SchemaLookup } from '@kafka-gatekeeper/serde';
import type { CompiledRule } from '../engine/compile-rule.ts';
import { problemAt, type Problem } from '../problem.ts';

export type LatestSchemas = Pick<SchemaLookup, 'latest'>;

export interface RuleSchema {
  /** What messages call the schema. */
  readonly name: string;
  /** A record may be of any of these. Only Protobuf has more than one. */
  readonly types: readonly RecordType[];
}

const MAX_MESSAGES = 256;
/** A rule's schemas are all in memory at once. Past this much text, its other topics are left out. */
const MAX_TEXT_LENGTH = 2 << 20;

/** A record names its Protobuf message by a path of indexes, so nested messages count too. */
function recordTypesOf(schema: Schema): RecordType[] {
  if (schema.source.format !== 'Protobuf') return [schema.recordType() as RecordType];
  const types: RecordType[] = [];
  const parents: number[][] = [[]];
  for (const parent of parents) {
    for (let index = 0; types.length < MAX_MESSAGES; index++) {
      const type = schema.recordType([...parent, index]);
      if (type instanceof Malformed) break;
      types.push(type);
      parents.push([...parent, index]);
    }
  }
  return types;
}

function textLength({ source }: Schema): number {
  return [source, ...(source.references ?? [])].reduce((sum, { text }) => sum + text.length, 0);
}

/** The schema that a topic's values are expected in. Rejects if the registry gives no answer. */
export async function valueSchemaOn(
  topic: string,
  rules: readonly CompiledRule[],
  registry: LatestSchemas | undefined,
): Promise<RuleSchema | undefined> {
  const reading = rules.filter(({ valueType }) => valueType !== undefined);
  const { type, subject = `${topic}-value` } =
    reading.find(({ valueSchema }) => valueSchema)?.valueSchema ?? {};
  if (type) return { name: "the rule's schema", types: [type] };
  if (reading.length === 0) return undefined;
  const schema = await registry?.latest(subject).catch((error: unknown) => {
    // The comparison warns of a schema that cannot be used.
    if (error instanceof SchemaError) return undefined;
    throw error;
  });
  return schema && { name: `the latest schema of ${subject}`, types: recordTypesOf(schema) };
}

/** The subjects of a part, each with the place in the rule that leads to it. */
function subjectsToAsk(
  { spec }: GatekeeperRule,
  part: 'value' | 'key',
): { subject: string; place: Problem['path']; isNamed: boolean }[] {
  const section = part === 'value' ? 'schema' : 'key';
  const subject = spec[section]?.subject;
  if (subject !== undefined) {
    return [{ subject, place: ['spec', section, 'subject'], isNamed: true }];
  }
  // These are the subjects that serializers use by default.
  return spec.topics.flatMap((topic, index) => {
    if (topic.endsWith('*')) return [];
    return { subject: `${topic}-${part}`, place: ['spec', 'topics', index], isNamed: false };
  });
}

/** Adds to `problems` if a subject is missing or unusable. Rejects if the registry gives no answer. */
export async function schemasOf(
  rule: CompiledRule,
  part: 'value' | 'key',
  registry: LatestSchemas | undefined,
  problems: Problem[],
): Promise<RuleSchema[]> {
  const { type } = (part === 'value' ? rule.valueSchema : rule.keySchema) ?? {};
  if (type) return [{ name: "the rule's schema", types: [type] }];
  if (registry === undefined || rule.source.metadata.hidesSubjects) return [];

  const schemas: RuleSchema[] = [];
  let length = 0;
  for (const { subject, place, isNamed } of subjectsToAsk(rule.source, part)) {
    if (length > MAX_TEXT_LENGTH) break;
    const name = `the latest schema of ${subject}`;
    try {
      const schema = await registry.latest(subject);
      length += schema ? textLength(schema) : 0;
      if (schema) schemas.push({ name, types: recordTypesOf(schema) });
      else if (isNamed) problems.push(problemAt(place, `the registry has no subject ${subject}`));
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      problems.push(problemAt(place, `${name} cannot be used: ${error.message}`));
    }
  }
  return schemas;
}
