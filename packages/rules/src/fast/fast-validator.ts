/**
 * The fast path: the format's fast decoder, then one generated function for each rule. Both cover
 * only common cases. They hand any other record or check to the reference validator, so that each
 * message and each rare case is written only once.
 */
import type { FastDecoder, RecordView } from '@kafka-gatekeeper/serde';
import type { BoundField } from '../engine/bind-inputs.ts';
import type { Validator } from '../engine/validator.ts';
import { invalidVerdict, toViolations } from '../engine/violations.ts';
import type { RuleOwner, SkipCounts, RecordVerdict, Violation } from '../verdict.ts';
import { FastRuleChecker } from './fast-rule-checker.ts';

/** Whether a string in this field may spell a time, a date or a number. */
function isParsed({ declared }: BoundField): boolean {
  if (declared?.type === 'timestamp' || declared?.type === 'date') return true;
  return declared?.fromString === true && /^(int|double|decimal)$/.test(declared.type);
}

function createFastDecoder({ checkers, valueDecoders }: Validator): FastDecoder | undefined {
  // A fast decoder reads only records that are maps, and that all rules read in the same way.
  if (valueDecoders.length !== 1) return undefined;
  if (checkers.some(({ rule }) => rule.valueType === 'list')) return undefined;
  const parsed = checkers.flatMap(({ binding }) => binding.value.fields.filter(isParsed));
  return valueDecoders[0]!.createFastDecoder(new Set(parsed.map(({ slot }) => slot)));
}

export class FastValidator {
  readonly #reference: Validator;
  readonly #decoder: FastDecoder;
  readonly #checkers: readonly FastRuleChecker[];
  /** The result for every valid record. It is overwritten each time, to avoid an allocation. */
  readonly #validVerdict = {
    owner: '',
    ruleOwners: undefined as RuleOwner[] | undefined,
    leftOut: undefined as string[] | undefined,
    unchecked: undefined,
    violations: [],
    action: 'Observe' as const,
  };

  /** Returns undefined if the decoder offers no fast decoder for these rules. */
  static create(reference: Validator): FastValidator | undefined {
    const decoder = createFastDecoder(reference);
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
    if (record.valueType || this.#keyNamesSchema(record) || !this.#decoder.decode(record)) {
      return this.#reference.validate(record, topic, skipped);
    }
    let violations: Violation[] | undefined;
    let leftOut: string[] | undefined;
    let firstApplying: FastRuleChecker | undefined;
    for (const checker of this.#checkers) {
      const failed = checker.judge(record, topic, skipped);
      if (checker.leftOut) (leftOut ??= []).push(checker.reference.rule.name);
      else firstApplying ??= checker;
      if (failed === undefined) continue;
      const found = toViolations(failed, checker.reference, checker.owner());
      violations = violations ? violations.concat(found) : found;
    }
    const owner = violations ? violations[0]!.owner : (firstApplying ?? this.#checkers[0]!).owner();
    const ownersMayDiffer = firstApplying !== undefined && this.#reference.ownersMayDiffer(owner);
    const ruleOwners = ownersMayDiffer ? this.#ruleOwners() : undefined;
    for (const checker of this.#checkers) checker.release();
    if (violations !== undefined) return invalidVerdict(violations, ruleOwners, leftOut);
    this.#validVerdict.owner = owner;
    this.#validVerdict.ruleOwners = ruleOwners;
    this.#validVerdict.leftOut = leftOut;
    return this.#validVerdict;
  }

  /** Only the reference knows what to do if that schema is not at hand. */
  #keyNamesSchema(record: RecordView): boolean {
    for (const decoder of this.#reference.keyDecoders) if (decoder.queryFor(record)) return true;
    return false;
  }

  #ruleOwners(): RuleOwner[] {
    const applying = this.#checkers.filter(({ leftOut }) => !leftOut);
    return applying.map((checker) => ({
      rule: checker.reference.rule.name,
      owner: checker.owner(),
    }));
  }
}

let lastWarning: string | undefined;

/** Gives undefined, and warns, if Node.js runs without WebAssembly or code generation. */
function ifSupported<T>(create: () => T | undefined): T | undefined {
  try {
    return create();
  } catch (error) {
    const warning = `records are validated on the slow path: ${(error as Error).message}`;
    if (warning !== lastWarning) process.emitWarning(warning);
    lastWarning = warning;
    return undefined;
  }
}

/** Adds the fast path to a validator. Returns the validator unchanged if it can have none. */
export function withFastPath(reference: Validator): Pick<Validator, 'validate'> {
  return ifSupported(() => FastValidator.create(reference)) ?? reference;
}

/** The fast decoder alone, if a validator's rules can have one. */
export function fastDecoderOf(reference: Validator): FastDecoder | undefined {
  return ifSupported(() => createFastDecoder(reference));
}
