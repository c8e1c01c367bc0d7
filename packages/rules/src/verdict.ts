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

/** For each check, how many records skipped it because its result was unknown. */
export type SkipCounts = Map<CheckName, number>;

export interface Violation extends CheckName {
  readonly reason: ViolationReason;
  /** Never holds record contents, because it goes into headers, error responses and the console. */
  readonly message: string;
  /** The record's owner according to this rule. Another rule may read the owner elsewhere. */
  readonly owner: string;
  readonly source: GatekeeperRule;
}

export interface RuleOwner {
  /** The qualified name of the rule. */
  readonly rule: string;
  readonly owner: string;
}

export interface RecordVerdict {
  /** The owner under the first violated rule, or under the first rule if the record is valid. */
  readonly owner: string;
  /** The owner under each rule. Undefined where all rules are sure to give the same owner. */
  readonly ruleOwners?: readonly RuleOwner[];
  readonly violations: readonly Violation[];
  /** The strictest action among the violated rules. Observe for a valid record. */
  readonly action: Action;
}

/** All the rules that match one topic, compiled. */
export interface TopicValidator {
  readonly rules: readonly GatekeeperRule[];
  readonly strictestAction: Action;
  /** The default owners of the rules. Their metric labels are never evicted. */
  readonly namedOwners: ReadonlySet<string>;
  /** True if a rule has a loop, so that even a small record can use up the whole cost budget. */
  readonly costly: boolean;
  /**
   * Present if the topic's format can need something slow, such as a schema. Call it with each
   * batch, and await the step that it may return before validating the batch's records.
   */
  readonly prepare?: (records: Iterable<RecordView>) => SlowStep | undefined;
  /**
   * Never throws. The verdict of a valid record may be reused by the next call. Skipped checks are
   * added to the caller's counts, so that a valid record allocates nothing.
   */
  validate(record: RecordView, skipped?: SkipCounts): RecordVerdict;
}
