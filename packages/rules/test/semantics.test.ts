import { describe, expect, test } from 'vitest';
import { validatorOf, outcomeOf, reasons } from './rules.ts';

describe('types', () => {
  const cases = {
    string: [
      ['""', '"\\ud83d\\ude00"'],
      ['1', 'true', '[]'],
    ],
    int: [
      [
        '0',
        '-0',
        '1.0',
        '1e3',
        '1200e-2',
        '0.0e999999',
        '9223372036854775807',
        '-9223372036854775808',
        '9.223372036854775807e18',
      ],
      [
        '1.5',
        '"1"',
        '9223372036854775808',
        '-9223372036854775809',
        '1e19',
        '1e999999999',
        '1.0000000000000000001',
        '1e-400',
      ],
    ],
    double: [
      ['0', '0.0', '-1e-3', '1e-999', '1.7e308', '9223372036854775808'],
      ['"1.5"', 'false', '1e999', '-1.8e308', '9'.repeat(309)],
    ],
    bool: [
      ['true', 'false'],
      ['0', '"true"'],
    ],
    timestamp: [
      [
        '2024-02-29T23:59:59Z',
        '2000-02-29t00:00:00z',
        '2024-09-01T00:00:00.123456789012+05:30',
        '0001-01-01T00:00:00Z',
      ].map((text) => `"${text}"`),
      [
        '2024-02-30T00:00:00Z',
        '1900-02-29T00:00:00Z',
        '2024-09-01',
        '2024-09-01T00:00:00',
        '2024-09-01 00:00:00Z',
        '2024-09-01T24:00:00Z',
        '2024-13-01T00:00:00Z',
        '2024-09-01T00:00:00+24:00',
        '0000-01-01T00:00:00Z',
      ]
        .map((text) => `"${text}"`)
        .concat('1725148800'),
    ],
    list: [
      ['[]', '[1,"a",null]'],
      ['{}', '"[]"'],
    ],
    map: [['{}', '{"a":1}'], ['[]']],
  };

  test.each(Object.entries(cases))('%s takes its own values and no others', (type, [good, bad]) => {
    const validate = validatorOf({ fields: [{ name: 'x', type }] });
    for (const value of good) expect(reasons(validate(`{"x":${value}}`)), value).toBe('valid');
    for (const value of bad) expect(reasons(validate(`{"x":${value}}`)), value).toBe('x:type');
  });

  test('absent and null are the same, and skip the rule as a wrong type does', () => {
    const validate = validatorOf({
      fields: [
        { name: 'needed', type: 'int', rule: 'false' },
        { name: 'spare', type: 'int', rule: 'false', optional: true },
      ],
    });
    expect(reasons(validate('{}'))).toBe('needed:missing');
    expect(reasons(validate('{"needed":null,"spare":null}'))).toBe('needed:missing');
    expect(reasons(validate('{"needed":"1","spare":"1"}'))).toBe('needed:type spare:type');
    expect(reasons(validate('{"needed":1,"spare":1}'))).toBe('needed:expression spare:expression');
  });
});

describe('expressions', () => {
  const declared = {
    N: 'int',
    Cost: 'double',
    S: 'string',
    B: 'bool',
    At: 'timestamp',
    L: 'list',
    Tags: 'map',
    'Tags.env': 'string',
    'deep.n': 'int',
    'a-b': 'int',
    'k\\.io': 'int',
    type: 'string',
  };
  const fields = Object.entries(declared).map(([name, type]) => ({ name, type, optional: true }));

  test.each([
    ['N % 2 == 0', '{"N":4}', 'valid'],
    ['N % 2 == 0', '{"N":4.0}', 'valid'],
    ['N % 2 == 0', '{"N":9007199254740993}', 'c:expression'],
    ['N == 9007199254740993', '{"N":9007199254740993}', 'valid'],
    ['N == 9007199254740993', '{"N":9007199254740992}', 'c:expression'],
    ['self.n == 9007199254740993', '{"n":9007199254740993}', 'valid'],
    ['N * N > 9007199254740992', '{"N":94906267}', 'valid'],
    ['N / 2 == -3 && N % 2 == -1', '{"N":-7}', 'valid'],
    ['Cost >= 0 && Cost == 0 && 0 == Cost', '{"Cost":0}', 'valid'],
    ['Cost >= 0 && Cost == 0 && Cost != -1', '{"Cost":0.0}', 'valid'],
    ['Cost / 2 == 2.5 && self.Cost / 2 == 2.5', '{"Cost":5}', 'valid'],
    [
      'Cost in [0, 5] && math.greatest(Cost, 7) == 7 && (B ? Cost : 0) == 5',
      '{"Cost":5,"B":true}',
      'valid',
    ],
    [
      'self.price * self.count == 3 && math.abs(self.price) < 2',
      '{"price":1.5,"count":2}',
      'valid',
    ],
    ['At > timestamp("2024-01-01T00:00:00Z")', '{"At":"2024-01-01T00:00:00.000000001Z"}', 'valid'],
    ['At == timestamp("2024-01-01T00:00:00Z")', '{"At":"2024-01-01T05:30:00+05:30"}', 'valid'],
    ['At.getHours("Europe/Paris") == 14', '{"At":"2024-07-01T12:00:00Z"}', 'valid'],
    [
      'At - timestamp(self.from) == duration("1h")',
      '{"At":"2024-07-01T12:00:00Z","from":"2024-07-01T11:00:00Z"}',
      'valid',
    ],
    ['size(S) == 2 && S.charAt(1) == "é" && S.upperAscii() == S', '{"S":"😀\\u00e9"}', 'valid'],
    ['S.matches("^[A-Z]{3}$")', '{"S":"USD\\n"}', 'c:expression'],
    [
      'L.all(x, x.n > 0) && L.exists(x, has(x.tag))',
      '{"L":[{"n":1},{"n":0.5,"tag":"a"}]}',
      'valid',
    ],
    ['"a" in L && 1 in L && !(2 in L)', '{"L":[1.0,"a",null,[]]}', 'valid'],
    [
      'Tags.env == "dev" && deep.n + self["a-b"] == self["k.io"]',
      '{"Tags":{"env":"dev"},"deep":{"n":1},"a-b":2,"k.io":3}',
      'valid',
    ],
    ['type == "x" && type(N) == int', '{"type":"x","N":1}', 'valid'],
    [
      'size(self) == 2 && self.all(k, self[k] == 1)',
      '{"constructor":1,"__proto__":1,"gone":null}',
      'valid',
    ],
    [
      '!has(self.N) && !has(self.x) && !has(self.y.z) && !has(Tags.env)',
      '{"N":null,"x":null}',
      'valid',
    ],
    ['N == null && self.x != null', '{"x":0}', 'valid'],
    ['has(self.N) && N > 0', '{}', 'c:expression'],
  ])('%s on %s is %s', check);

  test.each([
    ['N > 0', '{}', 'valid'],
    ['self.N > 0', '{"N":null}', 'valid'],
    ['N > 0', '{"N":"x"}', 'N:type'],
    ['N > 0 || Cost > 0', '{"Cost":-1}', 'valid'],
    ['N > 0 && Cost > 0', '{"Cost":-1}', 'c:expression'],
    ['Tags.team == "a"', '{}', 'valid'],
    ['Tags.team == "a"', '{"Tags":7}', 'Tags:type'],
    ['[1].all(x, x < N)', '{}', 'valid'],
  ])('%s, which needs a declared field, on %s is %s', check);

  test.each([
    ['self.x > 0', '{}'],
    ['self.x > 0', '{"x":"secret"}'],
    ['Tags.team == "a"', '{"Tags":{}}'],
    ['Tags[S] == 1', '{"Tags":{},"S":"secret"}'],
    ['N + 1 > 0', '{"N":9223372036854775807}'],
    ['-N > 0', '{"N":-9223372036854775808}'],
    ['N / -1 > 0', '{"N":-9223372036854775808}'],
    ['1 / N > 0', '{"N":0}'],
    ['int(Cost) > 0', '{"Cost":1e99}'],
    ['bool(S)', '{"S":"secret"}'],
    ['"a".matches(S)', '{"S":"(secret"}'],
    ['At.getHours(S) > 0', '{"S":"secret","At":"2024-07-01T12:00:00Z"}'],
    ['timestamp(S) > timestamp(0)', '{"S":"2024-02-30T00:00:00Z"}'],
    ['self.x', '{"x":"secret"}'],
    ['kafka.key == "k"', '{}'],
  ])('%s on %s is an error that quotes nothing from the record', (rule, value) => {
    const verdict = check(rule, value, 'c:error');
    expect(verdict.violations[0].message).not.toMatch(/secret|922|2024/);
  });

  function check(rule, value, expected) {
    const verdict = validatorOf({ fields, checks: [{ name: 'c', rule }] })(value);
    expect(reasons(verdict)).toBe(expected);
    return verdict;
  }

  test.each(['constructor', 'prototype', '__proto__', 'toString', 'hasOwnProperty'])(
    '%s is a key like any other',
    (key) => {
      const record = `{"S":"${key}","Tags":{"${key}":1}}`;
      const map = `{"${key}": 1}`;
      for (const rule of [
        `S in ${map} && !(S in {"a": 1}) && !(S in {})`,
        `${map}[S] == 1 && {S: 2}["${key}"] == 2 && size(${map}) == 1`,
        `${map} == Tags && Tags == ${map} && ${map} != {"a": 1} && {"a": 1} != Tags`,
        `${map}.exists(k, k == S) && has(${map}["${key}"]) && !has({"a": 1}["${key}"])`,
        `"%s".format([${map}]) == "{${key}: 1}"`,
      ]) {
        expect(outcomeOf(fields, rule, record), rule).toBe('pass');
      }
    },
  );

  test('kafka describes the record', () => {
    const validate = validatorOf({
      checks: [
        { name: 'key', rule: 'has(kafka.key) && kafka.key == self.id' },
        { name: 'headers', rule: 'has(kafka.headers.v) && kafka.headers["v"] == "2"' },
        { name: 'topic', rule: 'kafka.topic == "t"' },
        { name: 'time', rule: 'kafka.timestamp == timestamp("1970-01-01T00:00:01.5Z")' },
      ],
    });
    expect(
      reasons(validate('{"id":"é"}', { key: 'é', headers: { v: '2' }, timestamp: 1500 })),
    ).toBe('valid');
    expect(reasons(validate('{"id":"é"}', { timestamp: 0 }))).toBe(
      'key:expression headers:expression time:expression',
    );
  });
});

describe('cost', () => {
  const validatorWith = (rule) => validatorOf({ checks: [{ name: 'c', rule }] });
  const numbers = (length) => JSON.stringify({ l: Array.from({ length }, (_, index) => index) });
  const doubled = (step) =>
    `cel.bind(v, self.l, ${`cel.bind(v, ${step}, `.repeat(60)}v == v + v${')'.repeat(61)}`;

  // With backtracking, this would outlast any time-out.
  test('a nested repeat fails a near miss in linear time', () => {
    const validate = validatorWith('self.s.matches("^(a+)+$")');
    expect(reasons(validate(`{"s":"${'a'.repeat(40)}!"}`))).toBe('c:expression');
    expect(reasons(validate(`{"s":"${'a'.repeat(40_000)}!"}`))).toBe('c:expression');
  });

  test.each([
    ['self.l.all(a, self.l.all(b, self.l.all(c, a + b + c >= 0)))', numbers(5000)],
    ['self.l.all(a, self.l.all(b, a + b >= 0)) || true', numbers(5000)],
    ['self.l.all(a, a in self.l)', numbers(80_000)],
    [doubled('v + v'), '{"l":"ab"}'],
    [doubled('[v, v]'), numbers(2)],
    ['size(self.s.replace("", self.s)) > 0', `{"s":"${'a'.repeat(100_000)}"}`],
  ])('runaway expression %# stops at the budget', (rule, value) => {
    expect(validatorWith(rule)(value).violations).toMatchObject([
      { reason: 'error', message: expect.stringContaining('cost budget') },
    ]);
  });

  test('each record has the whole budget, which covers a pass over a long list', () => {
    const validate = validatorWith('self.l.all(a, a >= 0)');
    for (let round = 0; round < 5; round++)
      expect(reasons(validate(numbers(50_000)))).toBe('valid');
  });

  const digits = JSON.stringify({ l: Array(45_000).fill(7), m: { a: 1 } });
  const words = JSON.stringify({ l: Array(60_000).fill('a'), s: 'a'.repeat(600_000) });
  const keys = Array.from({ length: 2000 }, (_, index) => `k${index}`);
  const keyed = JSON.stringify({ l: keys, m: Object.fromEntries(keys.map((key) => [key, 1])) });

  test.each([
    [['self.l.all(v, v >= 0)', 'self.l.all(v, v <= 9)'], digits],
    [Array(20).fill('self.l.all(v, v >= 0)'), digits],
    [['self.l.map(v, v + 1).filter(v, v > 0).all(v, v < size(self.l))'], digits],
    [['[1, 2, 3, 4, 5, 6].all(bad, !self.l.exists(v, v == bad))'], digits],
    [['self.l.all(s, s.matches("^[a-z]+$"))'], words],
    [['self.s.matches("^[a-z]+(-[a-z0-9]{1,8})?$")'], words],
    [['self.s.split("").all(c, c == "a")'], JSON.stringify({ s: 'a'.repeat(200_000) })],
    [
      ['self.l.all(row, row.all(v, v >= 0))'],
      JSON.stringify({ l: Array(1000).fill(Array(200).fill(1)) }),
    ],
    [['self.l.all(key, key in self.m)'], keyed],
  ])('linear work %# passes on a large record', (rules, value) => {
    const validate = validatorOf({
      checks: rules.map((rule, index) => ({ name: `c${index}`, rule })),
    });
    expect(reasons(validate(value))).toBe('valid');
  });

  test('the budget of a large record cannot be spent on memory', () => {
    const value = JSON.stringify({ l: Array(3000).fill(1), s: 'a'.repeat(1000) }).padEnd(100_000);
    const validate = validatorWith(
      'size(self.l.map(v, [self.s + "!", self.s + "?", self.s, self.s])) > 0',
    );
    expect(validate(value).violations[0].message).toContain('cost budget');
  });

  test('the shapes of past records take no memory', () => {
    const validate = validatorWith('size(self.l) == 1');
    const before = process.memoryUsage().heapUsed;
    for (let shape = 0; shape < 300; shape++) {
      let value = '1';
      for (let depth = 0; depth < 900; depth++)
        value = (shape >> (depth % 9)) & 1 ? `[${value}]` : `{"k":${value}}`;
      expect(reasons(validate(`{"l":${value}}`))).toBe('valid');
    }
    expect(process.memoryUsage().heapUsed - before).toBeLessThan(100e6);
  });
});

describe('verdicts', () => {
  const name = { name: 'Name', type: 'string' };

  test('each record is validated on its own', () => {
    const validate = validatorOf({ fields: [name, { name: 'N', type: 'int', rule: 'N > 0' }] });
    const records = [
      '{"Name":"a","N":1}',
      '{"Name":1,"N":0}',
      '{"Name":"a","N":1}',
      '{"Name":"a"}',
    ];
    expect(records.map((record) => reasons(validate(record)))).toEqual([
      'valid',
      'Name:type N:expression',
      'valid',
      'N:missing',
    ]);
  });

  test('a null value is valid unless the rule denies tombstones', () => {
    expect(reasons(validatorOf({ fields: [name] })(null))).toBe('valid');
    expect(reasons(validatorOf({ tombstones: 'Deny' })(null))).toBe('value:tombstone');
  });

  test.each([
    ['{"Tags":{"team":"a\\"b"},"Name":7}', 'a"b'],
    ['{"Tags":{"team":9007199254740993}}', '9007199254740993'],
    ['{"Tags":{"team":1.5}}', '1.5'],
    ['{"Tags":{"team":""}}', 'fallback'],
    ['{"Tags":{"team":{"a":1}}}', 'fallback'],
    ['{"Tags":{"team":true}}', 'fallback'],
    ['{"Tags":{"team":"a"},', 'fallback'],
    [null, 'fallback'],
  ])('the owner of %s is %s', (value, owner) => {
    expect(
      validatorOf({ owner: { key: 'Tags.team', default: 'fallback' }, fields: [name] })(value)
        .owner,
    ).toBe(owner);
  });

  test('a header names the owner, even of a malformed value', () => {
    const validate = validatorOf({ owner: { header: 'team' } });
    expect(validate('{', { headers: { team: 'ads' } }).owner).toBe('ads');
    expect(validate('{}', { headers: { team: 'ads' } }).owner).toBe('ads');
    expect(validate('{}').owner).toBe('unknown');
  });

  test('all rules of a topic apply, and the strictest violated action wins', () => {
    const needs = (field, action) => ({
      action,
      owner: { default: field },
      fields: [{ name: field, type: 'int' }],
    });
    const validate = validatorOf(
      needs('a', 'Mark'),
      needs('b', 'Reject'),
      needs('c', 'Quarantine'),
    );
    expect(validate('{"b":1}')).toMatchObject({
      owner: 'a',
      action: 'Quarantine',
      violations: [
        { rule: 'rule0', owner: 'a' },
        { rule: 'rule2', owner: 'c' },
      ],
    });
    expect(validate('{"a":1,"c":1}')).toMatchObject({ owner: 'b', action: 'Reject' });
    expect(validate('{"a":1,"b":1,"c":1}')).toMatchObject({
      owner: 'a',
      action: 'Observe',
      violations: [],
    });
    expect(validate('{"a":1,"a":1,"b":1,"c":1}')).toMatchObject({ action: 'Mark' });
  });
});
