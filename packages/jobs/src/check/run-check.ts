/** The `check` command: loads rules, and tries them on a file of records without Kafka. */
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { hasMonitors } from '@kafka-gatekeeper/crds';
import {
  changedMeanings,
  didYouMean,
  loadRules,
  recordView,
  throwUnreadable,
  VerdictCounts,
  type RuleSet,
} from '@kafka-gatekeeper/rules';
import { isTimestampInRange, parseRfc3339 } from '@kafka-gatekeeper/serde';
import { readLines, type Line } from './json-lines.ts';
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

const EXIT_VIOLATIONS = 1;
const EXIT_ERROR = 2;
const NANOS_PER_MS = 1_000_000n;
const PROGRESS_EVERY_MS = 250;
const TOPICS_SHOWN = 10;
const CLEAR_LINE = '\r\x1b[K';
const MONITORS_NOT_RUN = 'note: check does not run monitors. The auditor runs them on the topic';

export interface CheckOptions {
  readonly rules: string;
  readonly gateway?: string;
  readonly topic?: string;
  readonly output: 'text' | 'json';
  readonly key?: string;
  readonly header?: Record<string, string>;
  readonly timestamp?: string;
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

function recordTime(text: string | undefined): number {
  if (text === undefined) return Date.now();
  const nanos = parseRfc3339(text);
  if (nanos === undefined || !isTimestampInRange(nanos))
    throw new Error('--timestamp must be an RFC 3339 time, such as 2024-09-01T00:00:00Z');
  return Number(nanos / NANOS_PER_MS);
}

async function openInput(file: string): Promise<AsyncIterable<Buffer>> {
  if (file === '-') return process.stdin;
  const handle = await open(file).catch(throwUnreadable(file));
  if (!(await handle.stat()).isDirectory()) return handle.createReadStream();
  await handle.close();
  throw new Error(`${file} is a directory. Pass a file of records as JSON Lines`);
}

/**
 * Prints a hint if the first line is not JSON Lines. A JSON array or an indented object would
 * otherwise give one puzzling violation for each line.
 */
function warnIfNotJsonLines({ value }: Line): void {
  if (value.includes('}\r{')) console.error('note: lines must end with LF or CRLF, not CR alone');
  if (!/^\s*(\[|\{\s*$)/.test(value.toString('latin1', 0, 100))) return;
  console.error(
    "note: each line must hold one whole record. Convert JSON with: jq -c '.' or jq -c '.[]'",
  );
}

async function checkRecords(
  ruleSet: RuleSet,
  file: string,
  options: CheckOptions,
): Promise<number> {
  const topic = chooseTopic(ruleSet, options.topic);
  const validator = ruleSet.forTopic(topic)!;
  const explain = ruleSet.explainer(topic)!;
  const recordParts = {
    key: options.key,
    headers: options.header,
    timestamp: recordTime(options.timestamp),
  };
  const counts = new VerdictCounts();
  const leftOut = new Map<string, number>();
  let isFirstLine = true;
  let progressAt = performance.now();

  function checkLine(line: Line): string {
    const sample = { ...recordParts, value: line.value };
    const verdict = validator.validate(recordView(sample), counts.skipped);
    const isMalformed = verdict.violations.some(({ reason }) => reason === 'malformed');
    if (isMalformed && isFirstLine) warnIfNotJsonLines(line);
    isFirstLine = false;
    counts.add(verdict);
    for (const rule of verdict.leftOut ?? []) leftOut.set(rule, (leftOut.get(rule) ?? 0) + 1);
    if (verdict.violations.length === 0) return '';
    return options.output === 'json'
      ? violationsAsJson(line.number, verdict)
      : violationsAsText(line.number, explain(sample));
  }

  async function print(text: string): Promise<void> {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  }

  for await (const lines of readLines(await openInput(file))) {
    const slowStep = validator.prepare?.(
      lines.map(({ value }) => recordView({ ...recordParts, value })),
      topic,
    );
    await slowStep?.();
    const report = lines.map(checkLine).join('');
    if (report !== '') await print(report);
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
  const ruleSet = await loadRules(options.rules, { gateway: options.gateway, trial: true });
  if (ruleSet.skipped.length > 0) throw new Error(ruleSet.skipped.join('\n'));
  if (file !== undefined) return checkRecords(ruleSet, file, options);
  if (options.topic !== undefined) chooseTopic(ruleSet, options.topic);
  const policies = withUnit(ruleSet.policies.length, 'audit policy', 'audit policies');
  const loaded = `${withUnit(ruleSet.rules.length, 'rule')} and ${policies}`;
  if (options.output === 'text')
    console.log(`${options.rules} is valid: ${loaded}, revision ${ruleSet.revision}.`);
  const changes = changedMeanings(ruleSet.rules).map((change) => `  ${printable(change)}`);
  if (changes.length > 0) {
    const list = `\nThese checks judge some records differently than version 0.1.0 did:\n${changes.join('\n')}`;
    if (options.output === 'text') console.log(list);
    else console.error(list);
  }
  return 0;
}
