/** `import --subject`, for schemas that Confluent's own serializers put into a real registry. */
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { parseRules, recordView } from '../../../packages/rules/src/index.ts';
import { reasons } from '../../../packages/rules/test/rules.ts';
import { SchemaRegistry } from '../../../packages/serde/src/index.ts';
import { runGatekeeper, serialize, sharedRegistry } from '../../src/index.ts';

const $schema = 'http://json-schema.org/draft-07/schema#';
const avroRecord = (name, field, type) => ({
  type: 'record',
  name,
  fields: [{ name: field, type }],
});
const MONEY = { total: { cents: 5 } };

const SCHEMAS = {
  Avro: {
    type: 'AVRO',
    schema: avroRecord('Order', 'total', ['null', avroRecord('Money', 'cents', 'long')]),
  },
  Protobuf: {
    type: 'PROTOBUF',
    message: 'Order',
    schema: 'syntax = "proto3"; import "import/money.proto"; message Order { Money total = 1; }',
    references: {
      'import/money.proto': {
        type: 'PROTOBUF',
        schema: 'syntax = "proto3"; message Money { int64 cents = 1; }',
      },
    },
  },
  'JSON Schema': {
    type: 'JSON',
    schema: {
      $schema,
      title: 'Order',
      type: 'object',
      properties: {
        total: {
          type: ['object', 'null'],
          properties: { cents: { type: 'integer' } },
          required: ['cents'],
        },
      },
    },
  },
};

async function importSubject(subject, ...flags) {
  const { url } = await sharedRegistry();
  return runGatekeeper(['import', '--subject', subject, '--schema-registry', url, ...flags]);
}

async function verdictsUnder(yaml, topic, records) {
  const registry = new SchemaRegistry({ urls: [(await sharedRegistry()).url] });
  const validator = parseRules(yaml, 'rule.yaml', { decoding: { registry } }).forTopic(topic);
  const views = records.map(({ key, value }) => ({
    ...recordView({ value: null }),
    bytes: Buffer.concat([value, key ?? Buffer.alloc(0)]),
    valueStart: 0,
    valueLength: value.length,
    keyStart: value.length,
    keyLength: key?.length ?? -1,
  }));
  await validator.prepare(views, 'test')?.();
  registry.close();
  return views.map((view) => validator.validate(view)).map((one) => one.unchecked ?? reasons(one));
}

test.each(Object.keys(SCHEMAS))(
  'the rule for a subject of %s passes its records',
  async (format) => {
    const topic = `import-${randomUUID()}`;
    const how = { registry: (await sharedRegistry()).url, topic, value: SCHEMAS[format] };
    const records = await serialize(how, [MONEY, { total: null }]);
    const { stdout } = await importSubject(`${topic}-value`);
    expect(stdout).toContain('{name: total.cents, type: int}');
    const unframed = { value: Buffer.from(JSON.stringify(MONEY)) };
    expect(await verdictsUnder(stdout, topic, [...records, unframed])).toEqual([
      'valid',
      'valid',
      'value:schema',
    ]);
  },
);

test("a key's subject gives a rule on the key", async () => {
  const topic = `import-${randomUUID()}`;
  const how = {
    registry: (await sharedRegistry()).url,
    topic,
    value: SCHEMAS.Avro,
    key: SCHEMAS.Avro,
  };
  const records = await serialize(how, [MONEY], [MONEY]);
  const { stdout } = await importSubject(`${topic}-key`);
  expect(stdout).toContain('{name: kafka.key.total.cents, type: int}');
  expect(await verdictsUnder(stdout, topic, records)).toEqual(['valid']);
});

test('a subject that is missing, or is not named after a topic, gets a clear error', async () => {
  const subject = `shop/${randomUUID()}.Order`;
  expect((await importSubject(subject)).stderr).toContain(`has no subject ${subject}`);
  await (await sharedRegistry()).register(subject, SCHEMAS.Avro);
  expect((await importSubject(subject)).stderr).toContain('Give --topic');
  expect((await importSubject(subject, '--topic', 'orders')).stdout).toContain(
    `subject: ${subject}`,
  );
});
