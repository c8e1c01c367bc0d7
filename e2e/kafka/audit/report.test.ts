import { expect, test } from 'vitest';
import { costRule } from '../billing.ts';
import { freshTopic, kafkaJs, sharedBootstrap, uniqueName } from '../../src/index.ts';
import { AuditStack, quickPolicy } from './stack.ts';
import { consume, produce } from './traffic.ts';

const upstream = sharedBootstrap();

test('the report counts records, and neither markers nor aborted records', async () => {
  const topic = await freshTopic(upstream, 'report');
  const group = uniqueName('warehouse');
  const fields = [{ name: 'cost', type: 'int' }];
  await using stack = new AuditStack(upstream, [
    quickPolicy('costs', { topics: [topic] }),
    costRule('costs', [topic], { action: 'Quarantine', fields, checks: [] }),
  ]);
  const [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.proxy()]);
  await expect.poll(() => auditor.partitions(topic)).toHaveLength(1);

  const good = (count: number) => Array<string>(count).fill('{"cost":1}');
  const producer = kafkaJs(bootstrap).producer({ transactionalId: uniqueName('report') });
  await producer.connect();
  for (const [values, ending] of [
    [good(7), 'abort'],
    [[...good(994), ...Array<string>(5).fill('{"cost":"free"}')], 'commit'],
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
