/** Rewrites zod's errors for the person who wrote the file. */
import { FIELD_FORMATS } from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import { problemAt } from '../problem.ts';
import type { Problem } from '../problem.ts';
import { didYouMean } from '../did-you-mean.ts';

const TYPE_WORDS: Record<string, string> = {
  object: 'a map',
  record: 'a map',
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
};

function schemaAt(root: z.core.$ZodType, path: Problem['path']): unknown {
  const unwrap = (schema: unknown): unknown => {
    const inner = (schema as z.ZodOptional | undefined)?.def.innerType;
    return inner === undefined ? schema : unwrap(inner);
  };
  let schema = unwrap(root);
  for (const step of path) {
    if (schema instanceof z.ZodArray) schema = unwrap(schema.element);
    else if (schema instanceof z.ZodRecord) schema = unwrap(schema.valueType);
    else if (schema instanceof z.ZodObject) schema = unwrap(schema.shape[step]);
  }
  return schema;
}

function keysOf(schema: unknown): string[] {
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

export function describeValue(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return JSON.stringify(value).slice(0, 80);
}

function describeWrongType(
  { expected, input }: z.core.$ZodIssueInvalidType,
  schema: unknown,
): string {
  // Quotes would not mend a number where a period such as 10m belongs, so the pattern is named.
  const isNumberForText = schema instanceof z.ZodString && typeof input === 'number';
  const asText = isNumberForText ? schema.safeParse(String(input)).error?.issues[0] : undefined;
  const wanted =
    asText?.code === 'invalid_format'
      ? asText.message
      : `must be ${TYPE_WORDS[expected] ?? `a ${expected}`}`;
  const keys = keysOf(schema);
  const hint = keys.length > 0 ? `. The keys here are ${keys.join(', ')}` : '';
  return `${wanted}, but is ${describeValue(input)}${hint}`;
}

/** Helps one who gave a format, such as `uuid`, as a field's type. */
function formatHint({ path, input }: z.core.$ZodIssue): string | undefined {
  if (path.at(-1) !== 'type') return undefined;
  const types = Object.entries<readonly unknown[]>(FIELD_FORMATS);
  const [type] = types.find(([, formats]) => formats.includes(input)) ?? [];
  return type && `. Write type: ${type}, formats: [${input as string}]`;
}

function describeIssue(issue: z.core.$ZodIssue, schema: unknown): string {
  const { input } = issue;
  if (input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return describeWrongType(issue, schema);
    case 'invalid_value': {
      const allowed = issue.values.map(String);
      const hint =
        formatHint(issue) ??
        (typeof input === 'string' && allowed.length > 1 ? didYouMean(input, allowed) : '');
      return `must be ${allowed.length > 1 ? 'one of ' : ''}${allowed.join(', ')}, but is ${describeValue(input)}${hint}`;
    }
    case 'invalid_format':
      return `${issue.message}, but is ${describeValue(input)}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'too_big':
      if (issue.origin === 'number') return `must be at most ${issue.maximum}`;
      return `must have at most ${issue.maximum} ${issue.origin === 'array' ? 'items' : 'characters'}`;
    default:
      return issue.message;
  }
}

/**
 * Drops the schema's keys whose value is null, so that they count as not set. YAML gives null when
 * everything under a key is commented out.
 */
function withoutEmptyKeys(
  value: unknown,
  known: (path: Problem['path']) => string[],
  path: Problem['path'],
): unknown {
  if (Array.isArray(value))
    return value.map((item, index) => withoutEmptyKeys(item, known, [...path, index]));
  if (value?.constructor !== Object) return value;
  const keys = known(path);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, entry]) => {
      if (!keys.includes(key)) return [[key, entry]];
      return entry === null ? [] : [[key, withoutEmptyKeys(entry, known, [...path, key])]];
    }),
  );
}

export function parseWith<T>(
  schema: z.ZodType<T>,
  value: unknown,
): { data?: T; problems: Problem[] } {
  const cleaned = withoutEmptyKeys(value, (path) => keysOf(schemaAt(schema, path)), []);
  const result = schema.safeParse(cleaned, { reportInput: true });
  if (result.success) return { data: result.data, problems: [] };
  const unknown: Problem[] = [];
  const others: Problem[] = [];
  for (const issue of result.error.issues) {
    const path = issue.path as Problem['path'];
    if (issue.code !== 'unrecognized_keys') {
      others.push(problemAt(path, describeIssue(issue, schemaAt(schema, path))));
      continue;
    }
    const known = keysOf(schemaAt(schema, path));
    for (const key of issue.keys) {
      const hint = didYouMean(key, known) || `. The keys here are ${known.join(', ')}`;
      unknown.push(problemAt([...path, key], `unknown key "${key}"${hint}`));
    }
  }
  // Unknown keys come first, because a misspelt key is often the cause of a missing one.
  return { problems: [...unknown, ...others] };
}
