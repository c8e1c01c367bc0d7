import { describe, expect, test } from 'vitest';
import { SchemaError } from '../../src/index.ts';
import { group, lengthField, varintField } from './bytes.ts';
import { proto3, protobuf, read } from './reading.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1)).join('\n');

function errorOf(text, references?) {
  try {
    protobuf(text, references);
  } catch (error) {
    if (error instanceof SchemaError) return error.message;
    throw error;
  }
  return 'no error';
}

describe('schemas as people write them', () => {
  test('imports are resolved through references, each file with its own syntax', () => {
    const schema = protobuf(
      `syntax = "proto3"; package shop.orders;
      import "common/money.proto"; import "google/protobuf/timestamp.proto";
      message Order { common.Money total = 1; .google.protobuf.Timestamp at = 2; }`,
      [
        { name: 'currency.proto', text: 'package iso; enum Currency { EUR = 978; }' },
        {
          name: 'common/money.proto',
          text: `package shop.common; import public "currency.proto";
          message Money { optional iso.Currency currency = 1; optional int64 cents = 2; }`,
        },
      ],
    );
    expect(read(schema, lengthField(1, varintField(1, 978)), lengthField(2))).toBe(
      '{"total":{"currency":"EUR","cents":null},"at":"1970-01-01T00:00:00Z"}',
    );
  });

  test('options, services, extensions and comments change nothing, and their imports may be missing', () => {
    const text = `\ufeff/* A header; with { signs } */ syntax = 'proto3';// no space\r
      import "buf/validate/validate.proto"; import "confluent/meta.proto"; import "options.proto";
      option java_package = "a;b"; option (file) = { a: <b: -inf> [x.y]: [{ c: 1.5f }] };
      extend google.protobuf.FieldOptions { string mine = 5000; }
      service Shop { rpc Buy (M) returns (M) { option (http) = { get: "/v1/{id}" }; } }
      message M {
        option (buf.validate.message).cel = { expression: "a == ']' // }" };;
        reserved 2, 9 to max; reserved "old";
        string service = 1 [(buf.validate.field).string = { in: ["a", "b"] }, json_name = "x"];
        map<string,M>option=3[(confluent.field_meta).tags="PII"];
      };`;
    const options = 'message Unused { optional google.protobuf.FileOptions a = 1; }';
    const schema = protobuf(text, [{ name: 'options.proto', text: options }]);
    expect(read(schema, lengthField(1, 'a'))).toBe('{"service":"a","option":{}}');
  });

  test('a field may be named after its nested type, and a group is named in lower case', () => {
    const schema = protobuf(`message M {
      optional Item item = 1; message Item { optional int32 a = 1; }
      optional group LineItem = 2 { oneof o { int32 b = 1; } } }`);
    const one = varintField(1, 1);
    expect(read(schema, lengthField(1, one), group(2, one))).toBe(
      '{"item":{"a":1},"lineitem":{"b":1}}',
    );
  });

  test('a group may be a member of a oneof', () => {
    const schema = protobuf(`message M {
      oneof o { int32 a = 1; group G = 2 { optional int32 x = 1; } int32 b = 3; }
      optional int32 c = 4; }`);
    const [a, g, b, c] = [
      varintField(1, 1),
      group(2, varintField(1, 2)),
      varintField(3, 3),
      varintField(4, 4),
    ];
    expect(read(schema, c, a, g)).toBe('{"a":null,"g":{"x":2},"b":null,"c":4}');
    expect(read(schema, g, b, c)).toBe('{"a":null,"g":null,"b":3,"c":4}');
  });

  test('the types of descriptor.proto and type.proto may be fields', () => {
    const schema =
      proto3(`import "google/protobuf/descriptor.proto"; import "google/protobuf/type.proto";
      message M {
        google.protobuf.FieldDescriptorProto.Type type = 1;
        google.protobuf.UninterpretedOption.NamePart part = 2;
        google.protobuf.EnumValue value = 3; }`);
    const part = lengthField(2, lengthField(1, 'a'), varintField(2, 1));
    expect(read(schema, varintField(1, 9), part, lengthField(3))).toBe(
      '{"type":"TYPE_STRING","part":{"name_part":"a","is_extension":true},"value":{"name":"","number":0,"options":[]}}',
    );
    expect(read(schema, lengthField(2))).toBe('it lacks the required field part.name_part');
  });

  test("an edition's features hold for the file, unless a field has its own", () => {
    const schema = protobuf(`edition = "2024"; option features = { field_presence: IMPLICIT };
      package shop; export message M {
        int32 a = 1; int32 b = 2 [features.field_presence = EXPLICIT];
        map<string, string> c = 3 [features.utf8_validation = NONE]; }`);
    const entry = lengthField(3, lengthField(2, [0xff]));
    expect(read(schema, entry)).toBe('{"a":0,"b":null,"c":{"":"\ufffd"}}');
  });

  test("names that JavaScript's objects have are plain names", () => {
    const schema = proto3(`option (__proto__).polluted = 1; option features.__proto__.polluted = 1;
      message constructor { prototype toString = 1; }
      enum prototype { valueOf = 0; hasOwnProperty = 1; }`);
    expect(read(schema)).toBe('{"toString":"valueOf"}');
    expect({}.polluted).toBeUndefined();
  });
});

test('a shape says what a rule will see', () => {
  const { fields } = proto3(`message M {
    int32 count = 1; optional bytes blob = 2; repeated E kinds = 3; map<int32, double> rates = 4;
    google.protobuf.Timestamp at = 5; M next = 6; enum E { A = 0; B = 1; } }`)
    .recordType()
    .shape();
  const { next, ...others } = Object.fromEntries(fields);
  const present = (type, more = {}) => ({ types: [type], optional: false, ...more });
  expect(others).toEqual({
    count: present('int'),
    blob: { types: ['string'], optional: true, originalType: 'bytes' },
    kinds: present('list', { items: present('string', { symbols: ['A', 'B'] }) }),
    rates: present('map', { otherFields: present('double') }),
    at: { types: ['timestamp'], optional: true },
  });
  expect(next.fields).toBe(fields);
});

describe('schemas that cannot be used', () => {
  test.each([
    ['', 'it declares no message'],
    ['message M {\n optional int32 a = 1\n}', 'a semicolon is missing (line 2)'],
    ['/*\n*/ message M {\n int32 a = 1;\n}', "illegal token 'int32' (line 3)"],
    ['message M {\n optional int32 a = 1;', 'the text ends inside M (line 2)'],
    ['\nimport "a;\nimport "b";', 'a string has no end (line 2)'],
    ['syntax = "proto4";', 'the syntax must be proto2, proto3 or an edition (line 1)'],
    ['message M {\n\n optional Mony a = 1; }', 'M.a has the unknown type Mony (line 3)'],
    [
      'import "/etc/money.proto"; message M { optional Money a = 1; }',
      "M.a has the unknown type Money (line 1); these imports are not among the schema's references: /etc/money.proto",
    ],
    ['message M { optional bool a = 1; optional bool b = 1; }', 'duplicate id 1 in Type M'],
    ['message M { optional bool a = 0; }', 'M.a has a number outside 1 to 536870911'],
    ['message M { optional bool __proto__ = 1; }', 'the name __proto__ is not supported (line 1)'],
    ['message M { map<double, bool> a = 1; }', 'the map entry M.AEntry must have a key that is'],
    ['message M { optional E a = 1; } enum E {}', 'E has no values'],
    ['oneof o { bool a = 1; }', 'a oneof must have a name, and be directly inside a message'],
    [
      'Ig8KAU0=',
      'it is neither .proto text nor a descriptor in base64: it ends inside messages[0]',
    ],
  ])('%j', (text, message) => {
    expect(errorOf(text)).toContain(message);
  });

  test('an error in an import names it', () => {
    expect(errorOf('message M {}', [{ name: 'a.proto', text: '\nmessage {}' }])).toBe(
      "in its import a.proto, illegal type name '{' (line 2)",
    );
  });
});

describe('limits', () => {
  const fields = (count) => times(count, (at) => `optional bool f${at} = ${at};`);
  const nestedDescriptor = (depth) =>
    depth === 0 ? [] : lengthField(3, lengthField(1, 'M'), nestedDescriptor(depth - 1));
  const descriptor = (...parts) => lengthField(4, lengthField(1, 'M'), ...parts).toString('base64');

  test.each([
    ['a wide message', `message M { ${fields(30_000)} }`, 'M has too many fields'],
    [
      'many wide messages',
      times(30, (at) => `message M${at} { ${fields(1000)} }`),
      'M5 has too many',
    ],
    ['many messages', times(50_000, (at) => `message M${at} {}`), 'more than 5000 messages'],
    ['deep messages', 'message M {'.repeat(90_000), 'longer than 500 characters'],
    ['deep options', `option (a) = ${'{a'.repeat(400_000)}`, 'the text ends inside a statement'],
    ['a long name', `message ${'M'.repeat(1e6)} {}`, 'a statement is longer than 1000'],
    [
      'a long symbol',
      `message M { optional E e = 1; } enum E { ${'A'.repeat(257)} = 0; }`,
      'E has a value of more than 256',
    ],
    ['open strings', '"\\'.repeat(500_000), 'a string has no end'],
    ['open comments', '/* '.repeat(300_000), 'it declares no message'],
    ['a deep descriptor', descriptor(nestedDescriptor(200)), 'nests more than 100 deep'],
    ['a wide descriptor', descriptor(Buffer.alloc(7e5, nestedDescriptor(1))), 'more than 5000'],
  ])('%s', (_, text, message) => {
    expect(errorOf(text)).toContain(message);
  });

  test('a chain of 4,000 types is linked and has a shape', () => {
    const chain = times(4000, (at) => `message M${at} { M${at + 1} next = 1; }`);
    let shape = proto3(`${chain} message M4001 {}`).recordType().shape();
    let length = 0;
    for (; shape.fields.has('next'); shape = shape.fields.get('next')) length++;
    expect(length).toBe(4000);
  });
});
