/** The report topic is deleted, grows, or loses its tail. What was judged must stay. */
import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import { readTable } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { describe, test, type ExpectStatic } from 'vitest';
import {
  createTopics,
  freshTopic,
  scratchDirectory,
  sharedBootstrap,
  startKafka,
  uniqueName,
  waitFor,
  wireClient,
  withAdmin,
} from '../../src/index.ts';
import { AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { consume, produce } from './traffic.ts';

const JUDGED = '0-10 complete, 10-15 skipped seek, 15-20 complete, 20-25 skipped seek';

/** A topic whose group has the same name, and skips twice. The first skip is acknowledged. */
class Story {
  readonly stack: AuditStack;
  readonly topic = uniqueName('kept');
  readonly reports: string;
  readonly #expect: ExpectStatic;
  #findings: unknown;

  constructor(kafka: string, expect: ExpectStatic) {
    this.stack = new AuditStack(kafka, [quickPolicy('billing', { topics: [`${this.topic}*`] })]);
    this.reports = `${this.stack.prefix}.reports`;
    this.#expect = expect;
  }

  /** Ten more records, which the group reads to the end. */
  async read(bootstrap: string, until: number, from?: number) {
    const { topic } = this;
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group: topic, from, until });
  }

  async begin(auditor: Auditor, bootstrap: string) {
    await createTopics(this.stack.upstream, [this.topic]);
    // Real report partitions differ in length, so that their offsets cannot be compared.
    using client = wireClient(this.stack.upstream);
    const filler = buildBatch(Array.from({ length: 2000 }, () => ({ value: null })));
    await client.produce(this.reports, reportPartition(reportKey(this.topic, 0), 8), filler);
    await this.read(bootstrap, 10);
    await this.read(bootstrap, 20, 15);
    await this.read(bootstrap, 30, 25);
    await this.shows(auditor, '25-30 complete');
    const first = (await auditor.findings(this.topic)).find(({ begin }) => begin === 10)!;
    await auditor.command('acknowledge', first.id, '--token-file', this.stack.tokenFile);
    const findings = await auditor.findings(this.topic);
    this.#expect(findings.map(({ state }) => state).sort()).toEqual(['acknowledged', 'open']);
    this.#findings = findings;
  }

  shows(auditor: Auditor, tail: string) {
    const verdicts = () => auditor.verdicts(this.topic, this.topic);
    return this.#expect.poll(verdicts, { interval: 250 }).toBe(`${JUDGED}, ${tail}`);
  }

  async hasItsFindings(auditor: Auditor) {
    this.#expect(await auditor.findings(this.topic)).toEqual(this.#findings);
  }

  /** Resolves once the auditor has had a round on every report partition, begun after this call. */
  async catchesUp(auditor: Auditor) {
    const since = Date.now();
    await waitFor('a round', async () => {
      await this.hasItsFindings(auditor);
      return (await auditor.get<{ updatedAt: number }>('/api/v1/audit')).updatedAt > since;
    });
  }

  isStored(topic = this.topic) {
    return this.stack.storedAfter(Date.now(), reportPartition(reportKey(topic, 0), 8));
  }

  [Symbol.asyncDispose]() {
    return this.stack[Symbol.asyncDispose]();
  }
}

describe.concurrent('verdicts, findings and acknowledgements stay when the report topic', () => {
  const kafka = sharedBootstrap();
  const deleteTopic = (topic: string) =>
    withAdmin(kafka, (admin) => admin.deleteTopics({ topics: [topic] }));

  test('is deleted under two running auditors', async ({ expect }) => {
    await using story = new Story(kafka, expect);
    const { stack } = story;
    const [proxy, ...auditors] = await Promise.all([
      stack.proxy(),
      stack.auditor(),
      stack.auditor(),
    ]);
    await story.begin(auditors[0], proxy.bootstrap);
    for (const auditor of auditors)
      await waitFor('the acknowledgement', () => story.hasItsFindings(auditor).then(() => true));
    const [{ source }] = await story.stack.snapshotLabels();

    await deleteTopic(story.reports);
    using client = wireClient(kafka);
    const hasEarlierKeys = async () => {
      // An alert would resolve if a finding were gone for a moment.
      for (const auditor of auditors) await story.hasItsFindings(auditor);
      const table = await readTable(client, `${stack.prefix}.audit-state`);
      return table.keys().some((key) => key.startsWith(source));
    };
    for (const end = Date.now() + 90_000; await hasEarlierKeys();)
      expect(Date.now()).toBeLessThan(end);

    await story.read(proxy.bootstrap, 40);
    await story.read(proxy.bootstrap, 50, 45);
    const tail = '25-40 complete, 40-45 skipped seek, 45-50 complete';
    for (const auditor of auditors) await story.shows(auditor, tail);
    const logs = auditors.flatMap(({ process }) => process.logs());
    expect(logs).toContainEqual(expect.objectContaining({ level: 'warn', topic: story.reports }));
  });

  test('is made again with three partitions while no auditor runs', async ({ expect }) => {
    await using story = new Story(kafka, expect);
    const { stack } = story;
    const [proxy, first] = await Promise.all([stack.proxy(), stack.auditor()]);
    const wide = await freshTopic(kafka, story.topic, { partitions: 24 });
    await produce(proxy.bootstrap, wide, 7);
    await story.begin(first, proxy.bootstrap);
    await story.isStored();
    await story.isStored(wide);
    await first.process.stop();

    await story.read(proxy.bootstrap, 40);
    await proxy.stop();
    await deleteTopic(story.reports);
    await createTopics(kafka, [story.reports], { partitions: 3 });
    const [{ bootstrap }, second] = await Promise.all([stack.proxy(), stack.auditor()]);
    await story.hasItsFindings(second);
    await story.shows(second, '25-30 complete, 30-40 unverifiable blind-window');

    await story.read(bootstrap, 50);
    await story.shows(second, '25-30 complete, 30-40 unverifiable blind-window, 40-50 complete');
    await story.hasItsFindings(second);
    const partitions = await second.partitions(wide);
    expect(partitions.map(({ partition }) => partition)).toEqual([...Array(24).keys()]);
    expect(partitions[0].produced).toEqual([{ begin: 0, end: 7 }]);
  });

  test('gains partitions', async ({ expect }) => {
    await using story = new Story(kafka, expect);
    const { stack } = story;
    const [proxy, auditor] = await Promise.all([stack.proxy(), stack.auditor()]);
    await story.begin(auditor, proxy.bootstrap);
    await proxy.stop();

    const topicPartitions = [{ topic: story.reports, count: 13 }];
    await withAdmin(kafka, (admin) => admin.createPartitions({ topicPartitions }));
    await waitFor('the new shares', async () =>
      (await story.stack.snapshotLabels()).some((it) => it.shard > 11),
    );
    const { bootstrap } = await stack.proxy();
    await story.catchesUp(auditor);
    await story.read(bootstrap, 40);
    await story.shows(auditor, '25-40 complete');
    await story.hasItsFindings(auditor);
  });

  test("loses its tail with a broker's disk", async ({ expect, onTestFinished }) => {
    const disk = scratchDirectory('disk');
    const cluster = await startKafka({ brokers: 1, config: { 'log.dirs': disk } });
    onTestFinished(() => cluster.stop());
    await using story = new Story(cluster.bootstrap, expect);
    const [proxy, auditor] = await Promise.all([story.stack.proxy(), story.stack.auditor()]);
    await story.begin(auditor, proxy.bootstrap);

    await cluster.broker(1).kill();
    const home = reportPartition(reportKey(story.topic, 0), 8);
    const segment = join(disk, `${story.reports}-${home}`, `${'0'.repeat(20)}.log`);
    truncateSync(segment, Math.floor(statSync(segment).size / 4));
    await cluster.broker(1).start();

    await auditor.process.waitForLog(/lost reports/);
    await story.catchesUp(auditor);
    await story.shows(auditor, '25-30 complete');
    // Until the proxy has begun a new flush, what it acknowledges may be the old leader's.
    await story.stack.flushed({ partition: home });
    await story.read(proxy.bootstrap, 40);
    await story.shows(auditor, '25-40 complete');
    await story.hasItsFindings(auditor);
  });
});
