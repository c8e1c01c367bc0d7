import { describe, expect, test } from 'vitest';
import { fixed, group, lengthField, tag, varint, varintField } from './bytes.ts';
import { proto3, protobuf, read } from './reading.ts';

describe('values', () => {
  test.each([
    ['int32', varintField(1, -1), '-1'],
    ['int32', varintField(1, 2n ** 32n + 5n), '5'],
    ['uint32', varintField(1, -1), '4294967295'],
    ['sint32', varintField(1, 3), '-2'],
    ['int64', varintField(1, 2n ** 63n - 1n), '9223372036854775807'],
    ['uint64', varintField(1, -1), '18446744073709551615'],
    ['sint64', varintField(1, -1), '-9223372036854775808'],
    ['bool', varintField(1, 2n ** 40n), 'true'],
    ['float', [...tag(1, 5), ...fixed(0x3dcccccdn, 4)], '0.1'],
    ['bytes', lengthField(1, [0xff, 0]), '"/wA="'],
    ['Color', varintField(1, 1), '"RED"'],
    ['Color', varintField(1, 7), '7'],
  ])('%s', (type, bytes, json) => {
    const color = 'enum Color { option allow_alias = true; NONE = 0; RED = 1; CRIMSON = 1; }';
    expect(read(proto3(`message M { ${type} a = 1; } ${color}`), bytes)).toBe(`{"a":${json}}`);
  });

  test('an unset field is its default without presence, and null with it', () => {
    const schema = proto3(`message M {
      int32 a = 1; string b = 2; E c = 3; repeated int32 d = 4; map<string, int32> e = 5;
      optional int32 f = 6; M g = 7; oneof choice { bool h = 8; } enum E { FIRST = 0; } }`);
    expect(read(schema)).toBe(
      '{"a":0,"b":"","c":"FIRST","d":[],"e":{},"f":null,"g":null,"h":null}',
    );
    expect(read(protobuf('message M { optional int32 a = 1 [default = 5]; }'))).toBe('{"a":null}');
  });

  test('a known field with the wrong wire type is an unknown field', () => {
    const schema = proto3('message M { int64 cost = 1; string team = 2; }');
    const wrong = [lengthField(1, [9]), varintField(2, 5), group(1, varintField(1, 3))];
    expect(read(schema, ...wrong)).toBe('{"cost":0,"team":""}');
    expect(read(schema, varintField(1, 4), ...wrong)).toBe('{"cost":4,"team":""}');
  });

  test('the parts of a message merge, unless another member of its oneof comes between', () => {
    const schema = proto3(`message M { oneof o { P p = 1; int32 q = 2; } }
      message P { int32 a = 1; repeated int32 b = 2; }`);
    const first = lengthField(1, varintField(1, 5), varintField(2, 1));
    const second = lengthField(1, lengthField(2, [2, 3]));
    expect(read(schema, first, second)).toBe('{"p":{"a":5,"b":[1,2,3]},"q":null}');
    expect(read(schema, first, varintField(2, 0), second)).toBe('{"p":{"a":0,"b":[2,3]},"q":null}');
  });

  test("a map's last entry for a key wins, and an entry may lack either half or hold more", () => {
    const schema = proto3('message M { map<uint64, string> m = 1; }');
    const entries = [
      lengthField(1, varintField(1, -1), lengthField(2, 'old')),
      lengthField(1, lengthField(2, 'no key'), varintField(3, 1)),
      lengthField(1, varintField(1, -1)),
    ];
    expect(read(schema, ...entries)).toBe('{"m":{"18446744073709551615":"","0":"no key"}}');
  });

  test('a number outside a closed enum is an unknown field', () => {
    const schema = protobuf(`enum E { A = 1; }
      message M { optional E one = 1; repeated E list = 2; map<int32, E> by = 3; }`);
    const entry = lengthField(3, varintField(1, 1), varintField(2, 9));
    const fields = [varintField(1, 1), varintField(1, 9), lengthField(2, [9, 1]), entry];
    expect(read(schema, ...fields)).toBe('{"one":"A","list":["A"],"by":{}}');
  });

  test('a member of a oneof that is not wanted still clears the one before it', () => {
    const schema = proto3('message M { oneof o { int32 a = 1; int32 b = 2; } }');
    const root = schema.recordType().read(Buffer.from([8, 1, 16, 1]), 0, 4);
    expect([...root.entries(new Set(['a']))]).toEqual([['a', null]]);
  });

  test('only the wanted fields and keys are given', () => {
    const schema = proto3('message M { int32 a = 1; map<string, int32> m = 2; }');
    const bytes = Buffer.concat(['x', 'y'].map((key) => lengthField(2, lengthField(1, key))));
    const root = schema.recordType().read(bytes, 0, bytes.length);
    const [[name, map], ...others] = root.entries(new Set(['m']));
    expect([name, others]).toEqual(['m', []]);
    expect([...map.entries(new Set(['y']))]).toEqual([['y', 0n]]);
  });
});

describe('well-known types', () => {
  const numbers = (...values) => values.map((value, at) => varintField(at + 1, value));
  const entry = (key, value) => lengthField(1, lengthField(1, key), lengthField(2, value));
  const list = lengthField(6, lengthField(1, varintField(4, 1)), lengthField(1, varintField(1, 0)));

  test.each([
    ['google.protobuf.Timestamp', numbers(1725148800, 5e8), '"2024-09-01T00:00:00.5Z"'],
    ['google.protobuf.Timestamp', [], '"1970-01-01T00:00:00Z"'],
    ['google.protobuf.Timestamp', numbers(1, -1), '{"seconds":1,"nanos":-1}'],
    ['google.protobuf.Duration', numbers(90), '"90s"'],
    ['google.protobuf.Duration', numbers(0, -5e8), '"-0.500s"'],
    ['google.protobuf.Duration', numbers(1, -1), '{"seconds":1,"nanos":-1}'],
    ['google.protobuf.Int32Value', [], '0'],
    ['google.protobuf.BoolValue', [], 'false'],
    ['google.protobuf.StringValue', [lengthField(1, 'a')], '"a"'],
    ['google.protobuf.Struct', [entry('a', list), entry('b', [])], '{"a":[true,null],"b":null}'],
    ['google.protobuf.FieldMask', [lengthField(1, 'a.b_c'), lengthField(1, 'd')], '"a.b_c,d"'],
    [
      'google.protobuf.Any',
      [lengthField(1, 'x/y'), lengthField(2, [1])],
      '{"type_url":"x/y","value":"AQ=="}',
    ],
    ['google.protobuf.Empty', [], '{}'],
    ['google.type.Date', numbers(2024, 2, 29), '"2024-02-29"'],
    ['google.type.Date', numbers(24, 1, 1), '"0024-01-01"'],
    ['google.type.Date', numbers(2023, 2, 29), '{"year":2023,"month":2,"day":29}'],
    ['google.type.Date', numbers(0, 5, 1), '{"year":0,"month":5,"day":1}'],
    ['google.type.Decimal', [lengthField(1, '19.990')], '19.990'],
    ['google.type.Decimal', [lengthField(1, '+007.E2')], '7e2'],
    ['google.type.Decimal', [lengthField(1, '-.5')], '-0.5'],
    ['google.type.Decimal', [], '0'],
    ['google.type.Decimal', [lengthField(1, '1,5')], '{"value":"1,5"}'],
    ['confluent.type.Decimal', [lengthField(1, [0xff]), varintField(3, 2)], '-0.01'],
    ['confluent.type.Decimal', [], '0'],
    [
      'google.type.Money',
      [varintField(2, 3), varintField(3, 5e8)],
      '{"currency_code":"","units":3,"nanos":500000000}',
    ],
  ])('%s %#', (type, fields, json) => {
    const schema = proto3(`message M { ${type} a = 1; }`);
    expect(read(schema, lengthField(1, ...fields))).toBe(`{"a":${json}}`);
  });

  test('a decimal that is too long for a rule stays a message', () => {
    const schema = proto3('message M { confluent.type.Decimal a = 1; }');
    expect(read(schema, lengthField(1, lengthField(1, Buffer.alloc(49))))).toMatch('"scale":0');
  });

  test('a namesake with other fields is a plain message', () => {
    const schema = proto3('package google.protobuf; message Timestamp { string text = 1; }');
    expect(read(schema, lengthField(1, 'noon'))).toBe('{"text":"noon"}');
  });
});

describe('malformed records', () => {
  const order =
    proto3(`message Order { repeated Item items = 1; map<string, Item> by = 2; Order next = 3; }
    message Item { string name = 1; double price = 2; repeated int32 sizes = 3; }`);
  const thirdItem = (...parts) => [lengthField(1), lengthField(1), lengthField(1, ...parts)];
  const nested = (depth) => (depth === 0 ? [] : lengthField(3, nested(depth - 1)));

  test.each([
    [thirdItem(tag(2, 1), [1, 2]), 'it ends inside items[2].price'],
    [thirdItem(lengthField(1, [0xc3])), 'items[2].name is not UTF-8'],
    [thirdItem(lengthField(1, 'a'.repeat(99), [0xed, 0xa0, 0x80])), 'items[2].name is not UTF-8'],
    [thirdItem(lengthField(3, [1, 0x80])), 'it ends inside items[2].sizes'],
    [
      thirdItem(tag(3, 0), Buffer.alloc(10, 0x80), [0]),
      'items[2].sizes has a varint that is too long',
    ],
    [thirdItem([0, 0]), 'items[2] has a field with the number 0'],
    [[tag(1, 2), varint(2 ** 32)], 'it ends inside items[0]'],
    [
      [lengthField(2, lengthField(1, 'secret'), lengthField(2, [0x11]))],
      'it ends inside by.value.price',
    ],
    [[tag(9, 7)], 'the message has a wire type that Protobuf lacks'],
    [[varint(2 ** 32 + 8), [0]], 'the message has a damaged tag'],
    [[tag(9, 3)], 'it ends inside a group in the message'],
    [[tag(9, 3), tag(8, 4)], 'the message ends a group that it did not start'],
    [[nested(101)], 'next.next.next.next…next.next.next.next nests more than 100 deep'],
    [[Buffer.alloc(1e6, tag(9, 3))], 'the message nests more than 100 deep'],
  ])('case %#', (parts, cause) => {
    expect(read(order, ...parts)).toBe(cause);
  });

  test('messages may nest 100 deep', () => {
    expect(read(order, nested(100)).match(/next/g)).toHaveLength(101);
  });

  test('proto2 does not demand UTF-8', () => {
    const schema = protobuf('message M { optional string a = 1; }');
    expect(read(schema, lengthField(1, [0xff]))).toBe('{"a":"\ufffd"}');
  });

  test('a required field must be in some part of its message', () => {
    const schema = protobuf(`message M { optional P one = 1; repeated P list = 2; }
      message P { required int32 id = 1; }`);
    const id = varintField(1, 1);
    expect(read(schema, lengthField(1), lengthField(1, id))).toBe('{"one":{"id":1},"list":[]}');
    expect(read(schema, lengthField(2, id), lengthField(2))).toBe(
      'it lacks the required field list[1].id',
    );
  });

  // At this size, quadratic merging would not end within the test's time.
  test('a message in 250,000 parts is merged', () => {
    const schema = proto3('message M { M inner = 1; repeated bool flags = 2; }');
    const bytes = Buffer.alloc(1e6, lengthField(1, varintField(2, 1)));
    const inner = new Map(schema.recordType().read(bytes, 0, 1e6).entries()).get('inner');
    expect([...new Map(inner.entries()).get('flags').items()]).toHaveLength(250_000);
  });
});
