/**
 * Runs one rule's checks on a decoded record. The code that ../fast generates must agree with it.
 */
import {
  joinPath,
  type DecodedRecord,
  type FieldNode,
  type FieldTree,
  type RecordView,
} from '@kafka-gatekeeper/serde';
import { openBudget } from '../cel/budget.ts';
import { causeOf, SKIPPED } from '../cel/failure.ts';
import type { ViolationReason, SkipCounts, Violation } from '../verdict.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import { bindInputs, RecordInputs } from './record-inputs.ts';
import type { BoundInput } from './record-inputs.ts';

export const UNKNOWN_OWNER = 'unknown';

/** The name given as a violation's `check` when the record's value is malformed or a tombstone. */
export const WHOLE_VALUE = 'value';

/** A violation, before its rule and its owner are added. */
export type FailedCheck = Pick<Violation, 'check' | 'reason' | 'message'>;

export function failedValue(reason: ViolationReason, message: string): FailedCheck {
  return { check: WHOLE_VALUE, reason, message };
}

export function failedExpression({ name, condition }: Check): FailedCheck {
  return { check: name, reason: 'expression', message: condition!.message };
}

export function countSkip({ id }: Check, skipped: SkipCounts | undefined): void {
  skipped?.set(id, (skipped.get(id) ?? 0) + 1);
}

/**
 * Reads an owner's name from a string or number field. Returns undefined for any other type, and
 * for a field that the record holds twice.
 */
function ownerInField(fields: DecodedRecord, slot: number): string | undefined {
  if (fields.isRepeated(slot)) return undefined;
  const name = fields.read(slot, 'string');
  if (name !== undefined) return name.toWellFormed();
  const wholeNumber = fields.read(slot, 'int');
  if (wholeNumber !== undefined) return String(wholeNumber);
  return fields.read(slot, 'decimal');
}

function ownerInHeader(record: RecordView, name: string): string | undefined {
  const header = record.headers().findLast(({ key }) => key === name);
  return header?.value?.toString();
}

export class RuleChecker {
  readonly rule: CompiledRule;
  readonly inputs: readonly BoundInput[];
  /** The slot of the field that names the owner, or -1 if the rule has no such field. */
  readonly ownerSlot: number;
  readonly defaultOwner: string;
  /**
   * The declared fields and their parents. A record that holds one of them twice is malformed,
   * because consumers disagree on which value counts.
   */
  readonly #mustBeUnique: readonly FieldNode[];

  constructor(rule: CompiledRule, tree: FieldTree) {
    this.rule = rule;
    this.inputs = bindInputs(rule.inputs, tree);
    this.ownerSlot = rule.ownerPath ? tree.slotOf(rule.ownerPath) : -1;
    this.defaultOwner = rule.source.spec.owner?.default ?? UNKNOWN_OWNER;
    const declaredSlots = rule.checks.flatMap(({ field }) =>
      field ? [this.inputs[field.input]!.slot] : [],
    );
    this.#mustBeUnique = tree.nodes.filter((node) =>
      declaredSlots.some((slot) => node.slot <= slot && slot <= node.lastDescendant),
    );
  }

  /**
   * Returns the record's owner under this rule. `fields` is undefined for a tombstone and for a
   * value that could not be decoded.
   */
  owner(record: RecordView, fields: DecodedRecord | undefined): string {
    const header = this.rule.source.spec.owner?.header;
    let owner: string | undefined;
    if (this.ownerSlot >= 0) owner = fields && ownerInField(fields, this.ownerSlot);
    else if (header !== undefined) owner = ownerInHeader(record, header);
    return owner || this.defaultOwner;
  }

  runChecks(
    fields: DecodedRecord,
    record: RecordView,
    topic: string,
    skipped?: SkipCounts,
  ): FailedCheck[] {
    const repeated = this.#mustBeUnique.find(({ slot }) => fields.isRepeated(slot));
    if (repeated) {
      return [failedValue('malformed', `duplicate key: ${joinPath(repeated.path)} is given twice`)];
    }
    const inputs = this.begin(fields, record, topic);
    return this.rule.checks.flatMap((check) => this.runCheck(check, fields, inputs, skipped) ?? []);
  }

  /** Starts the cost budget for a record, and returns the inputs to pass to `runCheck`. */
  begin(fields: DecodedRecord, record: RecordView, topic: string): RecordInputs {
    openBudget(record.valueLength + Math.max(record.keyLength, 0), this.rule.costPerByte);
    return new RecordInputs(this.inputs, fields, record, topic);
  }

  runCheck(
    check: Check,
    fields: DecodedRecord,
    inputs: RecordInputs,
    skipped?: SkipCounts,
  ): FailedCheck | undefined {
    const { name, field, condition } = check;
    if (field !== undefined) {
      const { slot } = this.inputs[field.input]!;
      if (!fields.has(slot)) {
        if (field.optional) return undefined;
        return { check: name, reason: 'missing', message: `${name} is required` };
      }
      if (!fields.is(slot, field.type)) {
        const message = `${name} ${fields.describeMismatch(slot, field.type)}`;
        return { check: name, reason: 'type', message };
      }
    }
    if (condition === undefined) return undefined;
    const result = condition.evaluate(inputs);
    if (result === SKIPPED) countSkip(check, skipped);
    if (result === true || result === SKIPPED) return undefined;
    if (result === false) return failedExpression(check);
    const cause = result instanceof Error ? causeOf(result) : 'it is neither true nor false';
    return { check: name, reason: 'error', message: `the expression failed: ${cause}` };
  }
}
