/** Tries rules on records, and compares them with the rules in force. Its memory stays flat. */
import {
  OTHER_LABEL,
  VerdictCounts,
  type RecordVerdict,
  type RuleSet,
} from '@kafka-gatekeeper/rules';
import { REPLAY_HEADER, VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import type { SourceRecord } from '../source/source.ts';
import { formatCount } from '../text.ts';
import { ChangeTally } from './change-tally.ts';
import { boundedOwner, FailureTally, MAX_OWNERS } from './failure-tally.ts';
import { Judge, type Judged } from './judge.ts';
import type { Outcome, TrialReport } from './trial-report.ts';

export type { Judged } from './judge.ts';

export interface TrialRules {
  readonly topic: string;
  /** Some of them must match the topic. */
  readonly rules: RuleSet;
  /** With `'none'`, or with rules of other topics only, every record passes today. */
  readonly inForce?: RuleSet | 'none';
}

export interface Tried extends Judged {
  /** What happens to the record under the rules in force, if those were given. */
  readonly previousOutcome?: Outcome;
}

type TrialRecord = SourceRecord & { readonly quarantined?: boolean };

/** The proxy judged the record before it added its mark, so a rule must not see that header. */
function withoutMark(record: SourceRecord): SourceRecord {
  const stored = record.view.headers();
  if (!stored.some(({ key }) => key === VIOLATIONS_HEADER)) return record;
  const headers = stored.filter(({ key }) => key !== VIOLATIONS_HEADER);
  return { place: record.place, view: { ...record.view, headers: () => headers } };
}

export class Trial {
  readonly counts = new VerdictCounts();
  /** For each rule, how many records its `when` left out. */
  readonly leftOut = new Map<string, number>();
  records = 0;
  invalid = 0;

  readonly #judge: Judge;
  readonly #judgeInForce: Judge | undefined;
  readonly #failing = new FailureTally();
  readonly #changes: ChangeTally | undefined;
  #quarantined = 0;
  #replayed = 0;
  #hasPooledOwners = false;

  constructor({ topic, rules, inForce }: TrialRules) {
    this.#judge = new Judge(rules, topic);
    this.#changes = inForce && new ChangeTally();
    const isRuled = typeof inForce === 'object' && inForce.forTopic(topic) !== undefined;
    this.#judgeInForce = isRuled ? new Judge(inForce, topic) : undefined;
  }

  /** `forRulesInForce` is the same record, if those rules read a person's JSON in another way. */
  async add(record: TrialRecord, forRulesInForce: SourceRecord = record): Promise<Tried> {
    const after = await this.#judge.judge(withoutMark(record), this.counts.skipped);
    const before =
      this.#judgeInForce && (await this.#judgeInForce.judge(withoutMark(forRulesInForce)));

    this.records++;
    if (record.quarantined) this.#quarantined++;
    if (record.view.headers().some(({ key }) => key === REPLAY_HEADER)) this.#replayed++;
    this.counts.add(this.#withBoundedOwners(after.verdict));
    for (const rule of after.verdict.leftOut ?? [])
      this.leftOut.set(rule, (this.leftOut.get(rule) ?? 0) + 1);
    if (after.outcome !== 'Pass') {
      this.invalid++;
      this.#failing.add(after);
    }
    if (!this.#changes) return after;
    this.#changes.add(before, after);
    return { ...after, previousOutcome: before?.outcome ?? 'Pass' };
  }

  report(): TrialReport {
    const failing = this.#failing.breakdown();
    const comparison = this.#changes?.comparison(failing);
    return { records: this.records, failing, comparison, notes: this.#notes() };
  }

  #notes(): string[] {
    const notes: string[] = [];
    if (this.#changes && !this.#judgeInForce)
      notes.push('no rule is in force on this topic, so every record passes today');
    if (this.#quarantined > 0)
      notes.push(
        `the gateway quarantined ${formatCount(this.#quarantined)} of these records. They are checked like the others`,
      );
    if (this.#replayed > 0)
      notes.push(
        `replay wrote ${formatCount(this.#replayed)} of these records. A copy and its original count as two`,
      );
    if (this.#hasPooledOwners)
      notes.push(
        `there are more than ${formatCount(MAX_OWNERS)} owners, so some records count under ${OTHER_LABEL}`,
      );
    return notes;
  }

  #withBoundedOwners(verdict: RecordVerdict): RecordVerdict {
    const { owners } = this.counts;
    const { violations, ruleOwners } = verdict;
    // Without `ruleOwners`, all the rules name the same owner.
    if (ruleOwners === undefined && owners.has(verdict.owner)) return verdict;
    // Owners of valid records must not take all the room from those of bad ones.
    const room = violations.length === 0 ? MAX_OWNERS : 2 * MAX_OWNERS;
    const nameOf = (owner: string): string => {
      const name = boundedOwner(owner);
      if (owners.size < room || owners.has(name)) return name;
      this.#hasPooledOwners = true;
      return OTHER_LABEL;
    };
    return {
      ...verdict,
      owner: nameOf(verdict.owner),
      violations: violations.map((each) => ({ ...each, owner: nameOf(each.owner) })),
      ruleOwners: ruleOwners?.map(({ rule, owner }) => ({ rule, owner: nameOf(owner) })),
    };
  }
}
