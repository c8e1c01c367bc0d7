/**
 * The cost budget of one rule on one record. It counts work and not time, so that a retry gets the
 * same verdict. Evaluation is synchronous, so one account serves the process.
 */
import { Failure } from './failure.ts';

export const COST_BUDGET = 250_000;

/** Work on a string up to this long is free: the size of the expression bounds it. */
export const FREE_LENGTH = 1024;
const CHARACTERS_PER_UNIT = 32;

export const OVER_BUDGET = new Failure(`over the cost budget of ${COST_BUDGET}`);

export const budget = {
  remaining: COST_BUDGET,
  /** Kept apart from the thrown failure, which `||` and `exists` may absorb. */
  overdrawn: false,
};

export function charge(units: number): void {
  budget.remaining -= units;
  if (budget.remaining >= 0) return;
  budget.overdrawn = true;
  throw OVER_BUDGET;
}

export function chargeLength(length: number): void {
  if (length > FREE_LENGTH) charge(length / CHARACTERS_PER_UNIT);
}

/** Charges for one pass over a value. */
export function weigh<T>(value: T): T {
  if (typeof value === 'string' || value instanceof Uint8Array) {
    chargeLength(value.length);
  } else if (isCollection(value)) {
    // First, so that a loop which absorbs the failure does no more work for each item.
    charge(sizeOf(value));
    const items: Iterable<unknown> = value instanceof Map ? value.values() : Object.values(value);
    for (const item of items) weigh(item);
  }
  return value;
}

/** Charges in advance for running a body of the given cost on each item. */
export function chargeLoop<T>(range: T, bodyCost: bigint): T {
  if (isCollection(range)) charge(sizeOf(range) * Number(bodyCost));
  return range;
}

function sizeOf(collection: object): number {
  if (Array.isArray(collection)) return collection.length;
  return collection instanceof Map ? collection.size : Object.keys(collection).length;
}

/** The library makes plain objects of map literals. */
function isCollection(value: unknown): value is object {
  return Array.isArray(value) || value instanceof Map || value?.constructor === Object;
}
