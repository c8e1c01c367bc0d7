/**
 * Bounds the work on one record. Work is counted and not timed, so that a record gets the same
 * verdict on every machine. A unit is about the cost of checking one keyword.
 */

export class OverBudget extends Error {}

/** Checking is synchronous, so one counter serves all schemas. */
let unitsLeft = 0;
let spareUnits = 0;

export function startBudget(units: number): void {
  unitsLeft = units;
  spareUnits = units / 2;
}

/**
 * Pays from a second allowance, for work whose real cost is not known and is mostly far lower.
 * Returns false if too little is left.
 */
export function chargeSpare(units: number): boolean {
  if (units > spareUnits) return false;
  spareUnits -= units;
  return true;
}

export function charge(units: number): void {
  unitsLeft -= units;
  if (unitsLeft < 0) throw new OverBudget();
}
