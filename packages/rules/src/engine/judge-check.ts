/** Judges one check on one record, or on one item of a list. */
import { describeMisspelling, type DecodedRecord } from '@kafka-gatekeeper/serde';
import { charge } from '../cel/budget.ts';
import { causeOf, SKIPPED } from '../cel/failure.ts';
import { ITEM, joinPath, withIndexes, type Path } from '../cel/path.ts';
import type { Violation, ViolationReason } from '../verdict.ts';
import type { BoundField } from './bind-inputs.ts';
import type { Check } from './compile-rule.ts';
import type { RecordInputs } from './record-inputs.ts';

/** The name given as a violation's `check` when none of the rule's checks could judge the record. */
export const WHOLE_VALUE = 'value';

const KEY_NOT_READ = ". To look in the record's key, set key.format to json";

/** A violation, before its rule and its owner are added. */
export interface FailedCheck extends Pick<Violation, 'check' | 'reason' | 'message'> {
  /** The field that is missing or mistyped. It may be a parent of the check's own field. */
  readonly culprit?: Culprit;
  /** Set if the failure is not that of one of the rule's checks, whatever its `check` is named. */
  readonly ofWholeRecord?: true;
}

interface Culprit {
  readonly name: string;
  readonly path: Path;
  readonly fields: DecodedRecord | undefined;
  readonly slot: number;
}

/** Undefined means that the check passed. */
export type Outcome = FailedCheck | 'skipped' | undefined;

/** Called with a failure while `inputs` still shows the record or item that caused it. */
export type FailureListener = (check: Check, failed: FailedCheck, inputs: RecordInputs) => void;

function failure({ name }: Check, reason: ViolationReason, message: string): FailedCheck {
  return { check: name, reason, message };
}

function failedField(
  check: Check,
  reason: ViolationReason,
  culprit: Culprit,
  problem: string,
): FailedCheck {
  return { check: check.name, reason, message: `${culprit.name} ${problem}`, culprit };
}

function culpritOf(field: BoundField, inputs: RecordInputs): Culprit {
  const { fields, indexes } = inputs.around(field);
  return { name: withIndexes(field.name, indexes), path: field.path, fields, slot: field.slot };
}

export function failedExpression(check: Check): FailedCheck {
  return failure(check, 'expression', check.condition!.message);
}

export function failedEvaluation(check: Check, result: unknown): FailedCheck {
  return failure(check, 'error', `the expression failed: ${whyNoAnswer(result)}`);
}

/** Says why an expression gave neither true nor false. */
export function whyNoAnswer(result: unknown): string {
  return result instanceof Error ? causeOf(result) : 'it is neither true nor false';
}

/** Finds the undeclared field above an absent one that holds something other than a map. */
function wrongParent(
  check: Check,
  field: BoundField,
  inputs: RecordInputs,
): FailedCheck | undefined {
  if (field.parents.length === 0) return undefined;
  const { fields } = inputs.around(field);
  const parent = field.parents.find(({ slot }) => fields?.has(slot) && !fields.is(slot, 'map'));
  // A declared parent has a check of its own, which reports it.
  if (parent === undefined || (parent.declared && !parent.declared.implied)) return undefined;
  const rest = field.path.slice(parent.path.length);
  // The name of a field starts at the root, so it has nothing for the root or a parent of that.
  const fromRoot = field.name.slice(0, -joinPath(rest).length - 1);
  const name = fromRoot || joinPath(parent.path);
  const culprit = {
    name: withIndexes(name, inputs.indexes),
    path: parent.path,
    fields,
    slot: parent.slot,
  };
  const mismatch = fields!.describeMismatch(parent.slot, 'map');
  const hint = `. For a field of each item, write ${fromRoot}${joinPath([ITEM, ...rest])}`;
  return failedField(
    check,
    'type',
    culprit,
    fields!.is(parent.slot, 'list') ? mismatch + hint : mismatch,
  );
}

/** Finds the list that a name such as `items[0].price` was meant to reach into. */
function indexedList(
  check: Check,
  field: BoundField,
  inputs: RecordInputs,
): FailedCheck | undefined {
  if (field.indexedLists.length === 0) return undefined;
  const { fields } = inputs.around(field);
  const list = field.indexedLists.find(({ slot }) => fields?.is(slot, 'list'));
  if (list === undefined) return undefined;
  const culprit = { ...list, name: withIndexes(joinPath(list.path), inputs.indexes), fields };
  const everyItem = field.name.replace(/\[-?\d+\]/g, '[]');
  const problem = `is a list, and a name cannot pick one item. For every item, write ${everyItem}`;
  return failedField(check, 'type', culprit, problem);
}

/** Ends the message for a missing field with its likely cause, if the rule shows one. */
function whyAbsent(
  field: BoundField,
  fields: DecodedRecord | undefined,
  wrong: FailedCheck | undefined,
): string {
  const { name, part, root, declared } = field;
  if (part.path.length === 0 && name.startsWith('kafka.key.')) return KEY_NOT_READ;
  if (root && !fields?.has(root.slot)) return `, but ${joinPath(root.path)} is absent or null`;
  if (root && !fields?.is(root.slot, 'map')) return `, but ${joinPath(root.path)} is not a map`;
  if (wrong && fields!.is(wrong.culprit!.slot, 'list')) return `. ${wrong.message}`;
  return declared!.nullable ? ', though it may be null' : '';
}

function whenAbsent(
  check: Check,
  field: BoundField,
  inputs: RecordInputs,
): FailedCheck | undefined {
  const { fields } = inputs.around(field);
  const isExcused =
    check.field!.optional ||
    (field.declared!.nullable && inputs.isNull(field.number)) ||
    field.declaredParents.some(({ slot, declared }) => declared!.nullable && !fields?.has(slot));
  const wrong = wrongParent(check, field, inputs) ?? indexedList(check, field, inputs);
  // Under a parent that is no map, a required field is `missing`. In an item or the key, it is `type`.
  if (isExcused || (wrong && field.part.path.length > 0)) return wrong;
  return failedField(
    check,
    'missing',
    culpritOf(field, inputs),
    `is required${whyAbsent(field, fields, wrong)}`,
  );
}

/**
 * Judges whether a field is there as the check demands, and has its type. The field is the check's
 * own, or a list on the way to it that has no check.
 */
export function judgeField(
  check: Check,
  field: BoundField,
  inputs: RecordInputs,
): FailedCheck | undefined {
  if (!inputs.has(field.number)) return whenAbsent(check, field, inputs);
  if (inputs.isWellTyped(field)) return undefined;
  const mismatch = describeMisspelling(inputs.around(field).fields!, field.slot, field.declared!);
  return failedField(check, 'type', culpritOf(field, inputs), mismatch);
}

function keysOfClosedMap({ closed }: Check, inputs: RecordInputs): Iterable<string> {
  const map = inputs.field(closed!.input);
  const { fields } = inputs.around(map);
  return fields?.is(map.slot, 'map') ? fields.keys(map.slot) : [];
}

/** The keys of a closed map that the rule does not declare. */
export function* undeclaredKeys(check: Check, inputs: RecordInputs): Generator<string> {
  for (const key of keysOfClosedMap(check, inputs)) if (!check.closed!.keys.has(key)) yield key;
}

function countUndeclared(check: Check, inputs: RecordInputs): number {
  const declared = check.closed!.keys;
  const keys = keysOfClosedMap(check, inputs);
  // The budget pays for the declared fields of each item, but not for the width of its schema.
  if (keys instanceof Set) return keys.size - keys.intersection(declared).size;
  return Iterator.from(keys).reduce((sum, key) => (declared.has(key) ? sum : sum + 1), 0);
}

function judgeClosed(check: Check, inputs: RecordInputs): FailedCheck | undefined {
  // The keys are the record's contents, so the message only counts them.
  const count = countUndeclared(check, inputs);
  if (count === 0) return undefined;
  const name = check.field ? withIndexes(check.name, inputs.indexes) : 'the record';
  const fields = count === 1 ? 'a field' : `${count} fields`;
  return failure(check, 'type', `${name} has ${fields} that the rule does not declare`);
}

/** Throws only for an item of a list, if the budget has run out. */
export function judgeCheck(check: Check, inputs: RecordInputs): Outcome {
  const { field, closed, condition } = check;
  if (field !== undefined) {
    const failed = judgeField(check, inputs.field(field.input), inputs);
    if (failed || !inputs.has(field.input)) return failed;
  }
  const notClosed = closed && judgeClosed(check, inputs);
  if (notClosed || condition === undefined) return notClosed;

  if (condition.itemCost > 0) charge(condition.itemCost);
  const result = condition.evaluate(inputs);
  if (result === true) return undefined;
  if (result === SKIPPED) return 'skipped';
  const failed = result === false ? failedExpression(check) : failedEvaluation(check, result);
  if (condition.itemCost === 0) return failed;
  return { ...failed, message: `${withIndexes(check.name, inputs.indexes)}: ${failed.message}` };
}
