/**
 * Runs the checks of the fields inside lists, in one pass over each list. However many items fail a
 * check, the record has one violation of it.
 */
import { charge, OVER_BUDGET } from '../cel/budget.ts';
import { ITEM_FIELD_COST } from '../cel/cost.ts';
import { withIndexes } from '../cel/path.ts';
import type { Binding, BoundField, Part } from './bind-inputs.ts';
import type { Check } from './compile-rule.ts';
import { failedEvaluation, judgeCheck, judgeField } from './judge-check.ts';
import type { FailedCheck, FailureListener, Outcome } from './judge-check.ts';
import type { RecordInputs } from './record-inputs.ts';

const OTHER_ITEMS_NAMED = 3;
/** Failing is slower than passing, so past this many a check runs only where it could report worse. */
const FAILURES_COUNTED = 1000;

/** A list whose items are declared. */
interface CheckedList {
  readonly field: BoundField;
  /** The checks to run on each item. */
  readonly checks: readonly Check[];
  /** The lists inside each item. */
  readonly lists: readonly CheckedList[];
  /** If the list has no check of its own, the checks that fail when it is absent or no list. */
  readonly standIns: readonly Check[];
}

/**
 * The failure to report is the one whose field lies highest in the record. An unreadable field makes
 * the checks that need it skip, and can have a stricter action for that reason.
 */
const depthOf = (failed: FailedCheck | undefined): number =>
  failed?.culprit?.path.length ?? Infinity;

/** What the items of one record have done with one check. */
class Tally {
  skipped = false;
  #reported: FailedCheck | undefined;
  #reportedPlace = '';
  readonly #firstPlaces: string[] = [];
  #failures = 0;

  /** Whether judging this field would add nothing but one more failure to a great many. */
  canPassOver(field: BoundField, { fields }: RecordInputs): boolean {
    const depth = depthOf(this.#reported);
    if (this.#failures < FAILURES_COUNTED || field.path.length < depth) return false;
    return field.parents.every(
      ({ path, slot }) => path.length >= depth || !fields?.has(slot) || fields.is(slot, 'map'),
    );
  }

  /** Returns whether this failure is now the one to report. */
  add(failed: FailedCheck, inputs: RecordInputs): boolean {
    const place = (): string => withIndexes(failed.check, inputs.indexes);
    if (this.#failures++ <= OTHER_ITEMS_NAMED) this.#firstPlaces.push(place());
    if (this.#reported && depthOf(failed) >= depthOf(this.#reported)) return false;
    this.#reported = failed;
    this.#reportedPlace = place();
    return true;
  }

  failure(): FailedCheck | undefined {
    const reported = this.#reported;
    if (reported === undefined || this.#failures === 1) return reported;
    const others = this.#firstPlaces.filter((place) => place !== this.#reportedPlace);
    const named = others.slice(0, OTHER_ITEMS_NAMED);
    const unnamed = this.#failures - 1 - named.length;
    const isExact = this.#failures < FAILURES_COUNTED || reported.culprit === undefined;
    const more = ` and ${isExact ? '' : 'at least '}${unnamed} more`;
    const places = named.join(', ') + (unnamed > 0 ? more : '');
    return { ...reported, message: `${reported.message} (the check also fails at ${places})` };
  }
}

type Selection = (check: Check) => boolean;

/** One pass over the lists of one record. */
class Pass {
  readonly tallies = new Map<Check, Tally>();
  readonly #isWanted: Selection;
  readonly #onFailure: FailureListener | undefined;

  constructor(isWanted: Selection, onFailure: FailureListener | undefined) {
    this.#isWanted = isWanted;
    this.#onFailure = onFailure;
  }

  walk({ field, checks, lists, standIns }: CheckedList, outer: RecordInputs): void {
    const inputs = outer.around(field);
    if (!inputs.isWellTyped(field)) {
      charge(standIns.length * ITEM_FIELD_COST);
      for (const check of standIns) {
        if (this.#passesOver(check, field, inputs)) continue;
        this.#add(check, judgeField(check, field, inputs), inputs);
      }
      return;
    }
    for (const item of inputs.items(field)) {
      for (const check of checks) {
        if (this.#passesOver(check, item.field(check.field!.input), item)) continue;
        this.#add(check, judgeCheck(check, item), item);
      }
      for (const list of lists) this.walk(list, item);
    }
  }

  #passesOver(check: Check, field: BoundField, inputs: RecordInputs): boolean {
    return !this.#isWanted(check) || this.tallies.get(check)?.canPassOver(field, inputs) === true;
  }

  #add(check: Check, outcome: Outcome, inputs: RecordInputs): void {
    if (outcome === undefined) return;
    if (!this.tallies.has(check)) this.tallies.set(check, new Tally());
    const tally = this.tallies.get(check)!;
    if (outcome === 'skipped') tally.skipped = true;
    else if (tally.add(outcome, inputs)) this.#onFailure?.(check, outcome, inputs);
  }
}

function listsIn(part: Part, checksByPart: ReadonlyMap<Part, Check[]>): CheckedList[] {
  return part.fields.flatMap((field) => {
    if (field.item === undefined) return [];
    const checks = checksByPart.get(field.item.part) ?? [];
    const lists = listsIn(field.item.part, checksByPart);
    if (checks.length === 0 && lists.length === 0) return [];
    const below = [...checks, ...lists.flatMap(({ standIns }) => standIns)];
    return [{ field, checks, lists, standIns: field.declared!.implied ? below : [] }];
  });
}

export class ItemChecks {
  readonly #checks: readonly Check[];
  readonly #lists: readonly CheckedList[];

  constructor(checks: readonly Check[], { inputs, value, key }: Binding) {
    const fieldOf = ({ field }: Check): BoundField => inputs[field!.input] as BoundField;
    const inItems = checks.filter(({ isInList }) => isInList);
    const checksByPart = Map.groupBy(inItems, (check) => fieldOf(check).part);
    this.#checks = inItems;
    this.#lists = [value, key].flatMap((part) => (part ? listsIn(part, checksByPart) : []));
  }

  /** Gives the outcome of each wanted check on the record as a whole. */
  run(inputs: RecordInputs, isWanted: Selection, onFailure?: FailureListener): Map<Check, Outcome> {
    const pass = new Pass(isWanted, onFailure);
    let isComplete = true;
    try {
      for (const list of this.#lists) pass.walk(list, inputs);
    } catch (error) {
      if (error !== OVER_BUDGET) throw error;
      isComplete = false;
    }
    const outcomes = new Map<Check, Outcome>();
    for (const check of this.#checks.filter(isWanted)) {
      const tally = pass.tallies.get(check);
      const failed =
        tally?.failure() ?? (isComplete ? undefined : failedEvaluation(check, OVER_BUDGET));
      outcomes.set(check, failed ?? (tally?.skipped ? 'skipped' : undefined));
    }
    return outcomes;
  }
}
