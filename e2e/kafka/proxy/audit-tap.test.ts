/** The facts that a proxy reports, read from the report topic with no auditor in between. */
import { hostname } from 'node:os';
import { reportTopic } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Fetch, Heartbeat, OffsetFetch, StreamsGroupHeartbeat } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  ABILITIES,
  ALL_CLIENTS,
  auditPolicy,
  createTopics,
  freshTopic,
  openConsumer,
  sharedBootstrap,
  startProxy,
  storedBatches,
  storedRecords,
  uniqueName,
  waitFor,
  wireClient,
  withAdmin,
  type ProxyProcess,
} from '../../src/index.ts';
import { batchOf, frameOf, RawClient } from './raw-client.ts';

const upstream = sharedBootstrap();

/** A proxy with one report partition, so that one read shows all its reports in order. */
async function startTapped(): Promise<{ proxy: ProxyProcess; reports: string }> {
  const prefix = uniqueName('tap');
  const reports = reportTopic(prefix).name;
  await createTopics(upstream, [reports]);
  const spec = { owner: 'finops', topics: ['tapped*'], reportEvery: { interval: '500ms' } };
  const rules = [auditPolicy('tapped', spec)];
  return {
    proxy: await startProxy({ upstream, rules, args: ['--topic-prefix', prefix] }),
    reports,
  };
}

async function readReports(topic: string, partition = 0) {
  return (await storedRecords(upstream, topic, partition)).map(({ value }) => {
    const parsed = parseReport(value!);
    if ('problem' in parsed) throw new Error(`${parsed.cause} in ${value}`);
    return parsed.report;
  });
}

let proxy: ProxyProcess;
let reports: string;
beforeAll(async () => {
  ({ proxy, reports } = await startTapped());
});
afterAll(() => proxy.kill());

async function factsAbout(
  topic: string,
  field: 'streams' | 'positions' | 'produced',
  from = reports,
) {
  const traffic = (await readReports(from)).filter((report) => report.kind === 'traffic');
  return traffic.flatMap(({ clients, partitions }) =>
    partitions
      .filter((partition) => partition.topic === topic)
      .flatMap((partition): any[] => partition[field] ?? [])
      .map((fact) => ({ ...fact, client: clients[fact.client] })),
  );
}

/** A topic with ten records, written around the proxy. */
async function filledTopic(): Promise<{ topic: string; leader: number; topicId: string }> {
  const topic = await freshTopic(upstream, 'tapped');
  using client = wireClient(upstream);
  await client.produce(topic, 0, batchOf(Array(10).fill('x')));
  const { topicId, partitions } = (await client.metadata([topic])).topics[0]!;
  return { topic, topicId, leader: partitions[0]!.leaderId };
}

function fetchOf(topic: object, fetchOffset: bigint, more = {}) {
  const partitions = [{ partition: 0, fetchOffset, partitionMaxBytes: 1 << 20 }];
  return { topics: [{ ...topic, partitions }], ...more };
}

const CONSUMERS = ALL_CLIENTS.flatMap((client) =>
  ABILITIES[client].protocols
    .filter((it) => it !== 'share')
    .map((protocol) => ({ client, protocol })),
);

describe.concurrent('a proxy reports', () => {
  test.for(CONSUMERS)(
    'the lookup, stream, commit and leave of $client ($protocol)',
    async ({ client, protocol }, { expect }) => {
      const { topic } = await filledTopic();
      const consumer = await openConsumer(client, {
        bootstrap: proxy.bootstrap,
        topics: [topic],
        protocol,
      });
      await consumer.read(10);
      await consumer.commit();
      await consumer.close();

      await expect
        .poll(async () => (await factsAbout(topic, 'positions')).at(-1)?.event)
        .toBe('leave');
      const positions = (await factsAbout(topic, 'positions')).filter(({ member }) => member);
      const steps = new Set(positions.map(({ event, offset }) => `${event} ${offset}`));
      expect([...steps]).toEqual(expect.arrayContaining(['lookup -1', 'commit 10', 'leave -1']));
      expect(new Set(positions.map(({ member }) => member)).size).toBe(1);

      const last = async () => (await factsAbout(topic, 'streams')).at(-1);
      await expect
        .poll(last)
        .toMatchObject({ begin: 0, end: 10, state: 'closed', closed_tick: expect.any(Number) });
      const stream = await last();
      expect(stream.client).toEqual({ ...positions[0].client, address: hostname() });
      expect(stream.first_tick).toBeGreaterThan(positions[0].tick);
      expect(stream.midstream).toBeUndefined();
    },
  );

  test('a member of the Streams protocol', async ({ expect }) => {
    const { topic } = await filledTopic();
    using client = wireClient(proxy.bootstrap);
    const member = { groupId: uniqueName('streams'), memberId: uniqueName('member') };
    const route = {
      nodeId: await waitFor('a coordinator', () => client.coordinator(member.groupId)),
    };
    const join = {
      ...member,
      memberEpoch: 0,
      rebalanceTimeoutMs: 30_000,
      processId: 'process',
      topology: { subtopologies: [{ subtopologyId: '0', sourceTopics: [topic] }] },
      activeTasks: [],
      standbyTasks: [],
      warmupTasks: [],
    };
    await expect
      .poll(() => client.request(StreamsGroupHeartbeat, join, route))
      .toMatchObject({ errorCode: 0 });
    const lookup = { groupId: member.groupId, topics: [{ name: topic, partitionIndexes: [0] }] };
    await client.request(OffsetFetch, lookup, { ...route, maxVersion: 7 });
    await client.request(StreamsGroupHeartbeat, { ...member, memberEpoch: -1 }, route);
    await expect
      .poll(() => factsAbout(topic, 'positions'))
      .toMatchObject(['lookup', 'leave'].map((event) => ({ event, member: member.memberId })));
  });

  test('nothing of a long poll that is answered after its client has closed', async ({
    expect,
  }) => {
    const { topic, leader } = await filledTopic();
    using client = await RawClient.connect(proxy.brokerPort(leader));
    await client.call(Fetch, 12, fetchOf({ topic }, 0n));
    await client.send(
      frameOf(Fetch, 12, fetchOf({ topic }, 10n, { maxWaitMs: 120_000, minBytes: 1 })),
    );
    client.socket.end();
    const last = async () => (await factsAbout(topic, 'streams')).at(-1);
    await expect.poll(last).toMatchObject({ asked: 10, end: 10, state: 'closed' });

    using producer = wireClient(proxy.bootstrap);
    await producer.produce(topic, 0, batchOf(['late']));
    expect((await client.receive(Fetch, 12)).responses[0]!.partitions[0]!.records).not.toHaveLength(
      0,
    );
    await producer.produce(topic, 0, batchOf(['later']));
    const produced = async () =>
      (await factsAbout(topic, 'produced')).flatMap(({ parts }) => parts);
    await expect
      .poll(async () => (await produced()).reduce((sum, [offsets]) => sum + offsets, 0))
      .toBe(2);
    expect(await last()).toMatchObject({ end: 10 });
  });

  test('a fetch by an id that it has not seen in any metadata', async ({ expect }) => {
    const { topic, topicId, leader } = await filledTopic();
    using client = await RawClient.connect(proxy.brokerPort(leader));
    await client.call(Fetch, 13, fetchOf({ topicId }, 3n));
    await expect
      .poll(async () => (await factsAbout(topic, 'streams')).at(-1))
      .toMatchObject({ begin: 3, end: 10 });
  });

  test('a fetch session that moves to another connection as midstream', async ({ expect }) => {
    const { topic, leader } = await filledTopic();
    using first = await RawClient.connect(proxy.brokerPort(leader));
    const { sessionId } = await first.call(Fetch, 12, fetchOf({ topic }, 4n, { sessionEpoch: 0 }));
    using second = await RawClient.connect(proxy.brokerPort(leader));
    await second.call(Fetch, 12, { sessionId, sessionEpoch: 1 });
    await expect
      .poll(async () => (await factsAbout(topic, 'streams')).at(-1))
      .toMatchObject({ begin: 10, end: 10, midstream: true });
  });

  test('no dropped client for a request that the broker cannot read either', async ({ expect }) => {
    const { topic, leader } = await filledTopic();
    for (const whole of [
      frameOf(Fetch, 12, fetchOf({ topic }, 0n)),
      frameOf(Heartbeat, 4, { groupId: 'a-group' }),
    ]) {
      const cutOff = whole.subarray(0, -8);
      cutOff.writeInt32BE(cutOff.length - 4);
      using client = await RawClient.connect(proxy.brokerPort(leader));
      await client.send(cutOff);
      expect(await client.next()).toBeUndefined();
    }
    using client = await RawClient.connect(proxy.brokerPort(leader));
    await client.call(Fetch, 12, fetchOf({ topic }, 0n));
    await expect.poll(async () => (await factsAbout(topic, 'streams')).at(-1)?.end).toBe(10);
    await expect.poll(async () => (await readReports(reports)).at(-1)?.kind).toBe('flush');
    const flushes = (await readReports(reports)).filter((report) => report.kind === 'flush');
    expect(flushes.filter(({ blind, dropped }) => blind ?? dropped)).toEqual([]);
  });

  test('many partitions in a zstd batch', async ({ expect }) => {
    const topic = await freshTopic(upstream, 'tapped');
    using client = wireClient(proxy.bootstrap);
    const groupId = uniqueName('wide');
    const nodeId = await waitFor('a coordinator', () => client.coordinator(groupId));
    const topics = [{ name: topic, partitionIndexes: [...Array(200).keys()] }];
    await waitFor('the lookup', async () => {
      const lookup = { groupId, topics, requireStable: true };
      return (await client.request(OffsetFetch, lookup, { nodeId, maxVersion: 7 })).errorCode === 0;
    });
    await expect.poll(() => factsAbout(topic, 'positions')).toHaveLength(200);
    expect((await storedBatches(upstream, reports)).map((it) => it.compression)).toContain('zstd');
  });
});

test('marks and flushes take turns with no gap, and a drain ends with a final flush', async () => {
  const own = await startTapped();
  const { topic, leader } = await filledTopic();
  using client = await RawClient.connect(own.proxy.brokerPort(leader));
  await client.call(Fetch, 12, fetchOf({ topic }, 0n));
  await Promise.all([own.proxy.stop(), client.next()]);

  const all = await readReports(own.reports);
  expect(all.map(({ kind }) => `${kind} `).join('')).toMatch(/^(mark (traffic )*flush )+$/);
  expect(all.map(({ sequence }) => sequence)).toEqual([...all.keys()]);
  expect(all.at(-1)).toMatchObject({
    version: 2,
    final: true,
    advertised: `${hostname()}/${own.proxy.bootstrap}`,
  });
  const stream = (await factsAbout(topic, 'streams', own.reports)).at(-1);
  expect([stream.state, stream.closed_tick]).toEqual(['closed', undefined]);
});

test('a report topic that is made again with more partitions shows the loss in each', async () => {
  const own = await startTapped();
  onTestFinished(() => void own.proxy.kill());
  const { topic, leader } = await filledTopic();
  using client = await RawClient.connect(own.proxy.brokerPort(leader));
  await client.call(Fetch, 12, fetchOf({ topic }, 0n));
  await expect
    .poll(async () => (await factsAbout(topic, 'streams', own.reports)).at(-1)?.state)
    .toBe('resting');
  const lastBefore = (await readReports(own.reports)).at(-1)!.sequence;

  // The proxy makes it again, with its default of eight partitions.
  await withAdmin(upstream, (admin) => admin.deleteTopics({ topics: [own.reports] }));
  await own.proxy.waitForLog(/the report topic was made again/);
  const readAll = () =>
    Promise.all([...Array(8).keys()].map((home) => readReports(own.reports, home)));
  await expect.poll(async () => (await readAll()).every((it) => it.length > 1)).toBe(true);
  for (const [first] of await readAll()) expect(first!.sequence).toBeGreaterThan(lastBefore + 1);
  const traffic = (await readAll()).flat().filter(({ kind }) => kind === 'traffic');
  expect(traffic).toMatchObject([{ partitions: [{ topic, streams: [{ begin: 0, end: 10 }] }] }]);
});
