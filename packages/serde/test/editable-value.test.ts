/** A changed value is written in its own format. avsc and protobufjs say what it must hold. */
import avro from 'avsc';
import * as fc from 'fast-check';
import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { jsonText, openValue, parseJson, parseSchema } from '../src/index.ts';

const PREFIX = Buffer.from([0, 0, 0, 0, 7]);

function open(bytes, schema?) {
  const view = { bytes, keyStart: 0, keyLength: -1, valueStart: 0, valueLength: bytes.length };
  const registry = schema && { schema: () => parseSchema(schema) };
  return openValue({ ...view, timestamp: 1, headers: () => [] }, { registry });
}

function edit(opened, changes) {
  return opened.write(new Map([...opened.json, ...(parseJson(changes) as Map<string, never>)]));
}

test('JSON keeps its spacing, escapes and numbers wherever it is not changed', () => {
  const text = (cost) =>
    ` {\n "id": 9007199254740993, "é":"\\u00e9",\t"a": {"cost" : ${cost}, "r": 1.10}}\n`;
  const opened = open(Buffer.concat([PREFIX, Buffer.from(text(-1))]));
  const written = edit(opened, '{"a":{"cost":0.10000000000000000001,"r":1.1}}');
  expect(written).toEqual(Buffer.concat([PREFIX, Buffer.from(text('0.10000000000000000001'))]));
});

test('any JSON can be changed into any other', async () => {
  const key = fc.constantFrom('a', 'b', 'c"', '');
  const { value } = fc.letrec<{ value: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 1, -2.5, '', '}\\",'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(value, value, fc.nat(2), async (before, after, indent) => {
      const opened = open(Buffer.from(JSON.stringify(before, null, indent)));
      expect(JSON.parse(String(opened.write(parseJson(JSON.stringify(after)))))).toEqual(after);
    }),
  );
});

test('JSON with a repeated key has no one meaning, so it cannot be opened', () => {
  expect(() => open(Buffer.from('{"a":1,"a":2}'))).toThrow('holds a key twice');
});

const ITEM = { type: 'record', name: 'Item', fields: [{ name: 'n', type: ['int', 'long'] }] };
const AVRO = {
  type: 'record',
  name: 'Cost',
  fields: Object.entries({
    tag: ['string', { type: 'enum', name: 'Tag', symbols: ['A', 'B'] }],
    note: ['null', 'string'],
    count: 'int',
    ratio: 'float',
    price: { type: 'bytes', logicalType: 'decimal', precision: 5, scale: 2 },
    at: { type: 'long', logicalType: 'timestamp-millis' },
    day: { type: 'int', logicalType: 'date' },
    items: { type: 'array', items: ITEM },
    labels: { type: 'map', values: 'double' },
  }).map(([name, type]) => ({ name, type })),
};
const avroType = avro.Type.forSchema(AVRO, { wrapUnions: true });
const COST = {
  tag: { Tag: 'B' },
  note: null,
  count: 1,
  ratio: 0.5,
  price: Buffer.of(1),
  at: 0,
  day: 0,
  items: [{ n: { int: 1 } }, { n: { long: 2 } }],
  labels: { a: 1 },
};
const avroBytes = (value) => Buffer.concat([PREFIX, avroType.toBuffer(value)]);
const openAvro = () => open(avroBytes(COST), { format: 'Avro', text: JSON.stringify(AVRO) });

test.each([
  ['{"count":-2147483648}', { count: -(2 ** 31) }],
  ['{"tag":"A"}', { tag: { Tag: 'A' } }],
  ['{"tag":"other","note":"é"}', { tag: { string: 'other' }, note: { string: 'é' } }],
  ['{"price":-1.29}', { price: Buffer.of(0xff, 0x7f) }],
  ['{"price":1.28,"ratio":0.1}', { price: Buffer.of(0, 0x80), ratio: 0.1 }],
  ['{"at":"1970-01-01T01:00:01+01:00","day":"1969-12-31"}', { at: 1000, day: -1 }],
  ['{"items":[{"n":2}],"labels":{"b":2.5}}', { items: [{ n: { long: 2 } }], labels: { b: 2.5 } }],
  ['{"items":[{"n":5000000000}]}', { items: [{ n: { long: 5e9 } }] }],
])('Avro: %s gives the bytes that avsc writes', (changes, expected) => {
  expect(edit(openAvro(), changes)).toEqual(avroBytes({ ...COST, ...expected }));
});

test.each([
  ['{"count":2147483648}', 'count must be a number of 32 bits'],
  ['{"count":null}', 'count must be a number'],
  ['{"price":0.001}', 'at most 2 decimals'],
  ['{"price":1000}', 'more digits than its precision'],
  ['{"ratio":0.123456789012}', 'cannot hold exactly that value in ratio'],
  ['{"at":"1970-01-01T00:00:00.0001Z"}', 'cannot hold exactly that value in at'],
  ['{"other":1}', 'no field other'],
])('Avro: %s is refused', (changes, cause) => {
  expect(() => edit(openAvro(), changes)).toThrow(cause);
});

const proto = (more = '') => `syntax = "proto3";
  import "google/protobuf/timestamp.proto";
  import "google/protobuf/struct.proto";
  enum Kind { NONE = 0; USAGE = 5; }
  message Cost {
    int64 id = 1; sint32 count = 2; Kind kind = 3; repeated Item items = 4; map<int32, Item> byId = 5;
    google.protobuf.Timestamp at = 6; repeated uint32 codes = 7; Item main = 8;
    oneof payer { string team = 9; string user = 10; }
    google.protobuf.Struct extra = 11; ${more}
  }
  message Item { double price = 1; ${more} }`;
const root = new protobuf.Root();
for (const file of ['timestamp', 'struct'])
  root.addJSON(protobuf.common.get(`google/protobuf/${file}.proto`).nested);
// The producer's schema has one field more than the registry's.
const Cost = protobuf.parse(proto('string newer = 99;'), root).root.lookupType('Cost');
const item = (price) => ({ price, newer: 'kept' });
const MESSAGE = {
  id: '9007199254740993',
  items: [item(1), item(2)],
  byId: { 3: item(3) },
  main: item(4),
  team: 'web',
  newer: 'kept',
};
const openProto = () =>
  open(Buffer.concat([PREFIX, Buffer.of(0), Cost.encode(Cost.fromObject(MESSAGE)).finish()]), {
    format: 'Protobuf',
    text: proto(),
  });

test.each([
  [
    '{"count":-3,"kind":"USAGE","codes":[4294967295]}',
    { count: -3, kind: 5, codes: [2 ** 32 - 1] },
  ],
  ['{"id":-9223372036854775808}', { id: '-9223372036854775808' }],
  ['{"items":[{"price":2}],"main":{"price":9}}', { items: [item(2)], main: item(9) }],
  ['{"byId":{"3":{"price":7},"4":{"price":8}}}', { byId: { 3: item(7), 4: { price: 8 } } }],
  ['{"at":"1969-12-31T23:59:59.5Z"}', { at: { seconds: '-1', nanos: 5e8 } }],
  ['{"team":null,"user":"ann"}', { team: undefined, user: 'ann' }],
  ['{"extra":{"a":"b"}}', { extra: { fields: { a: { stringValue: 'b' } } } }],
])('Protobuf: %s changes nothing else, not even unknown fields', (changes, expected) => {
  const read = Cost.decode(edit(openProto(), changes).subarray(6));
  expect(Cost.toObject(read, { longs: String })).toEqual({ ...MESSAGE, ...expected });
});

test.each([
  ['{"count":2147483648}', 'cannot hold exactly that value in count'],
  ['{"user":"ann"}', 'cannot hold exactly that value in team'],
  ['{"kind":"TAX"}', "kind must be one of its enum's names"],
])('Protobuf: %s is refused', (changes, cause) => {
  expect(() => edit(openProto(), changes)).toThrow(cause);
});

test('a long keeps every digit in the JSON that a person edits', () => {
  expect(jsonText(openProto().json)).toContain('"id":9007199254740993');
});
