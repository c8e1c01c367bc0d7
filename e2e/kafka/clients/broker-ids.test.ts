import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  freshTopic,
  openProducer,
  reservePorts,
  startKafka,
  startProxy,
  storedRecords,
  wireClient,
} from '../../src/index.ts';
import { costRule, good } from '../billing.ts';

const brokerIds = [1001, 1, 7];
let cluster, replicas;

beforeAll(async () => {
  cluster = await startKafka({ brokers: [{ id: 1 }, { id: 7 }, { id: 1001 }] });
  const down = `127.0.0.1:${await reservePorts()}`;
  const rules = [costRule('costs', ['ids*'])];
  // Each replica first hears of the cluster from another broker.
  replicas = await Promise.all(
    [1, 1001].map((id) =>
      startProxy({ upstream: `${down},${cluster.broker(id).address()}`, rules, brokerIds }),
    ),
  );
});
afterAll(() => Promise.all([cluster?.stop(), ...(replicas ?? []).map((proxy) => proxy.kill())]));

async function portOffsets(proxy) {
  using client = wireClient(proxy.bootstrap);
  const { brokers } = await client.metadata([]);
  return Object.fromEntries(brokers.map(({ nodeId, port }) => [nodeId, port - proxy.port]));
}

test('ports follow the order of --broker-ids on every replica, with the first upstream down', async () => {
  for (const proxy of replicas) expect(await portOffsets(proxy)).toEqual({ 1001: 1, 1: 2, 7: 3 });
});

test('a broker that comes back at another address keeps its port, with no restart', async () => {
  const topic = await freshTopic(cluster.bootstrap, 'ids', { replicas: [[7]] });
  const [busy, idle] = replicas;
  const settings = { bootstrap: busy.bootstrap, mode: 'idempotent' } as const;
  await using producer = await openProducer('librdkafka', settings);
  await producer.deliver(topic, [good('before')]);

  await cluster.broker(7).stop();
  await cluster.broker(7).start({ host: '127.0.0.7', port: await reservePorts() });
  await producer.deliver(topic, [good('after')]);

  // No Metadata has passed through this replica since the move, and its client starts at the port.
  const cached = `127.0.0.1:${idle.brokerPort(7)}`;
  await using latecomer = await openProducer('java', { ...settings, bootstrap: cached });
  await latecomer.deliver(topic, [good('cached')]);

  const stored = await storedRecords(cluster.bootstrap, topic);
  expect(stored.map(({ value }) => value)).toEqual(['before', 'after', 'cached'].map(good));
  for (const proxy of replicas) expect(await portOffsets(proxy)).toEqual({ 1001: 1, 1: 2, 7: 3 });
});
