/** The keywords that check the same value against further subschemas. */
import { charge } from '../budget.ts';
import type { Broken } from '../faults.ts';
import { isObject, keysOf, type JsonObject } from '../json-value.ts';
import type { Subschema } from '../subschema.ts';
import { candidatesAmong } from './candidates.ts';
import { noteEvaluated, type Check, type ChecksOf, type Evaluated } from './check.ts';

const FORBIDDEN: Broken = { keyword: 'not', problem: 'fits a schema that it must not fit' };
const AMBIGUOUS: Broken = { keyword: 'oneOf', problem: 'fits several alternatives' };
const FURTHER_PROPERTY: Broken = {
  keyword: 'unevaluatedProperties',
  problem: 'has a further property that the schema does not allow',
};
const FURTHER_ITEM: Broken = {
  keyword: 'unevaluatedItems',
  problem: 'has a further item that the schema does not allow',
};

/** Looks through one `$ref`, which is enough for what Confluent's Java serializer writes. */
function refusesNull(subschema: Subschema): boolean {
  const [target] = subschema.allOf ?? [];
  return (subschema.type ?? target?.type)?.includes('null') === false;
}

/** If the alternatives are null and one other, this is the other. */
function besideNull(alternatives: Subschema[]): Subschema | undefined {
  const isNull = (one: Subschema): boolean =>
    one.type?.join() === 'null' && Object.keys(one).length === 1;
  if (alternatives.length !== 2 || !alternatives.some(isNull)) return undefined;
  return alternatives.find(refusesNull);
}

function choice(keyword: 'anyOf' | 'oneOf', alternatives: Subschema[], checksOf: ChecksOf): Check {
  const other = besideNull(alternatives);
  if (other) {
    // The fault of a nullable value says what is wrong inside it.
    const checks = checksOf(other);
    return (value, walk, evaluated) =>
      value === null ? undefined : walk.findFault(checks, value, evaluated);
  }
  const fitsNone = { keyword, problem: 'fits none of the alternatives' };
  const candidatesFor = candidatesAmong(alternatives, checksOf);
  return (value, walk, evaluated) => {
    let count = 0;
    for (const checks of candidatesFor(value, walk.numbers)) {
      if (!walk.fits(checks, value, evaluated)) continue;
      count++;
      if (keyword === 'oneOf' && count > 1) return AMBIGUOUS;
      if (keyword === 'anyOf' && evaluated === undefined) break;
    }
    return count === 0 ? fitsNone : undefined;
  };
}

export function* combinedChecks(subschema: Subschema, checksOf: ChecksOf): Generator<Check> {
  const { allOf = [], anyOf, oneOf, not, ifTrue, ifFalse } = subschema;
  for (const checks of allOf.map(checksOf)) {
    yield (value, walk, evaluated) => walk.findFault(checks, value, evaluated);
  }
  if (anyOf) yield choice('anyOf', anyOf, checksOf);
  if (oneOf) yield choice('oneOf', oneOf, checksOf);
  if (not) {
    const checks = checksOf(not);
    yield (value, walk) => (walk.fits(checks, value) ? FORBIDDEN : undefined);
  }
  if (subschema.if) {
    const condition = checksOf(subschema.if);
    const whenTrue = ifTrue && checksOf(ifTrue);
    const whenFalse = ifFalse && checksOf(ifFalse);
    yield (value, walk, evaluated) => {
      const checks = walk.fits(condition, value, evaluated) ? whenTrue : whenFalse;
      return checks && walk.findFault(checks, value, evaluated);
    };
  }
}

/** Runs a subschema's other checks, and then its unevaluated keywords on what those left. */
export function withUnevaluated(others: Check[], subschema: Subschema, checksOf: ChecksOf): Check {
  const forItems = subschema.unevaluatedItems && checksOf(subschema.unevaluatedItems);
  const forKeys = subschema.unevaluatedProperties && checksOf(subschema.unevaluatedProperties);
  return (value, walk, outer) => {
    const isList = Array.isArray(value);
    const checks = isList ? forItems : isObject(value) && forKeys;
    if (!checks) return walk.findFault(others, value, outer);

    const evaluated: Evaluated = [];
    const fault = walk.findFault(others, value, evaluated);
    if (fault) return fault;
    const keys = isList ? [...value.keys()] : keysOf(value as JsonObject);
    charge(20 + 8 * (evaluated.length + keys.length));
    const seen = new Set(evaluated);
    for (const key of keys) {
      const isAllowed = seen.has(key) || walk.fits(checks, (value as JsonObject)[key]!);
      if (!isAllowed) return isList ? FURTHER_ITEM : FURTHER_PROPERTY;
      noteEvaluated(outer, key);
    }
    return undefined;
  };
}
