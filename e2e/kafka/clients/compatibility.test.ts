import { ListGroups } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  ABILITIES,
  ALL_CLIENTS,
  freshTopic,
  MAIN_CLIENTS,
  openConsumer,
  openProducer,
  sharedBootstrap,
  startProxy,
  storedBatches,
  uniqueName,
  wireClient,
} from '../../src/index.ts';
import { costRule, good, mixed } from '../billing.ts';

const upstream = sharedBootstrap();
let proxy, bootstrap;

beforeAll(async () => {
  proxy = await startProxy({ upstream, rules: [costRule('costs', ['clients.*'])] });
  bootstrap = proxy.bootstrap;
});
afterAll(() => proxy?.kill());

const valuesOf = (records) => records.map(({ value }) => value);

describe.concurrent.for(ALL_CLIENTS)('%s through the gateway', (client) => {
  test.for(ABILITIES[client].codecs)(
    'has its %s batches checked, stored with that codec, and read back',
    async (codec, { expect }) => {
      const topic = await freshTopic(upstream, `clients.${codec}`);
      const messages = mixed(100).map((value, index) => ({
        key: index % 2 ? `key-${index}` : null,
        value,
        headers: [['trace', `東京-${index}`]] as [string, string][],
      }));
      await using producer = await openProducer(client, { bootstrap, codec, mode: 'idempotent' });
      await producer.deliver(topic, messages);

      const metrics = await proxy.metrics();
      const counts = (result) => metrics.sumBy('owner', 'records_total', { topic, result });
      expect([counts('valid'), counts('invalid')]).toEqual([{ search: 90 }, { payments: 10 }]);
      const batches = await storedBatches(upstream, topic);
      expect(new Set(batches.map(({ compression }) => compression))).toEqual(new Set([codec]));
      expect(batches.filter(({ producerId }) => producerId < 0)).toEqual([]);
      await using consumer = await openConsumer(client, { bootstrap, topics: [topic] });
      expect(await consumer.read(100)).toMatchObject(messages);
    },
  );

  test('commits and aborts transactions that span three brokers', async ({ expect }) => {
    const topic = await freshTopic(upstream, 'clients.txn', { replicas: [[1], [2], [3]] });
    await using producer = await openProducer(client, { bootstrap, mode: 'transactional' });
    for (const [id, end] of (['commit', 'abort', 'commit'] as const).entries()) {
      await producer.begin();
      // One at a time: when kafkajs retries a send to one broker, it may repeat it to the others.
      for (const partition of [0, 1, 2]) {
        await producer.deliver(topic, [{ partition, value: good(id) }]);
      }
      await producer[end]();
    }

    await using consumer = await openConsumer(client, { bootstrap, topics: [topic] });
    const byPartition = Object.groupBy(await consumer.read(6), ({ partition }) => partition);
    const committed = [good(0), good(2)];
    expect(Object.values(byPartition).map(valuesOf)).toEqual([committed, committed, committed]);
    expect((await proxy.metrics()).sum('records_total', { topic })).toBe(9);
  });

  test.for(ABILITIES[client].protocols)(
    'resumes a %s group where its last member committed',
    async (protocol, { expect }) => {
      const topic = await freshTopic(upstream, 'clients.group');
      const settings = { bootstrap, topics: [topic], protocol, group: uniqueName('group') };
      await using producer = await openProducer(client, { bootstrap });

      for (const values of [mixed(20), [good('later')]]) {
        await producer.deliver(topic, values);
        await using member = await openConsumer(client, settings);
        expect(valuesOf(await member.read(values.length))).toEqual(values);
        await member.commit();
      }

      // A client that cannot use the protocol asked for may fall back to the classic one.
      using direct = wireClient(upstream);
      const nodeId = await direct.coordinator(settings.group);
      const { groups } = await direct.request(ListGroups, {}, { nodeId });
      const listed = groups.find(({ groupId }) => groupId === settings.group);
      expect(listed?.groupType.toLowerCase()).toBe(protocol);
    },
  );
});

test.concurrent.for(MAIN_CLIENTS)(
  '%s seeks back through the gateway',
  async (client, { expect }) => {
    const topic = await freshTopic(upstream, 'clients.seek');
    await using producer = await openProducer(client, { bootstrap });
    await producer.deliver(topic, mixed(20));
    await using consumer = await openConsumer(client, { bootstrap, topics: [topic] });
    await consumer.read(20);
    await consumer.seek({ topic, partition: 0, offset: 15 });
    expect(valuesOf(await consumer.read(5))).toEqual(mixed(20).slice(15));
  },
);
