/** What the auditor does with records of its own topics that it cannot read. */
import { crc32 } from 'node:zlib';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { describe, test } from 'vitest';
import { ConsoleStack } from '../../console/gateway.ts';
import {
  freshTopic,
  scrape,
  sharedBootstrap,
  storedRecords,
  waitFor,
  wireClient,
  withAdmin,
} from '../../src/index.ts';
import { quickPolicy } from './stack.ts';
import { consume, deleteRecords, produce } from './traffic.ts';

const kafka = sharedBootstrap();

async function store(topic: string, key: string, value: string, label?: object): Promise<void> {
  using client = wireClient(kafka);
  const headers = label ? [{ key: 'snapshot', value: Buffer.from(JSON.stringify(label)) }] : [];
  const record = { key: Buffer.from(key), value: Buffer.from(value), headers };
  await client.produce(topic, 0, buildBatch([record]));
}

async function labelsIn(topic: string) {
  const records = await storedRecords(kafka, topic);
  return records.map(({ headers }) => JSON.parse(headers[0]![1]));
}

describe.concurrent("the auditor's own topics", () => {
  test('a newer snapshot stops a running auditor, and no auditor starts over it', async ({
    expect,
  }) => {
    await using stack = new ConsoleStack(kafka, [quickPolicy('all', { topics: ['unused'] })]);
    const state = `${stack.prefix}.audit-state`;
    const { process: running } = await stack.auditor();
    await store(state, '0/0/0', 'what a later release stores', { version: 3 });
    const error = `error: the topic ${state} holds a snapshot of version 3, and this auditor reads up to version 2`;
    await expect.poll(() => running.running).toBe(false);
    expect([await running.exited, running.lines.at(-1)]).toEqual([
      2,
      expect.stringContaining(error),
    ]);

    const endedAt = Date.now();
    const { process: next, url } = await stack.spawnConsole();
    const readiness = new Set<number | undefined>();
    await waitFor('the auditor to end', async () => {
      readiness.add((await fetch(`${url}/readyz`).catch(() => undefined))?.status);
      return !next.running;
    });
    expect([await next.exited, next.lines.at(-1)]).toEqual([2, expect.stringContaining(error)]);
    expect(readiness).not.toContain(200);
    // The broker may still append what the first auditor sent, so the log's length proves nothing.
    const labels = await labelsIn(state);
    expect(labels.filter(({ time }) => time > endedAt)).toEqual([]);
    expect(next.logs().map(({ msg }) => msg)).not.toContain('auditing report partitions');

    // The way back that the error names.
    await withAdmin(kafka, (admin) => admin.deleteTopics({ topics: [state] }));
    expect((await fetch(`${(await stack.auditor()).url}/readyz`)).status).toBe(200);
  });

  test('a damaged snapshot gives way to the one before it, and all that is left out is counted', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, 'damaged');
    await using stack = new ConsoleStack(kafka, [quickPolicy('billing', { topics: [topic] })]);
    const [state, reports] = [`${stack.prefix}.audit-state`, `${stack.prefix}.reports`];
    const [first, proxy] = await Promise.all([stack.console(), stack.proxy()]);
    await produce(proxy.bootstrap, topic, 10);
    await consume(proxy.bootstrap, { topic, group: topic, until: 10 });
    await produce(proxy.bootstrap, topic, 10);
    await consume(proxy.bootstrap, { topic, group: topic, from: 15, until: 20 });
    await expect.poll(() => first.findings(topic)).toMatchObject([{ begin: 10, end: 15 }]);
    const [finding] = await first.findings(topic);

    /** The label of each report partition's last snapshot. */
    const lastLabels = async () => {
      const labels = await labelsIn(state);
      return [...new Map(labels.map((label) => [label.shard, label])).values()];
    };
    await waitFor('snapshots with the finding', async () =>
      (await lastLabels()).every(({ time }) => time > finding!.foundAt),
    );
    await first.process.kill();

    // As retention does after three days, so that only a snapshot holds the finding.
    for (const label of await lastLabels()) {
      await deleteRecords(kafka, reports, -1, label.shard);
      const damaged = { ...label, id: 'damaged', slot: 1 - label.slot, crc32: crc32('not zstd') };
      const key = `${label.source}/${label.shards}/${label.shard}/${damaged.slot}/0`;
      await store(state, key, 'not zstd', damaged);
    }
    await store(`${stack.prefix}.findings`, 'later', '{"version":2}');
    await store(`${stack.prefix}.console`, 'later', '{"version":2}');
    await store(`${stack.prefix}.quality`, 'cut', '{"vers');

    const second = await stack.spawnConsole();
    await second.process.waitForLog(/auditing report partitions/);
    expect(await second.findings(topic)).toMatchObject([{ id: finding!.id, state: 'open' }]);
    const unreadable = async () => {
      const metrics = await scrape(second.url);
      return ['snapshot', 'finding', 'journal', 'summary'].map((kind) =>
        metrics.sum('kafka_gatekeeper_audit_unreadable_records_total', { kind }),
      );
    };
    await expect.poll(unreadable).toEqual([8, 1, 1, 1]);
    expect(await second.process.waitForLog(/"kind":"finding"/)).toMatchObject({
      level: 'error',
      topic: `${stack.prefix}.findings`,
      cause: 'it has version 2, and this auditor reads up to 1',
    });
  });
});
