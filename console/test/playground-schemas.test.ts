import { parseRules } from '@kafka-gatekeeper/rules';
import { OutsideSchema, parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
import { expect, test } from 'vitest';
import { detailOf } from '../server/rules/describe-rule.ts';
import { Playground } from '../server/rules/playground.ts';
import { SchemaAccess } from '../server/rules/schema-access.ts';
import { SchemaLender } from '../server/rules/schema-lender.ts';
import { tryRules } from '../server/rules/try-rules.ts';

const avro = (name) =>
  JSON.stringify({ type: 'record', name: 'R', fields: [{ name, type: 'int' }] });

function rule(spec = {}, metadata = {}) {
  return JSON.stringify({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name: 'costs', ...metadata },
    spec: {
      topics: ['costs'],
      fields: [{ name: 'cost', type: 'int', rule: 'cost >= 0' }],
      ...spec,
    },
  });
}

const STORED = [
  { id: 1, subject: 'costs-value', schema: parseSchema({ format: 'Avro', text: avro('cost') }) },
  {
    id: 2,
    subject: 'pay-value',
    schema: parseSchema({ format: 'Avro', text: avro('cost_secret') }),
  },
];
const rulesOf = (text) => parseRules(text, 'rule.json').rules;
/** The value -1 under a schema id. */
const hexFor = (id) => `00${id.toString(16).padStart(8, '0')}01`;

function playground({ seesAll = false, inForce = rulesOf(rule()), changes = {} } = {}) {
  const asked = new Set();
  const find = (wanted) => STORED.find(({ id, subject }) => wanted === id || wanted === subject);
  const lender = new SchemaLender({
    prepare: (queries) => async () => queries.forEach(({ id }) => asked.add(id)),
    schema: (id) => find(id)?.schema ?? new OutsideSchema(`the registry has no schema ${id}`),
    isVersionOf: (id, subject) => find(id).subject === subject,
    latest: async (subject) => asked.add(subject) && find(subject)?.schema,
    ...changes,
  });
  const forTrial = () => lender.forTrial(new SchemaAccess(inForce, seesAll));
  const run = async (rules, records, more = {}) =>
    (await tryRules({ rules, records, input: 'hex', ...more }, forTrial())).result;
  return { asked, run, forTrial };
}

test("readable JSON and bytes get one verdict under the rule's own schema", async () => {
  const rules = rule({ schema: { avro: avro('cost') } });
  const violations = [{ check: 'cost', values: [{ value: '-1' }] }];
  expect(await tryRules({ rules, records: '{"cost":-1}' })).toMatchObject({
    result: { verdicts: [{ violations }] },
  });
  expect(await tryRules({ rules, records: 'AQ==', input: 'base64' })).toMatchObject({
    result: { verdicts: [{ violations, record: '{"cost":-1}' }] },
  });
});

test("Avro's own JSON is read by a schema that the caller may see, and by no other", async () => {
  const fields = [{ name: 'cost', type: ['null', 'int'] }];
  const schema = parseSchema({
    format: 'Avro',
    text: JSON.stringify({ type: 'record', name: 'R', fields }),
  });
  const { run } = playground({ changes: { latest: async () => schema } });
  const on = (topic) => run(rule({ topics: [topic] }), '{"cost":{"int":1}}', { input: 'json' });
  expect(await on('costs')).toMatchObject({ verdicts: [{ violations: [] }] });
  expect(await on('pay')).toMatchObject({
    verdicts: [{ violations: [{ reason: 'type' }] }],
    notes: [expect.stringContaining("Avro's own JSON"), expect.stringContaining('Only admins')],
  });
});

test('text that is not in the chosen encoding is refused at its field', async () => {
  const trial = { rules: rule(), records: '01\nxy', input: 'hex' };
  expect(await tryRules(trial)).toMatchObject({ field: 'records', refusal: /line 2/ });
  expect(await tryRules({ ...trial, key: 'hex:0' })).toMatchObject({ field: 'key' });
  const { result } = await tryRules({ rules: rule(), records: hexFor(1) });
  expect(result.notes).toEqual([expect.stringContaining('look like hex')]);
});

test('a viewer reads a governed topic through the registry, from the thread', async () => {
  const trial = { rules: rule(), records: hexFor(1), input: 'hex' };
  expect(await new Playground().run(trial, playground().forTrial())).toMatchObject({
    verdicts: [{ record: '{"cost":-1}', violations: [{ reason: 'expression' }] }],
    warnings: [],
    notes: [],
  });
});

test.each([
  ['by its id', rule()],
  ['by its topic', rule({ topics: ['pay'] })],
  ['by its subject', rule({ schema: { subject: 'pay-value' } })],
  ['under an allowed subject', rule({ schema: { subject: 'costs-value' } })],
])("a viewer cannot tell another team's schema from none, %s", async (_, rules) => {
  const grab = rulesOf(rule({ schema: { subject: 'pay-value' } }, { name: 'grab' }));
  grab[0].metadata.hidesSubjects = true;
  const { run } = playground({ inForce: [...rulesOf(rule()), ...grab] });
  const real = await run(rules, hexFor(2));
  const none = await run(rules, hexFor(3));
  expect(JSON.stringify(real)).not.toContain('secret');
  expect(JSON.stringify(real).replace(/(schema |x0)2/g, '$13')).toBe(JSON.stringify(none));

  const forAdmin = await playground({ seesAll: true }).run(rules, hexFor(2));
  expect(forAdmin.verdicts[0].record).toBe('{"cost_secret":-1}');
});

test('a field that the latest schema lacks is a warning, with no record', async () => {
  const { warnings } = await playground().run(
    rule({ fields: [{ name: 'cots', type: 'int' }] }),
    '',
  );
  expect(warnings).toEqual([expect.stringMatching(/^Line 1: .*costs-value has no field "cots"/)]);
});

test('trials can ask the registry for only a few ids each, and a few subjects in all', async () => {
  const { run, asked } = playground({ seesAll: true });
  const records = Array.from({ length: 200 }, (_, n) => hexFor(1000 + n));
  const { verdicts } = await run(rule({ schema: { subject: 'costs-value' } }), records.join('\n'));
  expect(verdicts.filter(({ unchecked }) => unchecked)).toHaveLength(184);
  await run(rule({ topics: Array.from({ length: 60 }, (_, n) => `topic${n}`) }), '');
  expect(asked.size).toBe(16 + 32);
});

test('a registry that hangs leaves the record unchecked, within the time limit', async () => {
  const never = () => new Promise(() => {});
  const changes = { prepare: () => never, latest: never, schema: () => new Unchecked('no answer') };
  const trial = { rules: rule(), records: hexFor(1), input: 'hex' };
  expect(await new Playground().run(trial, playground({ changes }).forTrial())).toMatchObject({
    verdicts: [{ unchecked: 'no answer', violations: [] }],
    notes: [expect.stringContaining('not answered in time')],
  });
});

test('hostile schemas in a pasted rule end in a verdict or a problem', async () => {
  const endless = '{"type":"record","name":"R","fields":[{"name":"next","type":"R"}]}';
  const pattern = { properties: { a: { pattern: '^(a+)+$' } } };
  const trials = [
    { rules: rule({ schema: { avro: endless } }), records: '00', input: 'hex' },
    { rules: rule({ schema: { jsonSchema: pattern } }), records: `{"a":"${'a'.repeat(99)}!"}` },
  ];
  const results = await Promise.all(trials.map((trial) => new Playground().run(trial)));
  const findings = results.map(({ problems, verdicts }) => verdicts[0]?.violations ?? problems);
  expect(findings).toMatchObject([[expect.anything()], [{ reason: 'schema' }]]);
});

test("a rule's page says how its value and key are written", () => {
  const spec = { schema: { avro: avro('cost') }, key: { subject: 'costs-key' } };
  expect(detailOf(rulesOf(rule(spec))[0])).toMatchObject({
    schema: { inRule: 'Avro' },
    key: { subject: 'costs-key' },
  });
});
