/** The `check` command: loads rules, and tries them on a file of records without Kafka. */
import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { hasMonitors } from '@kafka-gatekeeper/crds';
import {
  changedMeanings,
  didYouMean,
  loadRules,
  recordView,
  UnclearJson,
  VerdictCounts,
  type PastedJson,
  type RecordVerdict,
  type RecordView,
  type RuleSet,
} from '@kafka-gatekeeper/rules';
import { findFraming, SchemaRegistry, type RegistrySettings } from '@kafka-gatekeeper/serde';
import { waitForSchemas } from '../wait-for-schemas.ts';
import { GIVE_BYTES, hintForInput, hintForJsonForm } from './input-hints.ts';
import { readValues, sharedParts, type InputOptions } from './input.ts';
import type { Line } from './json-lines.ts';
import {
  exemptAsJson,
  exemptAsText,
  leftOutAsJson,
  leftOutAsText,
  printable,
  skippedAsJson,
  skippedAsText,
  totalsAsText,
  violationsAsJson,
  violationsAsText,
  withUnit,
} from './report.ts';
import { noteUnreadSubjects, warnOfMisfits } from './schema-warnings.ts';

const EXIT_VIOLATIONS = 1;
const EXIT_ERROR = 2;
const LINE_FEED = 0x0a;
const PROGRESS_EVERY_MS = 250;
const TOPICS_SHOWN = 10;
const CLEAR_LINE = '\r\x1b[K';
const MONITORS_NOT_RUN = 'note: check does not run monitors. The auditor runs them on the topic';

export interface CheckOptions extends InputOptions {
  readonly rules: string;
  readonly gateway?: string;
  readonly topic?: string;
  readonly output: 'text' | 'json';
  readonly registry?: RegistrySettings;
}

function chooseTopic(ruleSet: RuleSet, wanted: string | undefined): string {
  const patterns = [...new Set(ruleSet.rules.flatMap(({ spec }) => spec.topics))];
  if (patterns.length === 0) throw new Error('there is no GatekeeperRule to check records against');
  const named =
    patterns.slice(0, TOPICS_SHOWN).join(', ') + (patterns.length > TOPICS_SHOWN ? ', …' : '');
  if (wanted === undefined) {
    if (patterns.length === 1) return patterns[0]!.replace('*', '');
    throw new Error(`the rules name several topics (${named}). Choose one with --topic`);
  }
  if (ruleSet.forTopic(wanted)) return wanted;
  throw new Error(
    `no rule matches topic ${wanted}${didYouMean(wanted, patterns) || `. The rules name ${named}`}`,
  );
}

function isMalformed({ violations }: RecordVerdict): boolean {
  return violations.some(({ reason }) => reason === 'malformed');
}

function cannotCheck({ number }: Line, cause: string): Error {
  return new Error(`line ${number} cannot be checked: ${printable(cause)}`);
}

function asReadable(line: Line, pasted: PastedJson): Line {
  if (!isUtf8(line.value)) return line;
  try {
    return { ...line, value: Buffer.from(pasted.readable(line.value.toString())) };
  } catch (error) {
    throw error instanceof UnclearJson ? cannotCheck(line, error.message) : error;
  }
}

async function checkRecords(
  ruleSet: RuleSet,
  file: string,
  options: CheckOptions,
): Promise<number> {
  const topic = chooseTopic(ruleSet, options.topic);
  const validator = ruleSet.forTopic(topic)!;
  const explain = ruleSet.explainer(topic)!;
  const recordParts = sharedParts(options);
  const viewOf = (value: Buffer): RecordView => recordView({ ...recordParts, value });
  const counts = new VerdictCounts();
  const leftOut = new Map<string, number>();
  await warnOfMisfits(ruleSet, validator.rules);
  const pasted = options.input === 'json' ? await ruleSet.pastedJson(topic) : undefined;
  if (pasted) console.error(`note: the lines are read by ${printable(pasted.schemaName)}`);
  let mayHintAtForm = options.input === 'json' && pasted === undefined;
  let isFirstLine = true;
  let progressAt = performance.now();

  /** kcat ends each record with a line feed. But that byte can also be the end of an Avro record. */
  function withoutDelimiter({ number, value }: Line): Line {
    const shorter = value.subarray(0, -1);
    const fails = (bytes: Buffer): boolean => isMalformed(validator.validate(viewOf(bytes)));
    const isDelimited = value.at(-1) === LINE_FEED && fails(value) && !fails(shorter);
    return { number, value: isDelimited ? shorter : value };
  }

  function inspectFirstLine({ value }: Line, verdict: RecordVerdict): void {
    // Read as a line of JSON, such a record would pass without its schema being asked for.
    const isFramed = findFraming(recordView({ value }), 'value') !== undefined;
    if (isFramed && options.input === 'json' && options.registry) throw new Error(GIVE_BYTES);
    const hint = isMalformed(verdict) ? hintForInput(value, options.input) : undefined;
    if (hint) console.error(`note: ${hint}`);
  }

  function hintAtForm({ value }: Line, verdict: RecordVerdict): void {
    const hint = hintForJsonForm(value.toString(), verdict, options.registry !== undefined);
    if (hint === undefined) return;
    console.error(`note: ${hint}`);
    mayHintAtForm = false;
  }

  function checkLine(line: Line): string {
    const sample = { ...recordParts, value: line.value };
    const verdict = validator.validate(recordView(sample), counts.skipped);
    if (verdict.unchecked) throw cannotCheck(line, verdict.unchecked.cause);
    if (isFirstLine) inspectFirstLine(line, verdict);
    isFirstLine = false;
    counts.add(verdict);
    for (const rule of verdict.leftOut ?? []) leftOut.set(rule, (leftOut.get(rule) ?? 0) + 1);
    if (verdict.violations.length === 0) return '';
    if (mayHintAtForm) hintAtForm(line, verdict);
    return options.output === 'json'
      ? violationsAsJson(line.number, verdict)
      : violationsAsText(line.number, explain(sample));
  }

  async function print(text: string): Promise<void> {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  }

  async function checkLines(lines: readonly Line[]): Promise<void> {
    let report = '';
    try {
      for (const line of lines) {
        if (validator.prepare) await waitForSchemas(validator, viewOf(line.value));
        if (pasted) report += checkLine(asReadable(line, pasted));
        else report += checkLine(options.input === 'raw' ? withoutDelimiter(line) : line);
      }
    } finally {
      // The violations before a line that cannot be checked are still shown.
      if (report !== '') await print(report);
    }
  }

  for await (const lines of readValues(file, options.input)) {
    await checkLines(lines);
    if (process.stderr.isTTY && performance.now() - progressAt > PROGRESS_EVERY_MS) {
      progressAt = performance.now();
      const { records, invalid } = counts.totals();
      process.stderr.write(
        `${CLEAR_LINE}${withUnit(records, 'record')} checked, ${invalid} invalid`,
      );
    }
  }
  const { records, invalid } = counts.totals();
  // A failed data export often leaves an empty file, which must not pass as valid.
  if (records === 0) throw new Error(`${file === '-' ? 'standard input' : file} holds no record`);
  if (validator.rules.some(hasMonitors) && options.output === 'text')
    console.error(MONITORS_NOT_RUN);
  const summary =
    leftOutAsText(leftOut) + skippedAsText(counts) + exemptAsText(counts) + totalsAsText(counts);
  await print(options.output === 'json' ? '' : summary);
  // The other counts go to standard error, because scripts take each line of standard output for a
  // bad record.
  if (options.output === 'json') {
    process.stderr.write(leftOutAsJson(leftOut) + skippedAsJson(counts) + exemptAsJson(counts));
  }
  return invalid > 0 ? EXIT_VIOLATIONS : 0;
}

/** Returns the exit code. Throws for bad rules or usage. */
export async function runCheck(file: string | undefined, options: CheckOptions): Promise<number> {
  // EPIPE means that the reader of the pipe, such as `head`, has exited. Only a list of bad records
  // is long enough to be cut short, so the exit code then reports violations.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') console.error(`error: cannot write the report: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? EXIT_VIOLATIONS : EXIT_ERROR);
  });
  const registry = options.registry && new SchemaRegistry(options.registry);
  using cleanUps = new DisposableStack();
  cleanUps.defer(() => registry?.close());
  const decoding = { registry, recordsAsJson: options.input === 'json' };
  const { gateway } = options;
  const ruleSet = await loadRules(options.rules, { gateway, decoding, trial: true });
  if (ruleSet.skipped.length > 0) throw new Error(ruleSet.skipped.join('\n'));
  if (file !== undefined) return await checkRecords(ruleSet, file, options);
  if (options.topic !== undefined) chooseTopic(ruleSet, options.topic);
  const policies = withUnit(ruleSet.policies.length, 'audit policy', 'audit policies');
  const loaded = `${withUnit(ruleSet.rules.length, 'rule')} and ${policies}`;
  if (!registry) noteUnreadSubjects(ruleSet.rules);
  const misfits = await warnOfMisfits(ruleSet, ruleSet.rules, registry);
  const state = misfits === 0 ? 'is valid' : `loads, with ${withUnit(misfits, 'warning')}`;
  if (options.output === 'text')
    console.log(`${options.rules} ${state}: ${loaded}, revision ${ruleSet.revision}.`);
  const changes = changedMeanings(ruleSet.rules).map((change) => `  ${printable(change)}`);
  if (changes.length > 0) {
    const list = `\nThese checks judge some records differently than version 0.1.0 did:\n${changes.join('\n')}`;
    if (options.output === 'text') console.log(list);
    else console.error(list);
  }
  return misfits > 0 ? EXIT_VIOLATIONS : 0;
}
