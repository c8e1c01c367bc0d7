import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import {
  buildBatch,
  Fetch,
  Metadata,
  Produce,
  replacePayload,
  splitBatches,
  readRequestHeader,
  responseBodyStart,
} from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  createTopics,
  freshTopic,
  reservePorts,
  runJava,
  scrape,
  sharedBootstrap,
  tap,
  uniqueName,
  waitFor,
  wireClient,
  withAdmin,
} from '../../src/index.ts';
import { AuditStack, describeRanges, quickPolicy, type Auditor } from './stack.ts';
import { consume, deleteRecords, produce } from './traffic.ts';

const kafka = sharedBootstrap();
const base = uniqueName('faults');
const warehouse = uniqueName('warehouse');
let stack: AuditStack;
let auditor: Auditor;
let bootstrap: string;

beforeAll(async () => {
  stack = new AuditStack(kafka, [
    quickPolicy('billing', { topics: [`${base}*`] }),
    quickPolicy('required', {
      topics: [`${base}-required*`],
      consumerGroups: [warehouse],
      deadline: '3s',
    }),
  ]);
  [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.replicas()]);
});

afterAll(() => stack[Symbol.asyncDispose]());

function shows(expect, topic: string, group: string, verdicts: string) {
  const poll = expect.poll(() => auditor.verdicts(topic, group), { interval: 250 });
  return stack.keepingReports(topic, poll.toBe(verdicts));
}

/** A topic whose group, of the same name, has read [0, 10) and stopped before [10, 30). */
async function behind(): Promise<string> {
  const topic = await freshTopic(kafka, base);
  await produce(bootstrap, topic, 10);
  await consume(bootstrap, { topic, group: topic, until: 10 });
  await produce(bootstrap, topic, 20);
  await stack.ordered(topic);
  await auditor.judged(topic, topic, 10);
  return topic;
}

/** Changes a word in the batches of some records, in place, as a broken middlebox with a CRC would. */
function garble(records: Buffer | null, word: string): void {
  for (const batch of splitBatches(records ?? Buffer.alloc(0)).batches) {
    const payload = Buffer.from(batch.payload);
    if (!payload.includes(word)) continue;
    for (let at; (at = payload.indexOf(word)) >= 0;) payload.write(word.toUpperCase(), at);
    replacePayload(batch, payload).copy(batch.bytes);
  }
}

/** A proxy whose way to the brokers changes `inbound` in produced records, and `outbound` in fetched ones. */
async function garblingProxy(): Promise<string> {
  const port = await reservePorts();
  using client = wireClient(kafka);
  for (const { nodeId, ...broker } of (await client.metadata([])).brokers) {
    await tap({ host: `127.0.1.${nodeId}`, port }, broker, () => ({
      request({ apiKey, version, frame }, pass) {
        if (apiKey === Produce.key) {
          const { topicData } = Produce.request.decode(
            frame.subarray(readRequestHeader(frame, Produce).bodyStart),
            version,
          );
          garble(topicData[0]!.partitionData[0]!.records, 'inbound');
        }
        pass();
      },
      response(frame, { apiKey, version }, pass) {
        if (apiKey === Fetch.key) {
          const { responses } = Fetch.response.decode(
            frame.subarray(responseBodyStart(frame, Fetch, version)),
            version,
          );
          garble(responses[0]?.partitions[0]?.records ?? null, 'outbound');
        }
        pass();
      },
    }));
  }
  return (await stack.proxy({ args: ['--broker-address-template', `127.0.1.{id}:${port}`] }))
    .bootstrap;
}

describe.concurrent('each fault is named with its exact range', () => {
  test("a seek past a record whose mark is a mirror's, so that it was never withheld", async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, base);
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group: topic, until: 10 });
    await stack.ordered(topic);
    await auditor.judged(topic, topic, 10);
    const headers = [{ key: VIOLATIONS_HEADER, value: Buffer.from('{"action":"Quarantine"}') }];
    using mirror = wireClient(kafka);
    await mirror.produce(topic, 0, buildBatch([{ value: Buffer.from('copied'), headers }]));
    await produce(bootstrap, topic, 9);
    await consume(bootstrap, { topic, group: topic, from: 11, until: 20 });
    await shows(expect, topic, topic, '0-10 complete, 10-11 skipped seek, 11-20 complete');
  });

  test('a seek past records that were never fetched, until it is acknowledged', async ({
    expect,
  }) => {
    const topic = await behind();
    await consume(bootstrap, { topic, group: topic, from: 17, until: 30 });
    await shows(expect, topic, topic, '0-10 complete, 10-17 skipped seek, 17-30 complete');

    const [finding, ...others] = await auditor.findings(topic);
    expect(others).toEqual([]);
    expect(finding).toMatchObject({
      verdict: 'skipped',
      topic,
      partition: 0,
      group: topic,
      begin: 10,
      end: 17,
      tier: 'consumer',
      policy: 'test/billing',
      owner: 'finops',
      state: 'open',
    });
    expect(finding!.witnesses).toContainEqual({
      tier: 'producer',
      client: 'billing-producer',
      host: expect.any(String),
      facility: 'zone-a',
    });
    const shown = await auditor.command('--topic', topic);
    expect(shown.code).toBe(1);
    expect(shown.stdout).toMatch(/\[10, 17\)\s+skipped \(seek\)/);
    expect(shown.stdout).toContain(finding!.id);
    const alerting = async () =>
      (await scrape(auditor.url)).sum('kafka_gatekeeper_audit_open_findings', {
        topic,
        owner: 'finops',
        verdict: 'skipped',
      });
    expect(await alerting()).toBe(1);

    const anonymous = await fetch(
      `${auditor.url}/api/v1/audit/findings/${finding!.id}/acknowledge`,
      { method: 'POST' },
    );
    expect([401, 403]).toContain(anonymous.status);
    const unknown = await auditor.command(
      'acknowledge',
      'nothing',
      '--token-file',
      stack.tokenFile,
    );
    expect(unknown).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no finding has the id'),
    });
    const done = await auditor.command(
      'acknowledge',
      finding!.id,
      '--token-file',
      stack.tokenFile,
      '--note',
      'reloaded',
    );
    expect(done).toMatchObject({ code: 0, stdout: expect.stringContaining('reloaded') });
    expect(await alerting()).toBe(0);
    expect(await auditor.findings(topic)).toMatchObject([
      { id: finding!.id, state: 'acknowledged' },
    ]);
  });

  test('a skip is resolved when the group goes back and reads the records', async ({ expect }) => {
    const topic = await behind();
    await consume(bootstrap, { topic, group: topic, from: 20, until: 30 });
    await stack.ordered(topic);
    await shows(expect, topic, topic, '0-10 complete, 10-20 skipped seek, 20-30 complete');
    await consume(bootstrap, { topic, group: topic, from: 10, until: 30 });
    await shows(expect, topic, topic, '0-30 complete');
    expect(await auditor.findings(topic)).toMatchObject([
      { begin: 10, end: 20, state: 'resolved' },
    ]);
  });

  test("an offset reset with Kafka's own tool", async ({ expect }) => {
    const topic = await behind();
    const args = `--bootstrap-server ${bootstrap} --group ${topic} --topic ${topic} --reset-offsets --to-offset 25 --execute`;
    await runJava({
      main: 'org.apache.kafka.tools.consumer.group.ConsumerGroupCommand',
      args: args.split(' '),
    });
    await shows(expect, topic, topic, '0-10 complete, 10-25 skipped reset, 25-30 pending');
  });

  test('retention that passes a slow group', async ({ expect }) => {
    const topic = await behind();
    await shows(expect, topic, topic, '0-10 complete, 10-30 pending');
    await deleteRecords(kafka, topic, 24);
    await shows(expect, topic, topic, '0-10 complete, 10-24 lost expired, 24-30 pending');
    await consume(bootstrap, { topic, group: topic, until: 30 });
    await shows(expect, topic, topic, '0-10 complete, 10-24 lost expired, 24-30 complete');
    expect(await auditor.findings(topic)).toMatchObject([{ verdict: 'lost', begin: 10, end: 24 }]);
  });

  test('a topic deleted with unread records, and then a new history', async ({ expect }) => {
    const topic = await behind();
    await shows(expect, topic, topic, '0-10 complete, 10-30 pending');
    await waitFor(
      'the producer tier',
      async () => (await auditor.partitions(topic))[0]!.produced[0]!.end === 30,
    );
    const { topicId } = (await auditor.partitions(topic))[0]!;
    await withAdmin(kafka, (admin) => admin.deleteTopics({ topics: [topic] }));
    await createTopics(kafka, [topic]);
    // A proxy that is told the old id by one broker reports no verdict that it cannot back.

    using client = wireClient(kafka);
    for (const { nodeId } of (await client.metadata([])).brokers) {
      await waitFor(`broker ${nodeId} to know the new topic`, async () => {
        const [found] = (
          await client.request(
            Metadata,
            { topics: [{ name: topic }], allowAutoTopicCreation: false },
            { nodeId },
          )
        ).topics;
        return found!.errorCode === 0 && found!.topicId !== topicId;
      });
    }
    await waitFor('the new topic', async () => (await auditor.partitions(topic)).length === 2);
    await produce(bootstrap, topic, ['new', 'records']);
    // Most requests name no topic id, so until every proxy has flushed they may be about the old topic.
    const early = `${topic}-early`;
    await consume(bootstrap, { topic, group: early, until: 2 });
    await expect
      .poll(() => auditor.verdicts(topic, early), { interval: 250 })
      .toMatch(/^0-2 (complete|unverifiable blind-window)$/);
    await consume(bootstrap, { topic, group: topic, until: 2 });
    const histories = async () =>
      (await auditor.partitions(topic)).map((view) => [view.deleted, describeRanges(view, topic)]);
    await expect.poll(histories, { interval: 250 }).toEqual([
      [false, '0-2 complete'],
      [true, '0-10 complete, 10-30 lost topic-deleted'],
    ]);
  });

  test('content that changes between the producer and the log, or the log and the group', async ({
    expect,
  }) => {
    const garbling = await garblingProxy();
    const topic = await freshTopic(kafka, base);
    // Producers take turns, so that each batch is a run, and so a hash, of its own.
    await produce(bootstrap, topic, 3);
    await produce(garbling, topic, ['inbound', 'inbound']);
    await produce(bootstrap, topic, 3);
    await consume(garbling, { topic, group: topic, until: 8 });
    await produce(bootstrap, topic, ['outbound', 'outbound', 'outbound']);
    await consume(garbling, { topic, group: topic, until: 11 });
    await expect
      .poll(async () => (await auditor.findings(topic)).toSorted((a, b) => a.begin - b.begin), {
        interval: 250,
      })
      .toMatchObject([
        { verdict: 'corrupt', tier: 'broker', group: null, begin: 3, end: 5 },
        { verdict: 'corrupt', tier: 'consumer', group: topic, begin: 8, end: 11 },
      ]);
    await shows(
      expect,
      topic,
      topic,
      '0-3 complete, 3-5 corrupt mismatch, 5-8 complete, 8-11 corrupt mismatch',
    );
  });

  test('a required group that stops is stalled, until it goes on', async ({ expect }) => {
    const topic = await freshTopic(kafka, `${base}-required`);
    const open = async () =>
      (await auditor.findings(topic)).filter(({ state }) => state === 'open');
    await produce(bootstrap, topic, 10);
    await expect
      .poll(open, { interval: 250 })
      .toMatchObject([{ verdict: 'stalled', group: warehouse, begin: 0, end: 10 }]);
    await consume(bootstrap, { topic, group: warehouse, until: 10 });
    await expect.poll(open, { interval: 250 }).toEqual([]);
    await produce(bootstrap, topic, 5);
    await expect
      .poll(open, { interval: 250 })
      .toMatchObject([{ verdict: 'stalled', group: warehouse, begin: 10, end: 15 }]);
    expect(
      (await scrape(auditor.url)).sum('kafka_gatekeeper_audit_stalled_partitions', { topic }),
    ).toBe(1);
    expect((await auditor.command('--topic', topic)).stdout).toMatch(
      /\[10, 15\)\s+pending \(stalled\)/,
    );
    const { policies } = await auditor.get<{ policies: object[] }>('/status');
    expect(policies).toContainEqual({
      namespace: 'test',
      name: 'required',
      summary: {
        partitions: 1,
        consumerGroups: 1,
        openFindings: 1,
        stalledGroups: 1,
        unverifiableRanges: 0,
      },
    });
  });

  test('bad reports are counted and set aside, and a skip is still found', async ({ expect }) => {
    const topic = await behind();
    using client = wireClient(kafka);
    const home = reportPartition(reportKey(topic, 0), 8);
    const report = {
      version: 1,
      kind: 'probe',
      guid: 'g',
      time: 1,
      host: 'h',
      facility: '',
      incarnation: topic,
      sequence: 0,
      topic,
      partition: 0,
      leader_epoch: 99,
      offset_begin: 0,
      offset_end: 99,
      found: false,
    };
    const send = (partition: number, ...texts: (string | null)[]) =>
      client.produce(
        `${stack.prefix}.reports`,
        partition,
        buildBatch(texts.map((text) => ({ value: text === null ? null : Buffer.from(text) }))),
      );
    await send(
      home,
      null,
      'not JSON',
      '[]',
      '{"version":1,"kind":"interval"}',
      '{"version":3}',
      JSON.stringify(report),
      JSON.stringify(report),
    );
    await send((home + 1) % 8, JSON.stringify(report));
    await consume(bootstrap, { topic, group: topic, from: 11, until: 30 });
    await shows(expect, topic, topic, '0-10 complete, 10-11 skipped seek, 11-30 complete');
    const counts = (await scrape(auditor.url)).sumBy(
      'result',
      'kafka_gatekeeper_audit_reports_total',
    );
    expect(counts).toMatchObject({ malformed: 4, newer_version: 1, misrouted: 1 });
    expect(Math.min(counts.late!, counts.duplicate!)).toBeGreaterThanOrEqual(1);
  });
});
