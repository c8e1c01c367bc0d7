/** What a newcomer's first mistakes are told. */
import { expect, test } from 'vitest';
import { parseRules } from '../src/index.ts';
import { explained, messagesFor, reasonsFor, ruleSetOf } from './rules.ts';

test('a name with an index fails on a list, and still finds a key that is spelt so', () => {
  const spec = { fields: [{ name: 'items[0].p', type: 'int', optional: true, rule: 'it > 0' }] };
  expect(messagesFor(spec, { items: [{ p: -1 }] })).toEqual([
    'items is a list, and a name cannot pick one item. For every item, write items[].p',
  ]);
  expect(reasonsFor(spec, { 'items[0]': { p: -1 } })).toBe('items[0].p:expression');
  expect(reasonsFor(spec, { 'items[0]': { p: 1 }, items: [] })).toBe('valid');
  expect(reasonsFor(spec, { items: 2 })).toBe('valid');
});

test('a name with an index fails inside an item too', () => {
  const spec = { fields: [{ name: 'rows[].cells[1]', type: 'int', optional: true }] };
  expect(messagesFor(spec, { rows: [{}, { cells: [] }] })[0]).toMatch(
    /^rows\[1\].cells is a list.* write rows\[\].cells\[\]$/,
  );
});

test('a required field under a list is missing, and says how to name each item', () => {
  const spec = { fields: [{ name: 'items.p', type: 'int' }] };
  expect(reasonsFor(spec, { items: [] })).toBe('items.p:missing');
  expect(messagesFor(spec, { items: [] })[0]).toMatch(/^items.p is required.* items\[\].p$/);
});

test('an undeclared field under a root is named as the expression names it', () => {
  expect(explained({ root: 'after', when: 'self.after.op != "d"' }, { op: 'c' })).toMatchObject({
    violations: [
      { message: 'when failed: self.after.op is absent', values: [{ field: 'self.after.op' }] },
    ],
  });
});

test.each([
  [{ type: 'int' }, '12', 'fromString: true'],
  [{ type: 'map' }, '{"a":1}', 'fromString: true'],
  [{ type: 'timestamp', formats: ['epochMillis'] }, '1719828000000', 'fromString: true'],
  [{ type: 'timestamp' }, '2024-07-01 10:00:00', 'sql among its formats'],
  [{ type: 'timestamp' }, 1719828000000, 'epochMillis among its formats'],
  [{ type: 'timestamp' }, '1719828000', 'epochSeconds among its formats, and fromString: true'],
  [{ type: 'date' }, 19967, 'epochDays among its formats'],
  [{ type: 'decimal' }, 'BNI=', 'formats: [base64], and its scale'],
  [{ type: 'decimal' }, 'free', undefined],
  [{ type: 'int' }, '1.5', undefined],
  [{ type: 'timestamp' }, '2024-02-30T00:00:00Z', undefined],
  [{ type: 'string', formats: ['uuid'] }, 'x', undefined],
])('the field %j, given %j, has the hint %s', (declared, x, setting) => {
  const [{ hint }] = explained({ fields: [{ name: 'x', ...declared }] }, { x }).violations;
  expect(hint?.split('give the field ')[1]).toBe(setting);
});

test.each([
  [
    { root: 'payload.after', when: 'op != "d"' },
    'outside the root, write self.payload.op or self.op',
  ],
  [{ lists: { codes: { values: ['a'] } }, when: '"a" in codes' }, 'write lists.codes'],
  [{ fields: [{ name: 'id', type: 'uuid' }] }, 'Write type: string, formats: [uuid]'],
  [{ owner: 'team' }, 'must be a map, but is "team". The keys here are key, keys'],
  [{ lists: { codes: ['a'] } }, 'The keys here are values, file'],
  [{ monitors: [{ name: 'm', freshness: '15m' }] }, 'The keys here are within'],
  [{ alert: { for: 10 } }, 'must be a duration such as 30s, 15m, 1h30m or 7d, but is 10'],
])('%j is refused with the way out', (spec, advice) => {
  expect(() => ruleSetOf(spec)).toThrow(advice);
});

test.each(['items[].price', 'tags[]', '[].id'])('YAML needs quotes around %s', (name) => {
  expect(() => parseRules(`fields:\n- {name: ${name}, type: int}`, 'r')).toThrow(
    `Put ${name} in quotes`,
  );
});
