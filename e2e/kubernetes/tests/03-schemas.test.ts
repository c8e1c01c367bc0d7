/** Rules with a schema, on the gateway that has no registry. */
import { expect, test } from 'vitest';
import { freshTopic, kafkaJs } from '../../src/index.ts';
import { installation } from '../installation.ts';
import { apply, applyAndWait, conditionOf, kubectl, list, rule, waitUntil } from '../kubectl.ts';

const { kafka, release, bootstrap } = await installation();

test('a JSON Schema passes whole through the API server, and is enforced', async ({
  onTestFinished,
}) => {
  const topic = await freshTopic(kafka.bootstrap, 'json-schema');
  const jsonSchema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    properties: {
      team: { type: ['string', 'null'], default: null },
      refund: { const: null },
      cost: { $ref: '#/$defs/cost' },
      metadata: { enum: [null, { kind: 1 }], 'x-vendor': {} },
    },
    $defs: { cost: { type: 'number', multipleOf: 0.01 } },
  };
  const spec = { topics: [topic], owner: { key: 'team' }, schema: { jsonSchema } };
  await applyAndWait(rule('team-a', 'json-schema', spec));
  const shards = await list<any>(
    `configmaps -n ${release.name} -l kafka-gatekeeper.io/component=rules`,
  );
  const rendered = shards
    .flatMap(({ data }) => Object.values<string>(data))
    .flatMap((text) => JSON.parse(text).resources ?? [])
    .find(({ metadata }) => metadata.name === 'json-schema');
  expect(rendered.spec.schema).toEqual({ jsonSchema });

  const producer = kafkaJs(bootstrap).producer();
  await producer.connect();
  onTestFinished(() => producer.disconnect());
  const values = [
    { team: 'good', cost: 19.99, refund: null },
    { team: 'fractions', cost: 0.001 },
    { team: 'refunds', refund: 1 },
  ];
  await producer.send({ topic, messages: values.map((it) => ({ value: JSON.stringify(it) })) });
  const counts = values.map(({ team: owner }) =>
    release.sum('violations_total', { topic, owner, reason: 'schema' }),
  );
  expect(await Promise.all(counts)).toEqual([0, 1, 1]);

  await kubectl('delete gkr json-schema -n team-a');
});

test('a null that client-side apply drops from a JSON Schema is not passed over', async () => {
  const applyWith = (refund: object) => {
    const schema = { jsonSchema: { properties: { refund } } };
    const input = JSON.stringify(rule('team-a', 'nulls', { topics: ['nulls'], schema }));
    return kubectl('apply -f -', { input });
  };
  await applyWith({ const: null });
  await expect
    .poll(() => conditionOf('Stalled', 'gkr nulls -n team-a'), { timeout: 30_000 })
    .toMatchObject({ message: expect.stringContaining('properties.refund.const: kubectl apply') });
  // The stored spec stays the same, and so does the generation.
  await applyWith({ default: null });
  await waitUntil('Ready', 'team-a', 'gkr/nulls');
  await kubectl('delete gkr nulls -n team-a');
});

test.for<[object, RegExp | undefined]>([
  [{ schema: { subject: 's', jsonSchema: {} } }, /spec.schema: .*set at most one of subject, avro/],
  [{ schema: { avro: '"long"', ignore: true } }, /spec.schema: .*set at most one of/],
  [{ key: { avro: '"long"', protobuf: { source: 'x' } } }, /spec.key: .*set at most one of/],
  [{ schema: { subject: 's', ignore: false }, key: { format: 'avro', avro: '"long"' } }, undefined],
])('kubectl apply takes one source of a schema, and no more: %j', async ([spec, refusal]) => {
  const input = JSON.stringify(rule('team-a', 'sources', { topics: ['t'], ...spec }));
  const { stderr } = await kubectl('apply --dry-run=server -f -', { input, mayFail: true });
  expect(stderr).toMatch(refusal ?? /^$/);
});

test('a subject, and a schema that cannot be used, are refused with the cause', async () => {
  const deep = JSON.parse(`${'{"not":'.repeat(500)}{}${'}'.repeat(500)}`);
  const cases: [string, object, string, RegExp][] = [
    ['subject', { subject: 't-value' }, 'NoSchemaRegistry', /schemaRegistry.url/],
    ['avro', { avro: '{"type":"recrod"}' }, 'InvalidSpec', /^spec.schema.avro: cannot be used/],
    ['deep', { jsonSchema: deep }, 'InvalidSpec', /^spec.schema.jsonSchema: must nest at most/],
  ];
  await apply(cases.map(([name, schema]) => rule('team-a', name, { topics: ['t'], schema })));
  for (const [name, , reason, message] of cases) {
    await expect
      .poll(() => conditionOf('Stalled', `gkr ${name} -n team-a`))
      .toMatchObject({ status: 'True', reason, message: expect.stringMatching(message) });
  }
  await kubectl('delete gkr subject avro deep -n team-a');
});
