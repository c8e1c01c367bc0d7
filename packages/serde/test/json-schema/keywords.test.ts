import { describe, expect, test } from 'vitest';
import { checker, DRAFTS, fits, mapOf, typeOf } from './checking.ts';

const modern = (schema) => ({ $schema: DRAFTS['2020-12'], ...schema });

describe('drafts', () => {
  test.each([
    [undefined, true],
    ['http://json-schema.org/schema#', true],
    ['https://json-schema.org/draft-07/schema', true],
    ['http://json-schema.org/draft-06/schema#', true],
    ['http://json-schema.org/draft/2019-09/schema#', false],
    [DRAFTS['2020-12'], false],
  ])('under $schema %s, the keywords beside a $ref are ignored: %s', ($schema, isIgnored) => {
    expect(fits({ $schema, $ref: '#/$defs/any', $defs: { any: {} }, maximum: 1 }, 2)).toBe(
      isIgnored,
    );
  });

  test("draft-04's exclusive bounds are flags, and draft-03 is refused by name", () => {
    const schema = { $schema: DRAFTS[4], minimum: 1, exclusiveMinimum: true };
    expect([fits(schema, 1), fits(schema, 2)]).toEqual([false, true]);
    expect(() => typeOf({ $schema: 'http://json-schema.org/draft-03/schema#' })).toThrow(
      'is draft-03',
    );
  });

  test("a vendor's keywords and all formats are ignored", () => {
    const vendor = { 'connect.index': 0, $async: true, nullable: true, discriminator: 1, id: 7 };
    const findFault = checker({ ...vendor, firstHook: 0, type: 'string', format: 'date-time' });
    expect(findFault('"noon"')).toBeUndefined();
    expect(findFault(null)).toBe('it must be a string (type)');
  });

  test.each([
    ['{', 'it is not JSON'],
    ['7', '# must be a schema'],
    [{ properties: { a: { type: 'text' } } }, '#/properties/a/type must be one of null, boolean'],
    [{ properties: { a: { required: true } } }, '#/properties/a/required must be a list of names'],
    [{ multipleOf: 0 }, '#/multipleOf must be greater than 0'],
    [{ pattern: '(' }, '#/pattern is not a regular expression: Unterminated group'],
    [{ pattern: '[\\A-Z]' }, '#/pattern is not a regular expression: Invalid escape'],
    [modern({ items: [{}] }), '#/items must be a schema'],
  ])('%j is refused with its place', (schema, message) => {
    expect(() => typeOf(schema)).toThrow(message);
  });
});

test('the schemas that Kafka Connect and Jackson write are read as they are', () => {
  const nullable = (schema) => ({ oneOf: [{ type: 'null', title: 'Not included' }, schema] });
  const findFault = checker({
    $schema: DRAFTS[7],
    type: 'object',
    additionalProperties: false,
    properties: {
      id: { 'connect.index': 0, ...nullable({ type: 'integer', 'connect.type': 'int64' }) },
      cost: { type: 'number', 'connect.type': 'bytes', 'connect.parameters': { scale: '2' } },
      buyer: nullable({ $ref: '#/definitions/Buyer' }),
    },
    definitions: { Buyer: { type: 'object', existingJavaType: 'shop.Buyer', required: ['name'] } },
  });
  const records = [{ id: null, cost: 1.5, buyer: { name: 'a' } }, { id: '1' }, { buyer: {} }];
  expect(records.map(findFault)).toEqual([
    undefined,
    'id must be an integer (type)',
    'buyer.name is missing (required)',
  ]);
});

describe('references', () => {
  test('are found by name, by $id and by relative URL, each in its own draft', () => {
    const properties = {
      a: { $ref: 'money.json#/definitions/cents' },
      b: { $ref: 'urn:pair' },
      c: { $ref: '../schemas/money.json#/definitions/cents' },
    };
    const findFault = checker(
      { $id: 'https://example.com/schemas/order.json', properties },
      {
        'money.json': { definitions: { cents: { type: 'integer' } } },
        pair: modern({ $id: 'urn:pair', prefixItems: [{ $ref: 'money.json#/definitions/cents' }] }),
      },
    );
    expect([{ a: 1, b: [1], c: 1 }, { a: 0.5 }, { b: ['1'] }, { c: '' }].map(findFault)).toEqual([
      undefined,
      'a must be an integer (type)',
      'b[0] must be an integer (type)',
      'c must be an integer (type)',
    ]);
  });

  test.each(['https://example.com/a.json', 'file:///a.json', '#/missing', '#/constructor'])(
    '%s is not looked for anywhere else',
    ($ref) => {
      expect(() => typeOf({ $ref })).toThrow('neither in the schema nor among its references');
    },
  );

  test.each(Object.values(DRAFTS))('%s is known without being listed', ($ref) => {
    const findFault = checker({ properties: { payload: { $ref } } });
    expect(findFault({ payload: { properties: { a: { minLength: 1 } } } })).toBeUndefined();
    expect(findFault({ payload: { properties: { secret: { minLength: -1 } } } })).toBe(
      'payload.properties.*.minLength must be at least 0 (minimum)',
    );
  });

  test.each([
    ['2020-12', { $dynamicAnchor: 'node' }, { $dynamicRef: '#node' }],
    ['2019-09', { $recursiveAnchor: true }, { $recursiveRef: '#' }],
  ])("in %s, a schema can extend another's recursion", (draft, anchor, ref) => {
    const tree = { ...anchor, properties: { child: ref } };
    const strict = { $schema: DRAFTS[draft], ...anchor, $ref: 'tree', required: ['id'] };
    expect(checker(strict, { tree })({ id: 1, child: {} })).toBe('child.id is missing (required)');
  });
});

test.each([
  ['{"multipleOf":0.01}', '19.99', true],
  ['{"multipleOf":0.01}', '19.991', false],
  ['{"multipleOf":0.01}', '19.9900000000000000001', false],
  ['{"multipleOf":0.0625}', '1e999999999', true],
  ['{"multipleOf":3}', '1e999999999', false],
  ['{"multipleOf":2}', '9007199254740993', false],
  ['{"maximum":9007199254740992}', '9007199254740993', false],
  ['{"maximum":9223372036854775807}', '9223372036854775807', true],
  ['{"maximum":9223372036854775807}', '9223372036854775808', false],
  ['{"minimum":-9223372036854775808}', '-9223372036854775809', false],
  ['{"exclusiveMinimum":0}', '1e-400', true],
  ['{"exclusiveMinimum":0}', '1e-99999999999999999999', true],
  ['{"type":"integer"}', '1.0', true],
  ['{"type":"integer"}', '1e400', true],
  ['{"type":"integer"}', '9007199254740993.5', false],
  ['{"const":9007199254740993}', '9007199254740992', false],
  ['{"enum":[{"a":100,"b":0}]}', '{"b":-0,"a":1.0000000000000000e2}', true],
  ['{"uniqueItems":true}', '[9007199254740993,9007199254740992]', true],
  ['{"uniqueItems":true}', '[1e20,100000000000000000000]', false],
  ['{"uniqueItems":true}', '[[],{},"[]",0,false]', true],
  ['{"const":"1e400: \\"x"}', '"1e400: \\"x"', true],
])('numbers are exact: %s with %s gives %s', (schema, record, isValid) => {
  expect(fits(schema, record)).toBe(isValid);
});

test.each(['{"a":"x","a":1}', '{"a":1,"\\u0061":"x"}', '{"b":[{"c":1,"c":1}]}'])(
  'a repeated key is a fault: %s',
  (record) => {
    const findFault = checker({ properties: { a: { type: 'integer' } } });
    expect(findFault(record)).toBe('an object in it holds a key twice');
  },
);

test.each(['__proto__', 'constructor', 'toString', '");throw 1;//', '${x}`\\\n\u2028', 'a/b~0'])(
  'a property may be named %j',
  (name) => {
    const key = JSON.stringify(name);
    const schema = `{"properties":{${key}:{"type":"integer"}},"required":[${key}],"additionalProperties":false}`;
    const records = [`{${key}:1}`, `{${key}:"1"}`, '{}'];
    expect(records.map((record) => fits(schema, record))).toEqual([true, false, false]);
    expect(fits(modern({ anyOf: [{}], unevaluatedProperties: false }), records[0])).toBe(false);
  },
);

test('a __proto__ key is a key like any other, in a record and in a schema', () => {
  const record = '{"__proto__":{"a":1}}';
  expect(fits({ required: ['a'] }, record)).toBe(false);
  expect(fits({ additionalProperties: false }, record)).toBe(false);
  expect(fits({ const: {} }, record)).toBe(false);
  expect(fits(`{"const":${record}}`, record)).toBe(true);
  expect(fits('{"__proto__":{"type":"string"}}', 1)).toBe(true);
});

test('an empty array contains nothing, wherever it stands', () => {
  expect(fits(modern({ prefixItems: [{ type: 'null' }], contains: { const: 1 } }), [])).toBe(false);
  expect(fits({ items: { contains: { const: 1 } } }, [[1], []])).toBe(false);
});

test('only the subschemas that a value fits evaluate its parts', () => {
  const objects = modern({
    if: { properties: { a: { const: 1 } } },
    anyOf: [{ properties: { b: { type: 'string' } } }, { patternProperties: { '^c': true } }],
    unevaluatedProperties: false,
  });
  const records = [{ a: 1, b: '', c1: 0 }, { a: 2 }, { b: 1 }];
  expect(records.map((record) => fits(objects, record))).toEqual([true, false, false]);
  const lists = modern({
    prefixItems: [true],
    contains: { type: 'string' },
    unevaluatedItems: false,
  });
  expect([fits(lists, [1, 'a', 'b']), fits(lists, [1, 'a', 2])]).toEqual([true, false]);
});

test.each([
  ['^(?=.*\\d)(?!admin)\\w+$', 'user1', 'admin1'],
  ['^\\u00e9\\_\\-\\p{L}$', 'é_-ж', 'é_-1'],
  ['^[\\w-.]+$', 'a-b.c', 'a b'],
  ['(?i)\\Ausd\\Z', 'USD', 'USDT'],
  ['^a{1001}$', 'a'.repeat(1001), 'a'],
  ['^(?i)[a-c]+$', 'aBc', 'aBd'],
  ['(?s)^(?P<all>.+)$', 'a\nb', ''],
  ['b', 'abc', 'a'],
])('the pattern %s is checked', (pattern, good, bad) => {
  expect([good, bad].map((text) => fits({ pattern }, JSON.stringify(text)))).toEqual([true, false]);
});

describe('a fault names the place and the keyword, and nothing of the record', () => {
  const line = { properties: { price: { minimum: 0 } }, required: ['price'] };
  const findFault = checker({
    definitions: { line },
    properties: {
      lines: { items: { $ref: '#/definitions/line' } },
      byName: { additionalProperties: { $ref: '#/definitions/line' } },
      byPattern: { patternProperties: { '': { type: 'null' } } },
      closed: { additionalProperties: false },
      named: { propertyNames: { maxLength: 1 } },
      nullable: { oneOf: [{ type: 'null' }, { type: 'object', ...line }] },
      either: { anyOf: [{ type: 'integer' }, { additionalProperties: false, type: 'object' }] },
      wide: { properties: mapOf(100, (index) => [`p${index}`, { enum: ['a'] }]) },
      fixed: { const: { secret: 1 } },
      rest: modern({ $id: 'urn:rest', unevaluatedProperties: { type: 'null' } }),
      'a.b\n': false,
      properties: { properties: { items: { additionalProperties: { type: 'null' } } } },
    },
  });

  test.each([
    [{ lines: [{ price: 1 }, { price: -7 }] }, 'lines[1].price must be at least 0 (minimum)'],
    [{ byName: { secret: {} } }, 'byName.*.price is missing (required)'],
    [{ byName: { price: { price: -7 } } }, 'byName.*.price must be at least 0 (minimum)'],
    [{ byPattern: { 'secret/1': 1 } }, 'byPattern.* must be null (type)'],
    [
      { closed: { secret: 1 } },
      'closed has a property that the schema does not declare (additionalProperties)',
    ],
    [{ named: { secret: 1 } }, 'named has a property whose name is not allowed (propertyNames)'],
    [{ nullable: { price: -7 } }, 'nullable.price must be at least 0 (minimum)'],
    [{ either: { secret: 1 } }, 'either fits none of the alternatives (anyOf)'],
    [
      { wide: { p99: 'secret' } },
      'wide.p99 must be one of the values that the schema lists (enum)',
    ],
    [{ fixed: { secret: 2 } }, 'fixed must be the value that the schema gives (const)'],
    [
      { rest: { secret: 1 } },
      'rest has a further property that the schema does not allow (unevaluatedProperties)',
    ],
    [{ 'a.b\n': 1 }, '["a.b\\n"] is not allowed (false schema)'],
    [{ properties: { items: { secret: 1 } } }, 'properties.items.* must be null (type)'],
  ])('%j', (record, fault) => {
    expect(findFault(record)).toBe(fault);
  });
});
