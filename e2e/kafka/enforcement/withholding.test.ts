/** Withholding follows the record: from the offset at which Quarantine began, until `release`. */
import { expect, onTestFinished, test } from 'vitest';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import { buildBatch, RecordBatch, replacePayload } from '@kafka-gatekeeper/wire';
import {
  createTopics,
  freshTopic,
  sharedBootstrap,
  startProxy,
  startTappedProxy,
  storedRecords,
  uniqueName,
  waitFor,
  wireClient,
  withAdmin,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { batchOf, RawClient } from '../proxy/raw-client.ts';
import { replayScene, servedValues } from '../replay/setup.ts';

const upstream = sharedBootstrap();
const NO_RULES = '{"Topics": []}';
const quarantine = (topic) => [costRule('cost', [topic], { action: 'Quarantine' })];

/** A record as a mirror, or a proxy of version 1, leaves it. */
function markedBy(rule, value) {
  const mark = {
    action: 'Quarantine',
    version: 1,
    owner: 'o',
    violations: [{ rule, check: 'cost', reason: 'expression' }],
  };
  const headers = [{ key: VIOLATIONS_HEADER, value: Buffer.from(JSON.stringify(mark)) }];
  return buildBatch([{ value: Buffer.from(value), headers }]);
}

async function anotherProxy(topicPrefix, rules, through = upstream) {
  const proxy = await startProxy({
    upstream: through,
    rules,
    args: ['--topic-prefix', topicPrefix],
  });
  onTestFinished(() => proxy.kill());
  const client = await RawClient.connect(proxy.brokerPort(2));
  onTestFinished(() => client[Symbol.dispose]());
  return { proxy, client };
}

test('records stay withheld whatever becomes of the rule, on every replica, until release', async () => {
  const { topic, topicPrefix, proxy, client, release } = await replayScene('Observe');
  const neverHadTheRule = await anotherProxy(topicPrefix, NO_RULES);
  await proxy.setRules(quarantine(topic));
  await client.produce(topic, batchOf([good(1), bad(2)]));
  expect(await servedValues(neverHadTheRule.client, topic)).toEqual([good(1)]);
  expect(await release()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('test/cost still quarantines'),
  });

  for (const action of ['Reject', 'Mark', 'Observe']) {
    await proxy.setRules([costRule('cost', [topic], { action })]);
    expect(await servedValues(client, topic), action).toEqual([good(1)]);
  }
  await proxy.setRules(NO_RULES);
  expect(await servedValues(client, topic)).toEqual([good(1)]);
  const startedLater = await anotherProxy(topicPrefix, NO_RULES);
  expect(await servedValues(startedLater.client, topic)).toEqual([good(1)]);

  expect(await release()).toMatchObject({ code: 0, stdout: expect.stringContaining('Released') });
  for (const each of [client, startedLater.client])
    await expect.poll(() => servedValues(each, topic)).toEqual([good(1), bad(2)]);

  // A new quarantine does not take back what was released.
  const { client: again } = await anotherProxy(topicPrefix, quarantine(topic));
  await again.produce(topic, batchOf([bad(3), good(4)]));
  expect(await servedValues(again, topic)).toEqual([good(1), bad(2), good(4)]);
});

test('a replica that is cut off from the quarantine log serves no mark that it cannot judge', async () => {
  const { topic, topicPrefix, proxy, client } = await replayScene('Observe');
  const restored = Promise.withResolvers();
  let isCut = false;
  const way = await startTappedProxy({ upstream, rules: NO_RULES }, () => ({
    response(_, { frame }, pass) {
      if (isCut && frame.includes(`${topicPrefix}.quarantine`)) void restored.promise.then(pass);
      else pass();
    },
  }));
  onTestFinished(() => way.proxy.kill());
  const cutOff = await anotherProxy(topicPrefix, NO_RULES, way.bootstrap);
  isCut = true;
  await proxy.setRules(quarantine(topic));

  await client.produce(topic, batchOf([good(1)]));
  expect(await servedValues(cutOff.client, topic)).toEqual([good(1)]);
  await client.produce(topic, batchOf([bad(2), good(3)]));
  await expect(servedValues(cutOff.client, topic)).rejects.toThrow('closed before the answer');
  await cutOff.proxy.waitForLog(/cannot tell whether a marked record is withheld/);

  restored.resolve();
  await expect
    .poll(async () => {
      using again = await RawClient.connect(cutOff.proxy.brokerPort(2));
      return await servedValues(again, topic);
    })
    .toEqual([good(1), good(3)]);
});

test("producers' own marks are stripped for as long as marks count", async () => {
  const { topic, proxy, client } = await replayScene('Quarantine');
  await proxy.setRules(NO_RULES);
  await client.produce(topic, markedBy('test/cost', good(1)));
  const plain = new RecordBatch(batchOf(['x']));
  const flagged = Buffer.from(plain.payload);
  flagged[1] = 0x40;
  await client.produce(topic, replacePayload(plain, flagged));

  expect(await servedValues(client, topic)).toEqual([good(1), 'x']);
  expect((await storedRecords(upstream, topic)).flatMap(({ headers }) => headers)).toEqual([]);
});

test('marks that a mirror copied in before the topic had a rule mean nothing', async () => {
  const { topicPrefix, proxy, client, replay } = await replayScene('Observe');
  const [reloaded, restarted] = await Promise.all(
    ['reloaded', 'restarted'].map((name) => freshTopic(upstream, name, { replicas: [[2]] })),
  );
  await client.produce(reloaded, markedBy('test/cost', good(1)));
  await client.produce(restarted, markedBy('elsewhere/cost', good(1)));
  await proxy.setRules(quarantine(reloaded));
  await anotherProxy(topicPrefix, quarantine(restarted));

  await client.produce(reloaded, batchOf([bad(2)]));
  for (const topic of [reloaded, restarted])
    expect(await servedValues(client, topic)).toEqual([good(1)]);
  expect(await replay()).toMatchObject({ read: 1, replayed: 0 });
});

test.each([
  ['Quarantine', 'the first to start', 'test/renamed-since'],
  ['Reject', 'the first to start', 'test/renamed-since'],
  ['Quarantine', 'not the first', 'test/cost'],
])(
  'after an upgrade, a %s topic is withheld from offset 0 by a proxy that is %s',
  async (action, order, rule) => {
    const topic = await freshTopic(upstream, 'upgraded', { replicas: [[2]] });
    using kafka = wireClient(upstream);
    await kafka.produce(topic, 0, markedBy(rule, bad(1)));
    await kafka.produce(topic, 0, batchOf([good(2)]));
    const topicPrefix = uniqueName('upgrade');
    if (order === 'not the first') await anotherProxy(topicPrefix, NO_RULES);

    const { proxy, client } = await anotherProxy(topicPrefix, [
      costRule('cost', [topic], { action }),
    ]);
    expect(await servedValues(client, topic)).toEqual([good(2)]);
    await proxy.setRules(NO_RULES);
    expect(await servedValues(client, topic)).toEqual([good(2)]);
  },
);

test('a topic that is deleted and made again is withheld from its new start', async () => {
  const { topic, proxy, client } = await replayScene('Observe');
  await client.produce(topic, batchOf([good(1), good(2), good(3)]));
  await proxy.setRules(quarantine(topic));
  await client.produce(topic, batchOf([bad(4)]));

  await withAdmin(upstream, (admin) => admin.deleteTopics({ topics: [topic] }));
  using kafka = wireClient(upstream);
  await waitFor(
    'the deletion',
    async () => (await kafka.metadata([topic])).topics[0].errorCode !== 0,
  );
  await createTopics(upstream, [topic], { replicas: [[2]] });
  expect(await client.produce(topic, batchOf([bad(5), good(6)]))).toMatchObject({ baseOffset: 0n });
  expect(await servedValues(client, topic)).toEqual([good(6)]);
});

test('a quarantine log that is deleted is written again from a running proxy', async () => {
  const { topic, topicPrefix, proxy, client } = await replayScene('Quarantine');
  await client.produce(topic, batchOf([good(1), bad(2)]));
  await proxy.setRules(NO_RULES);
  const log = `${topicPrefix}.quarantine`;
  using kafka = wireClient(upstream);
  const idOfLog = async () =>
    (await kafka.metadata([log])).topics.find(({ errorCode }) => errorCode === 0)?.topicId;
  const before = await idOfLog();

  await withAdmin(upstream, (admin) => admin.deleteTopics({ topics: [log] }));
  await waitFor('a new log', async () => ![before, undefined].includes(await idOfLog()));
  await expect.poll(() => storedRecords(upstream, log)).toMatchObject([{ key: `topic/${topic}` }]);
  const { client: later } = await anotherProxy(topicPrefix, NO_RULES);
  expect(await servedValues(later, topic)).toEqual([good(1)]);
});
