/** Tries the playground's rules on the records of a topic that the caller may see. */
import { describeEmpty } from '@kafka-gatekeeper/jobs/source';
import { formatCount } from '@kafka-gatekeeper/jobs/text';
import { Trial } from '@kafka-gatekeeper/jobs/trial';
import { parsePastedRules, RuleError, type RuleSet } from '@kafka-gatekeeper/rules';
import { HttpError } from '../http/http-error.ts';
import type { TopicRead } from '../records/task.ts';
import { borrow, type LentList } from '../rules/lent-lists.ts';
import { yamlToApply } from '../rules/manifest.ts';
import { problemText } from '../rules/try-rules.ts';
import { passedOver } from './passed-over.ts';
import type { HistoryReport, HistoryRequest } from './schemas.ts';

export interface HistoryInput extends HistoryRequest {
  readonly lent: readonly LentList[];
  /** The subjects that the rules may name. Undefined if the caller may use any. */
  readonly subjects: readonly string[] | undefined;
}

async function loadPasted(input: HistoryInput, { registry }: TopicRead): Promise<RuleSet> {
  const { topic, lent, subjects } = input;
  const rules = await parsePastedRules(
    input.rules,
    'rule',
    ({ rule, source }) => borrow(lent, rule, source),
    { registry },
  ).catch((error: unknown) => {
    if (!(error instanceof RuleError)) throw error;
    throw new HttpError(400, problemText(error.problems[0]!), 'rules');
  });
  const validator = rules.forTopic(topic);
  if (!validator) throw new HttpError(400, `no rule here applies to the topic ${topic}`, 'topic');
  // A verdict would tell what another team's subject holds.
  const named = validator.rules.flatMap(({ spec }) => [spec.schema?.subject, spec.key?.subject]);
  const foreign = subjects && named.find((subject) => subject && !subjects.includes(subject));
  if (foreign) {
    const refusal = `no rule in force on ${topic} has the subject ${foreign}. Only admins may use other schemas here`;
    throw new HttpError(403, refusal, 'rules');
  }
  return rules;
}

/** A rule that judged few records would otherwise seem to pass them all. */
function notJudged({ counts, leftOut }: Trial): string[] {
  const of = (records: number): string => `${formatCount(records)} of the records`;
  const notes = [...leftOut].map(
    ([rule, records]) => `the "when" of ${rule} left out ${of(records)}`,
  );
  for (const { rule, check, skipped } of counts.checkResults()) {
    if (skipped > 0)
      notes.push(`${check} of ${rule} skipped ${of(skipped)}, for an absent or mistyped field`);
  }
  if (counts.exempt)
    notes.push(
      `exemptions cover ${formatCount(counts.exempt.total)} of the violations, which are not listed`,
    );
  return notes;
}

export async function tryOnHistory(input: HistoryInput, read: TopicRead): Promise<HistoryReport> {
  const { topic, since, until } = input;
  const rules = await loadPasted(input, read);
  const trial = new Trial({ topic, rules, inForce: read.rules ?? 'none' });
  const source = await read.open({ since, until, stopEarly: true });
  const warnings: string[] = [];
  try {
    for await (const records of source.read(read.timeUp)) {
      for (const record of records) await trial.add(record);
    }
    if (trial.records === 0) {
      const isCertain = source.warnings().length === 0;
      const empty = isCertain ? describeEmpty({ topic, since, until }) : 'no record was found';
      warnings.push(read.narrowed ? `as far as your grants show, ${empty}` : empty);
    }
  } catch (error) {
    if (error !== read.timeUp.reason) throw error;
    const { done, total } = source.progress();
    warnings.push(
      `time ran out after ${Math.floor((100 * done) / total!)}% of the range. Choose a shorter one, or use kafka-gatekeeper check`,
    );
  }
  warnings.push(...passedOver(source, read));
  if (read.narrowed) warnings.push('only the records that your grants open were tried');
  const { records, failing, comparison, notes } = trial.report();
  return {
    topic,
    records,
    failing,
    comparison: comparison!,
    warnings,
    notes: [...notes, ...notJudged(trial)],
    yaml: yamlToApply(input.rules, rules.rules),
  };
}
