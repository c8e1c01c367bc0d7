/** Checks a record against a graph of subschemas, within a budget. */
import { OverBudget, startBudget } from './budget.ts';
import { arrayChecks } from './checks/arrays.ts';
import { TooDeep, Walk, type Check, type ChecksOf } from './checks/check.ts';
import { combinedChecks, withUnevaluated } from './checks/combinations.ts';
import { objectChecks } from './checks/objects.ts';
import { valueChecks } from './checks/values.ts';
import { LongNumbers } from './exact-numbers.ts';
import { describeFault } from './faults.ts';
import { hasRepeatedKey, parseJson } from './json-value.ts';
import type { Subschema } from './subschema.ts';

const UNITS_PER_RECORD = 250_000;
const UNITS_PER_BYTE = 24;

const TOO_MUCH_WORK = 'it counts as bad, because checking it takes more work than its size allows';
const TOO_DEEP = "it counts as bad, because the schema's $refs nest too deeply, or never end";

/** The target, if a subschema is no more than a `$ref`. */
function targetOf(subschema: Subschema): Subschema | undefined {
  const isBare = subschema.allOf?.length === 1 && Object.keys(subschema).length === 1;
  return isBare ? subschema.allOf![0] : undefined;
}

/** The checks of a schema. They hold those of all its subschemas. */
export function buildChecks(root: Subschema): readonly Check[] {
  const lists = new Map<Subschema, Check[]>();
  const checksOf: ChecksOf = (used) => {
    const subschema = targetOf(used) ?? used;
    if (!lists.has(subschema)) lists.set(subschema, []);
    return lists.get(subschema)!;
  };
  const rootChecks = checksOf(root);
  // The loop also reaches the subschemas that it adds.
  for (const [subschema, list] of lists) {
    let checks = [
      ...valueChecks(subschema),
      ...objectChecks(subschema, checksOf),
      ...arrayChecks(subschema, checksOf),
      ...combinedChecks(subschema, checksOf),
    ];
    if (subschema.unevaluatedItems ?? subschema.unevaluatedProperties) {
      checks = [withUnevaluated(checks, subschema, checksOf)];
    }
    for (const check of checks) list.push(check);
  }
  return rootChecks;
}

/** The record must be well-formed JSON. */
export function findFault(checks: readonly Check[], record: Buffer): string | undefined {
  startBudget(UNITS_PER_RECORD + UNITS_PER_BYTE * record.length);
  try {
    const numbers = new LongNumbers();
    const parsed = parseJson(record, numbers);
    // Consumers disagree on which of the two values counts.
    if (hasRepeatedKey(parsed)) return 'an object in it holds a key twice';
    const fault = new Walk(numbers).findFault(checks, parsed.value);
    return fault && describeFault(fault);
  } catch (error) {
    if (error instanceof OverBudget) return TOO_MUCH_WORK;
    // A stack that runs out throws a RangeError.
    if (error instanceof TooDeep || error instanceof RangeError) return TOO_DEEP;
    throw error;
  }
}
