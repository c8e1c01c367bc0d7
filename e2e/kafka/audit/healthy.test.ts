import {
  buildBatch,
  Fetch,
  FindCoordinator,
  InitProducerId,
  OffsetCommit,
} from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  createTopics,
  freshTopic,
  kafkaJs,
  MAIN_CLIENTS,
  moveLeader,
  openConsumer,
  openProducer,
  scrape,
  sharedBootstrap,
  storedRecords,
  uniqueName,
  waitFor,
  wireClient,
  type ProxyProcess,
} from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { consume, produce, values } from './traffic.ts';

const kafka = sharedBootstrap();
const base = uniqueName('healthy');
const ACTIONS = ['Observe', 'Mark', 'Quarantine', 'Reject'];
let stack: AuditStack;
let auditor: Auditor;
let bootstrap: string;
let proxies: ProxyProcess[];

beforeAll(async () => {
  stack = new AuditStack(kafka, [
    quickPolicy('healthy', {
      topics: [`${base}*`],
      reportEvery: { interval: '500ms', offsets: 250 },
    }),
    quickPolicy('full', { topics: [`${base}-full*`], brokerTier: 'Full' }),
    ...ACTIONS.map((action) => costRule(action.toLowerCase(), [`${base}-${action}`], { action })),
  ]);
  [auditor, { bootstrap, proxies }] = await Promise.all([stack.auditor(), stack.replicas()]);
});

afterAll(() => stack[Symbol.asyncDispose]());

async function ends(expect, topic: string, group: string, verdicts: string, partition = 0) {
  const poll = expect.poll(() => auditor.verdicts(topic, group, partition), { interval: 250 });
  await stack.keepingReports(topic, poll.toBe(verdicts));
  expect(await auditor.findings(topic)).toEqual([]);
}

describe.concurrent('through two replicas that share their connections', () => {
  test('every offset is complete for Java, librdkafka, kafkajs and franz-go', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, base, { partitions: 3 });
    const groups = [
      ...MAIN_CLIENTS.map((client) => ({ client, protocol: 'classic' as const })),
      { client: 'java' as const, protocol: 'consumer' as const },
    ].map((each) => ({ ...each, group: `${topic}-${each.client}-${each.protocol}` }));
    const reading = groups.map(async ({ client, protocol, group }) => {
      await using consumer = await openConsumer(client, {
        bootstrap,
        topics: [topic],
        group,
        protocol,
      });
      for (let step = 0; step < 4; step++) {
        await consumer.read(600);
        await consumer.commit();
      }
    });

    const writing = MAIN_CLIENTS.map(async (client, index) => {
      await using producer = await openProducer(client, {
        bootstrap,
        codec: index % 2 ? 'gzip' : 'none',
        batchBytes: 8000,
      });
      for (let step = 0; step < 10; step++) {
        const headers: [string, string][] = [
          ['b', '1'],
          ['a', ''],
          ['b', '2'],
        ];
        const records = values(60).map((value, at) => ({
          value,
          key: `${at}`,
          partition: at % 3,
          headers,
        }));
        await producer.deliver(topic, records);
      }
    });
    await Promise.all([...reading, ...writing]);

    for (const { group } of groups) {
      for (const partition of [0, 1, 2])
        await ends(expect, topic, group, '0-800 complete', partition);
    }
    for (const proxy of proxies) {
      expect((await proxy.metrics()).sum('kafka_gatekeeper_relayed_bytes_total')).toBeGreaterThan(
        10_000,
      );
    }
    const { code, stdout } = await auditor.command('--topic', topic, '--output', 'json');
    expect(code).toBe(0);
    expect(stdout.trim().split('\n')).toHaveLength(15);
    expect(stdout).toContain(
      `{"topic":"${topic}","partition":0,"group":"${groups[0]!.group}","ranges":[{"begin":0,"end":800,"verdict":"complete"}]}\n`,
    );
  });

  test('every codec is complete, also when the broker recompresses and stamps', async ({
    expect,
  }) => {
    const config = { 'compression.type': 'zstd', 'message.timestamp.type': 'LogAppendTime' };
    for (const topic of [
      await freshTopic(kafka, base),
      await freshTopic(kafka, base, { config }),
    ]) {
      for (const codec of ['gzip', 'snappy', 'lz4', 'zstd'] as const) {
        await using producer = await openProducer('franz-go', { bootstrap, codec });
        await producer.deliver(topic, [...values(24), { key: 'a tombstone' }]);
      }
      await using consumer = await openConsumer('franz-go', {
        bootstrap,
        topics: [topic],
        group: topic,
      });
      await consumer.read(100);
      await consumer.commit();
      await ends(expect, topic, topic, '0-100 complete');
    }
  });

  test('a rebalance, with records that are read twice, is no finding', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    const options = { bootstrap, topics: [topic], group: topic };
    await produce(bootstrap, topic, 100);
    const first = await openConsumer('java', options);
    await first.read(100);
    await first.commit([{ topic, partition: 0, offset: 37 }]);
    await using second = await openConsumer('librdkafka', options);
    await first.close();
    await second.read(63);
    await produce(bootstrap, topic, 50);
    await second.read(50);
    await second.commit();
    await ends(expect, topic, topic, '0-150 complete');
    expect((await auditor.partitions(topic))[0]!.groups[0]!.redelivered).toBeGreaterThanOrEqual(63);
  });

  // The Java client does this after a proxy has drained.
  test('a fetch session that goes on over a new connection is no finding', async ({ expect }) => {
    const topic = await freshTopic(kafka, base, { replicas: [[1]] });
    const group = uniqueName('adopted');
    const route = { nodeId: 1, maxVersion: 12 };
    using first = wireClient(bootstrap);
    using second = wireClient(bootstrap);
    const commit = (committedOffset: bigint) =>
      waitFor('a commit', async () => {
        const { nodeId } = await second.request(FindCoordinator, { key: group }, { maxVersion: 3 });
        const topics = [{ name: topic, partitions: [{ partitionIndex: 0, committedOffset }] }];
        const to = { nodeId, maxVersion: 8 };
        const answer = await second.request(OffsetCommit, { groupId: group, topics }, to);
        return answer.topics[0]!.partitions[0]!.errorCode === 0;
      });
    await commit(0n);
    const topics = [{ topic, partitions: [{ partition: 0, partitionMaxBytes: 1 << 20 }] }];
    const { sessionId } = await first.request(Fetch, { sessionEpoch: 0, topics }, route);

    await using producer = await openProducer('kafkajs', { bootstrap });
    await producer.deliver(topic, [good(0), good(1)]);
    const { responses } = await second.request(Fetch, { sessionId, sessionEpoch: 1 }, route);
    expect(responses[0]!.partitions[0]!.records).not.toHaveLength(0);
    await commit(2n);

    // The new connection has not said where the first response began. Its next fetch does.
    await producer.deliver(topic, [good(2), good(3)]);
    const next = [{ topic, partitions: [{ ...topics[0]!.partitions[0]!, fetchOffset: 2n }] }];
    await second.request(Fetch, { sessionId, sessionEpoch: 2, topics: next }, route);
    await commit(4n);
    await ends(expect, topic, group, '0-2 unverifiable blind-window, 2-4 complete');
  });

  test('a seek backwards is no finding', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    await produce(bootstrap, topic, 40);
    await consume(bootstrap, { topic, group: topic, until: 40 });
    await stack.ordered(topic);
    await auditor.judged(topic, topic, 40);
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group: topic, from: 5, until: 50 });
    await ends(expect, topic, topic, '0-50 complete');
  });

  test('an idempotent retry on the other replica is counted once', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    using one = wireClient(bootstrap);
    const { producerId, producerEpoch } = await waitFor('a producer id', async () => {
      const answer = await one.request(InitProducerId, { transactionalId: null });
      return answer.errorCode === 0 && answer;
    });
    const batch = (baseSequence: number) =>
      buildBatch(
        values(7, baseSequence).map((it) => ({ value: Buffer.from(it) })),
        { producerId, producerEpoch, baseSequence },
      );
    const batches = [batch(0), batch(7), batch(14)];
    for (const each of batches) await one.produce(topic, 0, each);
    for (let retry = 0; retry < 3; retry++) {
      using other = wireClient(bootstrap);
      expect(await other.produce(topic, 0, batches[1]!)).toBe(7);
    }
    await consume(bootstrap, { topic, group: topic, until: 21 });
    await ends(expect, topic, topic, '0-21 complete');
  });

  test('acks=0 and a producer that bypasses the gateway are delivered', async ({ expect }) => {
    const topic = await freshTopic(kafka, base);
    await produce(bootstrap, topic, 10);
    await produce(kafka, topic, 11);
    // The proxy asks for a response to a connection's first request anyway, so that one has a hash.
    const producer = kafkaJs(bootstrap).producer();
    await producer.connect();
    await producer.send({ topic, messages: values(12).map((value) => ({ value })) });
    await producer.send({ topic, messages: values(13).map((value) => ({ value })), acks: 0 });
    await consume(bootstrap, { topic, group: topic, until: 46 });
    await producer.disconnect();
    await ends(
      expect,
      topic,
      topic,
      '0-10 complete, 10-21 delivered, 21-33 complete, 33-46 delivered',
    );
  });

  test.for(MAIN_CLIENTS)(
    'commit 3, abort 2, commit 3 loses nothing for %s',
    async (client, { expect }) => {
      const topic = await freshTopic(kafka, base);
      await using producer = await openProducer('java', { bootstrap, mode: 'transactional' });
      for (const [count, end] of [
        [3, 'commit'],
        [2, 'abort'],
        [3, 'commit'],
      ] as const) {
        await producer.begin();
        await producer.deliver(topic, values(count));
        await producer[end]();
      }
      await using consumer = await openConsumer(client, {
        bootstrap,
        topics: [topic],
        group: topic,
      });
      await consumer.read(6);
      await consumer.commit();
      await ends(expect, topic, topic, '0-11 complete');
    },
  );

  test('a fetch that starts on an abort marker, past aborted records, is no finding', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, base);
    await produce(bootstrap, topic, 3);
    await consume(bootstrap, { topic, group: topic, until: 3 });
    await stack.ordered(topic);
    await auditor.judged(topic, topic, 3);
    await using producer = await openProducer('java', { bootstrap, mode: 'transactional' });
    await producer.begin();
    await producer.deliver(topic, values(2));
    await producer.abort();
    await storedRecords(kafka, topic);
    await produce(bootstrap, topic, 3);
    await consume(bootstrap, { topic, group: topic, from: 5, until: 9 });
    await ends(expect, topic, topic, '0-9 complete');
  });

  test("a transaction's offsets count when it commits, and not when it aborts", async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, base);
    await produce(bootstrap, topic, 10);
    await using consumer = await openConsumer('java', { bootstrap, topics: [topic], group: topic });
    await consumer.read(10);
    await consumer.close();
    await produce(bootstrap, topic, 10);
    const producer = kafkaJs(bootstrap).producer({ transactionalId: topic });
    await producer.connect();
    for (const [offset, end] of [
      ['20', 'abort'],
      ['10', 'commit'],
    ] as const) {
      const transaction = await producer.transaction();
      const offsets = {
        consumerGroupId: topic,
        topics: [{ topic, partitions: [{ partition: 0, offset }] }],
      };
      // kafkajs does not wait for the last transaction to end.
      await waitFor('the offsets to be taken', () =>
        transaction.sendOffsets(offsets).then(() => true),
      );
      await transaction[end]();
    }
    await producer.disconnect();
    await ends(expect, topic, topic, '0-10 complete, 10-20 pending');
  });

  test('compaction is no finding', async ({ expect }) => {
    const config = {
      'cleanup.policy': 'compact',
      'segment.ms': '100',
      'min.cleanable.dirty.ratio': '0',
    };
    const topic = await freshTopic(kafka, base, { config });
    await using producer = await openProducer('kafkajs', { bootstrap });
    let end = 0;
    await waitFor(
      'compaction',
      async () => {
        const records = values(6, end).map((value, at) => ({
          value,
          key: at === 2 ? `${end}` : `${at}`,
        }));
        end = (await producer.deliver(topic, records)).at(-1)! + 1;
        return (await storedRecords(kafka, topic)).length < end;
      },
      { intervalMs: 1000 },
    );
    await consume(bootstrap, { topic, group: topic, until: end });
    const settled = /^(?=.*delivered)(\d+-\d+ (complete|delivered)(, |$))+$/;
    await expect.poll(() => auditor.verdicts(topic, topic), { interval: 250 }).toMatch(settled);
    expect(await auditor.findings(topic)).toEqual([]);
  });

  test('a leader that moves under load is no finding', async ({ expect }) => {
    const topic = await freshTopic(kafka, base, { replicas: [[1, 2, 3]] });
    using admin = wireClient(kafka);
    await using producer = await openProducer('java', {
      bootstrap,
      mode: 'idempotent',
      batchBytes: 2000,
    });
    await using consumer = await openConsumer('franz-go', {
      bootstrap,
      topics: [topic],
      group: topic,
    });
    for (const leader of [2, 3, 1]) {
      await Promise.all([
        producer.deliver(topic, values(200)),
        moveLeader(admin, topic, 0, leader),
        consumer.read(200),
      ]);
      await consumer.commit();
    }
    await ends(expect, topic, topic, '0-600 complete');
  });

  test.for(ACTIONS)('a rule with action %s is no finding', async (action, { expect }) => {
    const topic = `${base}-${action}`;
    await createTopics(kafka, [topic]);
    await using producer = await openProducer('java', { bootstrap });
    await producer.deliver(topic, [good(0), good(1)]);
    await producer.send(topic, [bad(2)]);
    await producer.send(topic, [bad(3)]);
    const end = (await producer.deliver(topic, [good(4)]))[0]! + 1;
    await producer.send(topic, [bad(5)]);
    await using consumer = await openConsumer('librdkafka', {
      bootstrap,
      topics: [topic],
      group: topic,
    });
    await consumer.read(action === 'Quarantine' || action === 'Reject' ? 3 : 6);
    await consumer.commit();
    expect(end).toBe(action === 'Reject' ? 3 : 5);
    await ends(expect, topic, topic, action === 'Reject' ? '0-3 complete' : '0-6 complete');
    const { withheld } = (await auditor.partitions(topic))[0]!.groups[0]!;
    expect(withheld).toBe(action === 'Quarantine' ? 3 : 0);
  });

  test('a group that goes around the gateway is unverifiable from where it can have begun', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, base);
    await waitFor('the topic to be audited', async () => (await auditor.partitions(topic)).length);
    await produce(bootstrap, topic, 5);
    await consume(kafka, { topic, group: `${topic}-direct`, until: 5 });
    await ends(expect, topic, `${topic}-direct`, '0-5 unverifiable bypass');
    await produce(bootstrap, topic, 5);
    await consume(kafka, { topic, group: `${topic}-direct`, until: 10 });
    await ends(expect, topic, `${topic}-direct`, '0-10 unverifiable bypass');
  });

  test('the Full broker tier reads records that no consumer has asked for', async ({ expect }) => {
    const topic = await freshTopic(kafka, `${base}-full`);
    await waitFor('the topic to be audited', async () => (await auditor.partitions(topic)).length);
    await produce(bootstrap, topic, ['x'.repeat(900_000)]);
    await produce(bootstrap, topic, ['y'.repeat(900_000)]);
    await produce(bootstrap, topic, ['z'.repeat(900_000)]);
    const read = async () =>
      (await scrape(auditor.url)).sum('kafka_gatekeeper_audit_log_read_bytes_total');
    await expect.poll(read, { interval: 250 }).toBeGreaterThan(2_700_000);
    await consume(bootstrap, { topic, group: topic, until: 3 });
    await ends(expect, topic, topic, '0-3 complete');
  });
});
