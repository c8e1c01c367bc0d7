import { buildBatch, ElectLeaders } from '@kafka-gatekeeper/wire';
import { describe, test } from 'vitest';
import {
  createTopics,
  freshTopic,
  openConsumer,
  openProducer,
  sharedBootstrap,
  startKafka,
  storedRecords,
  waitFor,
  wireClient,
  withAdmin,
} from '../../src/index.ts';
import { costRule } from '../billing.ts';
import { AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { consume, produce, values } from './traffic.ts';

const kafka = sharedBootstrap();

function shows(expect, auditor: Auditor, topic: string, verdicts: string) {
  return expect.poll(() => auditor.verdicts(topic, topic), { interval: 250 }).toBe(verdicts);
}

function owned({ process }: Auditor): number {
  const last = process.logs().findLast(({ msg }) => msg === 'auditing report partitions');
  return (last?.partitions as number[] | undefined)?.length ?? 0;
}

describe.concurrent('the audit through outages', { timeout: 400_000 }, () => {
  test('cut connections, restarts mid-interval and replayed reports change no verdict', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, 'restarts');
    await using stack = new AuditStack(kafka, [quickPolicy('billing', { topics: [topic] })]);
    const [first, { bootstrap, proxies, cutConnections }] = await Promise.all([
      stack.auditor(),
      stack.replicas(),
    ]);
    await using producer = await openProducer('java', {
      bootstrap,
      mode: 'idempotent',
      batchBytes: 1000,
    });
    await using consumer = await openConsumer('java', { bootstrap, topics: [topic], group: topic });
    const traffic = async (disturb: () => unknown) => {
      await Promise.all([producer.deliver(topic, values(300)), consumer.read(300), disturb()]);
      await waitFor('a commit', () => consumer.commit().then(() => true));
    };
    await traffic(() => {});
    await traffic(cutConnections);
    await traffic(async () => {
      await Promise.all([proxies[0]!.stop(), first.process.kill()]);
      stack.own(await proxies[0]!.replacement());
    });

    using client = wireClient(kafka);
    const reports = `${stack.prefix}.reports`;
    for (let partition = 0; partition < 8; partition++) {
      const stored = (await storedRecords(kafka, reports, partition)).slice(0, 400);
      await client.produce(
        reports,
        partition,
        buildBatch(stored.map(({ value }) => ({ value: Buffer.from(value!) }))),
      );
    }
    const second = await stack.auditor();
    await waitFor('the second auditor to take over', () => owned(second) === 8);
    // A batch whose acknowledgement was cut off is retried, so it has its hash after all.
    await shows(expect, second, topic, '0-900 complete');
    expect(await second.findings(topic)).toEqual([]);
  });

  test('two auditors serve the whole view, and killing either changes no verdict', async ({
    expect,
  }) => {
    const topics = await Promise.all(
      [1, 2, 3, 4].map(() => freshTopic(kafka, 'replicas', { partitions: 4 })),
    );
    await using stack = new AuditStack(kafka, [quickPolicy('billing', { topics })]);
    const [{ bootstrap }, ...auditors] = await Promise.all([
      stack.proxy(),
      stack.auditor(),
      stack.auditor(),
    ]);
    await Promise.all(
      topics.map(async (topic) => {
        await produce(bootstrap, topic, 5);
        await consume(bootstrap, { topic, group: topic, until: 5 });
        await produce(bootstrap, topic, 5);
        await consume(bootstrap, { topic, group: topic, from: 8, until: 10 });
      }),
    );
    const wholeView = async (auditor: Auditor) => {
      for (const topic of topics)
        await shows(expect, auditor, topic, '0-5 complete, 5-8 skipped seek, 8-10 complete');
      return Promise.all(
        topics.map(async (topic) => [
          (await auditor.partitions(topic)).length,
          await auditor.findings(topic),
        ]),
      );
    };
    const shared = () => waitFor('an even split', () => auditors.map(owned).join() === '4,4');
    await shared();
    const before = await wholeView(auditors[0]!);
    expect(before).toMatchObject(topics.map(() => [4, [{ state: 'open' }]]));
    expect(await wholeView(auditors[1]!)).toEqual(before);

    for (const [victim, survivor] of [
      [0, 1],
      [1, 0],
    ] as const) {
      await auditors[victim]!.process.kill();
      await waitFor('the survivor to take over', () => owned(auditors[survivor]!) === 8);
      expect(await wholeView(auditors[survivor]!)).toEqual(before);
      if (victim === 1) break;
      auditors[victim] = await stack.auditor();
      await shared();
    }
    await produce(bootstrap, topics[0]!, 5);
    await consume(bootstrap, { topic: topics[0]!, group: topics[0]!, until: 15 });
    await shows(expect, auditors[0]!, topics[0]!, '0-5 complete, 5-8 skipped seek, 8-15 complete');
  });

  test('a policy that arrives while a consumer holds prefetched records is no finding', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, 'late-policy');
    await using stack = new AuditStack(kafka, [costRule('other', ['other'])]);
    const [auditor, proxy] = await Promise.all([stack.auditor(), stack.proxy()]);
    await produce(proxy.bootstrap, topic, 100);
    await using consumer = await openConsumer('java', {
      bootstrap: proxy.bootstrap,
      topics: [topic],
      group: topic,
    });
    await consumer.read(10);
    await consumer.commit();
    const own = (await withAdmin(kafka, (admin) => admin.listTopics())).filter(
      (it) => it === `${stack.prefix}.reports`,
    );
    expect(own).toEqual([]);

    await proxy.setRules([quickPolicy('billing', { topics: [topic] })]);
    await shows(expect, auditor, topic, '10-100 pending');
    await produce(proxy.bootstrap, topic, 20);
    await consumer.read(110);
    await consumer.commit();
    await shows(expect, auditor, topic, '10-100 unverifiable blind-window, 100-120 complete');
    expect(await auditor.findings(topic)).toEqual([]);
  });

  test('an unclean election loses acknowledged records; a report topic that is down loses none', async ({
    expect,
    onTestFinished,
  }) => {
    // Broker 1 is the controller, and holds the groups. Only brokers 2 and 3 are stopped.
    const cluster = await startKafka({ brokers: 1, config: { 'broker.session.timeout.ms': 4000 } });
    onTestFinished(() => cluster.stop());
    const upstream = cluster.broker(1).address();
    const [topic, steady] = ['billing', 'steady'];
    await createTopics(upstream, [steady]);
    await using stack = new AuditStack(upstream, [
      quickPolicy('billing', { topics: [topic, steady] }),
    ]);
    await using cutOff = new AuditStack(upstream, [quickPolicy('steady', { topics: [steady] })]);
    const auditor = await stack.auditor();
    const [two, three] = [await cluster.addBroker({ id: 2 }), await cluster.addBroker({ id: 3 })];
    await cluster.settled();
    await createTopics(upstream, [topic], { replicas: [[2, 3]] });
    await createTopics(upstream, [`${cutOff.prefix}.reports`], { replicas: [[3]] });
    const [{ bootstrap }, isolated, itsAuditor] = await Promise.all([
      stack.proxy(),
      cutOff.proxy(),
      cutOff.auditor(),
    ]);
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group: topic, until: 10 });
    await shows(expect, auditor, topic, '0-10 complete');

    await three.stop();
    await produce(bootstrap, topic, 7);
    await produce(isolated.bootstrap, steady, 10);
    await consume(isolated.bootstrap, { topic: steady, group: steady, until: 10 });
    await isolated.waitForLog(/cannot write audit reports yet/);
    await two.stop();
    await three.start();
    using client = wireClient(upstream);
    await waitFor(
      'broker 3 to lead',
      async () => {
        await client.request(ElectLeaders, {
          electionType: 1,
          topicPartitions: [{ topic, partitions: [0] }],
        });
        return (await client.metadata([topic])).topics[0]!.partitions[0]!.leaderId === 3;
      },
      { intervalMs: 250 },
    );
    await produce(bootstrap, topic, values(10, 100));
    await consume(bootstrap, { topic, group: topic, until: 20 });

    await shows(expect, auditor, topic, '0-10 complete, 10-17 lost truncated, 17-20 complete');
    expect(await auditor.findings(topic)).toMatchObject([
      { verdict: 'lost', tier: 'broker', group: null, begin: 10, end: 17 },
    ]);
    await shows(expect, itsAuditor, steady, '0-10 complete');
    expect(await itsAuditor.findings(steady)).toEqual([]);
  });
});
