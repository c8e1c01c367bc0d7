/** Runs the proxy's rule engine on the rules and records that were pasted into the playground. */
import { parsePastedRules, recordView, RuleError, type RuleSet } from '@kafka-gatekeeper/rules';
import { shownExempt } from './describe-rule.ts';
import { borrow, type LentList } from './lent-lists.ts';
import { manifestOf } from './manifest.ts';
import { MAX_RECORDS, type Trial, type TrialResult } from './schemas.ts';

export type TrialInput = Trial & { lent?: readonly LentList[] };
export type TrialOutcome = { result: TrialResult } | { refusal: string; field: string };

/** Splits pasted text into records: one if it is a single JSON value, and otherwise one a line. */
function recordsIn(pasted: string): { line: number; value: string }[] {
  const text = pasted.replace(/^\uFEFF/, '');
  const lines = text
    .split(/\r?\n/)
    .map((value, index) => ({ line: index + 1, value }))
    .filter(({ value }) => value.trim() !== '');
  try {
    JSON.parse(text);
    return [{ line: lines[0]!.line, value: text }];
  } catch {
    return lines;
  }
}

export async function tryRules({
  rules: text,
  records: pasted,
  topic: chosen,
  key,
  headers,
  lent = [],
}: TrialInput): Promise<TrialOutcome> {
  const records = recordsIn(pasted);
  if (records.length > MAX_RECORDS) {
    return {
      refusal: `the playground takes ${MAX_RECORDS} records, and these are ${records.length}. For more, use kafka-gatekeeper check`,
      field: 'records',
    };
  }
  let rules: RuleSet;
  try {
    rules = await parsePastedRules(text, 'rule', ({ rule, source }) => borrow(lent, rule, source));
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    const problems = error.problems
      .slice(0, 20)
      .map((each) =>
        new RuleError([each]).message.replace(/^rule:(\d+)/, 'Line $1').replace(/^rule: /, ''),
      );
    return { result: { problems, topic: null, verdicts: [], yaml: '' } };
  }
  const pattern = rules.rules[0]?.spec.topics[0];
  if (pattern === undefined) return { refusal: 'this holds no GatekeeperRule', field: 'rules' };
  const topic = chosen || pattern.replace(/\*$/, 'example');
  const explain = rules.explainer(topic);
  if (!explain)
    return {
      refusal: `no rule here applies to the topic ${JSON.stringify(topic)}`,
      field: 'topic',
    };

  const recordParts = { key, headers, timestamp: Date.now() };
  const views = records.map(({ value }) => recordView({ ...recordParts, value }));
  const slowStep = rules.forTopic(topic)?.prepare?.(views, topic);
  await slowStep?.();

  const verdicts = records.map(({ line, value }) => {
    const { owner, action, violations, skipped, exempt } = explain({ ...recordParts, value });
    const shown = violations.map(({ rule, check, reason, message, values }) => {
      return { rule, check, reason, message, values: [...values] };
    });
    return {
      line,
      owner,
      action,
      violations: shown,
      skipped: [...skipped],
      exempt: shownExempt(exempt),
    };
  });
  return {
    result: { problems: [], topic, verdicts, yaml: rules.rules.map(manifestOf).join('---\n') },
  };
}
