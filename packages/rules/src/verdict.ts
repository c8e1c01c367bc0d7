import type { Action, GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RecordView, SlowStep } from '@kafka-gatekeeper/serde';

export type Reason = 'missing' | 'type' | 'expression' | 'error' | 'malformed' | 'tombstone';

export interface CheckName {
  /** The qualified name of the rule. */
  readonly rule: string;
  readonly check: string;
}

/** For each check, the records that passed it because its result was unknown. */
export type SkipCounts = Map<CheckName, number>;

export interface Violation extends CheckName {
  readonly reason: Reason;
  /** Never holds record contents: it goes into headers, error replies and the console. */
  readonly message: string;
  /** The owner as this rule reads it. */
  readonly owner: string;
  readonly source: GatekeeperRule;
}

export interface Verdict {
  /** The owner under the first violated rule, or under the first rule if the record is valid. */
  readonly owner: string;
  readonly violations: readonly Violation[];
  /** The strictest action among the violated rules. Observe for a valid record. */
  readonly action: Action;
}

/** All the rules that match one topic, compiled. */
export interface TopicValidator {
  readonly rules: readonly GatekeeperRule[];
  readonly strictestAction: Action;
  /** Owners that the rules name. They always keep their metric label. */
  readonly namedOwners: ReadonlySet<string>;
  /** A rule has a loop, so even a small record can take as long as the cost budget allows. */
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
  validate(record: RecordView, skipped?: SkipCounts): Verdict;
}
