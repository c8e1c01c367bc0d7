import { expect, onTestFinished, test } from 'vitest';
import { buildBatch } from '@kafka-gatekeeper/wire';
import {
  createTopics,
  freshTopic,
  producedTopic,
  sharedBootstrap,
  startKafka,
  startProxy,
  startTappedProxy,
  storedRecords,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { batchOf, produceFrame, RawClient } from './raw-client.ts';
import { scene } from './setup.ts';

const stored = (topic) => storedRecords(sharedBootstrap(), topic);
const headerOf = ({ headers }) => JSON.parse(headers.at(-1)[1]);

async function withDeadLetters(action, options = {}) {
  const letters = await freshTopic(sharedBootstrap(), 'letters', { replicas: [[1]], ...options });
  return { letters, ...(await scene({ spec: { action, deadLetter: { topic: letters } } })) };
}

test.each([
  ['Observe', 'delivered', 1],
  ['Mark', 'delivered', 1],
  ['Quarantine', 'withheld', 1],
  ['Reject', 'refused', null],
])('under %s a dead letter is the original record', async (action, fate, offset) => {
  const { letters, topic, client } = await withDeadLetters(action);
  const headers = [{ key: 'trace', value: Buffer.from('t-1') }];
  const record = {
    key: Buffer.from('k'),
    value: Buffer.from(bad(2)),
    headers,
    timestamp: Date.now() - 1000,
  };
  await client.produce(
    topic,
    buildBatch([{ value: Buffer.from(good(1)) }, record], { compression: 'zstd' }),
  );

  await expect.poll(() => stored(letters)).toHaveLength(1);
  const [letter] = await stored(letters);
  expect(letter).toMatchObject({ key: 'k', value: bad(2) });
  expect(letter.headers.map(([name]) => name)).toEqual(['trace', 'kafka-gatekeeper-dead-letter']);
  expect(headerOf(letter)).toMatchObject({
    version: 1,
    topic,
    partition: 0,
    offset,
    fate,
    timestamp: record.timestamp,
    owner: 'payments',
    violations: [{ rule: 'test/cost', check: 'cost', reason: 'expression' }],
  });
});

test('with acks=0 a dead letter still has its offset, and the producer gets no answer', async () => {
  const { letters, topic, client } = await withDeadLetters('Observe');
  await client.send(produceFrame(topic, batchOf([good(1), bad(2)]), { acks: 0 }));
  expect(await client.produce(topic, batchOf([good(3)]))).toMatchObject({ baseOffset: 2n });
  await expect
    .poll(async () => (await stored(letters)).map((letter) => headerOf(letter).offset))
    .toEqual([1]);
});

test('while the dead-letter topic is missing, traffic goes on, the log says so, and the letters follow', async () => {
  const kafka = await startKafka({ brokers: 1, config: { 'auto.create.topics.enable': 'false' } });
  onTestFinished(() => kafka.stop());
  const topic = await freshTopic(kafka.bootstrap, 'costs');
  const rules = [
    costRule('cost', [topic], { action: 'Quarantine', deadLetter: { topic: 'letters' } }),
  ];
  const proxy = await startProxy({ upstream: kafka.bootstrap, rules });
  onTestFinished(() => proxy.kill());
  using client = await RawClient.connect(proxy.brokerPort(1));

  for (const id of [1, 2])
    expect((await client.produce(topic, batchOf([bad(id)]))).errorCode).toBe(0);
  await proxy.waitForLog(/UNKNOWN_TOPIC_OR_PARTITION.*cannot write dead letters/);
  expect((await proxy.metrics()).sum('dead_letter_queue_bytes')).toBeGreaterThan(0);

  await createTopics(kafka.bootstrap, ['letters']);
  const values = async () =>
    (await storedRecords(kafka.bootstrap, 'letters')).map(({ value }) => value);
  await expect.poll(values).toEqual([bad(1), bad(2)]);
});

test('a letter that can never be written is counted and logged with its position, and the rest go through', async () => {
  const { letters, topic, proxy, client } = await withDeadLetters('Quarantine', {
    config: { 'max.message.bytes': '2000' },
  });
  const noise = Array.from({ length: 2000 }, (_, index) =>
    ((index * 2654435761) >>> 0).toString(36),
  ).join('');
  await client.produce(topic, batchOf([bad(1), bad(noise), bad(3)]));
  await expect
    .poll(async () => (await stored(letters)).map(({ value }) => value))
    .toEqual([bad(1), bad(3)]);
  expect(await proxy.waitForLog(/gave up on dead letters/)).toMatchObject({
    cause: expect.stringContaining('MESSAGE_TOO_LARGE'),
    first: { topic, partition: 0, offset: 1 },
  });
  await expect
    .poll(async () => (await proxy.metrics()).sumBy('result', 'dead_letters_total'))
    .toEqual({
      written: 2,
      failed: 1,
    });
});

test('an acknowledgement does not wait for its letter, and a refusal does', async () => {
  const letters = await freshTopic(sharedBootstrap(), 'letters', { replicas: [[1]] });
  const topic = await freshTopic(sharedBootstrap(), 'costs', { replicas: [[2]] });
  // The proxy reaches Kafka through a second one, whose tap holds back what is written to `letters`.
  const held = Promise.withResolvers();
  const inner = await startTappedProxy(
    { upstream: sharedBootstrap(), rules: '{"Topics": []}' },
    () => ({
      request: (request, pass) =>
        producedTopic(request) === letters ? void held.promise.then(pass) : pass(),
    }),
  );
  onTestFinished(() => inner.proxy.kill());
  const rule = (action) => [costRule('cost', [topic], { action, deadLetter: { topic: letters } })];
  const proxy = await startProxy({ upstream: inner.bootstrap, rules: rule('Observe') });
  onTestFinished(() => proxy.kill());
  using client = await RawClient.connect(proxy.brokerPort(2));

  // The answer leaves the proxy in the step that queues the letter, so it comes before any scrape shows that.
  const order = [];
  const acknowledged = client.produce(topic, batchOf([bad(1)])).then(() => order.push('bad'));
  await expect
    .poll(async () => (await proxy.metrics()).sum('dead_letter_queue_bytes'))
    .toBeGreaterThan(0);
  order.push('queued');
  await acknowledged;
  expect(order).toEqual(['bad', 'queued']);

  held.resolve();
  await proxy.setRules(rule('Reject'));
  await expect.poll(() => stored(letters)).toHaveLength(1);
  await client.produce(topic, batchOf([bad(2)]));
  expect(await stored(letters)).toHaveLength(2);
});
