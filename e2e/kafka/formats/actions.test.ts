/** The proxy's actions, dead letters and samples on records that name a schema in a real registry. */
import { randomInt } from 'node:crypto';
import {
  DEAD_LETTER_HEADER,
  qualitySummary,
  qualityTopic,
  VIOLATIONS_HEADER,
} from '@kafka-gatekeeper/stored';
import { buildBatch, ErrorCode, recordsOf } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  freshTopic,
  openConsumer,
  RegistryRelay,
  serialize,
  sharedBootstrap,
  sharedRegistry,
  spawnProxy,
  startProxy,
  storedBatches,
  storedRecords,
  uniqueName,
  waitFor,
  withSchemaId,
  writeRules,
} from '../../src/index.ts';
import { costRule } from '../billing.ts';
import { ACTIONS } from '../enforcement/actions.ts';
import { RawClient } from '../proxy/raw-client.ts';

const upstream = sharedBootstrap();
const ON_BROKER_2 = { replicas: [[2]] };
const UNKNOWN_ID = 9_999_999;
const SCHEMAS = {
  Avro: {
    type: 'AVRO',
    schema: {
      type: 'record',
      name: 'Cost',
      fields: [
        { name: 'team', type: ['null', 'string'] },
        { name: 'cost', type: 'double' },
      ],
    },
  },
  Protobuf: {
    type: 'PROTOBUF',
    schema: 'syntax = "proto3"; message Cost { string team = 1; double cost = 2; }',
  },
  'JSON Schema': {
    type: 'JSON',
    schema: { $schema: 'http://json-schema.org/draft-07/schema#', title: 'Cost', type: 'object' },
  },
} as const;
const BAD = { team: 'payments', cost: -1.5 };
const ROWS = [{ team: 'search', cost: 1.5 }, BAD];

const prefix = uniqueName('formats');
const topicFor = (action) => freshTopic(upstream, `${prefix}-${action}`, ON_BROKER_2);
/** For each format, a good record and a bad one. */
const written = {};
let relay, proxy, letters;

beforeAll(async () => {
  const registry = await sharedRegistry();
  for (const [format, value] of Object.entries(SCHEMAS)) {
    const how = { registry: registry.url, topic: uniqueName('costs'), value };
    written[format] = await serialize(how, ROWS, ['good', 'bad']);
  }
  // The header form of Confluent's framing may also hold a numeric id.
  written['Avro with its id in a header'] = written['Avro'].map(({ key, value }) => ({
    key,
    value: value.subarray(5),
    headers: [{ key: '__value_schema_id', value: value.subarray(0, 5) }],
  }));
  relay = await RegistryRelay.start(registry);
  letters = await freshTopic(upstream, 'letters');
  const spec = { deadLetter: { topic: letters }, samples: {} };
  proxy = await startProxy({
    upstream,
    rules: ACTIONS.map((action) =>
      costRule(action.toLowerCase(), [`${prefix}-${action}*`], { action, ...spec }),
    ),
    args: ['--schema-registry', relay.url, '--topic-prefix', prefix, '--publish-quality'],
  });
});
afterAll(() => proxy?.kill().then(() => relay.close()));

async function ownProxy(onTestFinished, options) {
  const own = await startProxy({ upstream, ...options });
  onTestFinished(() => own.kill());
  return own;
}

async function produce(topic, records, through = proxy) {
  using client = await RawClient.connect(through.brokerPort(2));
  return await client.produce(topic, buildBatch(records, { compression: 'gzip' }));
}

async function storedBytes(topic) {
  const records = (await storedBatches(upstream, topic)).flatMap((batch) => [...recordsOf(batch)]);
  return records.map(({ key, value, headers }) => ({ key, value, headers }));
}

const lastHeader = ({ headers }) => JSON.parse(headers.at(-1).value);
const withHeader = (record, key) => ({
  ...record,
  headers: [...record.headers, { key, value: expect.any(Buffer) }],
});

function letterFrom(topic) {
  return waitFor(`a dead letter from ${topic}`, async () =>
    (await storedBytes(letters)).find((letter) => lastHeader(letter).topic === topic),
  );
}

/** The proxy's summaries for the console, once one of them passes the test. */
function summaryWith(passes) {
  return waitFor(
    'a summary',
    async () => {
      const records = await storedRecords(upstream, qualityTopic(prefix).name);
      return records.map(({ value }) => qualitySummary.parse(JSON.parse(value!))).find(passes);
    },
    { intervalMs: 500 },
  );
}

async function sampleFrom(topic) {
  const isWanted = (sample) => sample.topic === topic;
  return (await summaryWith(({ samples }) => samples.some(isWanted))).samples.find(isWanted);
}

describe.concurrent.for([...Object.keys(SCHEMAS), 'Avro with its id in a header'])(
  '%s',
  (format) => {
    test.for(ACTIONS)('%s acts, and changes no key or value', async (action, { expect }) => {
      const topic = await topicFor(action);
      const [good, bad] = written[format];
      const answer = await produce(topic, [good, bad]);
      const marked = [good, withHeader(bad, VIOLATIONS_HEADER)];
      const expected = { Observe: [good, bad], Mark: marked, Quarantine: marked, Reject: [] };
      expect(await storedBytes(topic)).toEqual(expected[action]);
      expect(answer.recordErrors.map(({ batchIndex }) => batchIndex)).toEqual(
        action === 'Reject' ? [1] : [],
      );

      const letter = await letterFrom(topic);
      expect(letter).toEqual(withHeader(bad, DEAD_LETTER_HEADER));
      expect(lastHeader(letter)).toMatchObject({
        owner: 'payments',
        violations: [{ check: 'cost', reason: 'expression' }],
      });
      if (action === 'Observe') {
        expect(JSON.parse((await sampleFrom(topic)).contents.text)).toEqual(BAD);
      } else if (action === 'Quarantine') {
        await produce(topic, [good]);
        await using consumer = await openConsumer('kafkajs', {
          bootstrap: proxy.bootstrap,
          topics: [topic],
        });
        expect((await consumer.read(2)).map(({ offset }) => offset)).toEqual([0, 2]);
      }
    });
  },
);

test('10,000 records with one unknown id cost two requests, and have the reason "schema"', async ({
  onTestFinished,
}) => {
  const topic = await freshTopic(upstream, 'unknown-id', ON_BROKER_2);
  const rules = [costRule('cost', [topic], { action: 'Reject' })];
  const own = await ownProxy(onTestFinished, { rules, args: ['--schema-registry', relay.url] });
  const records = Array.from({ length: 10_000 }, () => ({ value: withSchemaId(1e7, 'x') }));
  expect(await produce(topic, records, own)).toMatchObject({
    errorCode: ErrorCode.INVALID_RECORD,
    errorMessage: expect.stringContaining('has no schema 10000000'),
  });
  expect(relay.count(/ids\/10000000\b/)).toBeOneOf([1, 2]);
  expect((await own.metrics()).sumBy('reason', 'violations_total')).toEqual({ schema: 10_000 });
});

test('the reason "schema" reaches the mark, the dead letter and the sample', async () => {
  const topic = await topicFor('Mark');
  await produce(topic, [{ value: withSchemaId(UNKNOWN_ID, 'x') }]);
  const violations = [{ rule: 'test/mark', check: 'value', reason: 'schema' }];
  expect(lastHeader((await storedBytes(topic))[0])).toMatchObject({ violations });
  expect(lastHeader(await letterFrom(topic))).toMatchObject({ violations });
  expect(await sampleFrom(topic)).toMatchObject({
    violations,
    contents: { text: '00 00 98 96 7f 78' },
  });
});

test('random ids neither flood the registry nor keep a real schema from another producer', async () => {
  const [flooded, topic] = [await topicFor('Observe'), await topicFor('Reject')];
  const schema = { ...SCHEMAS.Avro.schema, doc: uniqueName('new') };
  const how = {
    registry: (await sharedRegistry()).url,
    topic,
    value: { type: 'AVRO', schema },
  } as const;
  const records = await serialize(how, [ROWS[0]]);
  const [askedBefore, startedAt] = [relay.count(), performance.now()];
  using flooder = await RawClient.connect(proxy.brokerPort(2));
  const randomIds = () =>
    buildBatch(
      Array.from({ length: 2000 }, () => ({ value: withSchemaId(randomInt(1e6, 9e6), 'x') })),
    );
  await flooder.produce(flooded, randomIds());
  const [answer] = await Promise.all([
    produce(topic, records),
    flooder.produce(flooded, randomIds()),
  ]);
  expect(answer.errorCode).toBe(ErrorCode.NONE);

  // The limit on lookups that find nothing is 100 at once, and then 20 a second.
  const seconds = (performance.now() - startedAt) / 1000;
  expect(relay.count() - askedBefore).toBeLessThan(100 + 20 * seconds);
  const metrics = await proxy.metrics();
  const counted = metrics.sumBy('result', 'records_total', { topic: flooded });
  expect(counted.valid).toBeUndefined();
  expect(
    (counted.invalid ?? 0) + metrics.sum('uninspected_records_total', { topic: flooded }),
  ).toBe(4000);
  await summaryWith(({ uninspected }) => uninspected.some((each) => each.topic === flooded));
});

describe.concurrent('with no registry', () => {
  const withSubject = [costRule('cost', ['t'], { schema: { subject: 't-value' } })];
  const NEEDS_FLAG = 'the rule test/cost names the subject t-value, which needs --schema-registry';

  test('Avro is malformed, and a reload that brings a subject fails', async ({
    expect,
    onTestFinished,
  }) => {
    const topic = await freshTopic(upstream, 'no-registry', ON_BROKER_2);
    const rules = [costRule('cost', [topic], { action: 'Reject' })];
    const own = await ownProxy(onTestFinished, { rules });
    writeRules(own.rulesPath, withSubject);
    await expect.poll(() => own.status()).toMatchObject({ reloadError: NEEDS_FLAG });

    const { errorMessage } = await produce(topic, written['Avro'], own);
    expect(errorMessage).toMatch(/looks like Avro or Protobuf.* --schema-registry/);
    expect((await own.metrics()).sumBy('reason', 'violations_total')).toEqual({ malformed: 2 });
    await expect
      .poll(() => own.lines.join('\n'))
      .toContain('count as malformed: set --schema-registry');
  });

  test('a rule with a subject stops the start, though a registry that is down does not', async ({
    expect,
    onTestFinished,
  }) => {
    const refused = await spawnProxy({ upstream, rules: withSubject });
    expect(await refused.exited).not.toBe(0);
    expect(refused.failure('').message).toContain(NEEDS_FLAG);

    using down = await RegistryRelay.start(await sharedRegistry());
    down.hang();
    const started = await ownProxy(onTestFinished, {
      rules: withSubject,
      args: ['--schema-registry', down.url],
    });
    expect((await fetch(`${started.adminUrl}/readyz`)).status).toBe(200);
  });
});
