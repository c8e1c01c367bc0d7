/** Each keyword of a subschema becomes a check, and a value fits if it passes them all. */
import { charge } from '../budget.ts';
import type { LongNumbers } from '../exact-numbers.ts';
import type { Fault } from '../faults.ts';
import type { Json } from '../json-value.ts';
import type { Subschema } from '../subschema.ts';

/** Two for each level of the deepest record. The stack has room for more. */
const MAX_DEPTH = 2000;

export class TooDeep extends Error {}

/**
 * The keys or indexes of a value that some keyword has looked at. They are noted only where
 * `unevaluatedProperties` or `unevaluatedItems` needs them.
 */
export type Evaluated = (string | number)[];

export type Check = (value: Json, walk: Walk, evaluated?: Evaluated) => Fault | undefined;

/** Gives the checks of a subschema. The list may be filled later, since subschemas form cycles. */
export type ChecksOf = (subschema: Subschema) => readonly Check[];

/** One walk through one record. */
export class Walk {
  readonly numbers: LongNumbers;
  #depth = 0;

  constructor(numbers: LongNumbers) {
    this.numbers = numbers;
  }

  findFault(checks: readonly Check[], value: Json, evaluated?: Evaluated): Fault | undefined {
    charge(2 + 2 * checks.length);
    if (++this.#depth > MAX_DEPTH) throw new TooDeep();
    const countBefore = evaluated?.length ?? 0;
    let fault: Fault | undefined;
    for (let index = 0; index < checks.length && !fault; index++) {
      fault = checks[index]!(value, this, evaluated);
    }
    // A subschema that a value does not fit has evaluated nothing.
    if (fault && evaluated) evaluated.length = countBefore;
    this.#depth--;
    return fault;
  }

  fits(checks: readonly Check[], value: Json, evaluated?: Evaluated): boolean {
    return this.findFault(checks, value, evaluated) === undefined;
  }
}

export function noteEvaluated(evaluated: Evaluated | undefined, key: string | number): void {
  if (evaluated === undefined) return;
  charge(8);
  evaluated.push(key);
}
