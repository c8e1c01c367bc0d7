import type { Action, GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RecordView, SchemaQuery } from '@kafka-gatekeeper/serde';
import type { Prepare } from './engine/decoders.ts';

export type ViolationReason =
  | 'missing'
  | 'type'
  | 'expression'
  | 'error'
  | 'malformed'
  | 'schema'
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

/** The rules that could not read a record, because its schema is not at hand. */
export interface UncheckedRules {
  /** Their qualified names. */
  readonly rules: readonly string[];
  readonly cause: string;
  /** The strictest action that one of them could have taken. */
  readonly action: Action;
}

export interface RecordVerdict {
  /**
   * The owner of the first violation, or else of the first exempt one. With neither, the owner under
   * the first rule that applies.
   */
  readonly owner: string;
  /** The owner under each rule not in `leftOut`. Undefined where all are sure to give the same. */
  readonly ruleOwners?: readonly RuleOwner[];
  /**
   * The qualified names of the rules that did not judge the record: their `when` left it out, or
   * they are in `unchecked`. Undefined if there are none.
   */
  readonly leftOut?: readonly string[];
  /** If this is set, a record with no violations is not known to be valid. */
  readonly unchecked?: UncheckedRules;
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
   * Whether even a small record can be slow: a rule has a loop, `cel.bind` or declared list items,
   * or a record may have a schema.
   */
  readonly costly: boolean;
  /** Present if a record may need a schema from the registry. */
  readonly prepare?: Prepare;
  /** What the rules need to know from the registry in order to read a record. */
  schemaQueries(record: RecordView): SchemaQuery[];
  /** The record's value as JSON, to show to a person. Undefined if no rule can decode it. */
  readable(record: RecordView): string | undefined;
  /**
   * Checks one record against all the rules, and never throws. So that a valid record allocates
   * nothing, the next call may overwrite its result, and skipped checks are added to `skipped`.
   */
  validate(record: RecordView, skipped?: SkipCounts): RecordVerdict;
}
