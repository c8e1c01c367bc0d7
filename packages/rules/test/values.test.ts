/** Values as producers send them. */
import { describe, expect, test } from 'vitest';
import { explained, messagesFor, outcomeOf, reasonsFor, ruleSetOf } from './rules.ts';

const quoted = (...texts) => texts.map((text) => JSON.stringify(text));
const specOf = (field) => ({ fields: [{ name: 'x', ...field }] });
const at = (time) => `it == timestamp("${time}")`;
const NOON = at('2024-07-01T12:00:00Z');

describe('each spelling of a value', () => {
  // Each row has a field, the values that pass its rule, and the values that are not of its type.
  test.each([
    [
      { type: 'decimal', rule: 'it == 12.5 && it * 2 == 25' },
      ['12.5', '1.25e1', ...quoted('12.50', '+12.5', '012.5', '125E-1'), '"\\u00312.5"'],
      ['true', '[]', ...quoted('', '.', '12,5', ' 12.5', '$12.5', 'NaN', '0x10', '1e')],
    ],
    [{ type: 'decimal', fromString: false }, ['1'], ['"1"']],
    [
      { type: 'decimal', formats: ['base64'], scale: 2, rule: 'it in [12.34, -0.01, 0]' },
      ['12.34', ...quoted('BNI=', '/w==', 'AA==')],
      quoted('12.34', '', 'BNI', 'B===', 'A'.repeat(68)),
    ],
    [
      { type: 'int', fromString: true, rule: 'it in [7, 9007199254740993]' },
      ['7', ...quoted('7', '007', '+7', '7.0', '9007199254740993')],
      quoted('7.5', '', 'seven', '9223372036854775808', '1e999999999'),
    ],
    [
      { type: 'double', fromString: true, rule: 'it > 0.1 && it < 0.6' },
      ['0.5', ...quoted('0.5', '.5', '5e-1', '0.30000000000000004')],
      quoted('', 'NaN', 'Infinity', '1e999'),
    ],
    [{ type: 'bool', fromString: true, rule: 'it' }, ['true', '"true"', '"TRUE"'], ['1', '"yes"']],
    [
      { type: 'date', rule: 'it == date("2024-02-29")' },
      ['"2024-02-29"'],
      ['19782', ...quoted('2023-02-29', '2024-2-29', '2024-02-29T00:00:00Z', '0000-01-01')],
    ],
    [
      { type: 'date', formats: ['epochDays'], rule: 'string(it) in ["2024-02-29", "1969-12-31"]' },
      ['19782', '-1'],
      ['19782.5', '1709164800000', '"19782"', '"2024-02-29"'],
    ],
    [
      { type: 'timestamp', formats: ['sql'], rule: NOON },
      quoted(
        '2024-07-01 12:00:00',
        '2024-07-01T12:00:00.000',
        '2024-07-01 12:00',
        '2024-07-01T12:00:00Z',
        '2024-07-01 14:00:00+02',
        '2024-07-01 14:00:00+02:00',
        '2024-07-01 04:00:00.000 -0800',
        '2024-07-01 12:00:00 UTC',
      ),
      ['1719835200', ...quoted('2024-07-01', '2024-02-30 12:00:00', '2024-07-01 12:00:00 CET')],
    ],
    [
      { type: 'timestamp', formats: ['sql'], zone: 'Europe/Paris', rule: NOON },
      quoted('2024-07-01 14:00:00', '2024-07-01 12:00:00Z', '2024-07-01 12:00:00+00'),
      [],
    ],
    [
      { type: 'timestamp', formats: ['sql'], zone: '-03:30', rule: NOON },
      ['"2024-07-01 08:30:00"'],
      [],
    ],
    [
      {
        type: 'timestamp',
        formats: ['rfc3339', 'epochMillis'],
        rule: at('2024-07-01T12:00:00.5Z'),
      },
      ['1719835200500', '1.7198352005e12', '"2024-07-01T12:00:00.5Z"'],
      ['1e999999', '1719835200500000', ...quoted('1719835200500', '2024-07-01 12:00:00.5Z')],
    ],
    [
      {
        type: 'timestamp',
        formats: ['epochSeconds'],
        fromString: true,
        rule: at('2024-07-01T12:00:00.123456789Z'),
      },
      ['1719835200.123456789', '1719835200.1234567891', '"1719835200.123456789"'],
      ['1719835200000', '"2024-07-01T12:00:00Z"'],
    ],
    [
      {
        type: 'timestamp',
        formats: ['epochNanos', 'epochSeconds', 'epochMicros', 'epochMillis'],
        rule: NOON,
      },
      ['1719835200', '1719835200000', '1719835200000000', '1719835200000000000'],
      ['1e21'],
    ],
    [
      { type: 'timestamp', formats: ['epochMicros'], rule: at('1969-12-31T23:59:59.999999Z') },
      ['-1'],
      [],
    ],
    [
      { type: 'map', fromString: true, rule: 'it.a == 1' },
      ['{"a":1}', ...quoted(' {"a": 1} ')],
      quoted('', '[]', '{a:1}', '{}{}'),
    ],
    [
      { type: 'list', fromString: true, rule: 'it == [1]' },
      ['[1]', '"[1]"'],
      quoted('{}', '['.repeat(100_000)),
    ],
  ])('%j', (field, good, bad) => {
    for (const value of good)
      expect(reasonsFor(specOf(field), `{"x":${value}}`), value).toBe('valid');
    for (const value of bad)
      expect(reasonsFor(specOf(field), `{"x":${value}}`), value).toBe('x:type');
  });

  test.each([
    ['2024-10-27 02:30:00', 'the earlier of two', '2024-10-27T00:30:00Z'],
    ['2024-10-27 03:00:00', 'winter time', '2024-10-27T02:00:00Z'],
    ['2024-03-31 02:30:00', 'read as if the clocks had not moved', '2024-03-31T01:30:00Z'],
    ['2024-03-31 03:00:00', 'summer time', '2024-03-31T01:00:00Z'],
  ])('%s in Paris is %s', (x, _, utc) => {
    const spec = specOf({
      type: 'timestamp',
      formats: ['sql'],
      zone: 'Europe/Paris',
      rule: at(utc),
    });
    expect(reasonsFor(spec, { x })).toBe('valid');
  });

  test.each([
    [{ type: 'decimal', formats: ['base64'], scale: 2 }, '/w==', '"/w==" (-0.01)'],
    [{ type: 'date', formats: ['epochDays'] }, 1, '1 (1970-01-02)'],
    [{ type: 'timestamp', formats: ['epochMillis'] }, 1000, '1000 (1970-01-01T00:00:01Z)'],
  ])('an explanation shows how %j was read', (field, x, value) => {
    const [{ values }] = explained(specOf({ ...field, rule: 'it != it' }), { x }).violations;
    expect(values).toEqual([{ field: 'x', value }]);
  });

  test('two rules may spell one field differently', () => {
    const specs = [{ type: 'int', fromString: true }, { type: 'int' }, { type: 'string' }].map(
      specOf,
    );
    expect(messagesFor(specs, { x: '7' })).toEqual(['x must be an int, but is a string']);
  });

  test.each([
    [{ type: 'decimal' }, 'x is a string that does not hold a number, such as 12.50'],
    [{ type: 'map', fromString: true }, 'x is a string that does not hold a JSON object'],
    [{ type: 'date' }, 'x must be a real date, such as 2024-09-01'],
    [{ type: 'string', formats: ['uuid', 'email'] }, 'x must be a UUID, or an email address'],
    [
      { type: 'timestamp', formats: ['sql', 'epochMillis'] },
      'x must be a real SQL time, such as 2024-09-01 00:00:00, or milliseconds since 1970',
    ],
  ])('a mismatch with %j says what was wanted, and quotes nothing', (field, message) => {
    expect(messagesFor(specOf(field), { x: 'secret' })).toEqual([message]);
  });
});

describe('everyday formats', () => {
  const long = 'a'.repeat(200_000);

  test.each([
    [
      'uuid',
      ['123e4567-e89b-12d3-a456-426614174000', '123E4567-E89B-72D3-A456-426614174000'],
      ['123e4567e89b12d3a456426614174000', '123e4567-e89b-12d3-a456-426614174000\n'],
    ],
    [
      'email',
      ['a.b+c@example.co.uk'],
      [
        'a@b',
        'a b@example.com',
        '@example.com',
        'a@example..com',
        'A <a@example.com>',
        `a@${long}.com`,
      ],
    ],
    [
      'url',
      ['https://example.com', 's3://bucket/a?b#c', 'http://[::1]:80/é'],
      [
        'example.com',
        '/a',
        'https:example.com',
        'https://',
        'https://a b',
        'http://a:99999',
        `http://${long}`,
      ],
    ],
    [
      'ip',
      ['192.0.2.1', '2001:db8::1'],
      ['192.0.2', '192.0.2.256', '192.0.02.1', 'fe80::1%eth0', '192.0.2.0/24'],
    ],
    ['ipv4', ['192.0.2.1'], ['::1']],
    ['ipv6', ['::ffff:192.0.2.1'], ['192.0.2.1']],
    ['currency', ['USD', 'XAU', 'XCG', 'ZWG'], ['usd', 'ABC', 'EURO', 'BTC']],
    ['country', ['DE', 'GB'], ['de', 'UK', 'EU', 'DEU']],
  ])('%s, as a format and as a method', (format, good, bad) => {
    const method = `is${format[0].toUpperCase()}${format.slice(1)}`;
    const spec = {
      ...specOf({ type: 'string', formats: [format] }),
      checks: [{ name: 'c', rule: `self.y.${method}()` }],
    };
    for (const x of good) expect(reasonsFor(spec, { x, y: x }), x).toBe('valid');
    for (const x of [...bad, '', long])
      expect(reasonsFor(spec, { x, y: x }), x).toBe('x:type c:expression');
  });

  test("Kubernetes' names work too", () => {
    expect(outcomeOf([], 'isURL("https://a.example") && isIP("::1") && !isIP("a")', {})).toBe(
      'pass',
    );
  });
});

describe('expressions', () => {
  const fields = [
    { name: 'day', type: 'date' },
    { name: 'at', type: 'timestamp' },
    { name: 'd', type: 'decimal' },
  ];
  const RECORD = {
    day: '2024-01-31',
    at: '2024-01-31T23:30:00Z',
    d: '12345678901234567.89',
    s: '0.1',
  };

  test.each([
    'day > date("2024-01-30") && day != date("2024-02-01") && day in [date("2024-01-31")]',
    'day < at && at > day && day != at && at != day && day == timestamp("2024-01-31T00:00:00Z")',
    'date(at) == day && date(at, "Europe/Paris") > day && timestamp(day) < at && date(day) == day',
    'day + duration("24h") == date("2024-02-01") && at - day < duration("24h")',
    'day - date("2024-01-01") == duration("720h")',
    'day.getFullYear() == 2024 && day.getMonth() == 0 && day.getDate() == 31 && day.getDayOfWeek() == 3',
    'd - 0.89 == 12345678901234567 && d != 12345678901234567.88 && d % 0.01 == 0 && d % 1 == 0.89',
    'string(d - d + 0.00000001) == "0.00000001" && string(d * 1e6) == "12345678901234567890000"',
    'string(d) == "12345678901234567.89" && d == decimal("12345678901234567.890")',
    'decimal(self.s) + 0.2 == 0.3 && decimal(0.1) * 3 == 0.3',
  ])('%s', (rule) => {
    expect(outcomeOf(fields, rule, RECORD)).toBe('pass');
    expect(outcomeOf(fields, `!(${rule})`, RECORD)).toBe('fail');
  });

  test.each([
    ['d % 3 == 1', '1e999999999', 'error'],
    ['d * d > d + 1 && math.round(d) / 3 > 1', '1e999999999', 'pass'],
    ['d > 0', '1e99999999999999999999', 'error'],
    ['d > 0', `0.${'1'.repeat(500_000)}`, 'error'],
  ])('%s on a huge decimal takes no time', (rule, d, outcome) => {
    expect(outcomeOf(fields, rule, { ...RECORD, d })).toBe(outcome);
  });

  test('a declared field named it wins over ours', () => {
    const spec = {
      fields: [
        { name: 'it', type: 'int' },
        { name: 'x', type: 'int', rule: 'it == 1' },
      ],
    };
    expect(reasonsFor(spec, { it: 1, x: 2 })).toBe('valid');
  });
});

describe('nullable', () => {
  const field = { type: 'string', nullable: true, rule: 'it != ""' };

  test.each([
    [field, ['x:missing', 'valid', 'x:expression']],
    [{ ...field, optional: true }, ['valid', 'valid', 'x:expression']],
  ])('%j when absent, null and bad', (declared, expected) => {
    expect(
      [{}, { x: null }, { x: '' }].map((record) => reasonsFor(specOf(declared), record)),
    ).toEqual(expected);
  });

  test.each([
    ['x == "a"', 'skip'],
    ['size(x) > 0', 'skip'],
    ['x == "a" || self.n > 0', 'fail'],
    ['has(self.x)', 'fail'],
    ['isNull(x) && isNull(self.other) && !isNull(self.n) && !isNull(self.gone)', 'pass'],
  ])('%s on a null is a %s', (rule, outcome) => {
    expect(outcomeOf(specOf(field).fields, rule, { x: null, other: null, n: 0 })).toBe(outcome);
  });
});

describe('JSON in a string', () => {
  const spec = {
    owner: { key: 'tags.team' },
    fields: [
      { name: 'tags', type: 'map', fromString: true, optional: true },
      { name: 'tags.n', type: 'int', optional: true, rule: 'it > 0' },
      { name: 'tags.ids', type: 'list', fromString: true, optional: true },
      { name: 'tags.ids[]', type: 'int' },
    ],
    checks: [{ name: 'c', rule: 'tags.team == "ads" && self.z == 1' }],
  };

  test.each([
    [{ team: 'ads', n: 1, ids: [1] }, 'valid'],
    [{ team: 'ads', n: 0, ids: '[1,"a"]' }, 'tags.n:expression tags.ids[]:type'],
    [{ team: 'web', n: '1' }, 'tags.n:type c:expression'],
  ])('%j is %s, in a string or not', (tags, expected) => {
    expect(reasonsFor(spec, { tags, z: 1 })).toBe(expected);
    expect(reasonsFor(spec, { tags: JSON.stringify(tags), z: 1 })).toBe(expected);
  });

  test('the text null is null', () => {
    const field = { type: 'map', fromString: true };
    expect(reasonsFor(specOf(field), { x: 'null' })).toBe('x:missing');
    expect(reasonsFor(specOf({ ...field, nullable: true }), { x: 'null' })).toBe('valid');
  });

  test('a key that it repeats is malformed', () => {
    expect(messagesFor(spec, { tags: '{"n":0,"n":1}' })).toEqual([
      'duplicate key: tags.n is given twice',
    ]);
  });
});

test.each([
  [
    { type: 'int', formats: ['sql'] },
    'formats[0]: is not a format of the type int, which has none',
  ],
  [
    { type: 'date', formats: ['epochMillis'] },
    'formats[0]: is not a format of the type date, which has rfc3339, epochDays',
  ],
  [{ type: 'timestamp', formats: ['epochMilis'] }, 'Did you mean "epochMillis"?'],
  [{ type: 'timestamp', zone: 'UTC' }, 'zone: applies only to a timestamp with the format sql'],
  [{ type: 'timestamp', formats: ['sql'], zone: 'Paris' }, 'zone: must be a time zone'],
  [{ type: 'timestamp', fromString: true }, 'fromString: does nothing for a timestamp'],
  [{ type: 'string', fromString: true }, 'fromString: does nothing for a string'],
  [{ type: 'decimal', formats: ['base64'] }, 'formats: base64 needs a scale'],
  [{ type: 'decimal', scale: 2 }, 'scale: applies only to a decimal with the format base64'],
  [{ type: 'date', rule: 'it > date("2024-02-30")' }, 'rule: date(): not a real date'],
  [{ type: 'date', rule: 'it > "2024-02-01"' }, 'Convert the string with date()'],
  [{ type: 'timestamp', rule: 'date(it, "Mars") > it' }, 'rule: date(): not a time zone'],
  [{ type: 'decimal', rule: 'it > decimal("1,5")' }, 'rule: decimal(): not a number'],
  [{ type: 'string', rule: 'it.isUUID()' }, 'Did you mean "isUuid"?'],
  [{ type: 'int', rule: 'isNull(1)' }, 'rule: isNull() needs one field'],
])('%j is refused at load', (field, message) => {
  expect(() => ruleSetOf(specOf(field))).toThrow(message);
});
