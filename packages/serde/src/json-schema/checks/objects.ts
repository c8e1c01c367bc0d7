/** The keywords for objects. */
import { charge } from '../budget.ts';
import { ANY_KEY, counted, type Broken } from '../faults.ts';
import { isObject, keysOf } from '../json-value.ts';
import { isFalse, type Subschema } from '../subschema.ts';
import { noteEvaluated, type Check, type ChecksOf } from './check.ts';

const UNITS_PER_LOOKUP = 4;
/** Up to this many properties are looked up by name, which is quicker than listing the keys. */
const FEW_PROPERTIES = 4;

const MISSING: Broken = { keyword: 'required', problem: 'is missing' };
const UNDECLARED: Broken = {
  keyword: 'additionalProperties',
  problem: 'has a property that the schema does not declare',
};
const BAD_NAME: Broken = {
  keyword: 'propertyNames',
  problem: 'has a property whose name is not allowed',
};

function hasSize(keyword: string, words: string, least: number, most: number): Check {
  const broken = { keyword, problem: `must have ${words}` };
  return (value) => {
    if (!isObject(value)) return undefined;
    const { length } = keysOf(value);
    return length < least || length > most ? broken : undefined;
  };
}

function hasAll(names: string[]): Check {
  return (value) => {
    if (!isObject(value)) return undefined;
    for (const name of names) {
      charge(UNITS_PER_LOOKUP + name.length / 64);
      if (!Object.hasOwn(value, name)) return { step: name, inside: MISSING };
    }
    return undefined;
  };
}

function namesFit(checks: readonly Check[]): Check {
  return (value, walk) =>
    !isObject(value) || keysOf(value).every((key) => walk.fits(checks, key)) ? undefined : BAD_NAME;
}

function namedPropertiesFit(properties: Map<string, Subschema>, checksOf: ChecksOf): Check {
  const byName = new Map([...properties].map(([name, one]) => [name, checksOf(one)]));
  const fewNames = byName.size <= FEW_PROPERTIES ? [...byName.keys()] : undefined;
  return (value, walk, evaluated) => {
    if (!isObject(value)) return undefined;
    const names = fewNames ?? keysOf(value);
    for (let index = 0; index < names.length; index++) {
      charge(UNITS_PER_LOOKUP);
      const name = names[index]!;
      const checks = byName.get(name);
      if (checks === undefined || !Object.hasOwn(value, name)) continue;
      const inside = walk.findFault(checks, value[name]!);
      if (inside) return { step: name, inside };
      noteEvaluated(evaluated, name);
    }
    return undefined;
  };
}

function otherPropertiesFit(subschema: Subschema, checksOf: ChecksOf): Check {
  const { properties, patternProperties = [], additionalProperties } = subschema;
  const byPattern = patternProperties.map(([pattern, one]) => ({ pattern, checks: checksOf(one) }));
  const additional = additionalProperties && checksOf(additionalProperties);
  const isClosed = isFalse(additionalProperties);
  return (value, walk, evaluated) => {
    if (!isObject(value)) return undefined;
    for (const key of keysOf(value)) {
      charge(UNITS_PER_LOOKUP);
      let isCovered = properties?.has(key);
      for (const { pattern, checks } of byPattern) {
        if (!pattern.test(key)) continue;
        const inside = walk.findFault(checks, value[key]!);
        if (inside) return { step: ANY_KEY, inside };
        isCovered = true;
      }
      if (!isCovered && additional) {
        if (isClosed) return UNDECLARED;
        const inside = walk.findFault(additional, value[key]!);
        if (inside) return { step: ANY_KEY, inside };
      }
      if (isCovered || additional) noteEvaluated(evaluated, key);
    }
    return undefined;
  };
}

export function* objectChecks(subschema: Subschema, checksOf: ChecksOf): Generator<Check> {
  const { minProperties: least, maxProperties: most, required, properties } = subschema;
  const words = (count: number): string => counted(count, 'property', 'properties');
  if (least) yield hasSize('minProperties', `at least ${words(least)}`, least, Infinity);
  if (most !== undefined) yield hasSize('maxProperties', `at most ${words(most)}`, 0, most);
  if (required) yield hasAll(required);
  if (subschema.propertyNames) yield namesFit(checksOf(subschema.propertyNames));
  if (properties) yield namedPropertiesFit(properties, checksOf);
  if (subschema.patternProperties ?? subschema.additionalProperties) {
    yield otherPropertiesFit(subschema, checksOf);
  }
}
