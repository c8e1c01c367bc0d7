/** Finds and parses the files that hold rule tests. */
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import {
  decodeText,
  listRuleFiles,
  parseDocuments,
  parseWith,
  problemAt,
  RULE_TEST_KIND,
  RuleError,
  STATES_RULES,
  throwUnreadable,
  type Problem,
} from '@kafka-gatekeeper/rules';
import { visit, type Document } from 'yaml';
import { z } from 'zod';
import { JSON_NUMBER } from '../source/csv/numbers.ts';

const REASONS = [
  'missing',
  'type',
  'expression',
  'error',
  'malformed',
  'schema',
  'tombstone',
] as const;
const RECORD_KEYS = ['value', 'text', 'tombstone', 'file'] as const;
const STATES_TESTS = new RegExp(`\\bkind["']?\\s*:\\s*["']?${RULE_TEST_KIND}`);

const exactJson = JSON as JSON & {
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): boolean;
};

/** A key, a header or an owner may be written as a number, and means that number's text. */
function asText(value: unknown): unknown {
  return exactJson.isRawJSON(value) || typeof value === 'boolean' ? JSON.stringify(value) : value;
}

const text = z.preprocess(asText, z.string());
const violation = z.strictObject({
  check: text.optional(),
  reason: z.enum(REASONS).optional(),
  owner: text.optional(),
  rule: text.optional(),
});

/** `valid` is short for no violations, and a check's name for any violation of it. */
function asViolations(verdict: unknown): unknown {
  if (verdict === undefined) return undefined;
  if (verdict === 'valid') return [];
  return [verdict].flat().map((each) => (typeof each === 'string' ? { check: each } : each));
}

const verdict = z.preprocess(asViolations, z.array(violation));
const ruleTest = z.strictObject({
  name: text,
  value: z.unknown().optional(),
  text: text.optional(),
  tombstone: z.literal(true).optional(),
  file: text.optional(),
  input: z.enum(['json', 'csv', 'avro', 'base64', 'hex', 'raw']).optional(),
  decimalMark: z.enum(['point', 'comma']).optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  topic: text.optional(),
  key: z
    .preprocess((key) => (typeof key === 'string' ? key : JSON.stringify(key)), z.string())
    .optional(),
  headers: z.record(z.string(), text).optional(),
  timestamp: text.optional(),
  expect: verdict,
  except: z.record(z.string(), verdict).optional(),
  owner: text.optional(),
});
const testFile = z.strictObject({
  apiVersion: text.optional(),
  kind: z.literal(RULE_TEST_KIND),
  rules: text,
  gateway: text.optional(),
  topic: text.optional(),
  tests: z.array(ruleTest).min(1),
});

export type ExpectedViolation = z.infer<typeof violation>;
export type RuleTest = z.infer<typeof ruleTest>;

export interface Suite extends z.infer<typeof testFile> {
  readonly file: string;
  lineOf(this: void, path: Problem['path']): number | undefined;
}

/** A number keeps its digits. One that JSON does not allow, such as 007, is text. */
function keepNumbersExact(document: Document): void {
  visit(document, {
    Scalar(position, node) {
      if (typeof node.value !== 'number') return;
      const isNumber = position !== 'key' && JSON_NUMBER.test(node.source!);
      node.value = isNumber ? exactJson.rawJSON(node.source!) : node.source;
    },
  });
}

function recordProblems(test: RuleTest, index: number): Problem[] {
  const given = RECORD_KEYS.filter((key) => test[key] !== undefined);
  if (given.length !== 1)
    return [problemAt(['tests', index], `needs exactly one of ${RECORD_KEYS.join(', ')}`)];
  const forFiles = (['input', 'decimalMark', 'dateOrder', 'except'] as const).filter(
    (key) => test[key] !== undefined,
  );
  return test.file === undefined
    ? forFiles.map((key) => problemAt(['tests', index, key], 'needs a file'))
    : [];
}

function parseSuites(source: string, file: string): Suite[] {
  return parseDocuments(source, file, keepNumbersExact).flatMap(({ value, lineOf }) => {
    // A file may hold rules too, with their tests after them.
    const isTest =
      (value as { kind?: unknown }).kind === RULE_TEST_KIND ||
      Object.hasOwn(value as object, 'tests');
    if (!isTest) return [];
    const { data, problems } = parseWith(testFile, value);
    problems.push(...(data?.tests.flatMap(recordProblems) ?? []));
    if (data && problems.length === 0) return [{ ...data, file, lineOf }];
    throw new RuleError(
      problems.map((problem) => ({ ...problem, file, line: lineOf(problem.path) })),
    );
  });
}

/** `path` is a file, or a directory that is searched with its subdirectories. */
export async function readSuites(path: string): Promise<Suite[]> {
  const { files, nested } = await listRuleFiles(path);
  const suites: Suite[] = [];
  for (const file of [...files, ...nested]) {
    const bytes = await readFile(file).catch(throwUnreadable(file));
    const words = bytes.toString('latin1').replaceAll('\0', '');
    // A test whose kind is missing or misspelt must give an error, and not be passed over.
    const looksLikeTests =
      file === path ||
      /\.test\./i.test(basename(file)) ||
      STATES_RULES.test(words) ||
      /^rules:/m.test(words);
    const hasTests = STATES_TESTS.test(words) || (looksLikeTests && /\btests["']?\s*:/.test(words));
    if (hasTests) suites.push(...parseSuites(decodeText(bytes, file), file));
  }
  return suites;
}
