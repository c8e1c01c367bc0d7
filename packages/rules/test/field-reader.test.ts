import { expect, onTestFinished, test, vi } from 'vitest';
import { Scanner } from '../../serde/src/json/scanner.ts';
import { recordView } from '../src/index.ts';
import { ruleSetOf } from './rules.ts';

function readerOf(spec) {
  const ruleSet = ruleSetOf(spec);
  const names = spec.fields.map(({ name }) => name);
  const reader = ruleSet.fieldReader(ruleSet.rules[0], names);
  return (value, key) => reader.read(recordView({ value, key }), 't');
}

test.each([
  [{ type: 'decimal' }, ['1', '1.0', '"1.00"', '10e-1'], '1'],
  [{ type: 'decimal' }, ['-0.0', '"0"'], '0'],
  [{ type: 'decimal' }, ['1e-9', '"0.000000001"'], '0.000000001'],
  [{ type: 'decimal' }, ['1e999999', '"10e999998"'], '1e+999999'],
  [{ type: 'decimal', formats: ['base64'], scale: 2 }, ['"BNI="', '12.340'], '12.34'],
  [
    { type: 'double', fromString: true },
    ['9007199254740993', '"9007199254740993.0"'],
    '9007199254740993',
  ],
  [{ type: 'int', fromString: true }, ['7', '7.0', '"007"'], '7'],
  [{ type: 'bool', fromString: true }, ['true', '"True"'], 'true'],
  [{ type: 'string' }, ['"a"', '"\\u0061"'], 'a'],
  [
    { type: 'timestamp', formats: ['sql', 'epochMillis'] },
    ['500', '"1970-01-01 01:00:00.50+01"'],
    '1970-01-01T00:00:00.5Z',
  ],
  [{ type: 'date', formats: ['rfc3339', 'epochDays'] }, ['1', '"1970-01-02"'], '1970-01-02'],
  [
    { type: 'map', fromString: true },
    ['{"b":[1.0],"a":"x"}', '"{\\"a\\":\\"x\\",\\"b\\":[1]}"'],
    '{"a":"x","b":[1]}',
  ],
  [{ type: 'decimal' }, ['null', '"a"', '1'.repeat(101), '1,"x":1', '{'], undefined],
])('%j reads each of %j as %s', (field, spellings, text) => {
  const read = readerOf({ fields: [{ name: 'x', ...field }] });
  for (const value of spellings) expect(read(`{"x":${value}}`).values, value).toEqual([text]);
});

test('a key that is not declared is read whatever its type, with every digit', () => {
  const monitors = [{ name: 'once', unique: { fields: ['id'], window: '1h' } }];
  const ruleSet = ruleSetOf({ fields: [{ name: 'x', type: 'int' }], monitors });
  const reader = ruleSet.fieldReader(ruleSet.rules[0], ['id']);
  const read = (id) => reader.read(recordView({ value: `{"x":1,"id":${id}}` }), 't').values[0];
  const long = '1234567890123456789012345';
  const ids = [
    '1',
    '"1"',
    'true',
    '[1]',
    '{"a":1}',
    `${long}1`,
    `${long}2`,
    '9007199254740993',
    '9007199254740992',
  ];
  expect(new Set([...ids.map(read), undefined]).size).toBe(ids.length + 1);
  expect(read('1.0')).toBe(read('1'));
  expect(read('null')).toBeUndefined();
});

const ENVELOPE = {
  root: 'after',
  when: 'self.op != "d"',
  key: { format: 'json' },
  owner: { key: 'team', map: { a: 'ads' } },
  fields: [
    { name: 'kafka.key.id', type: 'int' },
    { name: 'cost', type: 'decimal' },
    { name: 'l[]', type: 'int' },
  ],
};

test.each([
  [
    '{"op":"c","after":{"team":"a","cost":"2.50","l":[1]}}',
    { owner: 'ads', defaulted: false, values: ['7', '2.5', undefined] },
  ],
  ['{"op":"d"}', undefined],
  ['{"after":{"cost":1}}', { owner: 'unknown', defaulted: true, values: ['7', '1', undefined] }],
  [null, { owner: 'unknown', defaulted: true, values: ['7', undefined, undefined] }],
])('follows when, root and the key in %s', (value, expected) => {
  expect(readerOf(ENVELOPE)(value, '{"id":7}')).toEqual(expected);
});

test('a common record needs only the fast decoder', () => {
  const read = readerOf({ fields: [{ name: 'x', type: 'decimal' }] });
  const scan = vi.spyOn(Scanner.prototype, 'scan');
  onTestFinished(() => scan.mockRestore());
  expect(read('{"x":"1.50"}').values).toEqual(['1.5']);
  expect(scan).not.toHaveBeenCalled();
});
