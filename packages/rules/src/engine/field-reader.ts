/** Reads a record's owner and some of its fields as a rule sees them, without running its checks. */
import { Malformed, readSpelled, type RecordView, type Unchecked } from '@kafka-gatekeeper/serde';
import { OVER_BUDGET } from '../cel/budget.ts';
import { Failure } from '../cel/failure.ts';
import { MAX_DECIMAL_DIGITS, parseDecimal, type Decimal } from '../cel/functions/decimals.ts';
import { identityOf } from '../cel/functions/lists.ts';
import { ITEM } from '../cel/path.ts';
import { fastDecoderOf } from '../fast/fast-validator.ts';
import type { BoundField } from './bind-inputs.ts';
import type { CompiledRule } from './compile-rule.ts';
import type { Decoding, Prepare } from './decoders.ts';
import { readOwner } from './read-owner.ts';
import type { RecordInputs } from './record-inputs.ts';
import { Validator } from './validator.ts';

export interface FieldValues {
  readonly owner: string;
  /** Whether the record names no owner, so that `owner` is the rule's default. */
  readonly defaulted: boolean;
  /**
   * For each field that was asked for, its value as text: equal values give equal text, and a number
   * keeps every digit. Undefined if the field is absent or mistyped, or the record does not decode.
   */
  readonly values: readonly (string | undefined)[];
  /** Why the value or the key has no fields to read. Undefined if both have. */
  readonly undecoded?: readonly Malformed[];
}

export interface FieldReader {
  /** As in `TopicValidator`. */
  readonly prepare?: Prepare;
  /** Returns undefined for a record that the rule's `when` leaves out. It never throws. */
  read(record: RecordView, topic: string): FieldValues | Unchecked | undefined;
}

function decimalText(value: Decimal): string {
  return Math.abs(value.e) <= MAX_DECIMAL_DIGITS ? value.toFixed() : value.toExponential();
}

/** The record's own digits are read, so that two long ids do not become one double. */
function exactText(field: BoundField, inputs: RecordInputs, value: unknown): string | undefined {
  const { declared, slot } = field;
  const fields = inputs.around(field).fields!;
  const digits = declared
    ? readSpelled(fields, slot, { ...declared, type: 'decimal' })
    : fields.read(slot, 'decimal');
  const exact = parseDecimal(String(digits ?? value));
  return exact instanceof Failure ? undefined : decimalText(exact);
}

function canonicalText(field: BoundField, inputs: RecordInputs): string | undefined {
  if (field.path.includes(ITEM) || inputs.repeatedAt(field)) return undefined;
  const value = inputs.valueOrFailure(field.number);
  if (value instanceof Failure) return undefined;
  const { declared } = field;
  if (!declared) {
    if (value === null) return undefined;
    return typeof value === 'number' ? exactText(field, inputs, value) : identityOf(value);
  }
  if (declared.type === 'list' || declared.type === 'map') return identityOf(value);
  if (declared.type === 'decimal') return decimalText(value as Decimal);
  return declared.type === 'double' ? exactText(field, inputs, value) : String(value);
}

function textOrUndefined(field: BoundField, inputs: RecordInputs): string | undefined {
  try {
    return canonicalText(field, inputs);
  } catch (error) {
    // Reading a list of declared items is charged for.
    if (error === OVER_BUDGET) return undefined;
    throw error;
  }
}

function isUndecoded(part: unknown): part is Malformed {
  return part instanceof Malformed && part.fields === undefined;
}

export function createFieldReader(
  rule: CompiledRule,
  fieldNames: readonly string[],
  decoding: Decoding,
): FieldReader {
  const validator = new Validator([rule], decoding);
  const fast = fastDecoderOf(validator);
  const checker = validator.checkers[0]!;
  const wanted = fieldNames.map((name) => {
    const declared = rule.checks.find((check) => check.field && check.name === name);
    const input = declared?.field!.input ?? rule.monitorInputs.get(name)!;
    return checker.binding.inputs[input] as BoundField;
  });
  return {
    prepare: validator.prepare,
    read(record, topic) {
      const value = fast?.decode(record) ? fast.output.fields : validator.decode(record)[0];
      const visit = checker.visit(value, record, topic);
      const unchecked = checker.findUnchecked(visit);
      if (unchecked) return unchecked;
      if (checker.applies(visit) === false) return undefined;
      checker.openBudget(visit);
      const values = wanted.map((field) => textOrUndefined(field, visit.inputs));
      // An owner's expression has a budget of its own, whatever the fields have spent.
      if (rule.owner.expression) checker.openBudget(visit);
      const named = readOwner(rule.owner, visit.inputs);
      const owner = named ?? rule.owner.default;
      const parts = [rule.valueType && value, visit.inputs.context.key];
      const undecoded = parts.some(isUndecoded) ? parts.filter(isUndecoded) : undefined;
      return { owner, defaulted: named === undefined, values, undecoded };
    },
  };
}
