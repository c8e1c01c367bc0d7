import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  freshTopic,
  OLD_KAFKA_VERSION,
  openConsumer,
  openProducer,
  producedTopic,
  startKafka,
  startTappedProxy,
  storedRecords,
} from '../../src/index.ts';
import { bad, good, mixed } from '../billing.ts';
import { RULE_PER_ACTION } from '../enforcement/actions.ts';

const produceVersions = new Map();
let cluster, proxy, bootstrap;

beforeAll(async () => {
  cluster = await startKafka({ version: OLD_KAFKA_VERSION });
  const rules = RULE_PER_ACTION;
  ({ proxy, bootstrap } = await startTappedProxy({ upstream: cluster.bootstrap, rules }, () => ({
    request(request, pass) {
      produceVersions.set(producedTopic(request), request.version);
      pass();
    },
  })));
});
afterAll(() => Promise.all([proxy?.kill(), cluster?.stop()]));

/** librdkafka, told to speak as it would to a broker of that release. */
function oldProducer(release, codec, more = {}) {
  const properties = {
    'api.version.request': 'false',
    'broker.version.fallback': release,
    ...more,
  };
  return openProducer('librdkafka', { bootstrap, codec, properties });
}

describe.concurrent(`in front of Kafka ${OLD_KAFKA_VERSION}`, () => {
  test.for([
    { release: '0.8.2', version: 0, codec: 'none' },
    { release: '0.9.0', version: 1, codec: 'none' },
    { release: '0.9.0', version: 1, codec: 'gzip' },
    { release: '0.9.0', version: 1, codec: 'snappy' },
    { release: '0.9.0', version: 1, codec: 'lz4' },
  ])('a bad record in Produce v$version ($codec) is caught', async (given, { expect }) => {
    const topic = await freshTopic(cluster.bootstrap, 'Observe');
    await using producer = await oldProducer(given.release, given.codec);
    await producer.deliver(topic, mixed(10));

    expect(produceVersions.get(topic)).toBe(given.version);
    const metrics = await proxy.metrics();
    expect(metrics.sumBy('result', 'records_total', { topic })).toEqual({ valid: 9, invalid: 1 });
    const stored = await storedRecords(cluster.bootstrap, topic);
    expect(stored.map(({ value }) => value)).toEqual(mixed(10));
  });

  // The old formats have no headers to carry a mark.
  test.for(['Mark', 'Quarantine', 'Reject'])(
    'under %s, a bad record in Produce v1 is refused',
    async (action, { expect }) => {
      const topic = await freshTopic(cluster.bootstrap, action);
      await using producer = await oldProducer('0.9.0', 'gzip');
      await expect(producer.deliver(topic, [bad(1)])).rejects.toThrow('INVALID_RECORD');
      await producer.deliver(topic, [good(2)]);
      expect(await storedRecords(cluster.bootstrap, topic)).toMatchObject([{ value: good(2) }]);
    },
  );

  test.for(['none', 'gzip'])(
    'under Reject with acks=0, the good records of Produce v1 (%s) are stored',
    async (codec, { expect }) => {
      const topic = await freshTopic(cluster.bootstrap, 'Reject');
      await using producer = await oldProducer('0.9.0', codec, { acks: '0' });
      await producer.send(topic, [good(1), bad(2), good(3)]);
      await expect
        .poll(() => storedRecords(cluster.bootstrap, topic))
        .toMatchObject([{ value: good(1) }, { value: good(3) }]);
    },
  );

  test("today's Java client produces and consumes", async ({ expect }) => {
    const topic = await freshTopic(cluster.bootstrap, 'Observe');
    await using producer = await openProducer('java', { bootstrap, mode: 'idempotent' });
    await producer.deliver(topic, mixed(10));
    await using consumer = await openConsumer('java', { bootstrap, topics: [topic] });
    expect((await consumer.read(10)).map(({ value }) => value)).toEqual(mixed(10));
  });
});
