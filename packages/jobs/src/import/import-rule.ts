/** Makes the GatekeeperRule for a schema. */
import { API_VERSION } from '@kafka-gatekeeper/crds';
import { didYouMean, splitPath } from '@kafka-gatekeeper/rules';
import { Malformed, type Shape } from '@kafka-gatekeeper/serde';
import { importFields } from './fields.ts';
import { STRICTER, type Notes } from './notes.ts';
import { listed, nameFor, plainLine, requireLoading, ruleText } from './rule-text.ts';
import type { Source } from './schema-source.ts';

export { fromFile, fromSubject } from './schema-source.ts';

export interface RuleOptions {
  readonly topic?: string[];
  readonly name?: string;
  readonly namespace?: string;
  readonly message?: string;
  readonly owner?: string;
}

export interface ImportedRule {
  readonly yaml: string;
  /** A few lines for a person who sends the YAML straight to a file. */
  readonly summary: string[];
}

const KEY_PATH = ['kafka', 'key'];
const NOTES_IN_SUMMARY = 3;
const MESSAGES_IN_ADVICE = 10;

function shapeOf({ schema, origin }: Source, message: string | undefined): Shape {
  const { format } = schema.source;
  if (message !== undefined && format !== 'Protobuf') {
    throw new Error(`--message is for Protobuf, and ${origin} is ${format}`);
  }
  const type = schema.recordType(message);
  if (type instanceof Malformed) throw new Error(`${origin}: ${plainLine(type.cause)}`);
  return type.shape();
}

function messageAdvice({ schema }: Source, message: string | undefined): string[] {
  const [first, ...others] = schema.messageNames ?? [];
  if (others.length === 0 || message !== undefined) return [];
  const more = others.length > MESSAGES_IN_ADVICE ? ', …' : '';
  const choices = others.slice(0, MESSAGES_IN_ADVICE).join(', ') + more;
  return [
    `The fields are those of the first message, ${first}. Pick another with --message: ${choices}`,
  ];
}

function ownerAdvice(owner: string | undefined, root: Shape): string[] {
  let shape: Shape | undefined = root;
  for (const step of owner === undefined ? [] : splitPath(owner)) {
    if (shape?.fields === undefined || typeof step !== 'string') break;
    if (!shape.fields.has(step) && !shape.otherFields) {
      const hint = didYouMean(step, [...shape.fields.keys()]);
      return [`The record has no field ${owner}, which --owner names${hint || '.'}`];
    }
    shape = shape.fields.get(step);
  }
  return [];
}

function leftOutOf({ leftOut, leftOutCount }: Notes, most: number): string[] {
  const shown = leftOut.slice(0, most);
  return leftOutCount > shown.length
    ? [...shown, `and ${leftOutCount - shown.length} more`]
    : shown;
}

export function importRule(source: Source, options: RuleOptions): ImportedRule {
  const { schema, origin, part, inRule } = source;
  const { format } = schema.source;
  const isKey = part === 'key';
  const topics = options.topic ?? (source.topic === undefined ? [] : [source.topic]);
  if (topics.length === 0) throw new Error(`${origin} is not named after a topic. Give --topic`);
  if (isKey && options.owner !== undefined && !/^kafka\.key\b/.test(options.owner)) {
    throw new Error(
      `a rule for a key reads no value. For a field of the key, give --owner kafka.key.${options.owner}`,
    );
  }

  const shape = shapeOf(source, options.message);
  const { fields, isClosed, notes } = importFields(shape, format, isKey ? KEY_PATH : []);
  const mayBeMap = shape.types.length === 0 || shape.types.includes('map');
  if (!isKey && fields.length === 0 && !(inRule && mayBeMap)) {
    const why = leftOutOf(notes, NOTES_IN_SUMMARY).map((note) => `. ${plainLine(note)}`);
    throw new Error(
      `${origin}, read as ${format}, has no field that a rule can name${why.join('')}`,
    );
  }

  const name = options.name ?? nameFor(isKey ? `${topics[0]}-key` : topics[0]!);
  const rule = {
    apiVersion: API_VERSION,
    kind: 'GatekeeperRule',
    metadata: { name, namespace: options.namespace },
    spec: {
      topics,
      owner: options.owner === undefined ? undefined : { key: options.owner },
      key: isKey ? inRule : undefined,
      schema: isKey ? { ignore: true } : inRule,
      closed: isClosed || undefined,
      fields: fields.length > 0 ? fields : undefined,
    },
  };

  const isTopicGuessed = options.topic === undefined && inRule?.subject === undefined;
  const advice = [
    ...(isTopicGuessed ? [`The topic ${topics[0]} is the file's name. Set it with --topic.`] : []),
    ...source.advice,
    ...messageAdvice(source, options.message),
    ...(isKey ? [] : ownerAdvice(options.owner, shape)),
  ];
  const stricter = [...notes.stricter].map((kind) => STRICTER[kind]);
  const yaml = ruleText(rule, [
    `Imported from ${origin} (${format}).`,
    ...advice,
    ...listed('Not carried over into fields:', leftOutOf(notes, Infinity)),
    ...listed('Stricter than the schema:', stricter),
  ]);
  requireLoading(yaml);

  const summary = [
    ...advice.map((line) => `note: ${line}`),
    ...leftOutOf(notes, NOTES_IN_SUMMARY).map((line) => `not carried over: ${line}`),
  ];
  return { yaml, summary: summary.map(plainLine) };
}
