import { parseSchema, SchemaError } from '@kafka-gatekeeper/serde';
import { describe, expect, test } from 'vitest';
import { parseRules } from '../src/index.ts';
import { ruleSetOf } from './rules.ts';

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([key, type]) => ({ name: key, type })),
});
const avro = (fields) => parseSchema({ format: 'Avro', text: JSON.stringify(record('R', fields)) });

const COST = avro({
  team: 'string',
  cost: { type: 'bytes', logicalType: 'decimal', precision: 10, scale: 2 },
  count: 'long',
  paid: 'boolean',
  raw: 'bytes',
  at: { type: 'long', logicalType: 'timestamp-millis' },
  day: { type: 'int', logicalType: 'date' },
  either: ['null', 'long', record('Either', { inner: 'string' })],
  tags: { type: 'map', values: 'string' },
  items: { type: 'array', items: record('Item', { price: 'double' }) },
  parent: ['null', 'R'],
  password: 'string',
});

async function problemsOf(spec, subjects: any = { 't-value': COST }) {
  const rules = ruleSetOf(spec);
  const problems = await rules.schemaProblems(rules.rules[0], {
    latest: async (subject) => subjects[subject],
  });
  return problems.map(({ field, message }) => `${field.replace(/^.*spec\./, '')}: ${message}`);
}
const field = (name, type, more = {}) => ({ fields: [{ name, type, ...more }] });
const check = (rule) => ({ checks: [{ name: 'c', rule }] });
const lacks = (place, name, meant?) =>
  `${place}: the latest schema of t-value has no field "${name}"${meant ? `. Did you mean "${meant}"?` : ''}`;

describe('a field that the schema lacks is found in', () => {
  const unique = { name: 'm', unique: { fields: ['team', 'cont'], window: '1h' } };
  test.for<[string, object, string]>([
    ['fields', field('cots', 'decimal'), lacks('fields[0].name', 'cots', 'cost')],
    [
      'an optional field',
      field('Team', 'string', { optional: true }),
      lacks('fields[0].name', 'Team', 'team'),
    ],
    [
      'an item',
      field('items[].prize', 'double'),
      lacks('fields[0].name', 'items[].prize', 'price'),
    ],
    [
      'a branch of a union',
      field('either.outer', 'string'),
      lacks('fields[0].name', 'either.outer'),
    ],
    [
      'a recursive type',
      field('parent.parent.tem', 'string'),
      lacks('fields[0].name', 'parent.parent.tem', 'team'),
    ],
    ['when', { when: 'has(self.piad)' }, lacks('when', 'piad', 'paid')],
    [
      'a check, once',
      check('has(self.cont) && self.cont.a > self.cont.b'),
      lacks('checks[0].rule', 'cont', 'cost'),
    ],
    [
      "a field's rule",
      field('count', 'int', { rule: 'count < self.limit' }),
      lacks('fields[0].rule', 'limit'),
    ],
    [
      'a loop',
      check('self.items.all(i, i.prize > 0)'),
      lacks('checks[0].rule', 'items[].prize', 'price'),
    ],
    [
      'a filtered item',
      check('has(self.items.filter(i, true)[0].sku)'),
      lacks('checks[0].rule', 'items[].sku'),
    ],
    [
      'a bound name',
      check('cel.bind(p, self.parent, p.zone == "a")'),
      lacks('checks[0].rule', 'parent.zone'),
    ],
    ['a misspelt ban', check('!has(self.pasword)'), lacks('checks[0].rule', 'pasword', 'password')],
    ['owner.key', { owner: { key: 'tem' } }, lacks('owner.key', 'tem', 'team')],
    ['owner.keys', { owner: { keys: ['team', 'squad'] } }, lacks('owner.keys[1]', 'squad')],
    [
      'owner.expression',
      { owner: { expression: 'self.squad' } },
      lacks('owner.expression', 'squad'),
    ],
    ['a monitor', { monitors: [unique] }, lacks('monitors[0].unique.fields[1]', 'cont', 'cost')],
    [
      'root, and not again below it',
      { root: 'after', ...field('team', 'string') },
      lacks('root', 'after'),
    ],
    [
      'its declaration, and not again where it is read',
      { ...field('sum', 'int', { rule: 'sum > 0' }), ...check('sum < 9') },
      lacks('fields[0].name', 'sum'),
    ],
  ])('%s', async ([, spec, problem]) => {
    expect(await problemsOf(spec)).toEqual([problem]);
  });
});

test.for<[object, RegExp]>([
  [
    field('team', 'int'),
    /^fields\[0].type: .* "team" is a string, which cannot be read as an int.*fromString: true$/,
  ],
  [field('count', 'string'), /"count" is an int, which cannot be read as a string$/],
  [field('count', 'timestamp'), /one of the formats epochSeconds, epochMillis/],
  [field('at', 'string'), /"at" is a timestamp, which cannot be read as a string/],
  [field('day', 'timestamp'), /"day" is a date, which cannot be read as a timestamp$/],
  [field('raw', 'decimal'), /\(bytes\).*formats: \[base64]/],
  [field('team', 'decimal', { fromString: false }), /cannot be read as a decimal/],
  [field('team', 'timestamp', { formats: ['epochMillis'] }), /formats rfc3339, sql$/],
  [field('tags.any', 'bool'), /"tags.any" is a string/],
  [field('either', 'bool'), /is an int or a map, which/],
  [field('items.price', 'double'), /"items" is a list, which has no fields.*items\[]$/],
  [field('tags[]', 'string'), /"tags" is a map, which has no items/],
  [field('[].team', 'string'), /the value is a map, which has no items/],
  [{ owner: { key: 'team.name' } }, /declare it as a map with fromString: true/],
  [{ owner: { key: 'tags' } }, /"tags" is a map, which cannot name an owner/],
  [
    {
      fields: [
        { name: 'team', type: 'map' },
        { name: 'team.a', type: 'int' },
      ],
    },
    /^fields\[0].type/,
  ],
])('a type that can never be read is one problem: %j', async ([spec, problem]) => {
  expect(await problemsOf(spec)).toEqual([expect.stringMatching(problem)]);
});

test.for<object>([
  field('cost', 'double'),
  field('cost', 'int'),
  field('count', 'decimal'),
  field('team', 'decimal'),
  field('team', 'int', { fromString: true }),
  field('team', 'timestamp'),
  field('team', 'date'),
  field('team', 'timestamp', { formats: ['sql'] }),
  field('team', 'timestamp', { formats: ['epochMillis'], fromString: true }),
  field('count', 'timestamp', { formats: ['epochMillis'] }),
  field('count', 'date', { formats: ['epochDays'] }),
  field('at', 'timestamp', { formats: ['sql'] }),
  field('raw', 'decimal', { formats: ['base64'], scale: 2 }),
  field('raw', 'string'),
  field('either', 'int'),
  field('either.inner', 'string'),
  field('tags.anything', 'string'),
  {
    fields: [
      { name: 'team', type: 'list', fromString: true },
      { name: 'team[].a.b', type: 'int' },
    ],
  },
  { ...field('team', 'map', { fromString: true }), owner: { key: 'team.name' } },
  { root: 'parent', ...field('items[].price', 'double', { rule: 'it <= self.count' }) },
  { owner: { key: 'count' } },
  check('self.tags.all(k, self.tags[k] != "") && self.parent.all(k, k != "")'),
  check('self.items.map(i, {"a": i.price}).all(m, m.a > 0)'),
  check('!has(self.ssn) && self.iban == null'),
  check('kafka.headers.id != kafka.key'),
])('no false alarm: %j', async (spec) => {
  expect(await problemsOf(spec)).toEqual([]);
});

describe('the schema to compare with', () => {
  const misspelt = field('cots', 'decimal');

  test("is the rule's own, with the file and line, and the rule is in force", async () => {
    const rules = parseRules(
      `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: costs}
spec:
  topics: [t]
  schema: {avro: '${COST.source.text}'}
  fields:
    - {name: team, type: string}
    - {name: cots, type: decimal}`,
      'costs.yaml',
    );
    const message = `the rule's schema has no field "cots". Did you mean "cost"?`;
    expect(await rules.schemaProblems(rules.rules[0])).toMatchObject([
      { file: 'costs.yaml', line: 9, field: 'spec.fields[1].name', message },
    ]);
    expect(rules.forTopic('t')).toBeDefined();
  });

  test("is the subject's, which must exist", async () => {
    const spec = { ...misspelt, schema: { subject: 's' } };
    expect(await problemsOf(spec, { s: avro({ cots: 'long' }), 't-value': COST })).toEqual([]);
    expect(await problemsOf(spec)).toEqual(['schema.subject: the registry has no subject s']);
  });

  test('is none for a topic with no subject, a prefix, or a value that is ignored', async () => {
    const all = new Proxy({}, { get: () => COST });
    expect(await problemsOf(misspelt, {})).toEqual([]);
    expect(await problemsOf({ ...misspelt, topics: ['t*'] }, all)).toEqual([]);
    expect(
      await problemsOf(
        { schema: { ignore: true } },
        {
          get 't-value'() {
            throw new Error('asked');
          },
        },
      ),
    ).toEqual([]);
  });

  test("is the key's for a field of the key", async () => {
    const spec = { key: {}, ...field('kafka.key.Id', 'string'), owner: { key: 'team' } };
    expect(await problemsOf(spec, { 't-key': avro({ id: 'string' }), 't-value': COST })).toEqual([
      'fields[0].name: the latest schema of t-key has no field "kafka.key.Id". Did you mean "id"?',
    ]);
  });

  test('is that of each topic, and a field that may be absent needs only one of them', async () => {
    const subjects = { 't-value': avro({ team: 'string' }), 'u-value': COST };
    const on = (spec) => problemsOf({ topics: ['t', 'u'], ...spec }, subjects);
    expect(await on(field('cost', 'decimal'))).toEqual([lacks('fields[0].name', 'cost')]);
    expect(await on(field('cost', 'decimal', { optional: true }))).toEqual([]);
    expect(await on({ ...field('cost', 'decimal'), when: 'kafka.topic == "u"' })).toEqual([]);
    expect(await on(field('zone', 'string', { optional: true }))).toHaveLength(2);
  });

  test('is a problem if it is unusable, and an error if the registry gives no answer', async () => {
    const failing = (error) => ({
      get 't-value'() {
        throw error;
      },
    });
    expect(await problemsOf(misspelt, failing(new SchemaError('it is empty')))).toEqual([
      'topics[0]: the latest schema of t-value cannot be used: it is empty',
    ]);
    await expect(problemsOf(misspelt, failing(new Error('down')))).rejects.toThrow('down');
  });
});

test('a rule may fit any message of a Protobuf schema, and is told of the nearest', async () => {
  const text = `syntax = "proto3";
    message Header { string id = 1; }
    message Batch {
      map<string, string> tags = 1;
      message Cost { double cost = 1; string team = 2; }
    }`;
  const subjects = { 't-value': parseSchema({ format: 'Protobuf', text }) };
  const owned = (key) => ({ ...field('cost', 'double'), owner: { key } });
  expect(await problemsOf(owned('team'), subjects)).toEqual([]);
  expect(await problemsOf(owned('tem'), subjects)).toEqual([lacks('owner.key', 'tem', 'team')]);
});

test("a JSON Schema's times are strings, and an object with no properties may have any", async () => {
  const properties = {
    at: { type: 'string', format: 'date-time' },
    extra: { type: 'object' },
    any: true,
  };
  const under = (spec) =>
    problemsOf({ schema: { jsonSchema: { type: 'object', properties } }, ...spec });
  for (const spec of [
    field('at', 'string'),
    field('at', 'timestamp'),
    field('extra.a', 'int'),
    field('any[].a', 'int'),
  ]) {
    expect(await under(spec)).toEqual([]);
  }
  expect(await under(field('at', 'bool'))).toHaveLength(1);
  expect(await under(field('extar', 'map'))).toEqual([
    expect.stringContaining('Did you mean "extra"'),
  ]);
});

test('a JSON Schema needs no type, and can say that it leaves other fields open', async () => {
  const under = (more) =>
    problemsOf({
      schema: { jsonSchema: { properties: { a: {} }, ...more } },
      ...field('b', 'int'),
    });
  expect(await under({})).toEqual([`fields[0].name: the rule's schema has no field "b"`]);
  expect(await under({ additionalProperties: true })).toEqual([]);
});

test('a rule with hundreds of mistakes gets the first fifty', async () => {
  const fields = Array.from({ length: 500 }, (_, i) => ({ name: `f${i}`, type: 'int' }));
  expect(await problemsOf({ fields })).toHaveLength(50);
});

test('a rule on many topics holds only so many large schemas', async () => {
  const text = JSON.stringify({ ...record('R', { a: 'long' }), doc: 'x'.repeat(900_000) });
  const large = parseSchema({ format: 'Avro', text });
  const topics = Array.from({ length: 200 }, (_, i) => `t${i}`);
  const all = new Proxy({}, { get: () => large });
  expect(await problemsOf({ topics, ...field('b', 'int') }, all)).toHaveLength(3);
});
