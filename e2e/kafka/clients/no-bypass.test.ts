/** The brokers advertise taps, which ask the kernel what process made each connection. */
import { decodeResponse, Fetch, Produce, ShareFetch } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  ABILITIES,
  ALL_CLIENTS,
  driverOf,
  freshTopic,
  moveLeader,
  openConsumer,
  openProducer,
  reservePorts,
  startKafka,
  startProxy,
  tap,
  wireClient,
} from '../../src/index.ts';
import { costRule, good } from '../billing.ts';
import { dialler } from './socket-owner.ts';

const host = '127.0.0.1';
const pids = new Map<string, number>();
const diallers = new Set();
/** The APIs in whose responses a broker has pointed at a new leader's address. */
const hinted = new Set();
let cluster, proxy, advertised;

function watch(socket) {
  const name = dialler(socket, pids);
  if (name) diallers.add(name);
  return {
    response(frame, { apiKey, version }, pass) {
      const api: any = [Produce, Fetch, ShareFetch].find(({ key }) => key === apiKey);
      const response: any = name === 'gateway' && api && decodeResponse(api, version, frame);
      if (response?.nodeEndpoints?.length) hinted.add(api.name);
      pass();
    },
  };
}

beforeAll(async () => {
  const first = await reservePorts(6);
  const brokers = [1, 2, 3].map((id) => ({ id, port: first + id - 1, tapPort: first + id + 2 }));
  for (const { port, tapPort } of brokers)
    await tap({ host, port: tapPort }, { host, port }, watch);
  cluster = await startKafka({
    brokers: brokers.map(({ id, port, tapPort }) => ({
      id,
      port,
      config: { 'advertised.listeners': `PLAINTEXT://${host}:${tapPort}` },
    })),
  });
  advertised = brokers.map(({ tapPort }) => `${host}:${tapPort}`).join();
  proxy = await startProxy({ upstream: advertised, rules: [costRule('costs', ['moving*'])] });
  pids.set('gateway', proxy.process.pid);
  for (const client of ALL_CLIENTS) pids.set(client, (await driverOf(client).child).process.pid!);
});
afterAll(() => Promise.all([proxy?.kill(), cluster?.stop()]));

test('no client dials a real broker, even while leaders move', async () => {
  const { bootstrap } = proxy;
  const topic = await freshTopic(cluster.bootstrap, 'moving', { replicas: [[1, 2, 3]] });
  const producers = await Promise.all(
    ALL_CLIENTS.map((client) => openProducer(client, { bootstrap, mode: 'idempotent' })),
  );
  const transactional = await openProducer('java', { bootstrap, mode: 'transactional' });
  const consumers = await Promise.all(
    ALL_CLIENTS.flatMap((client) =>
      ABILITIES[client].protocols.map((protocol) =>
        openConsumer(client, { bootstrap, topics: [topic], protocol }),
      ),
    ),
  );

  using admin = wireClient(cluster.bootstrap);
  for (const [round, leader] of [1, 2, 3, 1].entries()) {
    await moveLeader(admin, topic, 0, leader);
    const writers = [...producers, transactional];
    const values = writers.map((_, index) => good(`${round}-${index}`));
    await transactional.begin();
    await Promise.all(writers.map((writer, index) => writer.deliver(topic, [values[index]!])));
    await transactional.commit();

    await Promise.all(
      consumers.map(async (consumer) => {
        // A share group delivers again what it had not acknowledged when the leader moved.
        const missing = new Set<string | null>(values);
        while (missing.size) for (const { value } of await consumer.read(1)) missing.delete(value);
      }),
    );
  }
  await Promise.all([...producers, transactional, ...consumers].map((each) => each.close()));

  expect([...diallers]).toEqual(['gateway']);
  expect(hinted).toEqual(new Set(['Produce', 'Fetch', 'ShareFetch']));
});

test.for(ALL_CLIENTS)('the taps would have noticed %s', async (client) => {
  const topic = await freshTopic(cluster.bootstrap, 'direct');
  await using producer = await openProducer(client, { bootstrap: advertised });
  await producer.deliver(topic, [good(0)]);
  expect(diallers).toContain(client);
});
