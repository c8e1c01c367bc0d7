import { expect, onTestFinished, test } from 'vitest';
import { buildBatch, ErrorCode, ListOffsets } from '@kafka-gatekeeper/wire';
import {
  createTopics,
  freshTopic,
  Gatekeeper,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  startKafka,
  startProxy,
  storedRecords,
  uniqueName,
  wireClient,
  writeRules,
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

/** The replay command, with rules under which a cost down to -2 is fine. */
function replayArguments(topic, letters) {
  const rules = scratchDirectory('rules');
  const fields = [{ name: 'cost', type: 'double', rule: 'cost >= -2' }];
  writeRules(rules, [costRule('cost', [topic], { fields, deadLetter: { topic: letters } })]);
  return [
    'replay',
    '--upstream',
    sharedBootstrap(),
    '--rules',
    rules,
    '--topic-prefix',
    uniqueName('replay'),
  ];
}

async function summaryOf(args) {
  const { code, stdout, stderr } = await runGatekeeper([...args, '--output', 'json']);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test.each([
  ['Observe', 'delivered', 1],
  ['Mark', 'delivered', 1],
  ['Quarantine', 'withheld', 1],
  ['Reject', 'refused', null],
])(
  'under %s a dead letter is the original record, there before the answer',
  async (action, fate, offset) => {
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

    const [letter, ...others] = await stored(letters);
    expect(others).toEqual([]);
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
  },
);

test('with acks=0 a dead letter still has its offset, and the producer gets no answer', async () => {
  const { letters, topic, client } = await withDeadLetters('Observe');
  await client.send(produceFrame(topic, batchOf([good(1), bad(2)]), { acks: 0 }));
  expect(await client.produce(topic, batchOf([good(3)]))).toMatchObject({ baseOffset: 2n });
  expect((await stored(letters)).map((letter) => headerOf(letter).offset)).toEqual([1]);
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
  expect((await stored(letters)).map(({ value }) => value)).toEqual([bad(1), bad(3)]);
  expect(await proxy.waitForLog(/gave up on dead letters/)).toMatchObject({
    cause: expect.stringContaining('MESSAGE_TOO_LARGE'),
    first: { topic, partition: 0, offset: 1 },
  });
  expect((await proxy.metrics()).sumBy('result', 'dead_letters_total')).toEqual({
    written: 2,
    failed: 1,
  });
});

test('a dry run writes nothing, a replay writes what now passes, and a second one repeats nothing', async () => {
  const { letters, topic, client } = await withDeadLetters('Reject');
  const headers = [
    { key: 'trace', value: Buffer.from('a') },
    { key: 'trace', value: Buffer.from('b') },
  ];
  const values = [bad(1), '{"team":"ads","cost":-9}', bad(3)];
  const batch = buildBatch(
    values.map((value) => ({ key: Buffer.from('k'), value: Buffer.from(value), headers })),
  );
  for (const _ of ['first', 'retry']) {
    expect((await client.produce(topic, batch)).errorCode).toBe(ErrorCode.INVALID_RECORD);
  }
  using kafka = wireClient(sharedBootstrap());
  await kafka.produce(letters, 0, batchOf(['not a dead letter']));
  const args = replayArguments(topic, letters);
  const first = { read: 7, replayed: 2, skipped: { invalid: 2, duplicate: 2, unreadable: 1 } };

  expect(await summaryOf([...args, '--dry-run'])).toMatchObject(first);
  expect(await stored(topic)).toEqual([]);
  expect(await summaryOf(args)).toMatchObject(first);
  expect((await runGatekeeper(args)).stdout).toMatch(/0 replayed\n\s+4 replayed before/);

  const replayed = await stored(topic);
  expect(replayed.map(({ key, value }) => [key, value])).toEqual([
    ['k', bad(1)],
    ['k', bad(3)],
  ]);
  expect(replayed[0].headers).toEqual([
    ['trace', 'a'],
    ['trace', 'b'],
    ['kafka-gatekeeper-replay', expect.any(String)],
  ]);
});

test('a record that consumers already got is replayed only on request', async () => {
  const { letters, topic, client } = await withDeadLetters('Observe');
  await client.produce(topic, batchOf([bad(1)]));
  const args = replayArguments(topic, letters);
  expect(await summaryOf(args)).toMatchObject({ replayed: 0, skipped: { delivered: 1 } });
  expect(await summaryOf([...args, '--include-delivered'])).toMatchObject({ replayed: 1 });
});

test('a forged letter cannot send a record to another topic', async () => {
  const { letters, topic, client } = await withDeadLetters('Reject');
  await client.produce(topic, batchOf([bad(1)]));
  const forged = JSON.stringify({
    ...headerOf((await stored(letters))[0]),
    id: 'forged',
    topic: 'payroll',
  });
  const headers = [{ key: 'kafka-gatekeeper-dead-letter', value: Buffer.from(forged) }];
  using kafka = wireClient(sharedBootstrap());
  await kafka.produce(letters, 0, buildBatch([{ value: Buffer.from(good(2)), headers }]));
  expect(await summaryOf(replayArguments(topic, letters))).toMatchObject({
    replayed: 1,
    skipped: { unclaimed: 1 },
  });
});

test('a replay that is killed resumes, and each record is committed once', async () => {
  const { letters, topic, client } = await withDeadLetters('Reject');
  const values = Array.from({ length: 30_000 }, (_, id) => bad(id));
  for (let at = 0; at < values.length; at += 3000)
    await client.produce(topic, batchOf(values.slice(at, at + 3000)));
  await expect.poll(async () => (await stored(letters)).length).toBe(values.length);
  const args = replayArguments(topic, letters);

  const killed = new Gatekeeper(args);
  using kafka = wireClient(sharedBootstrap());
  await expect.poll(() => endOffset(kafka, topic)).toBeGreaterThan(2000);
  await killed.kill();
  const { replayed, skipped } = await summaryOf(args);

  expect(skipped.duplicate).toBeGreaterThan(0);
  expect(replayed + skipped.duplicate).toBe(values.length);
  const committed = (await stored(topic))
    .filter(({ aborted }) => !aborted)
    .map(({ value }) => value);
  expect(committed.join() === values.join()).toBe(true);
});

async function endOffset(kafka, name) {
  const topics = [{ name, partitions: [{ partitionIndex: 0, timestamp: -1n }] }];
  const response = await kafka.request(ListOffsets, { replicaId: -1, topics }, { nodeId: 2 });
  return Number(response.topics[0].partitions[0].offset);
}
