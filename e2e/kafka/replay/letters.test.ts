/** Refused records come back from their dead letters. */
import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildBatch, ErrorCode, ListOffsets } from '@kafka-gatekeeper/wire';
import {
  Gatekeeper,
  runGatekeeper,
  sharedBootstrap,
  storedRecords,
  wireClient,
} from '../../src/index.ts';
import { bad, good } from '../billing.ts';
import { batchOf } from '../proxy/raw-client.ts';
import { replayScene, visibleValues } from './setup.ts';

const stored = (topic) => storedRecords(sharedBootstrap(), topic);
const headerOf = ({ headers }) => JSON.parse(headers.at(-1)[1]);

test('a dry run writes nothing, a replay writes what now passes, and a second one repeats nothing', async () => {
  const { letters, topic, client, correct, replay, replayArguments } = await replayScene('Reject');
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
  await correct();
  const first = {
    code: 0,
    read: 7,
    replayed: 2,
    skipped: { invalid: 2, duplicate: 2, unreadable: 1 },
  };

  expect(await replay('--dry-run')).toMatchObject(first);
  expect(await stored(topic)).toEqual([]);
  expect(await replay()).toMatchObject(first);
  expect((await runGatekeeper(replayArguments())).stdout).toMatch(
    /0 replayed\n\s+4 replayed before/,
  );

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
  const { letters, topic, client, correct, replay } = await replayScene('Observe');
  await client.produce(topic, batchOf([bad(1)]));
  await expect.poll(() => stored(letters)).toHaveLength(1);
  await correct();
  expect(await replay()).toMatchObject({ replayed: 0, skipped: { delivered: 1 } });
  expect(await replay('--include-delivered')).toMatchObject({ replayed: 1 });
});

test('a forged letter cannot send a record to another topic', async () => {
  const { letters, topic, client, correct, replay } = await replayScene('Reject');
  await client.produce(topic, batchOf([bad(1)]));
  const forged = JSON.stringify({
    ...headerOf((await stored(letters))[0]),
    id: 'forged',
    topic: 'payroll',
  });
  const headers = [{ key: 'kafka-gatekeeper-dead-letter', value: Buffer.from(forged) }];
  using kafka = wireClient(sharedBootstrap());
  await kafka.produce(letters, 0, buildBatch([{ value: Buffer.from(good(2)), headers }]));
  await correct();
  expect(await replay()).toMatchObject({
    replayed: 1,
    skipped: { unclaimed: 1 },
  });
});

test('a replay that is killed resumes, and each record is committed once', async () => {
  const { letters, topic, client, correct, replay, replayArguments } = await replayScene('Reject');
  const values = Array.from({ length: 30_000 }, (_, id) => bad(id));
  for (let at = 0; at < values.length; at += 3000)
    await client.produce(topic, batchOf(values.slice(at, at + 3000)));
  await expect.poll(async () => (await stored(letters)).length).toBe(values.length);
  await correct();

  const killed = new Gatekeeper(replayArguments());
  using kafka = wireClient(sharedBootstrap());
  await expect.poll(() => endOffset(kafka, topic)).toBeGreaterThan(2000);
  await killed.kill();
  const { replayed, skipped } = await replay();

  expect(skipped.duplicate).toBeGreaterThan(0);
  expect(replayed + skipped.duplicate).toBe(values.length);
  const committed = (await stored(topic))
    .filter(({ aborted }) => !aborted)
    .map(({ value }) => value);
  expect(committed.join() === values.join()).toBe(true);
});

test.each([
  ['discard', [bad(1), bad(2)]],
  ['send', [bad(1), bad(2), bad(1)]],
])(
  'a refused record that its producer sent again needs a choice, such as %s',
  async (choice, values) => {
    const { topic, client, correct, replay } = await replayScene('Reject');
    for (const [index, id] of [1, 2, 1].entries())
      await client.produce(
        topic,
        buildBatch([{ value: Buffer.from(bad(id)), timestamp: Date.now() - index * 1000 }]),
      );
    await correct();

    const undecided = {
      code: 1,
      skipped: { repeat: 1 },
      problems: [expect.stringContaining('--repeats')],
    };
    expect(await replay()).toMatchObject({ ...undecided, replayed: 2 });
    expect(await replay()).toMatchObject({ ...undecided, replayed: 0 });
    expect(await replay('--repeats', choice)).toMatchObject({ code: 0 });
    expect(await replay()).toMatchObject({ code: 0, replayed: 0, skipped: { duplicate: 3 } });
    expect(await visibleValues(topic)).toEqual(values);
  },
);

test('a refused record that its producer has stored since is a possible repeat too', async () => {
  const { topic, client, correct, replay } = await replayScene('Reject');
  await client.produce(topic, batchOf([bad(1), bad(2)]));
  await correct();
  await client.produce(topic, batchOf([bad(1)]));

  expect(await replay()).toMatchObject({ code: 1, replayed: 1, skipped: { repeat: 1 } });
  expect(await visibleValues(topic)).toEqual([bad(1), bad(2)]);
});

test('a record that the broker refuses is reported, and holds back no other', async () => {
  const config = { 'max.message.bytes': '1000' };
  const { topic, client, correct, replay } = await replayScene('Reject', { config });
  await client.produce(topic, batchOf([bad(1), bad(randomBytes(2000).toString('hex')), bad(3)]));
  await correct();

  expect(await replay()).toMatchObject({
    code: 1,
    replayed: 2,
    skipped: { refused: 1 },
    problems: [expect.stringContaining('MESSAGE_TOO_LARGE')],
  });
  expect(await visibleValues(topic)).toEqual([bad(1), bad(3)]);
});

async function endOffset(kafka, name) {
  const topics = [{ name, partitions: [{ partitionIndex: 0, timestamp: -1n }] }];
  const response = await kafka.request(ListOffsets, { replicaId: -1, topics }, { nodeId: 2 });
  return Number(response.topics[0].partitions[0].offset);
}
