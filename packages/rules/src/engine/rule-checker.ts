/** Applies one rule to a decoded record. The code that ../fast generates must agree with it. */
import type { Action } from '@kafka-gatekeeper/crds';
import {
  Malformed,
  ROOT_SLOT,
  Unchecked,
  type Decoded,
  type DecodedRecord,
  type FieldTree,
  type PartDecoder,
  type RecordView,
} from '@kafka-gatekeeper/serde';
import { budget, openBudget } from '../cel/budget.ts';
import { SKIPPED } from '../cel/failure.ts';
import { isInValue } from '../cel/path.ts';
import type { ViolationReason, SkipCounts } from '../verdict.ts';
import { bindInputs, type Binding, type BoundField } from './bind-inputs.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import { Consequences } from './consequences.ts';
import { createDecoder, type Decoding } from './decoders.ts';
import { ItemChecks } from './item-checks.ts';
import { judgeCheck, WHOLE_VALUE, whyNoAnswer } from './judge-check.ts';
import type { FailedCheck, FailureListener, Outcome } from './judge-check.ts';
import { readOwner } from './read-owner.ts';
import { fieldsIn, RecordInputs } from './record-inputs.ts';

export { WHOLE_VALUE, type FailedCheck } from './judge-check.ts';

/** A record's value. It is undefined for a tombstone. */
export type RecordValue = Decoded | undefined;

/** The budget allows for a list item in every two bytes, and a binary format packs one in each. */
const BINARY_DENSITY = 2;

/** One rule's work on one record. */
export interface Visit {
  readonly value: RecordValue;
  readonly inputs: RecordInputs;
  onFailure?: FailureListener;
  work: readonly Work[];
  /** The names of the checks from which the record's owner is exempt, once they are needed. */
  exemptChecks?: ReadonlySet<string>;
}

/**
 * The work of the checks whose failures have the same consequence. Each such group has a budget of
 * its own, so that a costly check that is on trial or exempt cannot make an enforced one fail.
 */
interface Work {
  readonly action: Action;
  readonly isExempt: boolean;
  budgetLeft: number;
  /** The checks of list items all run in one pass, when the first of them is wanted. */
  itemOutcomes?: Map<Check, Outcome>;
}

/** The size for which a key or a value gets its budget. */
function jsonBytes(length: number, fields: DecodedRecord | undefined): number {
  return Math.max(length, 0) * (fields?.isBinary ? BINARY_DENSITY : 1);
}

function failedValue(reason: ViolationReason, message: string): FailedCheck {
  return { check: WHOLE_VALUE, reason, message, ofWholeRecord: true };
}

function failedDecoding({ reason, cause }: Malformed): FailedCheck[] {
  return [failedValue(reason, cause)];
}

const TOMBSTONE = failedValue('tombstone', 'the value is null, and the rule denies tombstones');

export function countSkip({ id }: Check, skipped: SkipCounts | undefined): void {
  skipped?.set(id, (skipped.get(id) ?? 0) + 1);
}

/** The one violation of a record that reading has shown to be malformed. */
export function malformedSoFar({ inputs }: Visit): FailedCheck[] | undefined {
  const { malformed } = inputs.context;
  return malformed && failedDecoding(malformed);
}

export class RuleChecker {
  readonly rule: CompiledRule;
  readonly binding: Binding;
  readonly consequences: Consequences;
  /** Undefined unless the rule reads fields of the key. */
  readonly keyDecoder: PartDecoder | undefined;
  readonly #itemChecks = new Map<Action, ItemChecks>();
  /** The fields that the rule names, outside lists. */
  readonly #namedFields: readonly BoundField[];
  readonly #fieldsOfWhen: readonly BoundField[];
  readonly #whenReadsKey: boolean;

  constructor(rule: CompiledRule, tree: FieldTree, decoding: Decoding) {
    this.rule = rule;
    this.binding = bindInputs(rule, tree);
    this.consequences = new Consequences(rule);
    const { inputs, value, key } = this.binding;
    this.keyDecoder = key && createDecoder('key', key.tree, rule.keySchema, decoding);
    for (const [action, checks] of Map.groupBy(rule.checks, (check) => check.action)) {
      this.#itemChecks.set(action, new ItemChecks(checks, this.binding));
    }
    this.#namedFields = [...value.fields, ...(key?.fields ?? [])];
    const ofWhen = rule.when?.inputs.map((number) => inputs[number]!) ?? [];
    this.#fieldsOfWhen = ofWhen.filter((input) => 'path' in input);
    this.#whenReadsKey = ofWhen.some((input) =>
      'path' in input ? !isInValue(input.path) : input.kafka === 'key',
    );
  }

  visit(decoded: RecordValue, record: RecordView, topic: string): Visit {
    const { binding } = this;
    const value = this.#withExpectedType(decoded);
    const key = this.keyDecoder?.decode(record);
    const inputs = new RecordInputs(
      { binding, record, topic, key },
      binding.value,
      fieldsIn(value),
    );
    return { value, inputs, work: [] };
  }

  /** Why the record cannot be judged yet, unless `when` leaves it out without the missing schema. */
  findUnchecked(visit: Visit): Unchecked | undefined {
    const { key } = visit.inputs.context;
    const unchecked = key instanceof Unchecked ? key : visit.value;
    if (!(unchecked instanceof Unchecked)) return undefined;
    const whenIsBlind = unchecked === key && this.#whenReadsKey;
    return whenIsBlind || this.applies(visit) !== false ? unchecked : undefined;
  }

  /** Returns the checks that the record fails, or undefined if the rule's `when` leaves it out. */
  judge(visit: Visit, skipped?: SkipCounts): FailedCheck[] | undefined {
    const applies = this.applies(visit);
    if (applies !== true) return applies || undefined;
    const { value } = visit;
    const { valueType, source, checks } = this.rule;
    const denied = value === undefined && source.spec.tombstones === 'Deny' ? [TOMBSTONE] : [];
    if (valueType !== undefined && value === undefined) return denied;
    if (valueType !== undefined && value instanceof Malformed) return failedDecoding(value);

    const unreadable = this.findUnreadable(visit);
    if (unreadable) return unreadable;
    const failed = checks.flatMap((check) => this.runCheck(check, visit, skipped) ?? []);
    return malformedSoFar(visit) ?? [...denied, ...failed];
  }

  /**
   * Whether the rule's `when` takes the record in, or the violation if it fails. A record about which
   * it cannot tell is taken in, so that the rule's checks say what is wrong with it.
   */
  applies(visit: Visit): boolean | FailedCheck[] {
    const { when } = this.rule;
    const { inputs } = visit;
    if (when === undefined || (when.readsValue && inputs.fields === undefined)) return true;
    if (this.#whenReadsKey && this.#lacksKeyText(inputs)) return true;
    inputs.requireOnce(this.#fieldsOfWhen);
    this.openBudget(visit);
    const result = when.evaluate(inputs);
    const malformed = malformedSoFar(visit);
    if (malformed) return malformed;
    if (typeof result === 'boolean') return result;
    return result === SKIPPED || [failedValue('error', `when failed: ${whyNoAnswer(result)}`)];
  }

  /** Finds a key that is not JSON, or a field that the rule names and the record holds twice. */
  findUnreadable(visit: Visit): FailedCheck[] | undefined {
    visit.inputs.requireOnce(this.#namedFields);
    return malformedSoFar(visit);
  }

  /** `when`, the owner's expression and each group of checks have a whole budget each. */
  openBudget({ inputs }: Visit): void {
    const { record, key } = inputs.context;
    const valueBytes = jsonBytes(record.valueLength, inputs.fields);
    openBudget(valueBytes + jsonBytes(record.keyLength, fieldsIn(key)), this.rule.costPerByte);
  }

  runCheck(check: Check, visit: Visit, skipped?: SkipCounts): FailedCheck | undefined {
    const outcome = check.isInList ? this.#judgeItems(check, visit) : this.#judge(check, visit);
    if (outcome !== 'skipped') return outcome;
    countSkip(check, skipped);
    return undefined;
  }

  owner(visit: Visit): string {
    const { owner } = this.rule;
    if (owner.expression) this.openBudget(visit);
    return readOwner(owner, visit.inputs) ?? owner.default;
  }

  /**
   * Whether a key has a schema, and could not be read by it. A lenient consumer may still read it, so
   * its bytes must not stand in for `kafka.key`.
   */
  #lacksKeyText({ context: { key, record } }: RecordInputs): boolean {
    if (!(key instanceof Malformed) || key.fields !== undefined) return false;
    return this.rule.keySchema !== undefined || this.keyDecoder!.queryFor(record) !== undefined;
  }

  #judge(check: Check, visit: Visit): Outcome {
    // Outside a list, only an expression is charged for.
    const work = check.condition && this.#resumeWork(check, visit);
    const outcome = judgeCheck(check, visit.inputs);
    if (typeof outcome === 'object') visit.onFailure?.(check, outcome, visit.inputs);
    if (work) work.budgetLeft = budget.remaining;
    return outcome;
  }

  #judgeItems(check: Check, visit: Visit): Outcome {
    const work = this.#resumeWork(check, visit);
    if (work.itemOutcomes === undefined) {
      const isWanted = (each: Check): boolean => this.#isExempt(each, visit) === work.isExempt;
      const itemChecks = this.#itemChecks.get(check.action)!;
      work.itemOutcomes = itemChecks.run(visit.inputs, isWanted, visit.onFailure);
      work.budgetLeft = budget.remaining;
    }
    return work.itemOutcomes.get(check);
  }

  /** Finds the work of a check's group, and sets the budget to what that group has left. */
  #resumeWork(check: Check, visit: Visit): Work {
    const { action } = check;
    const isExempt = this.#isExempt(check, visit);
    this.openBudget(visit);
    let work = visit.work.find((each) => each.action === action && each.isExempt === isExempt);
    if (work === undefined) {
      work = { action, isExempt, budgetLeft: budget.remaining };
      // A first `push` would reserve room for many, which slows the check of a small record.
      visit.work = visit.work.length === 0 ? [work] : [...visit.work, work];
    }
    budget.remaining = work.budgetLeft;
    return work;
  }

  #isExempt({ name }: Check, visit: Visit): boolean {
    if (!this.consequences.exemptsSingleChecks) return false;
    if (visit.exemptChecks === undefined) {
      // The owner is read on a visit of its own, so that reading it cannot change the verdict.
      const { record, topic } = visit.inputs.context;
      const owner = this.owner(this.visit(visit.value, record, topic));
      visit.exemptChecks = this.consequences.checksNamedInExemptions(owner);
    }
    return visit.exemptChecks.has(name);
  }

  /** Where the rules of a topic differ on whether its values are lists, the decoder accepts both. */
  #withExpectedType(value: RecordValue): RecordValue {
    const { valueType } = this.rule;
    if (!this.binding.value.tree.acceptsList || valueType === undefined) return value;
    if (value === undefined || value instanceof Malformed || value instanceof Unchecked)
      return value;
    if (value.is(ROOT_SLOT, valueType)) return value;
    return new Malformed(`the value ${value.describeMismatch(ROOT_SLOT, valueType)}`);
  }
}
