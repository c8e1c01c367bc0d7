import { afterAll, beforeAll, test } from 'vitest';
import {
  freshTopic,
  MAIN_CLIENTS,
  openProducer,
  sharedBootstrap,
  startProxy,
  startTappedProxy,
  storedRecords,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { RULE_PER_ACTION } from './actions.ts';
import { Pipeline } from './pipeline.ts';

const upstream = sharedBootstrap();
const pipeline = new Pipeline();
let proxy, bootstrap;

beforeAll(async () => {
  const options = { upstream, rules: RULE_PER_ACTION };
  ({ proxy, bootstrap } = await startTappedProxy(options, pipeline.intercept));
});
afterAll(() => proxy?.kill());

const storedValues = async (topic, partition) =>
  (await storedRecords(upstream, topic, partition)).map(({ value }) => value);

const deliveredOf = (messages, deliveries) =>
  messages.filter((_, index) => deliveries[index].error === undefined);

test.concurrent.for(MAIN_CLIENTS)(
  'idempotent %s, refused on one of two partitions of a broker, loses nothing on the other',
  async (client, { expect }) => {
    const topic = await freshTopic(upstream, 'Reject', { replicas: [[2], [2]] });
    await using producer = await openProducer(client, { bootstrap, mode: 'idempotent' });
    const delivered: { partition: number; value: string }[] = [];
    for (const [round, second] of [good, bad, good].entries()) {
      const messages = [good, second].map((make, partition) => ({ partition, value: make(round) }));
      delivered.push(...deliveredOf(messages, await producer.send(topic, messages)));
    }

    // kafkajs has one result for a whole request, so the gateway fails all of it.
    const rounds = [client === 'kafkajs' ? [0, 2] : [0, 1, 2], [0, 2]];
    for (const [partition, ids] of rounds.entries()) {
      const own = delivered.filter((message) => message.partition === partition);
      expect(own.map(({ value }) => value)).toEqual(ids.map(good));
      expect(await storedValues(topic, partition)).toEqual(ids.map(good));
    }
  },
);

// A broker that has not met a producer takes any first sequence number from it.
test.concurrent.for(MAIN_CLIENTS)(
  "when idempotent %s's very first batch is refused, what it calls delivered is stored",
  async (client, { expect }) => {
    const topic = await freshTopic(upstream, 'Reject');
    const settings = { bootstrap, mode: 'idempotent', batchBytes: 512 } as const;
    await using producer = await openProducer(client, settings);
    // The other two send one request at a time, until they have a success.
    if (client === 'java' || client === 'librdkafka') pipeline.gather(topic, 5);
    const values = Array.from({ length: 8 }, (_, id) => (id === 0 ? bad : good)(id));
    const delivered = deliveredOf(values, await producer.send(topic, values));
    await producer.deliver(topic, [good('later')]);

    expect(delivered).not.toContain(bad(0));
    const inOrder = (list) => list.toSorted((a, b) => a.localeCompare(b));
    expect(inOrder(await storedValues(topic, 0))).toEqual(inOrder([...delivered, good('later')]));
  },
);

test.concurrent('a rule is rolled out from Observe to Reject under one producer', async ({
  expect,
  onTestFinished,
}) => {
  const topic = await freshTopic(upstream, 'rollout');
  const rules = (action) => [costRule('costs', [topic], { action })];
  const own = await startProxy({ upstream, rules: rules('Observe') });
  onTestFinished(() => void own.kill());
  await using producer = await openProducer('java', {
    bootstrap: own.bootstrap,
    mode: 'idempotent',
  });

  const errors: unknown[] = [];
  for (const action of ['Observe', 'Mark', 'Quarantine', 'Reject']) {
    if (action !== 'Observe') await own.setRules(rules(action));
    errors.push((await producer.send(topic, [bad(action)]))[0]?.error);
  }

  expect(errors).toEqual([undefined, undefined, undefined, expect.stringContaining('payments')]);
  const marks = (await storedRecords(upstream, topic)).map(({ headers }) =>
    headers.map(([, json]) => JSON.parse(json).action),
  );
  expect(marks).toEqual([[], ['Mark'], ['Quarantine']]);
});
