/** Runs the proxy's rule engine on the rules and records that were pasted into the playground. */
import {
  describeProblem,
  likelyJsonForm,
  parsePastedRules,
  recordView,
  RuleError,
} from '@kafka-gatekeeper/rules';
import type { ExplainedVerdict, FileProblem, RuleSet } from '@kafka-gatekeeper/rules';
import { messageOf } from '@kafka-gatekeeper/wire';
import { BorrowedSchemas, type Lender } from './borrowed-schemas.ts';
import { shownExempt } from './describe-rule.ts';
import { borrow, type LentList } from './lent-lists.ts';
import { yamlToApply } from './manifest.ts';
import {
  asReadable,
  encodingHint,
  recordsIn,
  Refusal,
  type PastedRecord,
} from './pasted-records.ts';
import type { Trial, TrialResult, TrialVerdict } from './schemas.ts';

const PROBLEMS_SHOWN = 20;
/** A few bytes can stand for a long text, because the schema holds the names and the defaults. */
const RECORD_CHARACTERS = 8192;

export type TrialInput = Trial & { lent?: readonly LentList[] };
export type TrialOutcome = { result: TrialResult } | { refusal: string; field: string };

export function problemText(problem: FileProblem): string {
  return describeProblem(problem)
    .replace(/^rule:(\d+)/, 'Line $1')
    .replace(/^rule: /, '');
}

/** What the rules name and their schemas lack, or else why that is not known. */
async function schemaWarnings(rules: RuleSet): Promise<{ warnings: string[]; note?: string }> {
  const problems: FileProblem[] = [];
  let note: string | undefined;
  for (const rule of rules.rules) {
    try {
      problems.push(...(await rules.schemaProblems(rule)));
    } catch (error) {
      note = `The fields were not compared with a schema: ${messageOf(error)}`;
    }
  }
  return { warnings: problems.slice(0, PROBLEMS_SHOWN).map(problemText), note };
}

function shownVerdict(verdict: ExplainedVerdict): Omit<TrialVerdict, 'line'> {
  const { owner, action, violations, skipped, exempt, unchecked } = verdict;
  return {
    owner,
    action,
    violations: violations.map(({ rule, check, reason, message, values }) => {
      return { rule, check, reason, message, values: [...values] };
    }),
    skipped: [...skipped],
    exempt: shownExempt(exempt),
    unchecked: unchecked?.cause,
  };
}

function shorten(json: string | undefined): string | undefined {
  if (json === undefined || json.length <= RECORD_CHARACTERS) return json;
  return `${json.slice(0, RECORD_CHARACTERS).toWellFormed()}…`;
}

/** Without the topic's schema, records in a format's own JSON seem to have the wrong fields. */
function formHint(
  records: readonly PastedRecord[],
  verdicts: readonly ExplainedVerdict[],
): string | undefined {
  const forms = records.map(({ value }, index) => likelyJsonForm(String(value), verdicts[index]!));
  const form = forms.find((each) => each !== undefined);
  return form && `The records may be in ${form}'s own JSON. To read that, give the rule a schema.`;
}

async function resultOf(trial: TrialInput, lender: Lender | undefined): Promise<TrialResult> {
  const { lent = [], input = 'json' } = trial;
  const given = recordsIn(trial);
  const rules = await parsePastedRules(
    trial.rules,
    'rule',
    ({ rule, source }) => borrow(lent, rule, source),
    { registry: lender && new BorrowedSchemas(lender), recordsAsJson: input === 'json' },
  );
  const pattern = rules.rules[0]?.spec.topics[0];
  if (pattern === undefined) throw new Refusal('rules', 'this holds no GatekeeperRule');
  const topic = trial.topic || pattern.replace(/\*$/, 'example');
  const validator = rules.forTopic(topic);
  if (!validator)
    throw new Refusal('topic', `no rule here applies to the topic ${JSON.stringify(topic)}`);

  // If the schema cannot be had, the comparison below says why.
  const pasted =
    input === 'json' ? await rules.pastedJson(topic).catch(() => undefined) : undefined;
  const records = pasted ? given.map((record) => asReadable(record, pasted)) : given;
  await validator.prepare?.(records.map(recordView), topic)?.();
  const explain = rules.explainer(topic)!;
  const explained = records.map((record) => explain(record));
  const verdicts = records.map((record, index) => ({
    line: record.line,
    ...shownVerdict(explained[index]!),
    record: input === 'json' ? undefined : shorten(validator.readable(recordView(record))),
  }));
  const { warnings, note } = await schemaWarnings(rules);
  const readBy = pasted && `The records are read by ${pasted.schemaName}.`;
  const formNote = input === 'json' ? (readBy ?? formHint(records, explained)) : undefined;
  const notes = [encodingHint(trial), formNote, note].filter((each) => each !== undefined);
  const yaml = yamlToApply(trial.rules, rules.rules);
  return { problems: [], warnings, notes, topic, verdicts, yaml };
}

/** `lender` is undefined if the auditor has no schema registry. */
export async function tryRules(trial: TrialInput, lender?: Lender): Promise<TrialOutcome> {
  try {
    return { result: await resultOf(trial, lender) };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message, field: error.field };
    if (!(error instanceof RuleError)) throw error;
    const problems = error.problems.slice(0, PROBLEMS_SHOWN).map(problemText);
    return { result: { problems, warnings: [], notes: [], topic: null, verdicts: [], yaml: '' } };
  }
}
