/** Ordinary rules and records that a rule engine can easily get wrong. Each test is one scenario. */
import { describe, expect, test } from 'vitest';
import { explained, messagesFor, reasons, reasonsFor, ruleSetOf } from './rules.ts';

const optional = (name, type, rule) => ({ name, type, rule, optional: true });
const checking = (rule, fields = []) => ({ fields, checks: [{ name: 'c', rule }] });

test('Tags.env is optional and Tags is a string: the reason is type', () => {
  const spec = { fields: [optional('Tags.env', 'string')] };
  expect(reasonsFor(spec, { Tags: '{"env":"prod"}' })).toBe('Tags.env:type');
  expect(messagesFor(spec, { Tags: 'prod' })).toEqual(['Tags must be a map, but is a string']);
  expect(explained(spec, { Tags: 'prod' }).violations[0].values).toEqual([
    { field: 'Tags', value: '"prod"' },
  ]);
  for (const Tags of [undefined, null, {}]) expect(reasonsFor(spec, { Tags })).toBe('valid');
});

describe('an optional field under Items, which is a list', () => {
  const record = { Items: [{ Qty: 1 }, { Qty: 0 }] };

  test('Items[*].Qty means Items[].Qty', () => {
    const spec = { fields: [optional('Items[*].Qty', 'int', 'it > 0')] };
    expect(messagesFor(spec, record)).toEqual(['Items[1].Qty: it > 0 is false']);
  });

  test('Items.Qty has the reason type', () => {
    expect(explained({ fields: [optional('Items.Qty', 'int')] }, record).violations).toMatchObject([
      {
        reason: 'type',
        message: 'Items must be a map, but is a list. For a field of each item, write Items[].Qty',
      },
    ]);
  });
});

test('1e999 for a double: the reason is type', () => {
  expect(reasonsFor({ fields: [{ name: 'C', type: 'double' }] }, '{"C":1e999}')).toBe('C:type');
});

describe('a repeated key is malformed', () => {
  test.each([
    [
      'an undeclared one that a check reads',
      checking('self.n > 0'),
      '{"n":0,"n":1}',
      'n is given twice',
    ],
    [
      'one in a map that a check reads',
      checking('size(self) > 0'),
      '{"k":null,"k":1}',
      'the value holds a key twice',
    ],
    [
      'one inside a list item',
      checking('self.l.all(i, i.n > 0)'),
      '{"l":[{"n":0,"n":1}]}',
      'l holds a key twice',
    ],
    [
      'one inside a declared item',
      { fields: [optional('l[].n', 'int')] },
      '{"l":[{"n":0,"n":1}]}',
      'l[0].n is given twice',
    ],
    ["the owner's", { owner: { key: 'team' } }, '{"team":"a","team":"b"}', 'team is given twice'],
  ])('%s', (_, spec, value, cause) => {
    expect(explained(spec, value).violations).toMatchObject([
      { reason: 'malformed', message: `duplicate key: ${cause}`, owner: 'unknown' },
    ]);
  });

  test('but not one that the rule never reads', () => {
    const specs = [checking('self.n > 0'), checking('self.k > 0')];
    expect(explained(specs, '{"n":1,"k":1,"k":1}').violations).toMatchObject([{ rule: 'rule1' }]);
  });
});

describe('a Debezium delete, with after null and after.id required', () => {
  const deleted = { op: 'd', before: { id: 1, team: 'ads' }, after: null };
  const created = { op: 'c', before: null, after: { team: 'web' } };

  test.each([
    [
      'after is nullable',
      {
        owner: { keys: ['after.team', 'before.team'] },
        fields: [
          { name: 'after', type: 'map', nullable: true },
          { name: 'after.id', type: 'int' },
        ],
      },
    ],
    [
      'when leaves deletes out',
      {
        root: 'after',
        when: 'self.op != "d"',
        owner: { keys: ['team', 'self.before.team'] },
        fields: [{ name: 'id', type: 'int' }],
      },
    ],
  ])('passes, with the owner from before, if %s', (_, spec) => {
    expect(explained(spec, deleted)).toMatchObject({ owner: 'ads', violations: [] });
    expect(explained(spec, created)).toMatchObject({
      owner: 'web',
      violations: [{ reason: 'missing' }],
    });
  });
});

test('a rule reads only the key and headers: it can say that the value is not its business', () => {
  const spec = {
    ...checking('has(kafka.key)'),
    schema: { ignore: true },
    owner: { header: 'team' },
  };
  for (const value of ['\x00\x01 not JSON', '', '{}', null]) {
    expect(reasonsFor(spec, value, { key: 'k' })).toBe('valid');
    const verdict = explained(spec, value, { headers: { team: 'ads' } });
    expect([verdict.owner, reasons(verdict)]).toEqual(['ads', 'c:expression']);
  }
  expect(explained([spec, {}], 'not JSON', { key: 'k' }).violations).toMatchObject([
    { rule: 'rule1' },
  ]);
});

describe.each([200, 5000])(
  'line ids must be unique within a list of %i: the cost is linear',
  (length) => {
    const lines = Array.from({ length }, (_, index) => ({ id: `line-${index}` }));

    test.each([
      'lines.map(l, l.id).unique()',
      'size(lines.map(l, l.id).distinct()) == size(lines)',
      'lines.all(a, lines.filter(b, b.id == a.id).size() == 1)',
      'lines.all(a, size(lines.filter(b, a.id == b.id)) < 2)',
      'lines.all(a, lines.exists_one(b, b.id == a.id))',
    ])('%s', (rule) => {
      for (const field of [
        { name: 'lines', type: 'list' },
        { name: 'lines[].id', type: 'string' },
      ]) {
        expect(reasonsFor(checking(rule, [field]), { lines })).toBe('valid');
        expect(reasonsFor(checking(rule, [field]), { lines: [...lines, lines[7]] })).toBe(
          'c:expression',
        );
      }
    });
  },
);

test.each([
  'self.l.all(a, self.l.exists_one(b, b.id == a.parent))',
  'self.l.all(a, self.k.exists_one(b, b.id == a.id))',
  'self.l.all(a, self.l.exists_one(b, b.id == b.id))',
  'self.l.all(a, self.l.filter(b, b.id == a.id).size() == 2)',
])('%s only looks like a test of uniqueness', (rule) => {
  const l = [1, 2].map((id) => ({ id, parent: 3 }));
  expect(reasonsFor(checking(rule), { l, k: [] })).toBe('c:expression');
});

test('Payments, payments and "payments " are one owner with ignoreCase, and a blank is the default', () => {
  const ownersWith = (ignoreCase) =>
    ['Payments', 'payments', 'payments ', ' '].map((team) => {
      return explained({ owner: { key: 'team', default: 'finops', ignoreCase } }, { team }).owner;
    });
  expect(ownersWith(true)).toEqual(['payments', 'payments', 'payments', 'finops']);
  expect(ownersWith(false)).toEqual(['Payments', 'payments', 'payments ', 'finops']);
});

test.each([
  ['unit-price', 'unit-price > 0', 'Write self["unit-price"]\n    unit-price > 0\n    ^'],
  ['unit-price', 'self.unit-price > 0', 'Write self["unit-price"]'],
  ['m.unit price', 'm.unit price > 0', 'Write self.m["unit price"]'],
  ['other', 'unit-price > 0', 'or write self["unit-price"]'],
  ['a', 'a > 1 true', 'syntax error: unexpected true\n    a > 1 true\n          ^'],
  ['a', 'a > 1 and a < 3', 'syntax error: unexpected and\n'],
  ['a', 'a > 1)', 'syntax error: unexpected )\n'],
])('the field %s and the rule %s: the advice is right', (name, rule, advice) => {
  expect(() => ruleSetOf({ fields: [{ name, type: 'double', rule }] })).toThrow(advice);
});
