import { expect, test } from 'vitest';
import { explained, ruleSetOf } from './rules.ts';

const MAPPED = {
  key: 'a',
  ignoreCase: true,
  default: 'Ops',
  map: { 1001: 'Payments', ' PAY': 'payments' },
};

test.each([
  [{ keys: ['a', 'b.c'] }, { a: 'x', b: { c: 'y' } }, 'x'],
  [{ keys: ['a', 'b.c'] }, { a: ' ', b: { c: 7 } }, '7'],
  [{ keys: ['a', 'b.c'] }, { a: {}, b: { c: 'y' } }, 'y'],
  [{ keys: ['a', 'b.c'], default: 'd' }, { a: null }, 'd'],
  [{ expression: 'self.a.split("/")[0]' }, { a: 'ads/eu' }, 'ads'],
  [{ expression: 'self.a / 100', map: { 10: 'ads' } }, { a: 1000 }, 'ads'],
  [{ expression: 'self.a == 1 ? "one" : kafka.topic' }, { a: 2 }, 't'],
  [{ expression: 'self.a', default: 'd' }, {}, 'd'],
  [{ expression: 'self.a', default: 'd' }, { a: [] }, 'd'],
  [{ expression: 'self.a', default: 'd' }, '{"a":"x","a":"y"}', 'd'],
  [{ expression: 'kafka.headers.team + "!"' }, 'not JSON', 'Web!'],
  [{ header: 'team', ignoreCase: true }, {}, 'web'],
  [MAPPED, { a: 1001 }, 'Payments'],
  [MAPPED, { a: 'Pay ' }, 'Payments'],
  [MAPPED, { a: 'PAYMENTS' }, 'Payments'],
  [MAPPED, { a: 'ops' }, 'Ops'],
  [MAPPED, { a: 'Ads' }, 'ads'],
  [MAPPED, { a: 'constructor' }, 'constructor'],
  [{ key: 'a', map: { pay: 'payments' } }, { a: 'Pay' }, 'Pay'],
])('under %j, %j belongs to %s', (owner, record, expected) => {
  expect(explained({ owner }, record, { headers: { team: 'Web' } }).owner).toBe(expected);
});

test.each([
  [{ owner: { key: 'a', ignoreCase: true } }, 'x'],
  [{ owner: { key: 'a', map: { X: 'y' } } }, 'y'],
  [{ owner: { keys: ['b.a', 'a'] } }, 'z'],
  [{ owner: { key: 'a' }, root: 'b' }, 'z'],
  [{ owner: { expression: 'self.b.a' } }, 'z'],
])('beside a rule that reads the same field, %j has an owner of its own', (spec, owner) => {
  expect(explained([{ owner: { key: 'a' } }, spec], { a: 'X', b: { a: 'z' } }).ruleOwners).toEqual([
    { rule: 'rule0', owner: 'X' },
    { rule: 'rule1', owner },
  ]);
});

test('only a rule that reads JSON in a string finds the owner there', () => {
  const owner = { key: 'tags.team' };
  const specs = [{ owner, fields: [{ name: 'tags', type: 'map', fromString: true }] }, { owner }];
  const { ruleOwners } = explained(specs, { tags: '{"team":"ads"}' });
  expect(ruleOwners.map((each) => each.owner)).toEqual(['ads', 'unknown']);
});

test('rules that find the owner in the same way list no owners of their own', () => {
  expect(
    explained([{ owner: MAPPED }, { owner: MAPPED }], { a: 'pay' }).ruleOwners,
  ).toBeUndefined();
});

const mapOf = (size) =>
  Object.fromEntries(Array.from({ length: size }, (_, index) => [index, 'a']));

test.each([
  [{ key: 'a', keys: ['b'] }, 'spec.owner: set only one of key, keys, header and expression'],
  [{ keys: ['a', 'l[].team'] }, 'spec.owner.keys[1]: is in a list'],
  [{ map: { a: 'b' } }, 'spec.owner.map: has no name to map'],
  [{ keys: ['a.'] }, 'spec.owner.keys[0]: has an empty step'],
  [{ expression: 'self.a > 1' }, 'spec.owner.expression: must give a string or an int'],
  [{ key: 'a', ignoreCase: true, map: { a: 'x', A: 'y' } }, 'spec.owner.map.A: with ignoreCase'],
  [{ key: 'a', map: mapOf(4097) }, 'spec.owner.map: must have at most 4096 entries'],
])('mistake %# is refused at load', (owner, message) => {
  expect(() => ruleSetOf({ owner })).toThrow(message);
});
