/** Counts how the verdicts of new rules differ from those of the rules in force. */
import { addToGroup, checkKey, FailureTally, largestFirst } from './failure-tally.ts';
import type { Judged } from './judge.ts';
import type { Breakdown, CheckChange, Comparison, OutcomeChange } from './trial-report.ts';

function changedChecks(before: Breakdown, after: Breakdown): CheckChange[] {
  const changes = new Map<string, CheckChange>();
  for (const { rule, check, records } of before.checks)
    changes.set(checkKey({ rule, check }), { rule, check, before: records, after: 0 });
  for (const { rule, check, records } of after.checks) {
    const key = checkKey({ rule, check });
    changes.set(key, { rule, check, before: changes.get(key)?.before ?? 0, after: records });
  }
  return [...changes.values()].filter((change) => change.before !== change.after);
}

export class ChangeTally {
  readonly #failingBefore = new FailureTally();
  readonly #newlyFailing = new FailureTally();
  readonly #newlyPassing = new FailureTally();
  readonly #outcomes = new Map<string, OutcomeChange>();

  /** `before` is undefined if no rule is in force on the topic, so that every record passed. */
  add(before: Judged | undefined, after: Judged): void {
    const from = before?.outcome ?? 'Pass';
    const to = after.outcome;
    if (from !== 'Pass') this.#failingBefore.add(before!);
    if (from === to) return;
    if (from === 'Pass') this.#newlyFailing.add(after);
    if (to === 'Pass') this.#newlyPassing.add(before!);

    const key = `${from} ${to}`;
    const change = this.#outcomes.get(key) ?? { from, to, records: 0, examples: [] };
    this.#outcomes.set(key, change);
    const cause = to === 'Pass' ? before! : after;
    addToGroup(change, cause, ({ action }) => action === cause.outcome);
  }

  comparison(failingAfter: Breakdown): Comparison {
    return {
      newlyFailing: this.#newlyFailing.breakdown(),
      newlyPassing: this.#newlyPassing.breakdown(),
      outcomes: largestFirst(this.#outcomes.values()),
      checks: changedChecks(this.#failingBefore.breakdown(), failingAfter),
    };
  }
}
