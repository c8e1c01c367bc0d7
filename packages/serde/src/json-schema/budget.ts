/**
 * Bounds the work on one record. Work is counted and not timed, so that a record gets the same
 * verdict on every machine. A unit is about the cost of checking one keyword.
 */

export class OverBudget extends Error {}

/** Checking is synchronous, so one counter serves all schemas. */
let unitsLeft = 0;

export function startBudget(units: number): void {
  unitsLeft = units;
}

export function charge(units: number): void {
  unitsLeft -= units;
  if (unitsLeft < 0) throw new OverBudget();
}
