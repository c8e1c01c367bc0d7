/**
 * The fast path: the format's fast decoder, then one generated function for each rule. Both cover
 * only common cases. They hand any other record or check to the reference validator, so that each
 * message and each rare case is written only once.
 */
import type { FastDecoder, FastRecord, RecordView } from '@kafka-gatekeeper/serde';
import type { Check } from '../engine/compile-rule.ts';
import type { RecordInputs } from '../engine/record-inputs.ts';
import { countSkip, failedExpression } from '../engine/rule-checker.ts';
import type { FailedCheck, RuleChecker } from '../engine/rule-checker.ts';
import type { Validator } from '../engine/validator.ts';
import { invalidVerdict, toViolations } from '../engine/violations.ts';
import type { RuleOwner, SkipCounts, RecordVerdict, Violation } from '../verdict.ts';
import { compileChecks } from './compile-checks.ts';
import type { CheckListener } from './compile-checks.ts';

class FastRuleChecker implements CheckListener {
  readonly reference: RuleChecker;
  readonly #decoded: FastRecord;
  readonly #runGeneratedCode: () => void;
  // The fields below describe the record that is being checked.
  #record: RecordView | undefined;
  #topic = '';
  #inputs: RecordInputs | undefined;
  #failed: FailedCheck[] | undefined;
  #skipped: SkipCounts | undefined;

  constructor(reference: RuleChecker, decoded: FastRecord) {
    this.reference = reference;
    this.#decoded = decoded;
    this.#runGeneratedCode = compileChecks(reference, decoded, this);
  }

  /** Returns undefined if no check fails, so that a valid record allocates nothing. */
  runChecks(record: RecordView, topic: string, skipped?: SkipCounts): FailedCheck[] | undefined {
    this.#skipped = skipped;
    this.#record = record;
    this.#topic = topic;
    this.#failed = undefined;
    this.#runGeneratedCode();
    // The references are dropped, because they would keep the whole batch in memory.
    this.#record = this.#inputs = this.#skipped = undefined;
    return this.#failed;
  }

  isFalse(check: Check): void {
    this.#addFailure(failedExpression(check));
  }

  isUnknown(check: Check): void {
    countSkip(check, this.#skipped);
  }

  undecided(check: Check): void {
    const { fields } = this.#decoded;
    this.#inputs ??= this.reference.begin(fields, this.#record!, this.#topic);
    const failed = this.reference.runCheck(check, fields, this.#inputs, this.#skipped);
    if (failed !== undefined) this.#addFailure(failed);
  }

  owner(record: RecordView): string {
    const slot = this.reference.ownerSlot;
    if (slot >= 0 && this.#decoded.isWellFormedString(slot)) {
      return this.#decoded.string(slot) || this.reference.defaultOwner;
    }
    return this.reference.owner(record, this.#decoded.fields);
  }

  #addFailure(failed: FailedCheck): void {
    this.#failed ??= [];
    this.#failed.push(failed);
  }
}

export class FastValidator {
  readonly #reference: Validator;
  readonly #decoder: FastDecoder;
  readonly #checkers: readonly FastRuleChecker[];
  /** The result for every valid record. It is overwritten each time, to avoid an allocation. */
  readonly #validVerdict = {
    owner: '',
    ruleOwners: undefined as RuleOwner[] | undefined,
    violations: [],
    action: 'Observe' as const,
  };

  /** Returns undefined if the decoder offers no fast decoder for these rules. */
  static create(reference: Validator): FastValidator | undefined {
    const timestampSlots = reference.checkers
      .flatMap(({ inputs }) => inputs)
      .filter(({ input }) => 'path' in input && input.declared === 'timestamp')
      .map(({ slot }) => slot);
    const decoder = reference.decoder.createFastDecoder?.(new Set(timestampSlots));
    return decoder && new FastValidator(reference, decoder);
  }

  private constructor(reference: Validator, decoder: FastDecoder) {
    this.#reference = reference;
    this.#decoder = decoder;
    this.#checkers = reference.checkers.map(
      (checker) => new FastRuleChecker(checker, decoder.output),
    );
  }

  validate(record: RecordView, topic: string, skipped?: SkipCounts): RecordVerdict {
    if (!this.#decoder.decode(record)) return this.#reference.validate(record, topic, skipped);
    let violations: Violation[] | undefined;
    for (const checker of this.#checkers) {
      const failed = checker.runChecks(record, topic, skipped);
      if (failed === undefined) continue;
      violations ??= [];
      violations.push(...toViolations(failed, checker.reference.rule, checker.owner(record)));
    }
    const owner = violations ? violations[0]!.owner : this.#checkers[0]!.owner(record);
    const ruleOwners = this.#reference.ownersMayDiffer(owner)
      ? this.#ruleOwners(record)
      : undefined;
    if (violations !== undefined) return invalidVerdict(violations, ruleOwners);
    this.#validVerdict.owner = owner;
    this.#validVerdict.ruleOwners = ruleOwners;
    return this.#validVerdict;
  }

  #ruleOwners(record: RecordView): RuleOwner[] {
    return this.#checkers.map((checker) => {
      return { rule: checker.reference.rule.name, owner: checker.owner(record) };
    });
  }
}

let lastWarning: string | undefined;

/**
 * Adds the fast path to a validator. Returns the validator unchanged if its decoder has no fast
 * form, or if Node.js runs without WebAssembly or code generation.
 */
export function withFastPath(reference: Validator): Pick<Validator, 'validate'> {
  try {
    return FastValidator.create(reference) ?? reference;
  } catch (error) {
    const warning = `records are validated on the slow path: ${(error as Error).message}`;
    if (warning !== lastWarning) process.emitWarning(warning);
    lastWarning = warning;
    return reference;
  }
}
