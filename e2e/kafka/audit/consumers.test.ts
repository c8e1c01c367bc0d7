/** Consumers that are not a plain member of a group, and clients that only look like consumers. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  kafkaJs,
  MAIN_CLIENTS,
  openConsumer,
  resetOffsets,
  runJava,
  scratchDirectory,
  sharedBootstrap,
  startConnect,
  startJava,
  storedRecords,
  freshTopic,
  uniqueName,
  waitFor,
  withAdmin,
} from '../../src/index.ts';
import { each, openScene, type Gateway, type Group, type Scene } from './scene.ts';
import { AuditStack, quickPolicy } from './stack.ts';

const kafka = sharedBootstrap();
const base = uniqueName('consumers');
const required = MAIN_CLIENTS.map((client) => uniqueName(`${client}-required`));
const [spark, unexplained] = [uniqueName('spark'), uniqueName('spark')];
const bypassing = uniqueName('bypassing');
let gateway: Gateway;

beforeAll(async () => {
  const stack = new AuditStack(kafka, [
    quickPolicy('plain', { topics: [`${base}-plain*`, `copy-${base}*`] }),
    quickPolicy('latest', { topics: [`${base}-latest*`], consumerGroups: required }),
    quickPolicy('bypass', { topics: [`${base}-bypass*`], consumerGroups: [bypassing] }),
    quickPolicy('mirrored', { topics: [`${base}-mirrored*`], ignoreGroups: ['mirrored-*'] }),
    quickPolicy('spark', {
      topics: [`${base}-spark*`],
      fetchedBy: [{ group: spark, clients: [`consumer-spark-executor-${spark}-*`] }],
    }),
  ]);
  const [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.replicas()]);
  gateway = { stack, auditor, bootstrap };
});

afterAll(() => gateway.stack[Symbol.asyncDispose]());

async function groupsShown({ topic }: Scene) {
  return (await gateway.auditor.partitions(topic))[0]!.groups;
}

/** Starts groups at the log's end, and returns the first offset that each was handed. */
async function startAtLatest(scene: Scene, groups: Group[]): Promise<number[]> {
  await scene.produce(50);
  const members = await each(groups, (group) => group.follow({ fromLatest: true }));
  await scene.produceUntil('every group to read', () => members.every(({ handed }) => handed > 0));
  await each(groups, (group) => group.catchUp());
  return groups.map(({ truth }) => Math.min(...truth.handed));
}

/** Commits as Spark's direct streams do: a member that never fetches, for executors with no member. */
async function sparkJob(scene: Scene, name: string) {
  const { bootstrap } = gateway;
  const { topic } = scene;
  const group = scene.namedGroup('java', name);
  const driver = await openConsumer('java', {
    bootstrap,
    topics: [topic],
    group: name,
    paused: true,
  });

  async function runBatch(begin: number, end: number) {
    const executor = await group.start({
      group: `spark-executor-${name}`,
      assigned: [0],
      startAt: [{ topic, partition: 0, offset: begin }],
      properties: { 'enable.auto.commit': 'false' },
    });
    await executor.take(end - begin);
    await executor.stop();
    await waitFor('the driver to commit', async () => {
      await driver.poll();
      await driver.commit([{ topic, partition: 0, offset: end }]);
      return true;
    });
    group.truth.restAt(end);
  }
  await waitFor('the driver to look its offset up', async () => {
    await driver.poll();
    const reports = await gateway.stack.reportsAbout(topic);
    return reports.some((text) => text.includes('"lookup"') && text.includes(`"group":"${name}"`));
  });
  return { group, runBatch, [Symbol.asyncDispose]: () => driver[Symbol.asyncDispose]() };
}

describe.concurrent('consumers as they are', { timeout: 400_000 }, () => {
  test('Kafka Streams with exactly-once is complete, and its reset is named', async ({
    expect,
  }) => {
    await using scene = await openScene(gateway, `${base}-plain-streams`);
    const output = await freshTopic(kafka, 'copied');
    const group = scene.namedGroup('java', `copy-${scene.topic}`);
    const state = scratchDirectory('streams');

    async function copyAll() {
      const streams = await startJava({
        main: 'CopyTopic',
        sources: [join(import.meta.dirname, '../workloads/CopyTopic.java')],
        args: [gateway.bootstrap, scene.topic, output, state],
      });
      try {
        await waitFor('the copy', async () => {
          const copies = (await storedRecords(kafka, output)).filter(({ aborted }) => !aborted);
          for (const { value } of copies) group.truth.hand(Number(value));
          return group.truth.handed.has(scene.end - 1);
        });
        await group.catchUp();
        await scene.expectAudited();
      } finally {
        await streams.kill();
      }
    }
    await scene.produce(137);
    await copyAll();
    await scene.produce(463);
    await group.reset(411);
    await copyAll();

    // Streams deletes the records of its repartition topic as soon as it has committed them.
    const topics = await withAdmin(kafka, (admin) => admin.listTopics());
    const repartition = topics.find((name) => name.startsWith(group.name))!;
    const verdicts = () => gateway.auditor.verdicts(repartition, group.name);
    const poll = expect.poll(verdicts, { interval: 250 });
    const isComplete = poll.toMatch(/^0-\d+ complete(, \d+-\d+ pending)?$/);
    await gateway.stack.keepingReports(repartition, isComplete);
    expect(await gateway.auditor.findings(repartition)).toEqual([]);
  });

  test('a Connect sink is complete, and its reset is named', async () => {
    await using scene = await openScene(gateway, `${base}-plain-connect`);
    const group = scene.namedGroup('java', `connect-${scene.topic}`);
    const file = join(scratchDirectory('sink'), 'offsets.txt');
    const sink = {
      name: scene.topic,
      'connector.class': 'FileStreamSink',
      file,
      topics: scene.topic,
    };

    async function drain() {
      const worker = await startConnect(gateway.bootstrap, [sink]);
      try {
        await waitFor('the sink to write', () => {
          const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
          for (const line of lines.slice(0, -1)) group.truth.hand(Number(line));
          return group.truth.handed.has(scene.end - 1);
        });
        await group.catchUp();
      } finally {
        await worker.stop();
      }
    }
    await scene.produce(137);
    await drain();
    await scene.produce(463);
    await group.reset(411);
    await drain();
    await scene.expectAudited();
  });

  test.for(['java', 'librdkafka'] as const)(
    'manual assignment with %s is judged by its own fetches',
    async (client) => {
      await using scene = await openScene(gateway, `${base}-plain-manual`);
      const group = scene.group(client, 'manual', { assigned: [0] });
      await scene.produce(137);
      await group.readAll();
      await scene.expectAudited();
      await scene.produce(463);
      await group.reset(411);
      await group.readAll();
      await scene.produce(400);
      group.passOver({ begin: 600, end: 873, name: 'skipped seek' });
      await group.follow({ startAt: [{ topic: scene.topic, partition: 0, offset: 873 }] });
      await group.catchUp();
      // With no look-up and one commit, it could be an admin tool beside a reader with no group.
      await scene.produce(100);
      await group.catchUp();
      await scene.expectAudited();
    },
  );

  test('a driver that commits for its executors is unverifiable, and no finding', async ({
    expect,
  }) => {
    await using scene = await openScene(gateway, `${base}-spark`);
    await using job = await sparkJob(scene, unexplained);
    await scene.produce(100);
    await job.runBatch(0, 100);
    await scene.produce(100);
    await job.runBatch(100, 200);
    const verdicts = () => gateway.auditor.verdicts(scene.topic, unexplained);
    await expect.poll(verdicts, { interval: 250 }).toBe('0-200 unverifiable other-fetchers');
    expect(await gateway.auditor.findings(scene.topic)).toEqual([]);
  });

  test('with fetchedBy, that driver is judged by what its executors fetch', async () => {
    await using scene = await openScene(gateway, `${base}-spark`);
    await using job = await sparkJob(scene, spark);
    await scene.produce(100);
    await job.runBatch(0, 100);
    await scene.produce(100);
    await job.runBatch(100, 200);
    await scene.produce(100);
    job.group.passOver({ begin: 200, end: 263, name: 'skipped seek' });
    await job.runBatch(263, 300);
    await scene.expectAudited();
  });

  test('a lag exporter adds no group, no report and no doubt', async () => {
    await using scene = await openScene(gateway, `${base}-plain-lag`);
    const { topic } = scene;
    const group = scene.group('kafkajs', 'watched');
    // It has the client id of the group that it watches.
    const exporter = kafkaJs(gateway.bootstrap).admin();
    await exporter.connect();
    async function exportLag() {
      const others = Array.from({ length: 20 }, (_, index) => `elsewhere-${index}`);
      for (const groupId of [group.name, ...others]) {
        await exporter.fetchOffsets({ groupId, topics: [topic] });
      }
      await runJava({
        main: 'org.apache.kafka.tools.consumer.group.ConsumerGroupCommand',
        args: ['--bootstrap-server', gateway.bootstrap, '--describe', '--group', group.name],
      });
    }
    await scene.produce(137);
    await group.readAll();
    await scene.produce(463);
    await exportLag();
    group.passOver({ begin: 137, end: 411, name: 'skipped seek' });
    await group.follow({ startAt: [{ topic, partition: 0, offset: 411 }] });
    await Promise.all([exportLag(), group.catchUp()]);
    await exporter.disconnect();
    await scene.expectAudited();

    expect((await groupsShown(scene)).map((it) => it.group)).toEqual([group.name]);
    const reports = await gateway.stack.reportsAbout(topic);
    expect(reports.filter((text) => text.includes(group.name))).not.toEqual([]);
    expect(reports.filter((text) => text.includes('elsewhere-'))).toEqual([]);
  });

  test('a mirror that writes group offsets skips, unless the policy ignores the group', async () => {
    await using scene = await openScene(gateway, `${base}-mirrored`);
    const local = scene.group('java', 'local');
    const ignored = uniqueName('mirrored');
    await scene.produce(300);
    // MirrorMaker makes this call for each group whose offsets it has translated.
    for (const offset of [0, 100, 200]) {
      const offsets = [{ topic: scene.topic, partition: 0, offset }];
      await resetOffsets('java', { bootstrap: gateway.bootstrap, group: ignored, offsets });
      await resetOffsets('java', { bootstrap: gateway.bootstrap, group: local.name, offsets });
      // Without a flush between them, the reports cannot order two commits on two proxies.
      if (offset < 200) await gateway.stack.ordered(scene.topic);
    }
    local.passOver({ begin: 0, end: 200, name: 'skipped reset' });
    await scene.expectAudited();
    expect((await groupsShown(scene)).map((it) => it.group)).toEqual([local.name]);
    const findings = await gateway.auditor.findings(scene.topic);
    expect(findings.filter(({ group }) => group !== local.name)).toEqual([]);
  });

  test('a required group that starts at the latest offset has skipped what came before', async () => {
    await using scene = await openScene(gateway, `${base}-latest`);
    const groups = MAIN_CLIENTS.map((client, index) => scene.namedGroup(client, required[index]!));
    const starts = await startAtLatest(scene, groups);
    for (const [index, group] of groups.entries()) {
      group.passOver({ begin: 0, end: starts[index]!, name: 'skipped seek' });
    }
    await scene.expectAudited();
  });

  test('any other group that starts there is shown with its start', async () => {
    await using scene = await openScene(gateway, `${base}-plain-latest`);
    const groups = MAIN_CLIENTS.map((client) => scene.group(client, 'late'));
    const starts = await startAtLatest(scene, groups);
    for (const [index, { truth }] of groups.entries()) truth.start = starts[index]!;
    await scene.expectAudited();
    const shown = await groupsShown(scene);
    const startOf = ({ name }: Group) => shown.find(({ group }) => group === name)?.start;
    expect(groups.map(startOf)).toEqual(starts);
  });

  test('a required group that goes around the gateway from its first record is unverifiable', async ({
    expect,
  }) => {
    await using scene = await openScene(gateway, `${base}-bypass`);
    await scene.produce(50);
    await scene.namedGroup('librdkafka', bypassing).readAll({ bootstrap: kafka });
    const verdicts = () => gateway.auditor.verdicts(scene.topic, bypassing);
    await expect.poll(verdicts, { interval: 250 }).toBe('0-50 unverifiable bypass');
    expect(await gateway.auditor.findings(scene.topic)).toEqual([]);
  });

  test("kafkajs's admin seeks as a member, and its negative commits are no advance", async () => {
    await using scene = await openScene(gateway, `${base}-plain-kafkajs`);
    const { topic } = scene;
    const group = scene.group('kafkajs', 'moved');
    await scene.produce(137);
    await group.readAll();
    await scene.produce(463);

    await withAdmin(gateway.bootstrap, async (admin) => {
      const groupId = group.name;
      await admin.setOffsets({ groupId, topic, partitions: [{ partition: 0, offset: '411' }] });
      group.passOver({ begin: 137, end: 411, name: 'skipped seek' });
      await scene.expectAudited();
      await admin.resetOffsets({ groupId, topic, earliest: false });
      expect(await group.committed()).toBe(-1);
      await admin.resetOffsets({ groupId, topic, earliest: true });
      expect(await group.committed()).toBe(-2);
    });
    // The admin has the next member's client id. Only a flush shows that it left before that fetched.
    await gateway.stack.ordered(scene.topic);
    await group.readAll();
    await scene.expectAudited();
    expect(await gateway.auditor.findings(topic)).toMatchObject([
      { begin: 137, end: 411, state: 'resolved' },
    ]);
  });
});

describe.concurrent('what the wire cannot show', () => {
  test('a commit past records in the buffer passes for complete', async ({ expect }) => {
    await using scene = await openScene(gateway, `${base}-plain-buffer`);
    const { topic } = scene;
    await scene.produce(30);
    const { bootstrap } = gateway;
    await using consumer = await openConsumer('java', { bootstrap, topics: [topic], group: topic });
    await consumer.read(10);
    await consumer.commit([{ topic, partition: 0, offset: 30 }]);
    const verdicts = () => gateway.auditor.verdicts(topic, topic);
    await expect.poll(verdicts, { interval: 250 }).toBe('0-30 complete');
  });

  test("a reader with no group and a memberless committer's identity passes for it", async ({
    expect,
  }) => {
    await using scene = await openScene(gateway, `${base}-plain-identity`);
    const { topic } = scene;
    await scene.produce(30);
    const { bootstrap } = gateway;
    const manual = { bootstrap, topics: [topic], assigned: [0] };
    const moveTo = (offset: number) =>
      resetOffsets('librdkafka', {
        bootstrap,
        group: topic,
        offsets: [{ topic, partition: 0, offset }],
      });
    await moveTo(0);
    const startAt = [{ topic, partition: 0, offset: 0 }];
    await using reader = await openConsumer('librdkafka', { ...manual, startAt });
    await reader.read(30);
    await moveTo(30);
    const verdicts = () => gateway.auditor.verdicts(topic, topic);
    await expect.poll(verdicts, { interval: 250 }).toBe('0-30 complete');
  });
});
