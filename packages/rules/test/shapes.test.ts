/** Shapes as producers send them. */
import { describe, expect, test, vi } from 'vitest';
import { recordView } from '../src/index.ts';
import { explained, messagesFor, outcomeOf, reasons, reasonsFor, ruleSetOf } from './rules.ts';

const field = (name, type, rest) => ({ name, type, ...rest });
const optional = { optional: true };
const many = (length, make) => Array.from({ length }, (_, index) => make(index));

describe('fields inside lists', () => {
  const price = field('items[].price', 'decimal', { rule: 'it >= 0' });
  const spec = { fields: [field('items', 'list', optional), price] };

  test.each([
    [{}, []],
    [{ items: [] }, []],
    [{ items: 'a' }, ['items must be a list, but is a string']],
    [{ items: [{ price: 1 }, { price: '-1' }] }, ['items[1].price: it >= 0 is false']],
    [{ items: [{ price: 1 }, {}] }, ['items[1].price is required']],
    [{ items: [null] }, ['items[0].price is required']],
    [{ items: [{ price: true }] }, ['items[0].price must be a decimal, but is a bool']],
    [{ items: [7] }, ['items[0] must be a map, but is a number']],
    [
      { items: [{ price: -1 }, {}] },
      ['items[1].price is required (the check also fails at items[0].price)'],
    ],
    [
      '{"items":[ {"price":1} , {"price":1,"price":2} ]}',
      ['duplicate key: items[1].price is given twice'],
    ],
  ])('%j', (record, messages) => {
    expect(messagesFor(spec, record)).toEqual(messages);
  });

  test('a check has one violation, however many items fail it', () => {
    expect(explained(spec, { items: Array(20_000).fill({ price: -1 }) }).violations).toMatchObject([
      {
        check: 'items[].price',
        reason: 'expression',
        message: expect.stringMatching(/items\[3\].price and 19996 more\)$/),
        values: [{ field: 'items[0].price', value: '-1' }],
      },
    ]);
  });

  test('a check that nothing can change stops counting', () => {
    expect(messagesFor(spec, { items: Array(5000).fill({}) })[0]).toMatch(
      / and at least 996 more\)$/,
    );
  });

  test.each([1, 5000])(
    'an item that is no map is reported, even after %i other failures',
    (count) => {
      expect(messagesFor(spec, { items: [...Array(count).fill({}), 7] })[0]).toMatch(
        `items[${count}] must be a map`,
      );
    },
  );

  test('a costly check on trial leaves the budget of enforced checks alone', () => {
    const costly = { action: 'Observe', rule: 'ids.all(a, ids.exists(b, b >= a))' };
    const mixed = {
      action: 'Reject',
      fields: [
        field('ids', 'list'),
        field('l[].a', 'int', costly),
        field('l[].b', 'int', { rule: 'it > 0' }),
      ],
      checks: [
        { name: 'trial', ...costly },
        { name: 'positive', rule: 'ids.all(i, i >= 0)' },
      ],
    };
    const verdict = explained(mixed, {
      ids: many(2000, Number),
      l: many(2, () => ({ a: 1, b: 1 })),
    });
    expect([verdict.action, reasons(verdict)]).toEqual(['Observe', 'l[].a:error trial:error']);
  });

  test('a list that is not declared is required if a field of its items is', () => {
    expect(explained({ fields: [price] }, {}).violations).toMatchObject([
      { check: 'items[].price', message: 'items is required', values: [{ field: 'items' }] },
    ]);
    const spare = { fields: [{ ...price, ...optional }] };
    expect([{}, { items: {} }].map((record) => reasonsFor(spare, record))).toEqual([
      'valid',
      'items[].price:type',
    ]);
  });

  test('lists nest, and their rules can read the item and the record', () => {
    const nested = {
      fields: [
        field('limit', 'int'),
        field('rows[][]', 'int', { rule: 'it <= limit', message: 'too high' }),
        field('orders[].lines[]', 'map', { rule: 'it.qty * it.price == it.total' }),
        field('orders[].lines[].price', 'decimal'),
        field('tags\\[]', 'string'),
      ],
    };
    const lines = [0.3, 0.4].map((total) => ({ qty: 3, price: 0.1, total }));
    const record = {
      limit: 5,
      rows: [[1], [], [5, 6]],
      orders: [{ lines: [] }, { lines }],
      'tags[]': '',
    };
    expect(explained(nested, record).violations).toMatchObject([
      {
        message: 'rows[2][1]: too high',
        values: [
          { field: 'rows[2][1]', value: '6' },
          { field: 'limit', value: '5' },
        ],
      },
      { message: 'orders[1].lines[1]: it.qty * it.price == it.total is false' },
    ]);
  });

  test('the headers are decoded once, however many items read them', () => {
    const validator = ruleSetOf({
      fields: [field('l[]', 'string', { rule: 'it == kafka.headers.h' })],
    }).forTopic('t');
    const record = recordView({ value: '{"l":["a","a","a"]}', headers: { h: 'a' } });
    const headers = vi.spyOn(record, 'headers');
    expect(reasons(validator.validate(record))).toBe('valid');
    expect(headers).toHaveBeenCalledOnce();
  });

  test('a check that items skip counts as skipped once', () => {
    const skipping = {
      fields: [field('max', 'int', optional), field('l[]', 'int', { rule: 'it < max' })],
    };
    expect(explained(skipping, { l: [1, 2] }).skipped).toEqual([{ rule: 'rule0', check: 'l[]' }]);
  });

  test('a long list of tiny items fits the budget, and too much work for each does not', () => {
    const amounts = {
      fields: [field('l[]', 'decimal', { rule: 'it >= 0' })],
      checks: [{ name: 'c', rule: 'l.sum() > 0' }],
    };
    expect(reasonsFor(amounts, { l: Array(30_000).fill(1) })).toBe('valid');
    const wide = { fields: many(400, (index) => field(`l[].f${index}`, 'int', optional)) };
    const { violations } = explained(wide, { l: Array(2000).fill({}) });
    expect(violations[0]).toMatchObject({
      reason: 'error',
      message: expect.stringContaining('cost budget'),
    });
  });
});

describe('expressions over declared items', () => {
  const fields = [
    field('total', 'decimal'),
    field('items[].price', 'decimal'),
    field('items[].qty', 'int'),
    field('items[].note', 'string', optional),
    field('items[].parts[].at', 'date', optional),
    field('fees[]', 'decimal', { nullable: true }),
    field('none[]', 'double'),
    field('grid[][]', 'decimal'),
  ];
  const RECORD = {
    total: '0.30',
    items: [
      { price: 0.1, qty: 1, note: 'a', parts: [{ at: '2024-01-01' }], u: 0.1 },
      { price: '0.2', qty: 2, note: null, parts: [], u: 0.2 },
    ],
    fees: ['0.1', null, 0.2],
    none: [],
    grid: [[0.1, 0.2]],
  };

  test.each([
    'total == items.map(i, i.price).sum()',
    'items.map(i, i.price * i.qty).sum() == 0.5 && items.map(i, i.qty).sum() / 2 == 1',
    'items.filter(i, i.qty > 1).map(i, i.price).sum() + items[0].price == total',
    'cel.bind(l, items, l.map(i, i.qty > 0, i["price"]).sum() == total)',
    'total == items.map(i, i.u).sum() && total == self.items.map(i, i.u * 1).sum()',
    'fees.sum() == total && size(fees) == 2 && fees[0] + fees[1] == total && 0.1 in fees',
    'math.greatest(fees) == 0.2 && grid.all(row, row.sum() == total) && grid[0][1] == 0.2',
    'none.sum() == 0.0 && [1, 2.5].sum() == 3.5',
    'items.all(i, i.parts.all(p, p.at < date("2025-01-01")))',
    'items.exists(i, i.note != "a") && items.exists_one(i, has(i.note)) && isNull(items[1].note)',
    'items.filter(i, i.note != "a")[0].note != "b" && items[1].note != "a"',
    'items.map(i, i.price).unique() && fees.unique() && size(items.distinct()) == 2',
    '!(fees + fees).unique() && items.map(i, [i.qty > 0, "a"]).distinct() == [[true, "a"]]',
  ])('%s', (rule) => {
    expect(outcomeOf(fields, rule, RECORD)).toBe('pass');
    expect(outcomeOf(fields, `!(${rule})`, RECORD)).toBe('fail');
  });

  test.each([
    ['total == items.map(i, i.price).sum()', { items: [{ price: 'x' }] }, 'skip'],
    ['total == items.map(i, i.price).sum()', { items: [1] }, 'skip'],
    ['total == fees.sum()', { fees: [true] }, 'skip'],
    ['items.all(i, size(i.note) > 0)', {}, 'skip'],
    ['items.all(i, size(i.note) > 1)', {}, 'fail'],
    ['items.all(i, i.gone > 0)', {}, 'error'],
    ['self.l.sum() > 0', { l: [1, 'a'] }, 'error'],
    ['self.l.sum() > 0', { l: 'a' }, 'error'],
    ['[9223372036854775807, 1].sum() > 0', {}, 'error'],
    ['self.l.unique()', { l: [1, '1', true, [1], { a: 1 }, null] }, 'pass'],
    [
      'self.l.unique()',
      {
        l: [
          { a: 1, b: 2 },
          { b: 2, a: 1 },
        ],
      },
      'fail',
    ],
    ['[1, 1.0].unique()', {}, 'fail'],
    ['items.map(i, i.price).unique()', { items: [{ price: '1.0' }, { price: 1 }] }, 'fail'],
  ])('%s with %j is a %s', (rule, change, outcome) => {
    expect(outcomeOf(fields, rule, { ...RECORD, ...change })).toBe(outcome);
  });

  test('a sum for each item of its own list stops at the budget', () => {
    const record = { ...RECORD, fees: Array(5000).fill(1) };
    expect(outcomeOf(fields, 'fees.all(fee, fee < fees.sum())', record)).toBe('error');
  });
});

test.each([
  [
    'string',
    ['a', 'b'],
    '"a" in l && l.join("") == "ab" && l == ["a", "b"] && l + self.k != l && l[0].size() == 1',
  ],
  ['int', [1, 2], 'l.sum() == 3 && l == self.k && math.greatest(l) == 2 && l.all(n, n > 0.5)'],
  ['double', [1, 2.5], 'l.sum() / 2 == 1.75 && 1.0 in l'],
  ['bool', [true], 'l.all(b, b) && l[0]'],
  [
    'timestamp',
    ['2024-01-01T00:00:00Z'],
    'l.unique() && timestamp("2024-01-01T01:00:00+01:00") in l',
  ],
  ['list', [[{ n: 1 }]], 'l.all(row, row.all(i, i.n == 1)) && size(l[0]) == 1'],
])('a list of declared %s items works as any list does', (type, l, rule) => {
  expect(outcomeOf([field('l[]', type)], rule, { l, k: l })).toBe('pass');
});

describe('a top-level array', () => {
  const spec = {
    fields: [field('[].id', 'int')],
    checks: [{ name: 'c', rule: 'self.map(i, i.id).unique()' }],
  };

  test.each([
    ['[]', 'valid'],
    ['[{"id":1},{"id":2}]', 'valid'],
    ['[{"id":1},{"id":1},{}]', '[].id:missing'],
    ['[{"id":1},{"id":1}]', 'c:expression'],
    ['{"id":1}', 'value:malformed'],
    ['7', 'value:malformed'],
  ])('%s is %s', (value, expected) => {
    expect(reasonsFor(spec, value)).toBe(expected);
  });

  test('is malformed for another rule, which expects an object', () => {
    expect(explained([spec, {}], '[]').violations).toMatchObject([
      { rule: 'rule1', message: 'the value must be a map, but is a list' },
    ]);
  });
});

describe('a JSON key', () => {
  const spec = {
    key: { format: 'json' },
    owner: { key: 'kafka.key.team' },
    fields: [field('kafka.key.id', 'int', { rule: 'it == id' }), field('id', 'int')],
  };

  test.each([
    ['{"id":1,"team":"ads"}', 'ads', 'valid'],
    ['\0\0\0\0\x01{"id":2,"team":"ads"}', 'ads', 'kafka.key.id:expression'],
    ['{"id":"1"}', 'unknown', 'kafka.key.id:type'],
    ['7', 'unknown', 'kafka.key.id:type'],
    [null, 'unknown', 'kafka.key.id:missing'],
    ['id-1', 'unknown', 'value:malformed'],
    ['{"id":1,"id":1}', 'unknown', 'value:malformed'],
  ])('%j belongs to %s, and is %s', (key, owner, expected) => {
    const verdict = explained(spec, { id: 1 }, { key });
    expect([verdict.owner, reasons(verdict)]).toEqual([owner, expected]);
  });

  test('names the owner of a tombstone and of a malformed value', () => {
    for (const value of [null, '{'])
      expect(explained(spec, value, { key: '{"team":"ads"}' }).owner).toBe('ads');
  });

  test('must be JSON even if the rule names none of its fields', () => {
    expect(messagesFor({ key: { format: 'json' } }, {}, { key: '' })).toEqual([
      'the key is not JSON: it is empty',
    ]);
  });

  test('may be a scalar or a list', () => {
    const keyed = (declared) => ({ key: { format: 'json' }, fields: [declared] });
    expect(
      reasonsFor(keyed(field('kafka.key', 'int', { rule: 'kafka.key > 1' })), {}, { key: '2' }),
    ).toBe('valid');
    expect(messagesFor(keyed(field('kafka.key[]', 'int')), {}, { key: '[1,""]' })).toEqual([
      'kafka.key[1] must be an int, but is a string',
    ]);
  });

  test('is not read unless the rule says so', () => {
    const inValue = { fields: [field('kafka.key.id', 'int')] };
    expect(reasonsFor(inValue, { kafka: { key: { id: 1 } } })).toBe('valid');
    expect(messagesFor(inValue, {}, { key: '{"id":1}' })[0]).toContain('set key.format to json');
  });
});

describe('root', () => {
  const spec = {
    root: 'payload.after',
    owner: { key: 'team' },
    fields: [
      field('n', 'int', { rule: 'n > 0 && self.payload.after.n == n' }),
      field('self.payload.op', 'string'),
    ],
  };

  test('is where names start, while self is the whole record', () => {
    expect(explained(spec, { payload: { after: { n: 0, team: 'ads' } }, n: 1 })).toMatchObject({
      owner: 'ads',
      violations: [
        { check: 'n', values: [{ field: 'n', value: '0' }] },
        { message: 'self.payload.op is required' },
      ],
    });
  });

  test.each([
    [{ after: null }, 'n is required, but payload.after is absent or null'],
    [{ after: 5 }, 'n is required, but payload.after is not a map'],
    [{ after: {} }, 'n is required'],
  ])('is named when it is the cause, as in %j', (payload, message) => {
    expect(messagesFor(spec, { payload: { ...payload, op: 'c' } })).toEqual([message]);
  });

  test('lets has() take a declared name', () => {
    const rooted = {
      root: 'a',
      fields: [field('n', 'int', optional)],
      checks: [{ name: 'c', rule: 'has(n)' }],
    };
    expect([{ a: { n: 1 } }, { n: 1 }].map((record) => reasonsFor(rooted, record))).toEqual([
      'valid',
      'c:expression',
    ]);
  });

  test('may be a list, or JSON in a string', () => {
    const fields = [field('self.data', 'list', { fromString: true }), field('[].n', 'int')];
    expect(messagesFor({ root: 'data', fields }, { data: '[{"n":1},{}]' })).toEqual([
      '[1].n is required',
    ]);
  });
});

describe('when', () => {
  const ruleFor = (when, ...fields) => ({ when, fields: [field('n', 'int'), ...fields] });

  test.each([
    ['self.kind == "a"', [], { kind: 'b' }, 'left out'],
    ['self.kind == "a"', [], { kind: 'a' }, 'n:missing'],
    ['self.kind == "a"', [], {}, 'value:error'],
    ['self.kind', [], { kind: 'a' }, 'value:error'],
    ['self.kind == "a"', [], '{"kind":"a","kind":"b"}', 'value:malformed'],
    ['self.kind == "a"', [], '{"kind":"b","n":1,"n":1}', 'left out'],
    ['self.kind == "a"', [], '{', 'value:malformed'],
    ['kind == "a"', [field('kind', 'string', optional)], {}, 'left out'],
    ['kind == "a"', [field('kind', 'string')], { n: 1 }, 'kind:missing'],
    ['kind == "a"', [field('kind', 'string', optional)], { kind: 1, n: 1 }, 'kind:type'],
    ['size > 1', [field('size', 'int', optional)], {}, 'n:missing'],
    ['has(kafka.headers.json)', [], 'not JSON', 'left out'],
  ])('%s with %j on %j is %s', (when, fields, record, expected) => {
    const verdict = explained(ruleFor(when, ...fields), record);
    expect(verdict.leftOut ? 'left out' : reasons(verdict)).toBe(expected);
  });

  test('can leave out a tombstone only by its key and headers', () => {
    const verdictWith = (when) => reasonsFor({ when, tombstones: 'Deny' }, null);
    expect(['has(kafka.key)', 'has(self.a)'].map(verdictWith)).toEqual([
      'valid',
      'value:tombstone',
    ]);
  });

  test('says why it failed, and shows what it read', () => {
    expect(explained(ruleFor('self.kind > 1'), { kind: 'secret' }).violations).toMatchObject([
      {
        message: 'when failed: a value has the wrong type for the operation',
        values: [{ field: 'kind', value: '"secret"' }],
      },
    ]);
  });

  test('a record belongs to the owners of the rules that take it in', () => {
    const specs = ['a', 'b'].map((kind) => ({
      when: `self.kind == "${kind}"`,
      owner: { default: kind },
    }));
    expect(explained(specs, { kind: 'b' })).toMatchObject({
      owner: 'b',
      ruleOwners: [{ rule: 'rule1', owner: 'b' }],
      leftOut: ['rule0'],
    });
  });
});

describe('closed', () => {
  const spec = {
    closed: true,
    owner: { key: 'team' },
    fields: [
      field('m', 'map', { closed: true, ...optional }),
      field('m.deep.n', 'int', optional),
      field('l[]', 'map', { closed: true, ...optional }),
      field('l[].n', 'int', optional),
    ],
  };

  test.each([
    [{ team: 'a', m: { deep: { any: 1 } }, l: [{ n: 1 }] }, []],
    ['{ "\\u006d" : { } }', []],
    [{ secret: null, other: { m: 1 } }, ['the record has 2 fields that the rule does not declare']],
    [{ m: { secret: 1 } }, ['m has a field that the rule does not declare']],
    [{ l: [{}, { secret: 1 }] }, ['l[1] has a field that the rule does not declare']],
  ])('%j', (record, messages) => {
    expect(messagesFor(spec, record)).toEqual(messages);
  });

  test('applies at the root, and only an explanation names the fields', () => {
    expect(
      explained({ ...spec, root: 'data' }, { envelope: 1, data: { secret: 1 } }).violations,
    ).toMatchObject([
      {
        check: 'closed',
        reason: 'type',
        values: [{ field: 'undeclared fields', value: '["secret"]' }],
      },
    ]);
  });
});

const IGNORE = { schema: { ignore: true } };

test('a rule that ignores the value checks a tombstone that it denies too', () => {
  const spec = { ...IGNORE, tombstones: 'Deny', checks: [{ name: 'c', rule: 'has(kafka.key)' }] };
  expect(reasonsFor(spec, null)).toBe('value:tombstone c:expression');
});

test.each([
  [{ fields: [field('l', 'list'), field('l.n', 'int')] }, 'For a field of each item, write l[].n'],
  [
    { fields: [field('l', 'list'), field('l[0].n', 'int')] },
    'fields[1].name: cannot name one item of a list',
  ],
  [
    { fields: [field('l', 'map'), field('l[]', 'int')] },
    'fields[1].name: l must be a list to hold this field',
  ],
  [{ fields: [field('l[]', 'int'), field('l[].n', 'int')] }, 'fields[1].name: l[] must be a map'],
  [
    { fields: [field('l[]', 'int'), field('l[*]', 'int')] },
    'fields[1].name: is the same field as "l[]"',
  ],
  [{ fields: [field('[]', 'int'), field('n', 'int')] }, 'fields[1].name: self must be a map'],
  [
    { fields: [field('l[]', 'string', { rule: 'l.sum() > 0' })] },
    'there is no function list<string>.sum()',
  ],
  [
    { fields: [field('l[].n', 'int')], checks: [{ name: 'c', rule: 'l.all(i, i.n == "a")' }] },
    'does not apply to int and string',
  ],
  [
    { fields: [field('l', 'list', { closed: true })] },
    'closed: applies only to a map. To close its items, declare l[]',
  ],
  [
    { closed: true, checks: [{ name: 'closed', rule: 'true' }] },
    'another field or check is named "closed"',
  ],
  [{ checks: [{ name: 'c', rule: 'it > 0' }] }, "Only a field's own rule has it"],
  [{ checks: [{ name: 'c', rule: 'kafka.key.id > 0' }] }, 'set key.format to json'],
  [{ root: 'a..b' }, 'spec.root: has an empty step'],
  [{ root: 'records[]' }, 'spec.root: cannot step into a list'],
  [{ root: 'a', checks: [{ name: 'c', rule: 'n > 0' }] }, 'or write self.a.n'],
  [{ root: 'a', checks: [{ name: 'c', rule: 'has(n)' }] }, 'such as has(self.a.n)'],
  [{ fields: [field('l[].n', 'int', { rule: 'n > 0' })] }, 'For this field of each item, write it'],
  [
    { fields: [field('l[].n', 'int', { rule: 'it > k' }), field('l[].k', 'int')] },
    'Write it.k, in the rule of the field l[]',
  ],
  [{ checks: [{ name: 'c', rule: 'self.l[].n > 0' }] }, 'write list.all('],
  [{ checks: [{ name: 'c', rule: 'self.l[*].n > 0' }] }, 'write list.all('],
  [{ checks: [{ name: 'c', rule: 'isUuid(self.id)' }] }, 'as x.isUuid(…)'],
  [{ when: 'type == "order"' }, 'For the field, write self.type'],
  [{ when: '1' }, 'spec.when: must be true or false'],
  [{ ...IGNORE, fields: [field('n', 'int')] }, 'fields[0].name: reads the value'],
  [{ ...IGNORE, when: 'has(self.a)' }, 'spec.when: reads the value'],
  [{ ...IGNORE, owner: { key: 'a' } }, 'owner.key: reads the value'],
])('%j is refused at load', (spec, message) => {
  expect(() => ruleSetOf(spec)).toThrow(message);
});
