/** The keywords for arrays. */
import { charge } from '../budget.ts';
import { counted, type Broken } from '../faults.ts';
import { canonicalText, setKey } from '../json-value.ts';
import { isFalse, type Subschema } from '../subschema.ts';
import { noteEvaluated, type Check, type ChecksOf } from './check.ts';

const REPEATED: Broken = { keyword: 'uniqueItems', problem: 'must not hold an item twice' };
const MISCOUNTED: Broken = {
  keyword: 'contains',
  problem: 'does not have the right number of matching items',
};

function hasAtLeast(count: number): Check {
  const broken = { keyword: 'minItems', problem: `must have at least ${counted(count, 'item')}` };
  return (value) => (Array.isArray(value) && value.length < count ? broken : undefined);
}

function hasAtMost(count: number, keyword: string): Check {
  const broken = { keyword, problem: `must have at most ${counted(count, 'item')}` };
  return (value) => (Array.isArray(value) && value.length > count ? broken : undefined);
}

function itemsFit({ prefixItems = [], items }: Subschema, checksOf: ChecksOf): Check {
  const first = prefixItems.map(checksOf);
  const rest = items && checksOf(items);
  return (value, walk, evaluated) => {
    if (!Array.isArray(value)) return undefined;
    for (let index = 0; index < value.length; index++) {
      const checks = first[index] ?? rest;
      if (checks === undefined) break;
      const inside = walk.findFault(checks, value[index]!);
      if (inside) return { step: index, inside };
      noteEvaluated(evaluated, index);
    }
    return undefined;
  };
}

function containsEnough(wanted: readonly Check[], subschema: Subschema): Check {
  const { minContains = 1, maxContains = Infinity, containsEvaluates } = subschema;
  return (value, walk, evaluated) => {
    if (!Array.isArray(value)) return undefined;
    let count = 0;
    for (let index = 0; index < value.length; index++) {
      if (!walk.fits(wanted, value[index]!)) continue;
      count++;
      if (containsEvaluates) noteEvaluated(evaluated, index);
    }
    return count < minContains || count > maxContains ? MISCOUNTED : undefined;
  };
}

const hasUniqueItems: Check = (value, { numbers }) => {
  if (!Array.isArray(value) || value.length < 2) return undefined;
  charge(10 + 25 * value.length);
  const distinct = new Set(value.map((item) => setKey(canonicalText(item, numbers))));
  return distinct.size < value.length ? REPEATED : undefined;
};

export function* arrayChecks(subschema: Subschema, checksOf: ChecksOf): Generator<Check> {
  const { minItems, maxItems, prefixItems, items, contains } = subschema;
  if (minItems) yield hasAtLeast(minItems);
  if (maxItems !== undefined) yield hasAtMost(maxItems, 'maxItems');
  if (prefixItems && isFalse(items)) yield hasAtMost(prefixItems.length, 'items');
  if (prefixItems ?? items) yield itemsFit(subschema, checksOf);
  if (contains) yield containsEnough(checksOf(contains), subschema);
  if (subschema.uniqueItems) yield hasUniqueItems;
}
