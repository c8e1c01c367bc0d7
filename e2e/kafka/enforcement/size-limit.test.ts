/** A batch that the broker would take directly is never refused for the gateway's marks. */
import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildBatch, ErrorCode, IncrementalAlterConfigs } from '@kafka-gatekeeper/wire';
import {
  gatekeeperRule,
  openConsumer,
  openProducer,
  sharedBootstrap,
  storedRecords,
  wireClient,
} from '../../src/index.ts';
import { bad, good } from '../billing.ts';
import { batchOf, produceFrame } from '../proxy/raw-client.ts';
import { scene } from '../proxy/setup.ts';
import { replayScene, servedValues } from '../replay/setup.ts';

const upstream = sharedBootstrap();
const marksIn = async (topic) =>
  (await storedRecords(upstream, topic)).flatMap(({ headers }) =>
    headers.map(([, json]) => JSON.parse(json)),
  );

test.each([{}, { 'compression.type': 'uncompressed' }])(
  "librdkafka's full batches with every 20th record bad are all stored, on a topic with %j",
  async (config) => {
    const { topic, proxy } = await scene({ config });
    const fields = [{ name: 'n', type: 'int', rule: 'n > 0' }];
    await proxy.setRules([gatekeeperRule('n', { topics: [topic], action: 'Quarantine', fields })]);
    const values = Array.from({ length: 10_000 }, (_, id) =>
      `{"n":${id % 20 === 19 ? 0 : 1},"id":${id}}`.padEnd(100),
    );
    const { bootstrap } = proxy;
    await using producer = await openProducer('librdkafka', {
      bootstrap,
      lingerMs: 100,
      batchBytes: 1_000_000,
    });

    const deliveries = await producer.send(topic, values);
    expect(deliveries.filter(({ error }) => error).length).toBe(0);
    await using consumer = await openConsumer('franz-go', { bootstrap, topics: [topic] });
    const got = (await consumer.read(9500)).map(({ value }) => value);
    expect(got.join() === values.filter((_, id) => id % 20 !== 19).join()).toBe(true);
  },
);

test('a batch is compressed before its headers are shortened', async () => {
  const batch = batchOf([good(1), bad(2), good(3)]);
  const config = { 'max.message.bytes': String(batch.length) };
  const { topic, client } = await scene({ spec: { action: 'Mark' }, config });
  expect((await client.produce(topic, batch)).errorCode).toBe(0);
  expect(await marksIn(topic)).toMatchObject([{ action: 'Mark', owner: 'payments' }]);
});

test.each([
  [70, [{ action: 'Quarantine', version: 1 }], 'short'],
  [0, [], 'flag'],
])(
  'with %i bytes of room and no compression, the bad record is withheld and can be replayed',
  async (room, marks, form) => {
    const batch = batchOf([bad(1)]);
    const config = {
      'max.message.bytes': String(batch.length + room),
      'compression.type': 'uncompressed',
    };
    const { topic, proxy, client, correct, replay } = await replayScene('Quarantine', {
      config,
      withLetters: false,
    });
    expect((await client.produce(topic, batch)).errorCode).toBe(0);
    expect(await marksIn(topic)).toEqual(marks);
    expect(await servedValues(client, topic)).toEqual([]);
    expect((await proxy.metrics()).sumBy('form', 'shortened_marks_total')).toEqual({ [form]: 1 });

    await correct();
    expect(await replay()).toMatchObject({ code: 0, replayed: 1 });
    expect(await servedValues(client, topic)).toEqual([bad(1)]);
  },
);

test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
  'a %s batch of random bytes that fills the limit keeps its good record and hides its bad one',
  async (compression) => {
    const records = [
      { value: Buffer.from('{"team":"a","cost":1}') },
      { value: randomBytes(50_000) },
    ];
    const batch = buildBatch(records, { compression });
    const config = { 'max.message.bytes': String(batch.length) };
    const { topic, client } = await scene({ spec: { action: 'Quarantine' }, config });
    expect((await client.produce(topic, batch)).errorCode).toBe(0);
    expect(await servedValues(client, topic)).toEqual(['{"team":"a","cost":1}']);
  },
);

test('when the limit has just been lowered, the producer is never told that its batch is too large', async () => {
  const { topic, client, connect } = await scene({ spec: { action: 'Quarantine' } });
  const batch = batchOf([good(1), bad(2)]);
  await client.produce(topic, batch);
  using kafka = wireClient(upstream);
  const configs = [{ name: 'max.message.bytes', value: String(batch.length) }];
  await kafka.request(IncrementalAlterConfigs, {
    resources: [{ resourceType: 2, resourceName: topic, configs }],
  });
  const direct = () =>
    kafka.produce(topic, 0, batchOf([good(1), good(2), good(3)])).catch(({ code }) => code);
  await expect.poll(direct).toBe(ErrorCode.MESSAGE_TOO_LARGE);

  // The gateway knows the new limit by now, or closes the connection so that the producer retries.
  await client.send(produceFrame(topic, batch));
  const answer = await client
    .acknowledgement()
    .catch(async () => (await connect()).produce(topic, batch));
  expect(answer.errorCode).toBe(0);
});
