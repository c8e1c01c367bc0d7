import { expect, test } from 'vitest';
import { array, decimal, enumeration, fixed, logical, map, record, typeOf } from './avro.ts';

const shapeOf = (schema) => typeOf(schema).shape();
const required = (type, rest = {}) => ({ types: [type], optional: false, ...rest });
const optional = (type) => ({ types: [type], optional: true });
const fieldsOf = (object) => new Map(Object.entries(object));

test.each([
  ['long', required('int')],
  ['float', required('double')],
  ['bytes', required('string', { originalType: 'bytes' })],
  [decimal(9, 2), required('decimal')],
  [logical('int', 'date'), required('date')],
  [logical('long', 'local-timestamp-micros'), required('timestamp')],
  [logical('int', 'time-millis'), required('int', { originalType: 'time-millis' })],
  [fixed(16, { logicalType: 'uuid' }), required('string', { originalType: 'uuid' })],
  [
    { type: 'int', 'connect.name': 'io.debezium.time.Date' },
    required('int', { originalType: 'io.debezium.time.Date' }),
  ],
  [['boolean', { type: 'null' }], optional('bool')],
  [['int', 'long', 'string'], { types: ['int', 'string'], optional: false }],
  [[enumeration('E', 'A'), enumeration('F', 'B')], required('string', { symbols: ['A', 'B'] })],
  [[enumeration('E', 'A'), 'string'], required('string')],
  [array(['null', 'int']), required('list', { items: optional('int') })],
  [map('int'), required('map', { otherFields: required('int') })],
])('the shape of %j', (schema, expected) => {
  expect(shapeOf(schema)).toStrictEqual(expected);
});

test('a duration has three fields', () => {
  const { fields } = shapeOf(fixed(12, { logicalType: 'duration' }));
  const int = required('int');
  expect(fields).toEqual(fieldsOf({ months: int, days: int, milliseconds: int }));
});

test('a union of records has the fields of all, and requires those that all have', () => {
  const paid = record('Paid', { id: 'int', total: 'double' });
  const { fields } = shapeOf([paid, record('Sent', { id: 'string' })]);
  const id = { types: ['int', 'string'], optional: false };
  expect(fields).toEqual(fieldsOf({ id, total: optional('double') }));
  expect(shapeOf([paid, map('double')]).fields.get('total')).toEqual(optional('double'));
});

test('the shapes of a recursive record form a cycle', () => {
  const next = shapeOf(record('Node', { next: ['null', 'Node'] })).fields.get('next');
  expect(next.fields.get('next')).toBe(next);
});

test('a chain of 8,000 named records is described to its end', () => {
  const links = Array.from({ length: 8000 }, (_, index) => [
    `f${index}`,
    record(`R${index}`, { next: index === 0 ? 'int' : `R${index - 1}` }),
  ]);
  let shape = shapeOf(record('Root', Object.fromEntries(links))).fields.get('f7999');
  for (const _ of links) shape = shape.fields.get('next');
  expect(shape).toEqual(required('int'));
});

test('unions that merge in 2^40 ways are described near the root, and allow anything far from it', () => {
  let chain = record('R40', {});
  for (let level = 39; level > 0; level--) chain = record(`R${level}`, { a: chain, b: chain.name });
  let shape = shapeOf(record('R0', { a: ['R0', chain], b: 'R0' }));
  expect([...shape.fields.get('a').fields.keys()]).toEqual(['a', 'b']);
  while (shape.fields) shape = shape.fields.get('a');
  expect(shape).toEqual({ types: [], optional: true });
});
