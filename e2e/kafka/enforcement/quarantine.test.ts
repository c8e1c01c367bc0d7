import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  ABILITIES,
  ALL_CLIENTS,
  freshTopic,
  openConsumer,
  openProducer,
  sharedBootstrap,
  startProxy,
  uniqueName,
} from '../../src/index.ts';
import { bad, good, isBad, mixed } from '../billing.ts';
import { RULE_PER_ACTION } from './actions.ts';

const upstream = sharedBootstrap();
let proxy, bootstrap;

beforeAll(async () => {
  proxy = await startProxy({ upstream, rules: RULE_PER_ACTION });
  bootstrap = proxy.bootstrap;
});
afterAll(() => proxy?.kill());

const CONSUMERS = ALL_CLIENTS.flatMap((client) =>
  ABILITIES[client].protocols.map((protocol) => ({ client, protocol })),
);

const valuesOf = (records) => records.map(({ value }) => value);
const onlyGood = (values) => values.filter((value) => !isBad(value));

describe.concurrent.for(CONSUMERS)(
  'under Quarantine, $client ($protocol)',
  ({ client, protocol }) => {
    const consume = (topic, options = {}) =>
      openConsumer(client, { bootstrap, topics: [topic], protocol, ...options });

    test('gets the good records of mixed batches, in every codec', async ({ expect }) => {
      const topic = await freshTopic(upstream, 'Quarantine');
      const values = [bad('first'), ...mixed(25)];
      const expected: { value: string; offset?: number }[] = [];
      for (const codec of ABILITIES[client].codecs) {
        await using producer = await openProducer('franz-go', {
          bootstrap,
          codec,
          mode: 'idempotent',
        });
        const offsets = await producer.deliver(topic, values);
        expected.push(...values.map((value, index) => ({ value, offset: offsets[index] })));
      }

      await using consumer = await consume(topic);
      const passed = expected.filter(({ value }) => !isBad(value));
      expect(await consumer.read(passed.length)).toMatchObject(passed);
    });

    test('moves on after bad last records', async ({ expect }) => {
      const topic = await freshTopic(upstream, 'Quarantine');
      await using producer = await openProducer('franz-go', { bootstrap });
      await using consumer = await consume(topic);
      for (const id of [1, 2, 3]) {
        await producer.deliver(topic, [good(id), ...Array(id ** 3).fill(bad(id))]);
        expect(valuesOf(await consumer.read(1))).toEqual([good(id)]);
        expect(await consumer.poll()).toEqual([]);
      }
    });

    test('resumes at a withheld record, and misses nothing', async ({ expect }) => {
      const topic = await freshTopic(upstream, 'Quarantine');
      const group = uniqueName('group');
      await using producer = await openProducer('franz-go', { bootstrap });
      await producer.deliver(topic, [good(0), bad(1)]);
      {
        await using predecessor = await consume(topic, { group });
        await predecessor.read(1);
        await predecessor.commit();
      }
      for (const id of [2, 3, 4]) await producer.deliver(topic, [good(id)]);

      await using consumer = await consume(topic, { group });
      expect(valuesOf(await consumer.read(3))).toEqual([2, 3, 4].map(good));
    });

    test('moves on after twenty-five fetches that hold nothing else', async ({ expect }) => {
      const topic = await freshTopic(upstream, 'Quarantine');
      await using producer = await openProducer('franz-go', { bootstrap, lingerMs: 0 });
      const values = [
        good('before'),
        ...Array.from({ length: 25 }, (_, id) => bad(id)),
        good('after'),
      ];
      for (const value of values) await producer.deliver(topic, [value]);

      // With room for one batch a fetch.
      await using consumer = await consume(topic, { fetchBytes: 600 });
      expect(valuesOf(await consumer.read(2))).toEqual(onlyGood(values));
    });

    test('gets only the good records of committed transactions', async ({ expect }) => {
      const topic = await freshTopic(upstream, 'Quarantine');
      await using producer = await openProducer('franz-go', { bootstrap, mode: 'transactional' });
      const transactions = [
        { end: 'commit', batches: [[bad(1)], [good(2), bad(3)]] },
        { end: 'abort', batches: [[bad(4)], [good(5)], [bad(6)]] },
        { end: 'commit', batches: [[bad(7)]] },
        { end: 'abort', batches: [[bad(8)]] },
        { end: 'commit', batches: [[good(9)]] },
      ];
      for (const { end, batches } of transactions) {
        await producer.begin();
        for (const batch of batches) await producer.deliver(topic, batch);
        await producer[end]();
      }

      await using consumer = await consume(topic);
      expect(valuesOf(await consumer.read(2))).toEqual([good(2), good(9)]);
    });
  },
);
