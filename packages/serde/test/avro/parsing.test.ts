import { describe, expect, test } from 'vitest';
import { SchemaError } from '../../src/index.ts';
import { array, decimal, enumeration, fixed, hex, map, plain, read } from './avro.ts';
import { readLazily, record, typeOf, verbatim } from './avro.ts';

const mapOf = (object) => new Map(Object.entries(object));

function errorOf(schema, references) {
  try {
    typeOf(schema, references);
  } catch (error) {
    expect(error).toBeInstanceOf(SchemaError);
    return error.message;
  }
  return 'no error';
}

describe('names', () => {
  test('a short name is looked up in the namespace around it, and then in none', () => {
    const inner = record('b.Inner', {
      own: enumeration('E', 'IN_B'),
      near: 'E',
      far: 'a.E',
      bare: 'Bare',
      dotted: { type: '.Bare' },
    });
    const bare = { ...enumeration('Bare', 'IN_NONE'), namespace: '' };
    const fields = { own: enumeration('E', 'IN_A'), bare, inner, near: 'E' };
    const value = read(record('Outer', fields, { namespace: 'a' }), '00'.repeat(8));
    expect([...value.get('inner').values()].join()).toBe('IN_B,IN_B,IN_A,IN_NONE,IN_NONE');
    expect(value.get('near')).toBe('IN_A');
  });

  test('a top-level union picks among referenced schemas, which refer to others', () => {
    const type = typeOf(['shop.Paid', 'shop.Sent'], {
      'shop.Money': record('shop.Money', { cents: 'int' }),
      'shop.Paid': record('shop.Paid', { total: 'Money' }),
      'shop.Sent': record('shop.Sent', { to: 'string' }),
    });
    expect(plain(readLazily(type, hex('00 0e')))).toEqual(mapOf({ total: mapOf({ cents: 7n }) }));
    expect(plain(readLazily(type, hex('02 02 61')))).toEqual(mapOf({ to: 'a' }));
  });

  test('a name may be used before it is defined', () => {
    const later = record('Money', { cents: 'int', next: ['null', 'Money'] });
    const value = read(
      record('shop.Order', { paid: ['null', 'Money'], due: later }),
      '02 0e 00 04 00',
    );
    expect(value.get('paid')).toEqual(mapOf({ cents: 7n, next: null }));
    expect(value.get('due')).toEqual(mapOf({ cents: 2n, next: null }));
  });

  test('two references may define a type alike, but not differently', () => {
    const money = (amount, doc) => record('Money', { amount: array(['null', amount]) }, { doc });
    const withMoney = (second) => ({
      A: record('A', { money: money(decimal(9, 2), 'One') }),
      B: record('B', { money: second }),
    });
    expect(errorOf(['A', 'B'], withMoney(money(decimal(9, 2), 'Other')))).toBe('no error');
    for (const other of [money(decimal(9, 3)), money('bytes'), enumeration('Money', 'USD')]) {
      expect(errorOf(['A', 'B'], withMoney(other))).toBe(
        'in its reference B, the type Money has two different definitions, at money',
      );
    }
  });

  test.each(['__proto__', 'constructor', 'with-dash', 'größe', '"];throw 1;//'])(
    '%s is a name like any other',
    (name) => {
      const fields = [
        { name, type: enumeration(name, name) },
        { name: 'again', type: name },
      ];
      expect([...read({ type: 'record', name: 'R', fields }, '00 00')]).toEqual([
        [name, name],
        ['again', name],
      ]);
    },
  );
});

test.each([
  ['an error record', record('R', { a: 'int' }, { type: 'error' })],
  ['a null namespace', record('R', { a: 'int' }, { namespace: null })],
  ['a type inside a type', record('R', { a: { type: { type: 'int' } } })],
  ["Connect's attributes", record('R', { a: { type: 'int', 'connect.type': 'int16' } })],
  ['an invalid default', record('R', {}, { fields: [{ name: 'a', type: 'int', default: 'x' }] })],
  [
    'comments and a byte order mark',
    verbatim(`\uFEFF/* Licence */ {"type": "record", "name": "R", "doc": "a//b", // why
      "fields": [{"name": "a", "type": "int"}]}`),
  ],
])('a schema with %s is accepted', (_, schema) => {
  expect(read(schema, '02')).toEqual(mapOf({ a: 1n }));
});

test.each([
  [verbatim('{"type": "int",\n}'), /^it is not JSON: .*line 2 column 1/],
  [5, /^a type must be a name, an object or a list$/],
  [{ name: 'R' }, /^"type" is missing$/],
  ['toString', /^the type toString is not defined$/],
  [record('a.R', { f: array(map('Money')) }), /^the type a.Money is not defined, at f\[\*]\[\*]$/],
  [record('R', { f: undefined }), /^"type" is missing, at f$/],
  [record('R', { f: { type: 'map' } }), /^"values" is missing, at f\[\*]$/],
  [record('R', { f: ['null', ['int']] }), /^a union holds another union, at f$/],
  [record('R', { f: record('R', {}) }), /^the type R has two different definitions$/],
  [{ type: 'record', fields: [] }, /^the record needs a "name"$/],
  [{ type: 'record', name: 'R' }, /^the record R needs a list of "fields"$/],
  [record('R', {}, { fields: ['a'] }), /^field 1 of the record R needs a "name"$/],
  [
    record('R', {}, { fields: ['int', 'long'].map((type) => ({ name: 'a', type })) }),
    /^the record R has two fields named a$/,
  ],
  [enumeration('E', 1), /^the enum E needs a list of strings as "symbols"$/],
  [enumeration('E', 'A'.repeat(257)), /^the enum E has a symbol of more than 256 characters$/],
  [fixed(-1), /^the fixed F needs a whole number as "size"$/],
])('the error for %j names the cause and the place', (schema, message) => {
  expect(errorOf(schema)).toMatch(message);
});

describe('limits', () => {
  test.each([
    ['{"type":"array","items":', '}'],
    ['{"type":', '}'],
    ['[', ']'],
  ])('%s nested 40,000 deep is refused', (open, close) => {
    const text = `${open.repeat(40_000)}"int"${close.repeat(40_000)}`;
    expect(errorOf(verbatim(text))).toMatch(/^types nest more than 256 deep/);
  });

  test('a deeply nested default is never looked at', () => {
    const nested = `${'['.repeat(200_000)}${']'.repeat(200_000)}`;
    expect(read(verbatim(`{"type": "int", "default": ${nested}}`), '02')).toBe(1n);
  });

  test('at most 5,000 names may wait for their definitions', () => {
    const names = Array.from({ length: 5001 }, (_, index) => `N${index}`);
    expect(errorOf(names)).toBe('more than 5000 names are used before they are defined');
  });

  test('a huge name is refused, and not repeated in full', () => {
    expect(errorOf(record('R', {}, { namespace: 'n'.repeat(100_000) }))).toBe(
      `the name "${'n'.repeat(80)}…" has more than 1000 characters`,
    );
  });
});
