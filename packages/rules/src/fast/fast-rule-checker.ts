import { KIND, Kind, SLOT_WORDS, type FastRecord, type RecordView } from '@kafka-gatekeeper/serde';
import type { BoundField } from '../engine/bind-inputs.ts';
import type { Check } from '../engine/compile-rule.ts';
import { failedExpression, type FailedCheck } from '../engine/judge-check.ts';
import { nameInHeader } from '../engine/read-owner.ts';
import { countSkip, malformedSoFar } from '../engine/rule-checker.ts';
import type { RuleChecker, Visit } from '../engine/rule-checker.ts';
import type { SkipCounts } from '../verdict.ts';
import { compileChecks, compileWhen, type CheckListener } from './compile-checks.ts';
import { isInSlots } from './slot-code.ts';

/** Applies one rule to the record that the fast decoder read last. */
export class FastRuleChecker implements CheckListener {
  readonly reference: RuleChecker;
  /** Whether the rule's `when` left the last record out. */
  leftOut = false;
  readonly #decoded: FastRecord;
  readonly #runWhen: (() => boolean | undefined) | undefined;
  readonly #runChecks: () => void;
  /** Whether the rule reads a key, or JSON in a string, which the fast decoder has not looked at. */
  readonly #readsBeyondSlots: boolean;
  /** The slots of the owner's fields. Undefined if only the reference can find the owner. */
  readonly #ownerSlots: readonly number[] | undefined;
  // The fields below describe the record that is being checked.
  #record: RecordView | undefined;
  #topic = '';
  #visit: Visit | undefined;
  #failed: FailedCheck[] | undefined;
  #skipped: SkipCounts | undefined;

  constructor(reference: RuleChecker, decoded: FastRecord) {
    const { rule, binding } = reference;
    this.reference = reference;
    this.#decoded = decoded;
    this.#runWhen = compileWhen(reference, decoded);
    this.#runChecks = compileChecks(reference, decoded, this);
    this.#readsBeyondSlots = binding.key !== undefined || binding.value.embeddings.length > 0;
    const ownerFields = rule.owner.inputs.map((number) => binding.inputs[number] as BoundField);
    const isPlain = rule.owner.expression === undefined && ownerFields.every(isInSlots);
    this.#ownerSlots = isPlain ? ownerFields.map(({ slot }) => slot) : undefined;
  }

  /**
   * Returns undefined if no check fails, so that a valid record allocates nothing. `owner` may then
   * be called, and `release` must be.
   */
  judge(record: RecordView, topic: string, skipped?: SkipCounts): FailedCheck[] | undefined {
    this.#record = record;
    this.#topic = topic;
    this.#skipped = skipped;
    this.#visit = this.#failed = undefined;
    if (this.#runWhen !== undefined) {
      const applies = this.#runWhen() ?? this.reference.applies(this.#referenceVisit());
      this.leftOut = applies === false;
      if (applies !== true) return applies || undefined;
    }
    if (this.#readsBeyondSlots) {
      const unreadable = this.reference.findUnreadable(this.#referenceVisit());
      if (unreadable) return unreadable;
    }
    this.#runChecks();
    return (this.#visit && malformedSoFar(this.#visit)) ?? this.#failed;
  }

  owner(): string {
    const { owner } = this.reference.rule;
    if (owner.header !== undefined) {
      return owner.named(nameInHeader(this.#record!, owner.header)) ?? owner.default;
    }
    if (this.#ownerSlots === undefined) return this.reference.owner(this.#referenceVisit());
    const decoded = this.#decoded;
    for (const slot of this.#ownerSlots) {
      if (decoded.slots[slot * SLOT_WORDS + KIND]! <= Kind.Null) continue;
      if (!decoded.isWellFormedString(slot)) return this.reference.owner(this.#referenceVisit());
      const found = owner.named(decoded.string(slot));
      if (found !== undefined) return found;
    }
    return owner.default;
  }

  /** Drops the references to the record, because they would keep the whole batch in memory. */
  release(): void {
    this.#record = this.#visit = this.#skipped = undefined;
  }

  isFalse(check: Check): void {
    this.#addFailure(failedExpression(check));
  }

  isUnknown(check: Check): void {
    countSkip(check, this.#skipped);
  }

  undecided(check: Check): void {
    const failed = this.reference.runCheck(check, this.#referenceVisit(), this.#skipped);
    if (failed !== undefined) this.#addFailure(failed);
  }

  #referenceVisit(): Visit {
    return (this.#visit ??= this.reference.visit(this.#decoded.fields, this.#record!, this.#topic));
  }

  #addFailure(failed: FailedCheck): void {
    if (this.#failed) this.#failed.push(failed);
    else this.#failed = [failed];
  }
}
