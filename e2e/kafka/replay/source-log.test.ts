/** Withheld records come back from their source topic, with or without letters. */
import { expect, onTestFinished, test } from 'vitest';
import { buildBatch, DeleteRecords, ErrorCode } from '@kafka-gatekeeper/wire';
import {
  openProducer,
  runGatekeeper,
  scratchDirectory,
  sharedBootstrap,
  startProxy,
  storedRecords,
  uniqueName,
  waitFor,
  wireClient,
  writeRules,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { batchOf } from '../proxy/raw-client.ts';
import { CORRECTED, replayScene, servedValues, visibleValues } from './setup.ts';

const upstream = sharedBootstrap();
const WORSE = '{"team":"ads","cost":-9}';
const lettersArrived = (letters, count) =>
  expect.poll(() => storedRecords(upstream, letters)).toHaveLength(count);

function rulesDirectory(...rules) {
  const directory = scratchDirectory('rules');
  writeRules(directory, rules);
  return directory;
}

test('with no dead-letter topic, what now passes comes back once, as it was sent', async () => {
  const { topic, client, correct, replay } = await replayScene('Quarantine', {
    withLetters: false,
  });
  const headers = [{ key: 'trace', value: Buffer.from('t-1') }];
  const values = [good(0), bad(1), WORSE];
  await client.produce(
    topic,
    buildBatch(
      values.map((value) => ({ key: Buffer.from('k'), value: Buffer.from(value), headers })),
    ),
  );
  expect(await replay()).toMatchObject({ code: 0, replayed: 0, skipped: { invalid: 2 } });

  await correct();
  expect(await replay('--dry-run')).toMatchObject({ code: 0, replayed: 1 });
  expect(await servedValues(client, topic)).toEqual([good(0)]);
  expect(await replay()).toMatchObject({ code: 0, read: 2, replayed: 1, skipped: { invalid: 1 } });
  expect(await replay()).toMatchObject({ code: 0, replayed: 0, skipped: { duplicate: 1 } });

  expect(await servedValues(client, topic)).toEqual([good(0), bad(1)]);
  expect((await storedRecords(upstream, topic)).at(-1)).toMatchObject({
    key: 'k',
    headers: [
      ['trace', 't-1'],
      ['kafka-gatekeeper-replay', expect.any(String)],
    ],
  });
});

test.each([[[]], [['--include-transactional']]])(
  'with the flags %j, committed transactions come back and aborted ones never do',
  async (flags) => {
    const { topic, letters, proxy, correct, replay } = await replayScene('Quarantine');
    const settings = { bootstrap: proxy.bootstrap, mode: 'transactional' };
    await using producer = await openProducer('franz-go', settings);
    for (const end of ['commit', 'abort']) {
      await producer.begin();
      await producer.deliver(topic, [bad(end)]);
      await producer[end]();
    }
    await lettersArrived(letters, 2);
    await correct();

    expect(await replay(...flags)).toMatchObject({
      code: 0,
      replayed: 1,
      skipped: { copy: 1, aborted: 1 },
    });
    expect(await visibleValues(topic)).toEqual([bad('commit')]);
  },
);

test("another team's Observe rule holds nothing back, and a Mark rule leaves its mark", async () => {
  const { topic, proxy, client, replay } = await replayScene('Quarantine');
  await client.produce(topic, batchOf([bad(1)]));
  await proxy.setRules([
    costRule('cost', [topic], { action: 'Quarantine', ...CORRECTED }),
    costRule('watcher', [topic]),
    costRule('marker', [topic], { action: 'Mark' }),
  ]);

  expect(await replay()).toMatchObject({ code: 0, replayed: 1 });
  const [name, mark] = (await storedRecords(upstream, topic)).at(-1).headers[0];
  expect([name, JSON.parse(mark).action]).toEqual(['kafka-gatekeeper-violations', 'Mark']);
  expect(await servedValues(client, topic)).toEqual([bad(1)]);
});

test('a letter brings back a record that retention has deleted from its source', async () => {
  const { topic, letters, client, correct, replay } = await replayScene('Quarantine');
  await client.produce(topic, batchOf([bad(1)]));
  await client.produce(topic, batchOf([bad(2)]));
  await lettersArrived(letters, 2);
  using kafka = wireClient(upstream);
  const topics = [{ name: topic, partitions: [{ partitionIndex: 0, offset: 1n }] }];
  await kafka.request(DeleteRecords, { topics, timeoutMs: 30_000 }, { nodeId: 2 });
  await correct();

  expect(await replay()).toMatchObject({ code: 0, read: 3, replayed: 2, skipped: { copy: 1 } });
  expect(await replay()).toMatchObject({ code: 0, replayed: 0 });
});

test('a record that version 1 replayed from its letter is not replayed from the log', async () => {
  const { topic, letters, topicPrefix, proxy, correct, replay } = await replayScene('Quarantine');
  for (const mode of ['plain', 'idempotent']) {
    await using producer = await openProducer('franz-go', { bootstrap: proxy.bootstrap, mode });
    await producer.deliver(topic, [good(mode), bad(mode)]);
  }
  await lettersArrived(letters, 2);
  const entries = (await storedRecords(upstream, letters)).map(({ headers }) => ({
    key: Buffer.from(`${letters}/${JSON.parse(headers.at(-1)[1]).id}`),
    value: Buffer.from('{"version":1,"time":1790000000000}'),
  }));
  // The first run creates the journal.
  await replay();
  using kafka = wireClient(upstream);
  await waitFor(
    'the journal',
    async () => (await kafka.produce(`${topicPrefix}.replays`, 0, buildBatch(entries))) >= 0,
  );
  await correct();

  expect(await replay()).toMatchObject({ code: 0, replayed: 0, skipped: { duplicate: 2 } });
});

test('through the gateway, replay is served the withheld records and no other client is', async () => {
  const { topic, proxy, client, correct, replay } = await replayScene('Quarantine', {
    withLetters: false,
  });
  await client.produce(topic, batchOf([good(0), bad(1), WORSE]));
  await correct();
  expect(await replay('--upstream', proxy.bootstrap)).toMatchObject({ code: 0, replayed: 1 });
  expect(await servedValues(client, topic)).toEqual([good(0), bad(1)]);
});

test.each(['Quarantine', 'Reject'])(
  'under %s, a wrong topic prefix stops replay, which names the right one',
  async (action) => {
    const { topic, letters, topicPrefix, proxy, client, replayArguments } =
      await replayScene(action);
    await client.produce(topic, batchOf([bad(1)]));
    await lettersArrived(letters, 1);
    const looser = rulesDirectory(
      costRule('cost', [topic], { action, deadLetter: { topic: letters }, ...CORRECTED }),
    );

    for (const through of [upstream, proxy.bootstrap]) {
      const flags = ['--rules', looser, '--upstream', through, '--topic-prefix', `${topic}-wrong`];
      expect(await runGatekeeper(replayArguments(...flags))).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`pass --topic-prefix ${topicPrefix}`),
      });
    }
    expect(await visibleValues(topic)).toEqual([]);
  },
);

test('through a gateway that hides records from it, replay does not take the gaps for "none"', async () => {
  const { topic, proxy, client, replay } = await replayScene('Quarantine', { withLetters: false });
  await client.produce(topic, batchOf([good(0), bad(1)]));
  const args = ['--topic-prefix', uniqueName('second')];
  const second = await startProxy({ upstream, rulesPath: proxy.rulesPath, args });
  onTestFinished(() => second.kill());
  expect(await replay('--upstream', second.bootstrap)).toMatchObject({
    code: 1,
    problems: [expect.stringContaining("the brokers' own address")],
  });
});

test('a misspelt topic is named, and so is a topic that keeps no refused record', async () => {
  const { topic, replay, replayArguments } = await replayScene('Reject', { withLetters: false });
  const misspelt = rulesDirectory(costRule('cost', [`${topic}x`], { action: 'Quarantine' }));
  for (const flags of [
    ['--rules', misspelt],
    ['--source-topic', `${topic}x`],
  ]) {
    expect(await runGatekeeper(replayArguments(...flags))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`no topic named ${topic}x`),
    });
  }
  expect(await replay()).toMatchObject({
    code: 0,
    notes: [expect.stringContaining('deadLetter.topic')],
  });
});

test('after the rule is deleted and the topic released, its records can still be sent on request', async () => {
  const { topic, proxy, client, replay, release } = await replayScene('Quarantine', {
    withLetters: false,
  });
  await client.produce(topic, batchOf([bad(1)]));
  await proxy.setRules('{"Topics": []}');
  expect((await release()).code).toBe(0);
  expect(await replay('--source-topic', topic)).toMatchObject({
    replayed: 0,
    skipped: { delivered: 1 },
  });
  expect(await replay('--source-topic', topic, '--include-delivered')).toMatchObject({
    code: 0,
    replayed: 1,
  });
});

test.each(['the brokers', 'the gateway'])(
  "given looser rules than the gateway's, replay sends nothing through %s and says why",
  async (way) => {
    const { topic, letters, proxy, client, replay } = await replayScene('Quarantine');
    await client.produce(topic, batchOf([bad(1)]));
    await lettersArrived(letters, 1);
    const spec = { action: 'Quarantine', deadLetter: { topic: letters }, ...CORRECTED };
    const looser = rulesDirectory(costRule('cost', [topic], spec));

    const through = way === 'the gateway' ? proxy.bootstrap : upstream;
    expect(await replay('--rules', looser, '--upstream', through)).toMatchObject({
      code: 1,
      replayed: 0,
      skipped: { otherRules: 1 },
      problems: [expect.stringContaining('enforces test/cost')],
    });
    expect(await storedRecords(upstream, topic)).toHaveLength(1);
  },
);

test('the rules of a proxy that was killed do not stand in the way', async () => {
  const { topic, proxy, client, replay } = await replayScene('Quarantine', { withLetters: false });
  await client.produce(topic, batchOf([bad(1)]));
  await proxy.kill();
  const corrected = rulesDirectory(
    costRule('cost', [topic], { action: 'Quarantine', ...CORRECTED }),
  );
  expect(await replay('--rules', corrected)).toMatchObject({ code: 0, replayed: 1 });
});

test('the gateway refuses a replayed record that it would quarantine again', async () => {
  const { topic, proxy } = await replayScene('Quarantine');
  using kafka = wireClient(proxy.bootstrap, 'kafka-gatekeeper-replay');
  await expect(kafka.produce(topic, 0, batchOf([bad(1)]))).rejects.toMatchObject({
    code: ErrorCode.INVALID_RECORD,
  });
  expect(await storedRecords(upstream, topic)).toEqual([]);
});
