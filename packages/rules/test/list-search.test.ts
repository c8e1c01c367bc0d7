import { gatekeeperRule } from '@kafka-gatekeeper/crds';
import { expect, test } from 'vitest';
import { compileRule } from '../src/engine/compile-rule.ts';
import { Validator } from '../src/engine/validator.ts';
import { FastValidator } from '../src/fast/fast-validator.ts';
import { recordView } from '../src/index.ts';
import { reasons, resource } from './rules.ts';

const FIELDS = [
  { name: 'S', type: 'string', optional: true },
  { name: 'N', type: 'int', optional: true },
  { name: 'X', type: 'double', optional: true },
];
const ENTRIES = new Set(['USD', '7', '-7', '9007199254740993', 'true', '1.5']);

function compile(rule, { fields = FIELDS, entries = ENTRIES } = {}) {
  const lists = { codes: { file: 'codes' }, 'a-b': { file: 'a' }, unloaded: { file: 'u' } };
  const source = gatekeeperRule.parse(resource({ fields, lists, checks: [{ name: 'c', rule }] }));
  return compileRule(source, new Map(['codes', 'a-b'].map((name) => [name, entries])));
}

function verdictOf(expression, value, options) {
  const { rule, problems } = compile(expression, options);
  expect(problems).toEqual([]);
  const reference = new Validator([rule]);
  const expected = reasons(reference.validate(recordView({ value }), 't'));
  const fast = FastValidator.create(reference).validate(recordView({ value }), 't');
  expect(reasons(fast)).toBe(expected);
  return expected;
}

test.each([
  ['S in lists.codes && S in lists["a-b"]', '{"S":"USD"}', 'valid'],
  ['S in lists.codes', '{"S":"usd"}', 'c:expression'],
  ['S in lists.codes', '{}', 'valid'],
  ['S in lists.codes || N > 0', '{"N":0}', 'c:expression'],
  ['S in lists.unloaded', '{"S":"USD"}', 'c:expression'],
  ['N in lists.codes && -N in lists.codes && uint(N) in lists.codes', '{"N":7.0}', 'valid'],
  ['N in lists.codes', '{"N":9007199254740993}', 'valid'],
  ['N in lists.codes', '{"N":9007199254740992}', 'c:expression'],
  ['self.l.all(x, x in lists.codes)', '{"l":["USD",7,7.0,"7"]}', 'valid'],
  ['self.l.exists(x, x in lists.codes)', '{"l":[true,1.5,null,["USD"],{}]}', 'c:expression'],
  ['self.u in lists.codes', '{}', 'c:error'],
  ['[{"codes": ["x"]}].all(lists, "x" in lists.codes)', '{}', 'valid'],
])('%s on %s is %s', (rule, value, expected) => {
  expect(verdictOf(rule, value)).toBe(expected);
});

test('a search is one lookup, and the size of the list is not charged', () => {
  let lookups = 0;
  const entries = { size: 1e9, has: () => ++lookups > 0 };
  const value = JSON.stringify({ l: Array(1000).fill('a') });
  expect(verdictOf('self.l.all(x, x in lists.codes)', value, { entries })).toBe('valid');
  expect(lookups).toBe(2 * 1000);
});

test('a declared field named lists wins', () => {
  const fields = [{ name: 'lists', type: 'map' }];
  expect(verdictOf('"x" in lists.codes', '{"lists":{"codes":["x"]}}', { fields })).toBe('valid');
});

test.each([
  ['S in lists.code', 'unknown list code. Did you mean "codes"?'],
  ['S in lists.countries', 'unknown list countries. Declare it under lists'],
  ['X in lists.codes', 'holds strings and ints, not double'],
  ['size(lists.codes) > 0', 'can only be searched'],
  ['lists.codes.exists(c, c == S)', 'can only be searched'],
  ['S in lists[S]', 'can only be searched'],
  ['S in lists', 'can only be searched'],
  ['has(lists.codes)', 'can only be searched'],
])('%s is refused: %s', (rule, message) => {
  expect(compile(rule).problems).toMatchObject([
    { field: 'spec.checks[0].rule', message: expect.stringContaining(message) },
  ]);
});
