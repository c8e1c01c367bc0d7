/** No report is known to make the ledger throw, so these tests plant a bug in it. */
import { join } from 'node:path';
import { encodeReport, reportKey, reportPartition, ReportSequencer } from '@kafka-gatekeeper/audit';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { describe, test, type ExpectStatic } from 'vitest';
import {
  Child,
  freshTopic,
  reservePorts,
  ROOT,
  scrape,
  sharedBootstrap,
  wireClient,
} from '../../src/index.ts';
import { Auditor, AuditStack, quickPolicy } from './stack.ts';
import { consume, deleteRecords, produce } from './traffic.ts';

const kafka = sharedBootstrap();

async function failingAuditor(stack: AuditStack) {
  const port = await reservePorts(2);
  const child = new Child(process.execPath, [
    `--import=${join(import.meta.dirname, 'failing-ledger.ts')}`,
    join(ROOT, 'cli/src/main.ts'),
    'auditor',
    '--no-console',
    `--upstream=${kafka}`,
    `--rules=${stack.rulesPath}`,
    `--topic-prefix=${stack.prefix}`,
    `--listen=127.0.0.1:${port}`,
    `--admin-listen=127.0.0.1:${port + 1}`,
  ]);
  await stack.own(child).waitForLine(/auditing report partitions/);
  const adminUrl = `http://127.0.0.1:${port + 1}`;
  return Object.assign(new Auditor(child, `http://127.0.0.1:${port}`), {
    metrics: () => scrape(adminUrl),
    probe: async (path: string) => (await fetch(`${adminUrl}${path}`)).status,
    failures: () =>
      child.lines.filter((line) => line.includes('"level":"error"')).map((it) => JSON.parse(it)),
  });
}

/** An auditor that has found a skip, and then failed halfway through its acknowledgement. */
async function getStuck(stack: AuditStack, topic: string, expect: ExpectStatic) {
  const [auditor, { bootstrap }] = await Promise.all([failingAuditor(stack), stack.proxy()]);
  await produce(bootstrap, topic, 10);
  await consume(bootstrap, { topic, group: topic, until: 10 });
  await produce(bootstrap, topic, 10);
  await consume(bootstrap, { topic, group: topic, from: 15, until: 20 });
  await expect.poll(() => auditor.findings(topic)).toMatchObject([{ begin: 10, end: 15 }]);
  const [{ id }] = await auditor.findings(topic);

  const partition = reportPartition(reportKey(topic, 0), 8);
  // A test deletes the reports up to the failing one, so a snapshot has to hold the finding.
  await stack.storedAfter(Date.now(), partition);
  const fact = { kind: 'acknowledgement', topic, partition: 0, finding: id, by: 'a', note: 'fail' };
  const batch = buildBatch([encodeReport(new ReportSequencer().stamp(fact, partition))]);
  using client = wireClient(kafka);
  const offset = await client.produce(`${stack.prefix}.reports`, partition, batch);
  await expect.poll(() => auditor.probe('/healthz')).toBe(503);
  return { auditor, bootstrap, id, partition, offset };
}

describe.concurrent('a ledger that throws', () => {
  test('shows everywhere, stores nothing half done, and leaves the report for a mended auditor', async ({
    expect,
  }) => {
    const topic = await freshTopic(kafka, 'stuck');
    await using stack = new AuditStack(kafka, [quickPolicy('billing', { topics: [topic] })]);
    const { auditor, id, partition, offset } = await getStuck(stack, topic, expect);
    const stuckAt = Date.now();

    // By the fourth try, a ledger that went on would have had several rounds and a snapshot.
    await expect.poll(() => auditor.failures().length).toBeGreaterThanOrEqual(4);
    for (const failure of auditor.failures())
      expect(failure).toMatchObject({ partition, offset, cause: 'a planted bug' });
    expect(await auditor.get('/api/v1/audit')).toMatchObject({
      stale: true,
      staleCause: `the audit is stuck at offset ${offset} of ${stack.prefix}.reports-${partition}: a planted bug`,
    });
    const metrics = await auditor.metrics();
    expect(metrics.sum('audit_stuck_report_partitions')).toBe(1);
    expect(metrics.sum('audit_last_progress_timestamp_seconds') * 1000).toBeLessThan(stuckAt);
    expect(await auditor.findings(topic)).toMatchObject([{ id, state: 'open' }]);
    const probes = ['/healthz', '/healthz?only=process', '/readyz'];
    expect(await Promise.all(probes.map(auditor.probe))).toEqual([503, 200, 200]);

    await auditor.process.stop();
    const mended = await stack.auditor();
    await expect.poll(() => mended.findings(topic)).toMatchObject([{ id, state: 'acknowledged' }]);
  });

  test('goes on once the report is deleted', async ({ expect }) => {
    const topic = await freshTopic(kafka, 'stuck');
    await using stack = new AuditStack(kafka, [quickPolicy('billing', { topics: [topic] })]);
    const { auditor, bootstrap, id, partition, offset } = await getStuck(stack, topic, expect);

    await deleteRecords(kafka, `${stack.prefix}.reports`, offset + 1, partition);
    await expect.poll(() => auditor.probe('/healthz')).toBe(200);
    // What the proxy sees before its next flush may lie among the deleted reports.
    await stack.flushed({ partition: (partition + 1) % 8 });
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group: topic, until: 30 });
    await expect
      .poll(() => auditor.verdicts(topic, topic))
      .toBe('0-10 complete, 10-15 skipped seek, 15-30 complete');
    expect(await auditor.findings(topic)).toMatchObject([{ id, state: 'open' }]);
    expect(await auditor.get('/api/v1/audit')).toMatchObject({ stale: false });
  });
});
