/** Without its bound, each of these would run for hours or overflow the stack. */
import { describe, expect, test } from 'vitest';
import { unitsLeft } from '../../src/json-schema/budget.ts';
import { checker, DRAFTS, fits, listOf, mapOf, textOf, typeOf } from './checking.ts';

const TOO_MUCH_WORK = 'it counts as bad, because checking it takes more work than its size allows';

function doubling(keyword, leaf) {
  const next = (level) => ({ $ref: `#/definitions/${level + 1}` });
  const levels = mapOf(60, (level) => [level, { [keyword]: [next(level), next(level)] }]);
  return { $ref: '#/definitions/0', definitions: { ...levels, 60: leaf } };
}

test.each([
  ['anyOf', false],
  ['allOf', true],
  ['oneOf', { type: 'object' }],
])('an exponential tree of %s meets the budget', (keyword, leaf) => {
  expect(checker(doubling(keyword, leaf))({})).toBe(TOO_MUCH_WORK);
});

test('a loop of $refs ends, and spoils no later record', () => {
  const findFault = checker({ properties: { a: { $ref: '#/properties/a' } } });
  expect(findFault({ a: 1 })).toBe(
    "it counts as bad, because the schema's $refs nest too deeply, or never end",
  );
  expect(findFault({ b: 1 })).toBeUndefined();
});

test('the deepest record fits a recursive schema, and its fault is short', () => {
  const findFault = checker({ type: 'array', items: { $ref: '#' } });
  const nested = (inner) => '['.repeat(999) + inner + ']'.repeat(999);
  expect(findFault(nested('[]'))).toBeUndefined();
  expect(findFault(nested('1')).length).toBeLessThan(100);
});

test('unevaluatedProperties does not double the work at each level', () => {
  const anyOf = [{ properties: { next: { $ref: '#' } } }];
  const schema = { $schema: DRAFTS['2020-12'], anyOf, unevaluatedProperties: false };
  expect(fits(schema, `${'{"next":'.repeat(60)}{}${'}'.repeat(60)}`)).toBe(true);
});

test('a pattern that would backtrack gets its answer from RE2, or else meets the budget', () => {
  const record = `"${'a'.repeat(5000)}!"`;
  expect(checker({ pattern: '^(a+)+$' })(record)).toContain('(pattern)');
  expect(checker({ pattern: '^(?=a)(a+)+$' })(record)).toBe(TOO_MUCH_WORK);
  expect(checker({ patternProperties: { '^(a+)+$': false } })(`{${record}:1}`)).toBeUndefined();
});

describe('a realistic record takes less than half of its budget', () => {
  const event = (kind) => ({
    type: 'object',
    required: ['id', 'kind', 'amount'],
    additionalProperties: false,
    properties: {
      id: { type: 'string', pattern: '^[0-9a-f]{8}(-[0-9a-f]{4}){3}$' },
      kind: { const: `event.${kind}` },
      currency: { enum: ['EUR', 'USD'] },
      amount: { type: 'number', minimum: 0, multipleOf: 0.01 },
    },
  });
  const events = listOf(2000, (index) => ({
    id: '0123abcd-0123-4567-89ab',
    kind: `event.${index % 200}`,
    currency: 'EUR',
    amount: index / 100,
  }));
  const base64 = '^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$';

  test.each([
    ['events of 200 kinds', { uniqueItems: true, items: { oneOf: listOf(200, event) } }, events],
    ['base64', { pattern: base64 }, `"${'QUJD'.repeat(125_000)}"`],
    ['lines of text', { pattern: '^(.|\\n)*$' }, `"${'a line\\n'.repeat(20_000)}"`],
    ['a search', { not: { pattern: '.*secret.*' } }, `"${'a'.repeat(100_000)}"`],
    ['bounded text', { items: { pattern: '^.{0,1000}$' } }, listOf(100, () => 'a'.repeat(1000))],
    ['doubles', { items: { maximum: 1 } }, listOf(10_000, (index) => 1 / (index + 1))],
  ])('%s', (_, schema, record) => {
    expect(checker(schema)(record)).toBeUndefined();
    expect(unitsLeft()).toBeGreaterThan((250_000 + 24 * textOf(record).length) / 2);
  });
});

test.each([
  ['listing keys', { minProperties: 1 }, mapOf(1000, (index) => [`k${index}`, 0])],
  ['comparing items', { uniqueItems: true }, listOf(1000, (index) => [index])],
  ['counting characters', { minLength: 9000 }, `"${'a'.repeat(10_000)}"`],
  ['matching', { pattern: '^a*$' }, `"${'a'.repeat(10_000)}"`],
  ['dividing', { multipleOf: 1 }, '1'.repeat(1000)],
])('%s is charged by the size of the value', (_, schema, record) => {
  expect(fits(schema, record)).toBe(true);
  expect(checker({ allOf: listOf(200, () => schema) })(record)).toBe(TOO_MUCH_WORK);
});

test('a schema with as many subschemas as are allowed checks them all', () => {
  const properties = mapOf(9998, (index) => [`p${index}`, { type: 'null' }]);
  const findFault = checker({ properties, additionalProperties: false });
  expect(findFault({ p0: null, p9997: null })).toBeUndefined();
  expect(findFault({ p9997: 1 })).toBe('p9997 must be null (type)');
  expect(findFault({ p9998: null })).toContain('(additionalProperties)');
});

test('long lists of alternatives keep their meaning', () => {
  const choices = listOf(200, (index) => ({ const: index }));
  for (const schema of [{ anyOf: choices }, { oneOf: choices }]) {
    expect([0, 199, 200].map((record) => fits(schema, record))).toEqual([true, true, false]);
  }
});

test.each([
  ['more than 10000 subschemas', { allOf: listOf(10_000, () => ({})) }],
  ['nested deeper than 200 levels', `${'{"not":'.repeat(50_000)}{}${'}'.repeat(50_000)}`],
  ['more than 4096 characters', { pattern: 'a'.repeat(4097) }],
  ['to read quickly', { allOf: listOf(20, (at) => ({ pattern: `${at}`.padEnd(4000, 'a') })) }],
])('a schema is refused: %s', (message, schema) => {
  expect(() => typeOf(schema)).toThrow(message);
});

test('a shape that multiplies out exponentially keeps its fields', () => {
  const either = (at) => ({ anyOf: [{ required: [`a${at}`] }, { required: [`b${at}`] }] });
  const shape = typeOf({
    properties: { id: { type: 'integer' } },
    allOf: listOf(60, either),
  }).shape();
  expect(shape.fields.get('id')).toMatchObject({ types: ['int'], optional: true });
});
