import { setTimeout as pace } from 'node:timers/promises';
import {
  DescribeConfigs,
  IncrementalAlterConfigs,
  ListPartitionReassignments,
} from '@kafka-gatekeeper/wire';
import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume } from '../kafka/audit/traffic.ts';
import {
  createTopics,
  kafkaJs,
  startKafka,
  storedRecords,
  waitFor,
  wireClient,
  type KafkaCluster,
} from '../src/index.ts';
import { launchBrowser, openPage, signIn, stat, visit, type WatchedPage } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, PATIENT_BROKERS, sendValues, type Console } from './gateway.ts';

let kafka: KafkaCluster;
let stack: ConsoleStack;
let auditor: Console;
let browser: Browser;
let page: WatchedPage;
let client: ReturnType<typeof wireClient>;

beforeAll(async () => {
  const brokers = ['zone-a', 'zone-b', 'zone-c', 'zone-c'].map((rack, index) => ({
    id: index + 1,
    rack,
  }));
  [kafka, browser] = await Promise.all([
    startKafka({ brokers, config: PATIENT_BROKERS }),
    launchBrowser(),
  ]);
  client = wireClient(kafka.bootstrap);
  stack = new ConsoleStack(kafka.bootstrap, [quickPolicy('ledger', { topics: ['ledger'] })]);
  auditor = await stack.console();
  page = await openPage(browser, auditor.url);
  await signIn(page, ADMIN_TOKEN);
});
afterEach(() => expect(page.mishaps).toEqual([]));
afterAll(async () => {
  client?.close();
  await Promise.all([browser?.close(), stack?.[Symbol.asyncDispose](), kafka?.stop()]);
});

async function partitionsOf(...topics: string[]) {
  const metadata = await client.metadata(topics.length > 0 ? topics : undefined);
  return metadata.topics.flatMap(({ partitions }) =>
    partitions.sort((a, b) => a.partitionIndex - b.partitionIndex),
  );
}

const replicasOf = async (topic: string) =>
  (await partitionsOf(topic)).map((each) => each.replicaNodes);
const reassignments = async () =>
  (await client.request(ListPartitionReassignments, { topics: null })).topics;

/** As the brokers themselves have them. */
async function throttles(topic: string): Promise<string[]> {
  const resources = [
    { resourceType: 2, resourceName: topic },
    ...[1, 2, 3, 4].map((id) => ({ resourceType: 4, resourceName: `${id}` })),
  ];
  const found = resources.map(async (resource) => {
    const request = { resources: [{ ...resource, configurationKeys: null }] };
    const { results } = await client.request(DescribeConfigs, request, {
      nodeId: Number(resource.resourceName) || 1,
    });
    return results[0]!.configs
      .filter(({ name, configSource }) => name.includes('throttled') && configSource <= 2)
      .map(({ name, value }) => `${resource.resourceName} ${name}=${value}`);
  });
  return (await Promise.all(found)).flat().sort();
}

/** More than one fetch takes, so that a low throttle holds the copy up. */
async function createLargeTopic(topic: string, replicas: number[]) {
  await createTopics(kafka.bootstrap, [topic], { replicas: [replicas] });
  for (let round = 0; round < 10; round++)
    await sendValues(kafka.bootstrap, topic, ['x'.repeat(800_000)]);
}

test('a cancelled move leaves the replicas as they were, and no throttle', async () => {
  await createLargeTopic('archive', [1, 2]);
  await visit(page, '/topics/archive');
  await page.getByRole('button', { name: 'Move partition 0' }).click();
  const replicas = page.getByLabel('Replicas of partition 0');
  await replicas.fill('3, 9');
  await page.getByRole('button', { name: 'Preview' }).click();
  await page.getByText('there is no broker 9').waitFor();
  await replicas.fill('3, 2');
  await page.getByRole('button', { name: 'Preview' }).click();
  await expect
    .poll(() => page.getByText('would move').innerText())
    .toContain('1 partition would move, with 7.63 MiB to copy');
  await page.getByLabel('Throttle in MiB/s').fill('0.001');
  await page.getByRole('button', { name: 'Start the move' }).click();
  await page.getByText('Running', { exact: true }).waitFor();
  expect(await reassignments()).toMatchObject([
    { name: 'archive', partitions: [{ addingReplicas: [3] }] },
  ]);
  await expect
    .poll(() => throttles('archive'))
    .toEqual(
      expect.arrayContaining([
        '3 follower.replication.throttled.rate=1049',
        'archive follower.replication.throttled.replicas=0:3',
      ]),
    );
  const second = { partitions: [{ topic: 'archive', partition: 0, to: [4] }], throttle: null };
  expect(await auditor.call('POST', '/moves', second)).toMatchObject({ status: 409 });

  await page.getByRole('button', { name: 'Cancel', exact: true }).click();
  await page.getByRole('button', { name: 'Cancel the move' }).click();
  await page.getByText('Cancelled by platform-admin').waitFor();
  expect(await stat(page, 'Throttle')).toBe('Removed');
  expect(await reassignments()).toEqual([]);
  await expect.poll(() => replicasOf('archive')).toEqual([[1, 2]]);
  await expect.poll(() => throttles('archive')).toEqual([]);
});

test('of two moves that two replicas start at once, one runs, and the other replica can cancel it', async () => {
  const topics = ['east', 'west'];
  const [second] = await Promise.all([
    stack.console(),
    createLargeTopic('east', [1]),
    createLargeTopic('west', [2]),
  ]);
  const replicas = [auditor, second];
  const answers = await Promise.all(
    replicas.map((replica, index) =>
      replica.call<{ id: string }>('POST', '/moves', {
        partitions: [{ topic: topics[index], partition: 0, to: [index + 3] }],
        throttle: 1024,
      }),
    ),
  );
  expect(answers.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([201, 409]);
  const won = answers.findIndex(({ status }) => status === 201);
  const [winner, loser] = [topics[won]!, topics[1 - won]!];
  expect(await reassignments()).toMatchObject([{ name: winner }]);
  await expect
    .poll(async () => (await throttles(loser)).map((line) => line.split(' ')[0]))
    .toEqual([won + 1, won + 1, won + 3, won + 3].map(String));

  const path = `/moves/${answers[won]!.body.id}`;
  const other = replicas[1 - won]!;
  await expect.poll(() => other.read(path)).toMatchObject({ state: 'running' });
  expect(await other.call('POST', `${path}/cancel`)).toMatchObject({ status: 200 });
  for (const replica of replicas)
    await expect.poll(() => replica.read(path)).toMatchObject({ state: 'cancelled' });
  await expect.poll(() => Promise.all(topics.map(replicasOf))).toEqual([[[1]], [[2]]]);
  await expect.poll(() => throttles(winner)).toEqual([]);
  await second.process.stop();
});

test('a throttle is undone though the auditor was killed, and an earlier one comes back', async () => {
  await createLargeTopic('backlog', [1]);
  const setRate = (nodeId: number, value: string | null) => {
    const configs = ['leader', 'follower'].map((side) => ({
      name: `${side}.replication.throttled.rate`,
      value,
      configOperation: value ? 0 : 1,
    }));
    return client.request(
      IncrementalAlterConfigs,
      { resources: [{ resourceType: 4, resourceName: `${nodeId}`, configs }] },
      { nodeId },
    );
  };
  await setRate(1, '777000000');
  const before = await waitFor('the earlier throttle', async () => {
    const set = await throttles('backlog');
    return set.length === 2 && set;
  });
  const move = { partitions: [{ topic: 'backlog', partition: 0, to: [4] }], throttle: 1024 };
  const { id } = (await auditor.call('POST', '/moves', move)).body;
  expect(await auditor.call('PATCH', `/moves/${String(id)}`, { throttle: 2048 })).toMatchObject({
    status: 200,
  });
  await expect
    .poll(() => throttles('backlog'))
    .toContain('4 follower.replication.throttled.rate=2048');

  await auditor.process.kill();
  // The move ends while no auditor runs.
  await Promise.all([setRate(1, '999000000'), setRate(4, '999000000')]);
  await expect.poll(() => replicasOf('backlog')).toEqual([[4]]);
  expect(await throttles('backlog')).toHaveLength(6);
  auditor = await stack.console(undefined, Number(new URL(auditor.url).port));
  await expect.poll(() => throttles('backlog')).toEqual(before);
  await expect
    .poll(() => auditor.read(`/moves/${String(id)}`))
    .toMatchObject({ state: 'completed', partitionsDone: 1, throttledResources: [] });
  await setRate(1, null);
});

test('a broker is drained while a producer runs, with no loss and no audit finding', async () => {
  await createTopics(kafka.bootstrap, ['ledger'], { replicas: [[3, 1]] });
  const proxy = await stack.proxy({ brokerIds: [1, 2, 3, 4] });
  const producer = kafkaJs(proxy.bootstrap).producer({ idempotent: true, maxInFlightRequests: 1 });
  await producer.connect();
  const acknowledged: string[] = [];
  const done = new AbortController();
  const producing = (async () => {
    while (!done.signal.aborted) {
      const values = Array.from(
        { length: 10 },
        (_, index) => `{"n":${acknowledged.length + index}}`,
      );
      await producer.send({ topic: 'ledger', messages: values.map((value) => ({ value })) });
      acknowledged.push(...values);
      await pace(50);
    }
  })();
  await waitFor('the first records', () => acknowledged.length > 0);
  await consume(proxy.bootstrap, { topic: 'ledger', group: 'warehouse', until: 10 });

  await visit(page, '/brokers/3');
  await page.getByRole('button', { name: 'Drain this broker' }).click();
  await page.getByRole('button', { name: 'Preview' }).click();
  await page.getByRole('button', { name: 'Start the move' }).click();
  await page.getByText('Completed', { exact: true }).waitFor();
  const atTheEnd = acknowledged.length;
  await waitFor('records after the move', () => acknowledged.length > atTheEnd);
  done.abort();
  await producing;
  await producer.disconnect();

  await expect
    .poll(async () => (await partitionsOf()).filter((each) => each.replicaNodes.includes(3)))
    .toEqual([]);
  // Broker 4 is the only other one in its rack.
  for (const { replicaNodes } of await partitionsOf(`${stack.prefix}.reports`))
    expect(replicaNodes.toSorted((a, b) => a - b)).toEqual([1, 2, 4]);
  await expect.poll(() => throttles('ledger')).toEqual([]);
  expect((await storedRecords(kafka.bootstrap, 'ledger')).map(({ value }) => value)).toEqual(
    acknowledged,
  );
  await consume(proxy.bootstrap, {
    topic: 'ledger',
    group: 'warehouse',
    until: acknowledged.length,
  });
  await expect
    .poll(() => auditor.verdicts('ledger', 'warehouse'))
    .toMatch(
      new RegExp(
        `^(\\d+-\\d+ (complete|delivered), )*\\d+-${acknowledged.length} (complete|delivered)$`,
      ),
    );
  expect(await auditor.findings('ledger')).toEqual([]);
});

test('an election gives a partition back to its preferred leader', async () => {
  await createTopics(kafka.bootstrap, ['leaders'], { replicas: [[1, 2]] });
  const admin = kafkaJs(kafka.bootstrap).admin();
  await admin.alterPartitionReassignments({
    topics: [{ topic: 'leaders', partitionAssignment: [{ partition: 0, replicas: [2, 1] }] }],
  });
  await admin.disconnect();
  await waitFor(
    'the new order',
    async () => (await auditor.read<any>('/topics/leaders')).topic.notOnPreferredLeader,
  );
  await visit(page, '/topics/leaders?dialog=elect');
  await page.getByRole('button', { name: 'Elect', exact: true }).click();
  await page.getByText('1 partition changed leader.').waitFor();
  await expect.poll(() => partitionsOf('leaders')).toMatchObject([{ leaderId: 2 }]);
});
