/** Without its bound, each of these would run for hours or overflow the stack. */
import { expect, test } from 'vitest';
import { checker, DRAFTS, fits, listOf, mapOf, typeOf } from './checking.ts';

const TOO_MUCH_WORK = 'checking it takes more work than its size allows';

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
  expect(findFault({ a: 1 })).toBe("the schema's $refs nest too deeply, or never end");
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

test('large records that take linear work fit the budget', () => {
  const objects = listOf(20_000, (id) => ({ id }));
  const findFault = checker({ uniqueItems: true, contains: { const: { id: 19_999 } } });
  expect(findFault(objects)).toBeUndefined();
  expect(findFault([...objects, { id: 0 }])).toContain('(uniqueItems)');
  expect(
    fits(
      { items: { pattern: '^.{0,1000}$' } },
      listOf(50, () => 'a'.repeat(1000)),
    ),
  ).toBe(true);
  expect(fits({ pattern: '^((?!b).)*$' }, `"${'a'.repeat(50_000)}"`)).toBe(true);
  expect(
    fits(
      { items: { multipleOf: 0.5 } },
      listOf(20_000, () => 1),
    ),
  ).toBe(true);
});

test('a schema with as many subschemas as are allowed checks them all', () => {
  const properties = mapOf(4998, (index) => [`p${index}`, { type: 'null' }]);
  const findFault = checker({ properties, additionalProperties: false });
  expect(findFault({ p0: null, p4997: null })).toBeUndefined();
  expect(findFault({ p4997: 1 })).toBe('p4997 must be null (type)');
  expect(findFault({ p4998: null })).toContain('(additionalProperties)');
});

test('long lists of alternatives keep their meaning', () => {
  const choices = listOf(200, (index) => ({ const: index }));
  for (const schema of [{ anyOf: choices }, { oneOf: choices }]) {
    expect([0, 199, 200].map((record) => fits(schema, record))).toEqual([true, true, false]);
  }
});

test.each([
  ['more than 5000 subschemas', { allOf: listOf(5000, () => ({})) }],
  ['more than 1000 oneOf entries', { oneOf: listOf(1001, () => ({})) }],
  ['more than 256 prefixItems entries', { items: listOf(257, () => ({})) }],
  ['more than 64 patternProperties', { patternProperties: mapOf(65, (at) => [`^${at}`, {}]) }],
  ['nested deeper than 200 levels', `${'{"not":'.repeat(50_000)}{}${'}'.repeat(50_000)}`],
  ['more than 4096 characters', { pattern: 'a'.repeat(4097) }],
  ['past 32768 characters', { allOf: listOf(9, (at) => ({ pattern: `${at}`.repeat(4000) })) }],
  ['is too large', { pattern: `(?i)${'[a-\\x{10fff}]'.repeat(300)}` }],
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
