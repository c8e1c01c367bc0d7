/** On a compacted topic a key's last record wins for good, so no bad or old one may be the last. */
import { expect, test } from 'vitest';
import { ErrorCode, IncrementalAlterConfigs } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  runGatekeeper,
  sharedBootstrap,
  startTappedProxy,
  storedRecords,
  wireClient,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { keyed, replayScene, visibleValues } from './setup.ts';

const upstream = sharedBootstrap();
const config = { 'cleanup.policy': 'compact' };
const lettersArrived = (letters, count) =>
  expect.poll(() => storedRecords(upstream, letters)).toHaveLength(count);

test.each(['compact', 'compact,delete'])(
  'with cleanup.policy=%s Quarantine acts as Reject, and the status says so',
  async (policy) => {
    const { topic, letters, proxy, client } = await replayScene('Quarantine', {
      config: { 'cleanup.policy': policy },
    });
    await client.produce(topic, keyed('k', good(1)));
    expect(await client.produce(topic, keyed('k', bad(2)))).toMatchObject({
      errorCode: ErrorCode.INVALID_RECORD,
      errorMessage: expect.stringMatching(/acts as Reject.*fails cost of test\/cost/),
      recordErrors: [{ batchIndex: 0 }],
    });

    expect(await storedRecords(upstream, topic)).toMatchObject([{ value: good(1) }]);
    expect((await proxy.status()).notices).toEqual([
      {
        namespace: 'test',
        name: 'cost',
        reason: 'CompactedTopic',
        message: expect.stringContaining(topic),
      },
    ]);
    expect(
      (await proxy.metrics()).sum('quarantine_rejecting_topics', { reason: 'CompactedTopic' }),
    ).toBe(1);
    await lettersArrived(letters, 1);
  },
);

test('a compacted topic that is created later, or compacted later, is safe too', async () => {
  const { topic, proxy, client } = await replayScene('Quarantine');
  await proxy.setRules([costRule('cost', [`${topic}*`], { action: 'Quarantine' })]);
  const later = await freshTopic(upstream, topic, { replicas: [[2]], config });
  expect((await client.produce(later, keyed('k', bad(1)))).errorCode).toBe(
    ErrorCode.INVALID_RECORD,
  );

  const answer = async () => (await client.produce(topic, keyed('k', bad(2)))).errorCode;
  expect(await answer()).toBe(0);
  using kafka = wireClient(upstream);
  const configs = [{ name: 'cleanup.policy', value: 'compact' }];
  await kafka.request(IncrementalAlterConfigs, {
    resources: [{ resourceType: 2, resourceName: topic, configs }],
  });
  await expect.poll(answer).toBe(ErrorCode.INVALID_RECORD);
});

test('replay leaves a letter whose key has a later record, whatever the timestamps say', async () => {
  const { topic, letters, client, correct, replay } = await replayScene('Reject', { config });
  const [past, now] = [Date.now() - 60_000, Date.now()];
  const batches = [
    keyed('updated', bad('old'), now),
    keyed('updated', good('new'), past),
    keyed('deleted', bad('old'), now),
    keyed('deleted', null, past),
    keyed('waiting', good('old'), now),
    keyed('waiting', bad('new'), past),
  ];
  for (const batch of batches) await client.produce(topic, batch);
  await lettersArrived(letters, 3);
  await correct();

  expect(await replay()).toMatchObject({ code: 0, replayed: 1, skipped: { superseded: 2 } });
  expect(await visibleValues(topic)).toEqual([good('new'), null, good('old'), bad('new')]);
});

test('of two refused updates only the later is replayed, in this run and the next', async () => {
  const { topic, client, correct, replay } = await replayScene('Reject', {
    config,
    letterPartitions: 2,
  });
  // Letters go to the partitions in turn, so the later update is the first to be read.
  await client.produce(topic, keyed('other', bad('other')));
  await client.produce(topic, keyed('k', bad('first'), Date.now()));
  await client.produce(topic, keyed('k', bad('second'), Date.now() - 60_000));
  await correct();

  expect(await replay()).toMatchObject({ code: 0, replayed: 2, skipped: { superseded: 1 } });
  expect(await replay()).toMatchObject({ code: 0, replayed: 0, skipped: { superseded: 1 } });
  expect(await visibleValues(topic)).toEqual([bad('other'), bad('second')]);
});

test('an update that is stored while replay is sending still wins', async ({ onTestFinished }) => {
  const { topic, client, correct, replayArguments } = await replayScene('Reject', { config });
  await client.produce(topic, keyed('k', bad('old')));
  await correct();

  let raced = false;
  const { proxy, bootstrap } = await startTappedProxy(
    { upstream, rules: '{"Topics": []}' },
    () => ({
      request({ apiKey }, pass) {
        if (apiKey !== 0 || raced) return pass();
        raced = true;
        void client.produce(topic, keyed('k', good('new'))).then(pass);
      },
    }),
  );
  onTestFinished(() => proxy.kill());
  const { stdout } = await runGatekeeper(replayArguments('--upstream', bootstrap));

  expect(stdout).toMatch(/0 replayed\n\s+1 superseded/);
  expect(await visibleValues(topic)).toEqual([good('new')]);
});
