import { expect, test } from 'vitest';
import { gatekeeperRule } from '../../src/index.ts';
import { costRule, good } from '../billing.ts';
import { batchOf } from './raw-client.ts';
import { scene } from './setup.ts';

test("a rule that only observes cannot get batches refused under another team's rule", async () => {
  const { topic, proxy, client } = await scene({ args: ['--max-batch-bytes', '1MiB'] });
  const checks = Array.from({ length: 200 }, (_, index) => ({
    name: `never-${index}`,
    rule: 'false',
  }));
  await proxy.setRules([
    costRule('cost', [topic], { action: 'Reject' }),
    gatekeeperRule('noisy', { topics: [topic], checks }),
  ]);

  const batch = batchOf(Array.from({ length: 500 }, (_, id) => good(id)));
  expect((await client.produce(topic, batch)).errorCode).toBe(0);
  const metrics = await proxy.metrics();
  expect(metrics.sum('records_total', { result: 'invalid' })).toBe(500);
  expect(Object.values(metrics.sumBy('check', 'violations_total'))).toEqual(Array(200).fill(500));
  expect(metrics.sum('uninspected_batches_total')).toBe(0);
});
