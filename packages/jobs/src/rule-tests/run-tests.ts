/** Runs rule tests with the proxy's engine. */
import { isUtf8 } from 'node:buffer';
import { dirname, isAbsolute, join } from 'node:path';
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import {
  CLOSED_CHECK,
  loadRules,
  recordView,
  RuleError,
  type CheckName,
  type PastedJson,
  type RecordView,
  type RuleSet,
} from '@kafka-gatekeeper/rules';
import { parseRfc3339, type SchemaRegistry } from '@kafka-gatekeeper/serde';
import { chooseTopic } from '../check/run-check.ts';
import { givesJson, openFile } from '../source/file-source.ts';
import { sharedParts } from '../source/input.ts';
import { waitForSchemas } from '../wait-for-schemas.ts';
import { compare, type Difference } from './compare.ts';
import { readSuites, type RuleTest, type Suite } from './test-files.ts';

const DIFFERENCES_KEPT = 20;

export interface TestResult {
  readonly file: string;
  readonly line: number | undefined;
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'error';
  readonly records: number;
  readonly failedRecords: number;
  /** Those of the first records that failed. */
  readonly differences: readonly Difference[];
  /** Why the test could not be run. */
  readonly error?: string;
}

export interface TestRun {
  readonly tests: readonly TestResult[];
  /** The checks of the tested topics that no record failed. */
  readonly neverFailed: readonly CheckName[];
}

type Outcome = Omit<TestResult, 'file' | 'line' | 'name'>;
/** For each rule's qualified name, whether each of its checks has failed. */
type Coverage = Map<string, Map<string, boolean>>;

function besideSuite({ file }: Suite, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}

function addChecks(coverage: Coverage, { metadata, spec }: GatekeeperRule): void {
  const checks = coverage.get(qualifiedName(metadata)) ?? new Map<string, boolean>();
  coverage.set(qualifiedName(metadata), checks);
  const names = [...spec.fields, ...spec.checks].map(({ name }) => name);
  if (spec.closed) names.push(CLOSED_CHECK);
  for (const name of names) checks.set(name, checks.get(name) ?? false);
}

async function* recordsOf(
  suite: Suite,
  test: RuleTest,
  rules: readonly GatekeeperRule[],
): AsyncGenerator<{ line?: number; view: RecordView; isJson: boolean }> {
  if (test.timestamp !== undefined && parseRfc3339(test.timestamp) === undefined)
    throw new Error('timestamp must be an RFC 3339 time, such as 2024-09-01T00:00:00Z');
  const options = { ...test, header: test.headers, rules };
  if (test.file === undefined) {
    const value = test.tombstone ? null : (test.text ?? JSON.stringify(test.value));
    yield {
      view: recordView({ ...sharedParts({ ...options, input: 'json' }), value }),
      isJson: true,
    };
    return;
  }
  const source = await openFile(besideSuite(suite, test.file), options);
  for await (const records of source.read()) {
    for (const { place, view } of records)
      yield { line: place.line, view, isJson: source.format === 'json' };
  }
}

/** JSON that stands for an Avro or Protobuf record is read by that record's schema. */
function readBySchema(view: RecordView, pasted: PastedJson): RecordView {
  const value = view.bytes.subarray(view.valueStart);
  if (view.valueLength < 0 || !isUtf8(value)) return view;
  const readable = Buffer.from(pasted.readable(value.toString()));
  const bytes = Buffer.concat([view.bytes.subarray(0, view.valueStart), readable]);
  return { ...view, bytes, valueLength: readable.length };
}

async function runTest(
  suite: Suite,
  test: RuleTest,
  ruleSet: RuleSet,
  coverage: Coverage,
): Promise<Outcome> {
  const topic = chooseTopic(ruleSet, test.topic ?? suite.topic, 'Give the test a topic');
  const validator = ruleSet.forTopic(topic)!;
  for (const rule of validator.rules) addChecks(coverage, rule);
  const pasted = givesJson(test.input) ? await ruleSet.pastedJson(topic) : undefined;
  const unusedLines = new Set(Object.keys(test.except ?? {}));
  const differences: Difference[] = [];
  let records = 0;
  let failedRecords = 0;
  for await (const { line, view, isJson } of recordsOf(suite, test, validator.rules)) {
    const record = pasted && isJson ? readBySchema(view, pasted) : view;
    await waitForSchemas(validator, record);
    const verdict = validator.validate(record);
    if (verdict.unchecked)
      throw new Error(`a record cannot be checked: ${verdict.unchecked.cause}`);
    records++;
    unusedLines.delete(String(line));
    for (const { rule, check } of verdict.violations) coverage.get(rule)?.set(check, true);
    const difference = compare(verdict, test.except?.[String(line)] ?? test.expect, test.owner);
    if (difference && ++failedRecords <= DIFFERENCES_KEPT)
      differences.push({ line, ...difference });
  }
  if (records === 0) throw new Error('the file holds no record');
  if (unusedLines.size > 0)
    throw new Error(`except names line ${[...unusedLines].join(', ')}, where no record starts`);
  return { status: failedRecords === 0 ? 'passed' : 'failed', records, failedRecords, differences };
}

function notRun({ file }: RuleTest, error: Error): Outcome {
  const isOfFile = file !== undefined && !(error instanceof RuleError);
  const message = isOfFile ? `${file}: ${error.message}` : error.message;
  return { status: 'error', records: 0, failedRecords: 0, differences: [], error: message };
}

/** Throws if a test file is not valid, or if there is no test. */
export async function runTests(path: string, registry?: SchemaRegistry): Promise<TestRun> {
  const suites = await readSuites(path);
  if (suites.length === 0)
    throw new Error(`${path} holds no test: no .yaml, .yml or .json file has "kind: RuleTest"`);
  const loaded = new Map<string, Promise<RuleSet>>();

  async function rulesOf(suite: Suite, recordsAsJson: boolean): Promise<RuleSet> {
    const rules = besideSuite(suite, suite.rules);
    const { gateway } = suite;
    const key = JSON.stringify([rules, gateway, recordsAsJson]);
    if (!loaded.has(key))
      loaded.set(
        key,
        loadRules(rules, { gateway, decoding: { registry, recordsAsJson }, trial: true }),
      );
    const ruleSet = await loaded.get(key)!;
    if (ruleSet.skipped.length > 0) throw new Error(ruleSet.skipped.join('\n'));
    return ruleSet;
  }

  const coverage: Coverage = new Map();
  const tests: TestResult[] = [];
  for (const suite of suites) {
    for (const [index, test] of suite.tests.entries()) {
      const outcome = await rulesOf(suite, givesJson(test.input))
        .then((ruleSet) => runTest(suite, test, ruleSet, coverage))
        .catch((error: Error) => notRun(test, error));
      tests.push({
        file: suite.file,
        line: suite.lineOf(['tests', index]),
        name: test.name,
        ...outcome,
      });
    }
  }
  const neverFailed = [...coverage].flatMap(([rule, checks]) =>
    [...checks].filter(([, hasFailed]) => !hasFailed).map(([check]) => ({ rule, check })),
  );
  return { tests, neverFailed };
}
