/** What Confluent's own serializers write, through the gateway and a real registry. */
import { expect, onTestFinished, test } from 'vitest';
import {
  deserialize,
  freshTopic,
  gatekeeperRule,
  type SchemaSource,
  serialize,
  sharedBootstrap,
  sharedRegistry,
  startProxy,
  uniqueName,
} from '../../src/index.ts';
import { deliverIntact } from './delivered.ts';
import { withGuids } from './with-guids.ts';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const DECIMAL = { type: 'bytes', logicalType: 'decimal', precision: 12 };

function avro(name, fields: object, references?): SchemaSource {
  const list = Object.entries(fields).map(([field, type]) => ({ name: field, type }));
  return { type: 'AVRO', schema: { type: 'record', name, fields: list }, references };
}

function proto(text, more = {}): SchemaSource {
  return { type: 'PROTOBUF', schema: `syntax = "proto3"; ${text}`, ...more };
}

function json(properties, references?): SchemaSource {
  return { type: 'JSON', schema: { $schema: DRAFT_7, type: 'object', properties }, references };
}

/** A gateway that marks the records of a new topic which break the rule. */
async function gatewayFor(spec, registryUrl?: string) {
  const upstream = sharedBootstrap();
  const registry = registryUrl ?? (await sharedRegistry()).url;
  const topic = await freshTopic(upstream, 'serializers');
  const rule = { topics: [topic], action: 'Mark', owner: { key: 'team' }, ...spec };
  const proxy = await startProxy({
    upstream,
    rules: [gatekeeperRule('costs', rule)],
    args: ['--schema-registry', registry],
  });
  onTestFinished(() => void proxy.kill());
  const deliver = (records) =>
    deliverIntact({ gateway: proxy.bootstrap, upstream, topic }, records);
  return { registry, topic, deliver };
}

const COST_RULE = { fields: [{ name: 'cost', type: 'decimal', rule: 'cost >= 0 && cost < 100' }] };

test('each record of a batch is read by its own schema, with its own scale', async () => {
  const { registry, topic, deliver } = await gatewayFor(COST_RULE);
  const cents = avro('Cost', { team: 'string', cost: { ...DECIMAL, scale: 2 } });
  const finer = avro('Cost', { cost: { ...DECIMAL, scale: 4 }, note: 'string', team: 'string' });
  // Both have the unscaled value 12345.
  const [tooMuch] = await serialize({ registry, topic, value: cents }, [
    { team: 'search', cost: 123.45 },
  ]);
  const [little, negative] = await serialize({ registry, topic, value: finer }, [
    { team: 'hotels', note: '', cost: 1.2345 },
    { team: 'flights', note: 'a credit', cost: -0.0001 },
  ]);
  const plain = { value: Buffer.from('{"team":"rentals","cost":100}') };

  const { marks, batchCount } = await deliver([tooMuch, little, tooMuch, negative, plain, little]);
  expect(batchCount).toBe(1);
  expect(marks).toEqual([
    'search: cost expression',
    null,
    'search: cost expression',
    'flights: cost expression',
    'rentals: cost expression',
    null,
  ]);
});

test('a Protobuf field that a later version renumbers is found in both, in one batch', async () => {
  const { registry, topic, deliver } = await gatewayFor(COST_RULE);
  const versions = [
    proto('message Cost { string team = 1; double cost = 2; double tax = 3; }'),
    proto('message Cost { string team = 1; double tax = 2; double cost = 3; }'),
  ];
  const rows = [
    { team: 'search', cost: 1, tax: -1 },
    { team: 'hotels', cost: -1, tax: 1 },
  ];
  const records = [];
  for (const value of versions)
    records.push(...(await serialize({ registry, topic, value }, rows)));

  const { marks, batchCount } = await deliver(records);
  expect(batchCount).toBe(1);
  expect(marks).toEqual([null, 'hotels: cost expression', null, 'hotels: cost expression']);
});

/** A cost refers to a price, which refers to a currency. The subjects of both have slashes. */
const WITH_REFERENCES = {
  Avro(directory) {
    const currency = avro('common.Currency', { code: 'string' });
    const price = avro(
      'common.Price',
      { amount: 'double', currency: 'common.Currency' },
      { 'common.Currency': { ...currency, subject: `${directory}/currency.avsc` } },
    );
    const references = { 'common.Price': { ...price, subject: `${directory}/price.avsc` } };
    return avro('Cost', { team: 'string', price: 'common.Price' }, references);
  },
  Protobuf(directory) {
    const currency = proto('package common; message Currency { string code = 1; }');
    const price = proto(
      `package common; import "${directory}/currency.proto";
      message Price { double amount = 1; Currency currency = 2; }`,
      { references: { [`${directory}/currency.proto`]: currency } },
    );
    return proto(
      `import "${directory}/price.proto"; message Cost { string team = 1; common.Price price = 2; }`,
      { references: { [`${directory}/price.proto`]: price } },
    );
  },
  'JSON Schema'(directory) {
    const currency = { ...json({ code: { type: 'string' } }), subject: `${directory}/currency` };
    const price = json({ currency: { $ref: 'currency.json' } }, { 'currency.json': currency });
    const references = { 'price.json': { ...price, subject: `${directory}/price` } };
    return json({ price: { $ref: 'price.json' } }, references);
  },
};

test.for(Object.keys(WITH_REFERENCES))(
  'references are followed in %s, through subjects with slashes',
  async (format) => {
    const { registry, topic, deliver } = await gatewayFor({
      fields: [
        { name: 'price.amount', type: 'double', rule: 'it > 0' },
        { name: 'price.currency.code', type: 'string', rule: 'it in ["EUR", "USD"]' },
      ],
    });
    const serialization = {
      registry,
      topic,
      value: WITH_REFERENCES[format](`${uniqueName('acme')}/common`),
    };
    const rows = [
      { team: 'search', price: { amount: 1.5, currency: { code: 'EUR' } } },
      { team: 'hotels', price: { amount: 0, currency: { code: 'USD' } } },
      { team: 'flights', price: { amount: 2, currency: { code: '€' } } },
    ];

    const { marks, stored } = await deliver(await serialize(serialization, rows));
    expect(marks).toEqual([
      null,
      'hotels: price.amount expression',
      'flights: price.currency.code expression',
    ]);
    expect((await deserialize(serialization, stored)).map(({ value }) => value)).toEqual(rows);
  },
);

// The map's hidden entry type takes the first index within Invoice.
const INVOICE = `package billing;
  message Note { string text = 1; }
  message Invoice {
    map<string, string> labels = 1;
    message Credit { double cost = 1; string team = 2; }
    message Line {
      string team = 1;
      double cost = 2;
      message Tax { double rate = 2; double cost = 3; string team = 4; }
    }
  }`;

test('a nested Protobuf message is picked by its indexes', async () => {
  const { registry, topic, deliver } = await gatewayFor(COST_RULE);
  const records = [];
  for (const team of ['Invoice.Credit', 'Invoice.Line', 'Invoice.Line.Tax']) {
    const value = proto(INVOICE, { message: `billing.${team}` });
    const rows = [1, -1].map((cost) => ({ team, cost }));
    records.push(...(await serialize({ registry, topic, value }, rows)));
  }

  expect((await deliver(records)).marks).toEqual([
    null,
    'Invoice.Credit: cost expression',
    null,
    'Invoice.Line: cost expression',
    null,
    'Invoice.Line.Tax: cost expression',
  ]);
});

const KEYED = {
  avro: {
    key: avro('CostKey', { tenant: 'string', id: 'int' }),
    value: avro('KeyedCost', { id: 'int', service: 'string' }),
  },
  protobuf: {
    key: proto('message Other {} message Key { string tenant = 1; int32 id = 2; }', {
      message: 'Key',
    }),
    value: proto('message Cost { int32 id = 1; string service = 2; }'),
  },
};

test.for([
  { format: 'avro', place: 'prefix' },
  { format: 'avro', place: 'header' },
  { format: 'protobuf', place: 'prefix' },
  { format: 'protobuf', place: 'header' },
])('a key and a value in $format are read by the schemas in their $place', async (each) => {
  const idInHeader = each.place === 'header';
  const spec = {
    key: { format: each.format },
    owner: { key: 'kafka.key.tenant' },
    fields: [
      { name: 'id', type: 'int' },
      { name: 'kafka.key.id', type: 'int', rule: 'it == id' },
    ],
  };
  const url = idInHeader ? await withGuids(await sharedRegistry()) : undefined;
  const { registry, topic, deliver } = await gatewayFor(spec, url);
  const serialization = { registry, topic, idInHeader, ...KEYED[each.format] };
  // With the schema in a header, an Avro value that begins with 0 looks as if it had a prefix too.
  const values = [7, 8, 0, 0].map((id) => ({ id, service: 'Storage' }));
  const keys = [
    { tenant: 'search', id: 7 },
    { tenant: 'hotels', id: 9 },
    { tenant: 'search', id: 0 },
    { tenant: 'flights', id: 1 },
  ];
  const records = await serialize(serialization, values, keys);
  expect(records[0].headers!.map(({ key }) => key)).toEqual(
    idInHeader ? ['__key_schema_id', '__value_schema_id'] : [],
  );

  const { marks, stored } = await deliver(records);
  expect(marks).toEqual([
    null,
    'hotels: kafka.key.id expression',
    null,
    'flights: kafka.key.id expression',
  ]);
  expect(await deserialize(serialization, stored)).toEqual(
    keys.map((key, index) => ({ key, value: values[index] })),
  );
});
