import { parseSchema } from '@kafka-gatekeeper/serde';
import { expect, test } from 'vitest';
import { array, decimal, enumeration, logical, map, record } from '../../serde/test/avro/avro.ts';
import { likelyJsonForm, parseRules, recordView, UnclearJson } from '../src/index.ts';
import { ruleSetOf } from './rules.ts';

const AVRO = JSON.stringify(
  record('shop.Order', {
    note: ['null', 'string'],
    id: ['long', 'string'],
    state: ['null', enumeration('State', 'PAID')],
    lines: ['null', array(['null', record('Line', { long: ['null', 'long'] })])],
    tags: ['null', map('string')],
    at: ['null', logical('long', 'timestamp-millis')],
    total: ['null', decimal(9, 2)],
  }),
);
const PROTOBUF = `syntax = "proto3";
  import "google/type/date.proto";
  message Order {
    enum State { NEW = 0; PAID = 1; }
    message Line { uint64 unit_count = 1; double price = 2; }
    string team_name = 1;
    State state = 2;
    repeated Line order_lines = 3;
    map<string, int64> counts = 4;
    optional bool paid = 5;
    google.type.Date day = 6;
  }
  message Refund { int64 refund_id = 1; }`;
const avro = { avro: AVRO };
const protobuf = { protobuf: { source: PROTOBUF } };

async function readable(schema, text, fields = []) {
  return (await ruleSetOf({ schema, fields }).pastedJson('t')).readable(text);
}

test.each([
  ['"note":{"string":"a"}', '"note":"a"'],
  ['"id":{"long":9223372036854775807}', '"id":9223372036854775807'],
  ['"state":{"shop.State":"PAID"}', '"state":"PAID"'],
  ['"lines":{"array":[null,{"shop.Line":{"long":{"long":1}}}]}', '"lines":[null,{"long":1}]'],
  ['"tags":{"map":{"string":"a"}}', '"tags":{"string":"a"}'],
])("Avro's %s is read as %s, which stays as it is", async (given, wanted) => {
  expect(await readable(avro, `{${given}}`)).toContain(wanted);
  expect(await readable(avro, `{${wanted}}`)).toContain(wanted);
});

test("Protobuf's JSON gets its fields' own names, its numbers and its zero values", async () => {
  const given = '{"orderLines":[{"unitCount":"18446744073709551615"}],"counts":{"myKey":"-1"}}';
  const wanted =
    '{"order_lines":[{"unit_count":18446744073709551615,"price":0.0}],"counts":{"myKey":-1},' +
    '"team_name":"","state":"NEW","paid":null,"day":null}';
  expect([await readable(protobuf, given), await readable(protobuf, wanted)]).toEqual([
    wanted,
    wanted,
  ]);
});

test.each([
  [avro, '{"at":{"long":1700000000000}}', { name: 'at', type: 'timestamp' }, /^at .*RFC 3339/],
  [avro, '{"total":{"bytes":"1"}}', { name: 'total', type: 'decimal' }, /^total .*no quotes/],
  [
    avro,
    '{"at":"2024-01-01T00:00:00Z"}',
    { name: 'at', type: 'timestamp', formats: ['epochMillis'] },
    /add rfc3339/,
  ],
  [protobuf, '{"day":{"year":2024}}', { name: 'day', type: 'date' }, /^day .*Protobuf's own JSON/],
])(
  'case %#: a value that would be misread is refused, if a rule reads it',
  async (schema, text, field, cause) => {
    await expect(readable(schema, text, [field])).rejects.toThrow(cause);
    await expect(readable(schema, text)).resolves.toContain(field.name);
  },
);

test('a key that a Protobuf message lacks is refused, and text that is not JSON is left', async () => {
  await expect(readable(protobuf, '{"teamNam":"a"}')).rejects.toThrow(UnclearJson);
  expect(await readable(protobuf, '{"a":')).toBe('{"a":');
});

test("a topic's subject gives the schema, and the keys give the message", async () => {
  const schemas = { 't-value': parseSchema({ format: 'Protobuf', text: PROTOBUF }) };
  const registry = { latest: async (subject) => schemas[subject] };
  const rule = ruleSetOf({ topics: ['t', 'u'], fields: [{ name: 'refund_id', type: 'int' }] })
    .rules[0];
  const rules = parseRules(JSON.stringify(rule), 'rule.json', { decoding: { registry } });
  expect((await rules.pastedJson('t')).readable('{"refundId":"7"}')).toBe('{"refund_id":7}');
  expect(await rules.pastedJson('u')).toBeUndefined();
});

test.each([
  ['{"unit_count":{"long":1}}', 'Avro'],
  ['{"unitCount":"1"}', 'Protobuf'],
  ['{"unit_count":"many"}', undefined],
  ['{"unit_count":1,"other":{"long":1}}', undefined],
])('with no schema, %s is taken for the JSON of %s', (value, form) => {
  const validator = ruleSetOf({ fields: [{ name: 'unit_count', type: 'int' }] }).forTopic('t');
  expect(likelyJsonForm(value, validator.validate(recordView({ value })))).toBe(form);
});
