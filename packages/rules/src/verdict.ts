import type { Action, GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RecordView, SlowStep } from '@kafka-gatekeeper/serde';

export type ViolationReason =
  | 'missing'
  | 'type'
  | 'expression'
  | 'error'
  | 'malformed'
  | 'tombstone';

export interface CheckName {
  /** The qualified name of the rule. */
  readonly rule: string;
  readonly check: string;
}

/** For each check, how many records skipped it because a declared field was absent or mistyped. */
export type SkipCounts = Map<CheckName, number>;

export interface Violation extends CheckName {
  readonly reason: ViolationReason;
  /**
   * Says what is wrong. It never holds record contents, because it goes into headers, error
   * responses and the console.
   */
  readonly message: string;
  /** The record's owner according to the violated rule. Another rule may name another owner. */
  readonly owner: string;
  readonly source: GatekeeperRule;
  /** The check's own action, or else the one that engine/consequences.ts gives it. */
  readonly action: Action;
  /** If the owner is exempt from this check, when that ends, in milliseconds since the epoch. */
  readonly exemptUntil?: number;
  /** Whether the rule has `alert`, so that this violation alone need not raise one. */
  readonly hasThreshold: boolean;
}

export interface RuleOwner {
  /** The qualified name of the rule. */
  readonly rule: string;
  readonly owner: string;
}

export interface RecordVerdict {
  /**
   * The owner of the first violation, or else of the first exempt one. With neither, the owner under
   * the first rule that applies.
   */
  readonly owner: string;
  /** The owner under each rule not in `leftOut`. Undefined where all are sure to give the same. */
  readonly ruleOwners?: readonly RuleOwner[];
  /** The qualified names of the rules whose `when` left the record out. Undefined if none did. */
  readonly leftOut?: readonly string[];
  /** The violations that make the record invalid. Exempt ones are not among them. */
  readonly violations: readonly Violation[];
  /** The violations that are only counted, as their owner is exempt. Undefined if there are none. */
  readonly exempt?: readonly Violation[];
  /** The strictest action among the violations. Observe for a valid record. */
  readonly action: Action;
}

/** All the rules that match one topic, compiled. */
export interface TopicValidator {
  readonly rules: readonly GatekeeperRule[];
  /** The strictest action that one of the rules, or one of their checks, can take. */
  readonly strictestAction: Action;
  /** The default owners of the rules. The proxy always keeps a metric label for each of them. */
  readonly namedOwners: ReadonlySet<string>;
  /**
   * For each rule that maps or exempts owners, those owners. They get a metric label even if the
   * topic has no room for more.
   */
  readonly listedOwners?: readonly ReadonlySet<string>[];
  /** The qualified names of the rules that have an alert threshold. */
  readonly thresholdRules?: readonly string[];
  /**
   * Whether a rule has a loop, `cel.bind` or declared list items. Then even a small record can use
   * up the whole cost budget.
   */
  readonly costly: boolean;
  /**
   * Present if decoding may have to wait for something, such as a schema from a registry. Call it
   * with each batch. If it returns a step, run and await that before validating the records.
   */
  readonly prepare?: (records: Iterable<RecordView>) => SlowStep | undefined;
  /**
   * Checks one record against all the rules, and never throws. So that a valid record allocates
   * nothing, the next call may overwrite its result, and skipped checks are added to `skipped`.
   */
  validate(record: RecordView, skipped?: SkipCounts): RecordVerdict;
}
