import { expect, test } from 'vitest';
import type { PeriodReport } from '@kafka-gatekeeper/ledger/view';
import { costRule } from '../billing.ts';
import { freshTopic, kafkaJs, sharedBootstrap, uniqueName } from '../../src/index.ts';
import { AuditStack, quickPolicy, type Auditor } from './stack.ts';
import { consume, deleteRecords, produce } from './traffic.ts';

const upstream = sharedBootstrap();

const good = (count: number) => Array<string>(count).fill(`{"cost":1,"pad":"${'x'.repeat(500)}"}`);
const bad = (count: number) => Array<string>(count).fill('{"cost":"free"}');

function quarantining(topic: string): AuditStack {
  const fields = [{ name: 'cost', type: 'int' }];
  return new AuditStack(upstream, [
    quickPolicy('costs', { topics: [topic] }),
    costRule('costs', [topic], { action: 'Quarantine', fields, checks: [] }),
  ]);
}

async function bytesRead({ url }: Auditor): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(/^kafka_gatekeeper_audit_log_read_bytes_total (\d+)/m.exec(metrics)![1]);
}

test('the count reads only what the proxy cannot tell it', async () => {
  const topic = await freshTopic(upstream, 'tallied');
  await using stack = quarantining(topic);
  const [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.proxy()]);
  await expect.poll(() => auditor.partitions(topic)).toHaveLength(1);
  const today = new Date().toISOString().slice(0, 10);
  const figures = async () =>
    (await auditor.get<PeriodReport>(`/api/v1/audit/report?since=${today}`)).topics[0];
  const isCounted = (expected: object) =>
    expect.poll(figures, { timeout: 20_000 }).toMatchObject({ uncounted: 0, ...expected });
  await isCounted({ produced: 0 });

  await produce(bootstrap, topic, good(1000));
  await produce(bootstrap, topic, [...good(500), ...bad(3), ...good(500), ...bad(2)]);
  await deleteRecords(upstream, topic, 1000);
  await isCounted({ produced: 2005, quarantined: 5 });
  expect(await bytesRead(auditor)).toBe(0);

  const [first, second] = ['first', 'second'].map((name) =>
    kafkaJs(bootstrap).producer({ transactionalId: uniqueName(name) }),
  );
  await Promise.all([first!.connect(), second!.connect()]);
  const messages = (values: string[]) => ({ topic, messages: values.map((value) => ({ value })) });
  const committed = await first!.transaction();
  await committed.send(messages([...good(1000), ...bad(1)]));
  await committed.commit();
  await isCounted({ produced: 3006, quarantined: 6, nonRecords: 1 });
  expect(await bytesRead(auditor)).toBeLessThan(1000);

  // The first marker after the aborted records is another producer's commit.
  const [aborted, around] = [await first!.transaction(), await second!.transaction()];
  await around.send(messages(good(4)));
  await aborted.send(messages([...good(6), ...bad(1)]));
  await around.send(messages(good(4)));
  await around.commit();
  await aborted.abort();
  await produce(upstream, topic, good(20));
  await Promise.all([first!.disconnect(), second!.disconnect()]);
  await isCounted({ produced: 3034, quarantined: 6, nonRecords: 10 });
  expect(await bytesRead(auditor)).toBeGreaterThan(20 * 500);
  expect(await bytesRead(auditor)).toBeLessThan(100_000);
});

test('the report counts records, and neither markers nor aborted records', async () => {
  const topic = await freshTopic(upstream, 'report');
  const group = uniqueName('warehouse');
  await using stack = quarantining(topic);
  const [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.proxy()]);
  await expect.poll(() => auditor.partitions(topic)).toHaveLength(1);

  const producer = kafkaJs(bootstrap).producer({ transactionalId: uniqueName('report') });
  await producer.connect();
  for (const [values, ending] of [
    [good(7), 'abort'],
    [[...good(994), ...bad(5)], 'commit'],
  ] as const) {
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: values.map((value) => ({ value })) });
    await transaction[ending]();
  }
  await producer.disconnect();
  await expect.poll(async () => (await auditor.partitions(topic))[0]!.log.end).toBe(1008);
  await produce(bootstrap, topic, good(1));
  await consume(bootstrap, { topic, group, until: 1009 });
  await auditor.judged(topic, group, 1009);

  const report = (...flags: string[]) => auditor.command('report', '--since', '1s', ...flags);
  const text = await report();
  expect(text.stdout).toContain('1000 produced = 995 complete + 5 quarantined');
  expect(text.stdout).toContain('Everything is accounted for.');
  expect(text.code).toBe(0);
  expect(JSON.parse((await report('--output', 'json')).stdout).topics).toMatchObject([
    { topic, produced: 1000, quarantined: 5, replayed: 0, nonRecords: 9 },
  ]);
  expect((await report('--output', 'csv')).stdout).toContain(`${group},finops,1000,0,995,5,0,0,0`);

  const old = await auditor.command('report', '--month', '2020-01');
  expect([old.code, old.stdout]).toEqual([
    1,
    expect.stringContaining('No evidence for 2020-01-01'),
  ]);
});
