/** The evidence for the table in docs/concepts/enforcement.md. */
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  ALL_CLIENTS,
  freshTopic,
  openProducer,
  sharedBootstrap,
  startTappedProxy,
  storedRecords,
} from '../../src/index.ts';
import { bad, good, isBad } from '../billing.ts';
import { MODES, RULE_PER_ACTION } from './actions.ts';
import { Pipeline } from './pipeline.ts';

const upstream = sharedBootstrap();
const pipeline = new Pipeline();
let proxy, bootstrap;

beforeAll(async () => {
  const options = { upstream, rules: RULE_PER_ACTION };
  ({ proxy, bootstrap } = await startTappedProxy(options, pipeline.intercept));
});
afterAll(() => proxy?.kill());

const CASES = ALL_CLIENTS.flatMap((client) => MODES.map((mode) => ({ client, mode })));
const VALUES = Array.from({ length: 40 }, (_, id) => ([3, 24, 25].includes(id) ? bad : good)(id));
const LATER = [good('later-1'), good('later-2')];

/** How many requests a client really has in flight for one partition, when allowed five. */
function depthOf({ client, mode }) {
  if (client === 'sarama') return 1;
  return mode !== 'plain' && ['kafkajs', 'kafka-python'].includes(client) ? 1 : 5;
}

/** A producer with small batches, whose first record has been acknowledged. */
async function warmProducer({ client, mode }, topic) {
  // For idempotence librdkafka holds back at five records in flight, not at five requests.
  const batchBytes = client === 'librdkafka' && mode !== 'plain' ? 400 : 1024;
  const producer = await openProducer(client, { bootstrap, mode, codec: 'gzip', batchBytes });
  if (mode === 'transactional') await producer.begin();
  // Some clients pipeline only after a first success.
  await producer.deliver(topic, [good('first')]);
  pipeline.gather(topic, depthOf({ client, mode }));
  return producer;
}

/** The records that the client reported as delivered, in the order that the log must have. */
function acknowledged(client, messages, deliveries) {
  const records = messages
    .map((message, index) => ({ ...message, offset: deliveries[index].offset }))
    .filter(({ offset }) => offset !== undefined);
  // kafkajs puts concurrent sends on the wire in any order.
  return client === 'kafkajs' ? records.sort((a, b) => a.offset - b.offset) : records;
}

const MESSAGES = VALUES.map((value, id) => ({
  key: `key-${id}`,
  value,
  headers: [['trace', `${id}`]] as [string, string][],
}));

describe.concurrent.for(['Observe', 'Mark', 'Quarantine'])('%s', (action) => {
  test.for(CASES)('$client, $mode: all is stored, in order', async (given, { expect }) => {
    const topic = await freshTopic(upstream, action);
    await using producer = await warmProducer(given, topic);
    const deliveries = await producer.send(topic, MESSAGES);
    if (given.mode === 'transactional') await producer.commit();

    expect(deliveries.filter(({ error }) => error)).toEqual([]);
    const mark = [VIOLATIONS_HEADER, expect.stringContaining(`"action":"${action}"`)];
    const expected = acknowledged(given.client, MESSAGES, deliveries).map((record) => ({
      ...record,
      headers: [...record.headers, ...(action !== 'Observe' && isBad(record.value) ? [mark] : [])],
      aborted: false,
    }));
    expect((await storedRecords(upstream, topic)).slice(1)).toEqual(expected);
  });
});

/** Where the clients differ. */
function afterRejection({ client, mode }) {
  return {
    showsTheCause: ['java', 'kafka-python'].includes(client),
    /** If not, the application must abort, or it commits the rest of the transaction. */
    refusesToCommit: mode === 'transactional' && !['kafkajs', 'franz-go'].includes(client),
    /** It fails all that it holds for the partition, without waiting for requests in flight. */
    failsStoredRecords: client === 'franz-go' && mode === 'plain',
    needsNewProducer: client === 'kafka-python' && mode !== 'plain',
  };
}

describe.concurrent('Reject', () => {
  test.for(CASES)(
    '$client, $mode: what is acknowledged is stored, what is refused is not',
    async (given, { expect }) => {
      const { client, mode } = given;
      const traits = afterRejection(given);
      const topic = await freshTopic(upstream, 'Reject');
      await using producer = await warmProducer(given, topic);
      const deliveries = await producer.send(topic, MESSAGES);
      if (traits.refusesToCommit) {
        await expect(producer.commit()).rejects.toThrow(/invalid.?record|failed the validation/i);
        await producer.abort();
      } else if (mode === 'transactional') await producer.commit();

      expect(deliveries[3]?.error).toMatch(
        traits.showsTheCause
          ? /record \d of the batch, owner "payments", fails cost of test\/reject/
          : /INVALID_RECORD|failed the validation/,
      );
      const stored = (await storedRecords(upstream, topic)).slice(1);
      const delivered = acknowledged(client, MESSAGES, deliveries);
      const aborted = traits.refusesToCommit;
      expect(stored.filter(({ value }) => isBad(value))).toEqual([]);
      expect(traits.failsStoredRecords ? stored.slice(0, delivered.length) : stored).toEqual(
        delivered.map((record) => ({ ...record, aborted })),
      );

      await using fresh = traits.needsNewProducer
        ? await openProducer(client, { bootstrap, mode })
        : undefined;
      const next = fresh ?? producer;
      if (mode === 'transactional') await next.begin();
      const offsets = await next.deliver(topic, LATER);
      if (mode === 'transactional') await next.commit();
      expect((await storedRecords(upstream, topic)).slice(1 + stored.length)).toMatchObject(
        LATER.map((value, index) => ({ value, offset: offsets[index], aborted: false })),
      );
    },
  );
});
