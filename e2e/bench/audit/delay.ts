/** From a commit to its verdict, with a policy's defaults and two proxies. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { AuditStack } from '../../kafka/audit/stack.ts';
import { consume, produce } from '../../kafka/audit/traffic.ts';
import { auditPolicy, freshTopic, startKafka, waitFor } from '../../src/index.ts';
import { median, printTable } from '../measure.ts';

const SAMPLES = 10;
const FLUSH_MS = 5000;

export async function measureDelay(): Promise<void> {
  const kafka = await startKafka({ brokers: 1 });
  await using stack = new AuditStack(kafka.bootstrap, [auditPolicy('all', { topics: ['delay*'] })]);
  const [auditor, { bootstrap }] = await Promise.all([stack.auditor(), stack.replicas()]);

  function shows(topic: string, expected: string): Promise<void> {
    const isShown = async (): Promise<boolean> => {
      assert.equal(await auditor.verdicts(topic, topic), expected);
      return true;
    };
    const shown = waitFor(expected, isShown, { intervalMs: 200, timeoutMs: 45_000 });
    return stack.keepingReports(topic, shown.then());
  }

  async function sample(index: number, skips: boolean): Promise<number> {
    const topic = await freshTopic(kafka.bootstrap, 'delay');
    await produce(bootstrap, topic, 10);
    await consume(bootstrap, { topic, group: topic, until: 10 });
    // Two members within one interval, on different proxies, could have come in either order.
    await shows(topic, '0-10 complete');
    await produce(bootstrap, topic, 10);
    // Spread over the proxies' interval, so that the worst moment is among them.
    await sleep((index * FLUSH_MS) / SAMPLES);
    await consume(bootstrap, { topic, group: topic, from: skips ? 15 : 10, until: 20 });
    const committedAt = performance.now();
    await shows(
      topic,
      skips ? '0-10 complete, 10-15 skipped seek, 15-20 complete' : '0-20 complete',
    );
    return (performance.now() - committedAt) / 1000;
  }

  const rows = [false, true].map(async (skips) => {
    const delays = await Promise.all(Array.from({ length: SAMPLES }, (_, at) => sample(at, skips)));
    return [
      skips ? 'skipped' : 'complete',
      median(delays).toFixed(1),
      Math.max(...delays).toFixed(1),
    ];
  });
  printTable('From a commit to its verdict', [
    ['Seconds', 'Median', 'Longest'],
    ...(await Promise.all(rows)),
  ]);
  await kafka.stop();
}
