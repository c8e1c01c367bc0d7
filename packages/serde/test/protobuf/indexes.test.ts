import { describe, expect, test } from 'vitest';
import { FieldTree, Malformed, PartDecoder } from '../../src/index.ts';
import { lengthField, varintField } from './bytes.ts';
import { proto3, protobuf } from './reading.ts';

const PREFIX = [0, 0, 0, 0, 7];
const PAYLOAD = varintField(1, 5);
const numbered = Array.from(
  { length: 64 },
  (_, at) => `message M${at + 1} { int32 m${at + 1} = 1; }`,
);
const SCHEMA = proto3(`package shop;
  enum Skipped { ZERO = 0; }
  message First { int32 first = 1; enum E { A = 0; } message A {} message B { int32 b = 1; } }
  ${numbered.join('\n')}`);

function decode(schema, value, headers = []) {
  const decoder = new PartDecoder('value', new FieldTree([]), {}, { schema: () => schema });
  const bytes = Buffer.from(value);
  const record = { bytes, valueStart: 0, valueLength: bytes.length, headers: () => headers };
  const decoded = decoder.decode(record);
  return decoded instanceof Malformed ? `${decoded.reason}: ${decoded.cause}` : decoded.text(0);
}

describe('message indexes', () => {
  const malformed = 'malformed: the value is not Protobuf under schema 7:';

  test.each([
    ['the one-byte form', [0], '{"first":5}'],
    ['the long form of the first', [2, 0], '{"first":5}'],
    ['a nested path', [4, 0, 2], '{"b":5}'],
    ['index 64', [2, 0x80, 1], '{"m64":5}'],
    ['a negative one', [4, 0, 1], `${malformed} the schema has no message at the indexes [0, -1]`],
    ['one too large', [2, 0x82, 1], `${malformed} the schema has no message at the indexes […]`],
    [
      'a nested one too large',
      [4, 0, 18],
      `${malformed} the schema has no message at the indexes [0, 9]`,
    ],
    ['none at all', [], `${malformed} its message indexes are missing or damaged`],
  ])('%s', (_, indexes, expected) => {
    expect(decode(SCHEMA, [...PREFIX, ...indexes, ...PAYLOAD])).toBe(expected);
  });

  test.each([
    ['a string', [0x0a, 6, ...Buffer.from('secret')], '[3, …]'],
    ['a number', [0x02, 0xd2, 0x85, 0xd8, 0xcc, 0x04], '[…]'],
  ])('%s that stands in their place is not quoted', (_, payload, path) => {
    expect(decode(SCHEMA, [...PREFIX, ...payload])).toBe(
      `${malformed} the schema has no message at the indexes ${path}`,
    );
  });

  test('nothing after the id', () => {
    expect(decode(SCHEMA, PREFIX)).toBe(`${malformed} it has no message indexes`);
  });

  test('in a header', () => {
    const header = { key: '__value_schema_id', value: Buffer.from([...PREFIX, 2, 4]) };
    expect(decode(SCHEMA, PAYLOAD, [header])).toBe('{"m2":5}');
  });
});

describe("a map's entry type", () => {
  const firstFieldAt = (schema, ...indexes) =>
    [...schema.recordType(indexes).shape().fields.keys()][0];
  const nested = 'message A { int32 a = 1; } message B { int32 b = 1; }';

  test('takes no index in text, unless the index would otherwise name nothing', () => {
    const schema = proto3(`message M { map<string, int32> tags = 1; ${nested} }`);
    expect([0, 1, 2].map((index) => firstFieldAt(schema, 0, index))).toEqual(['a', 'b', 'b']);
  });

  test('is never picked where the text only implies it', () => {
    const schema = proto3('message M { map<string, int32> tags = 1; }');
    expect(schema.recordType([0, 0])).toBeInstanceOf(Malformed);
  });

  test("takes an index in text that spells it out, as Confluent's registry does", () => {
    const schema = proto3(`message M { repeated TagsEntry tags = 1;
      message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; } ${nested} }`);
    expect(firstFieldAt(schema, 0, 1)).toBe('a');
    const tags = lengthField(1, lengthField(1, 'k'), varintField(2, 1));
    expect(decode(schema, [...PREFIX, 0, ...tags])).toBe('{"tags":{"k":1}}');
  });

  test('takes an index in a descriptor', () => {
    const field = (name, number) =>
      lengthField(2, lengthField(1, name), varintField(3, number), varintField(5, 5));
    const isEntry = lengthField(7, varintField(7, 1));
    const entry = lengthField(
      3,
      lengthField(1, 'TagsEntry'),
      field('key', 1),
      field('value', 2),
      isEntry,
    );
    const inner = ['a', 'b'].map((name) => lengthField(3, lengthField(1, name), field(name, 1)));
    const schema = protobuf(
      lengthField(4, lengthField(1, 'M'), entry, ...inner).toString('base64'),
    );
    expect([1, 2].map((index) => firstFieldAt(schema, 0, index))).toEqual(['a', 'b']);
  });
});

describe('a message by its name', () => {
  test.each(['shop.First.B', '.shop.First.B'])('%s', (name) => {
    expect([...SCHEMA.recordType(name).shape().fields.keys()]).toEqual(['b']);
  });

  test('a wrong name gets the nearest one, or a list', () => {
    expect(SCHEMA.recordType('first').cause).toBe(
      'the schema has no message first; did you mean shop.First?',
    );
    expect(SCHEMA.recordType('Cost').cause).toMatch(
      /it has shop.First, shop.First.A, .* and 57 more$/,
    );
  });
});
