/**
 * Bounds the work on one record, or on reading one schema. Work is counted and not timed, so that a
 * record gets the same verdict on every machine. Each kind of work is priced by its slowest case,
 * at about 10 ns for a unit.
 */

export class OverBudget extends Error {}

/** Checking is synchronous, so one counter serves all schemas. */
const budget = { unitsLeft: 0 };

export function startBudget(units: number): void {
  budget.unitsLeft = units;
}

export function unitsLeft(): number {
  return budget.unitsLeft;
}

export function charge(units: number): void {
  budget.unitsLeft -= units;
  if (budget.unitsLeft < 0) throw new OverBudget();
}
