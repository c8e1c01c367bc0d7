/**
 * The keywords that test one value. Ajv's own versions round numbers, compare every pair of items,
 * and know no budget.
 */
import { charge } from './budget.ts';
import { compare, isMultiple, type ExactNumber, type LongNumbers } from './exact-numbers.ts';
import { counted, shorten, type Broken } from './faults.ts';
import { canonicalText, setKey, type Json } from './json-value.ts';
import { BOUNDS, type Bound, type Subschema } from './subschema.ts';

export interface Assertion extends Broken {
  holds(value: Json, numbers: LongNumbers): boolean;
}

const BOUND_TESTS: Record<Bound, [words: string, accepts: (order: number) => boolean]> = {
  minimum: ['at least', (order) => order >= 0],
  exclusiveMinimum: ['greater than', (order) => order > 0],
  maximum: ['at most', (order) => order <= 0],
  exclusiveMaximum: ['less than', (order) => order < 0],
};

function onNumbers(keyword: string, problem: string, test: (number: ExactNumber) => boolean) {
  const holds: Assertion['holds'] = (value, numbers) =>
    typeof value !== 'number' || test(numbers.exact(value));
  return { keyword, problem, holds };
}

function onStrings(keyword: string, problem: string, test: (text: string) => boolean): Assertion {
  return { keyword, problem, holds: (value) => typeof value !== 'string' || test(value) };
}

function among(keyword: string, problem: string, texts: string[]): Assertion {
  const keys = new Set(texts.map(setKey));
  return {
    keyword,
    problem,
    holds: (value, numbers) => keys.has(setKey(canonicalText(value, numbers))),
  };
}

function countCharacters(text: string): number {
  charge(text.length / 8);
  let count = 0;
  for (let index = 0; index < text.length; count++)
    index += text.codePointAt(index)! > 0xffff ? 2 : 1;
  return count;
}

function hasUniqueItems(value: Json, numbers: LongNumbers): boolean {
  if (!Array.isArray(value)) return true;
  charge(8 * value.length);
  return new Set(value.map((item) => setKey(canonicalText(item, numbers)))).size === value.length;
}

export function* assertionsOf(subschema: Subschema): Generator<Assertion> {
  const { multipleOf, minLength, maxLength, pattern } = subschema;
  if (subschema.const !== undefined) {
    yield among('const', 'must be the value that the schema gives', [subschema.const]);
  }
  if (subschema.enum) {
    yield among('enum', 'must be one of the values that the schema lists', subschema.enum);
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
    yield onNumbers('multipleOf', problem, (number) => isMultiple(number, multipleOf));
  }
  if (minLength) {
    const problem = `must have at least ${counted(minLength, 'character')}`;
    yield onStrings('minLength', problem, (text) => countCharacters(text) >= minLength);
  }
  if (maxLength !== undefined) {
    const problem = `must have at most ${counted(maxLength, 'character')}`;
    yield onStrings('maxLength', problem, (text) => countCharacters(text) <= maxLength);
  }
  if (pattern)
    yield onStrings('pattern', "must match the schema's pattern", (text) => pattern.test(text));
  if (subschema.uniqueItems) {
    yield { keyword: 'uniqueItems', problem: 'must not hold an item twice', holds: hasUniqueItems };
  }
}
