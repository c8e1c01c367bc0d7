/** The keywords that test a value as a whole. */
import { charge } from '../budget.ts';
import { compare, multipleTest, type ExactNumber } from '../exact-numbers.ts';
import { counted, shorten } from '../faults.ts';
import { canonicalText, isObject, setKey, type Json } from '../json-value.ts';
import { BOUNDS, type Bound, type Subschema, type TypeName } from '../subschema.ts';
import type { Check } from './check.ts';

const TYPES: Record<TypeName, { words: string; has: (value: Json) => boolean }> = {
  null: { words: 'null', has: (value) => value === null },
  boolean: { words: 'a boolean', has: (value) => typeof value === 'boolean' },
  integer: { words: 'an integer', has: Number.isInteger },
  number: { words: 'a number', has: (value) => typeof value === 'number' },
  string: { words: 'a string', has: (value) => typeof value === 'string' },
  array: { words: 'an array', has: Array.isArray },
  object: { words: 'an object', has: isObject },
};

const BOUND_TESTS: Record<Bound, [words: string, accepts: (order: number) => boolean]> = {
  minimum: ['at least', (order) => order >= 0],
  exclusiveMinimum: ['greater than', (order) => order > 0],
  maximum: ['at most', (order) => order <= 0],
  exclusiveMaximum: ['less than', (order) => order < 0],
};

function hasType(names: TypeName[]): Check {
  if (names.length === 0) return () => ({ keyword: 'false schema', problem: 'is not allowed' });
  const types = names.map((name) => TYPES[name]);
  const problem = `must be ${types.map(({ words }) => words).join(' or ')}`;
  const broken = { keyword: 'type', problem };
  return (value) => {
    charge(types.length);
    return types.some(({ has }) => has(value)) ? undefined : broken;
  };
}

function isAmong(keyword: string, problem: string, texts: string[]): Check {
  const broken = { keyword, problem };
  const keys = new Set(texts.map(setKey));
  const listsContainers = texts.some((text) => text.startsWith('[') || text.startsWith('{'));
  const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
  return (value, { numbers }) => {
    // These two spare a large value from being written out for nothing.
    if (typeof value === 'object' && value !== null && !listsContainers) return broken;
    if (typeof value === 'string' && value.length > longest) return broken;
    return keys.has(setKey(canonicalText(value, numbers))) ? undefined : broken;
  };
}

function onNumbers(keyword: string, problem: string, test: (one: ExactNumber) => boolean): Check {
  const broken = { keyword, problem };
  return (value, { numbers }) =>
    typeof value !== 'number' || test(numbers.exact(value)) ? undefined : broken;
}

function onStrings(keyword: string, problem: string, test: (text: string) => boolean): Check {
  const broken = { keyword, problem };
  return (value) => (typeof value !== 'string' || test(value) ? undefined : broken);
}

/** A character takes one or two places in a string, so the length mostly settles it. */
function hasAtLeast(wanted: number, text: string): boolean {
  if (text.length < wanted) return false;
  if (text.length >= 2 * wanted) return true;
  charge(text.length);
  let count = 0;
  for (let index = 0; index < text.length; count++) {
    index += text.codePointAt(index)! > 0xffff ? 2 : 1;
  }
  return count >= wanted;
}

export function* valueChecks(subschema: Subschema): Generator<Check> {
  const { type, multipleOf, minLength, maxLength, pattern } = subschema;
  if (type) yield hasType(type);
  if (subschema.const !== undefined) {
    yield isAmong('const', 'must be the value that the schema gives', [subschema.const]);
  }
  if (subschema.enum) {
    yield isAmong('enum', 'must be one of the values that the schema lists', subschema.enum);
  }
  for (const keyword of BOUNDS) {
    const bound = subschema[keyword];
    if (bound === undefined) continue;
    const [words, accepts] = BOUND_TESTS[keyword];
    const problem = `must be ${words} ${shorten(String(bound))}`;
    yield onNumbers(keyword, problem, (number) => accepts(compare(number, bound)));
  }
  if (multipleOf !== undefined) {
    const problem = `must be a multiple of ${shorten(String(multipleOf))}`;
    yield onNumbers('multipleOf', problem, multipleTest(multipleOf));
  }
  if (minLength) {
    const problem = `must have at least ${counted(minLength, 'character')}`;
    yield onStrings('minLength', problem, (text) => hasAtLeast(minLength, text));
  }
  if (maxLength !== undefined) {
    const problem = `must have at most ${counted(maxLength, 'character')}`;
    yield onStrings('maxLength', problem, (text) => !hasAtLeast(maxLength + 1, text));
  }
  if (pattern) {
    yield onStrings('pattern', "must match the schema's pattern", (text) => pattern.test(text));
  }
}
