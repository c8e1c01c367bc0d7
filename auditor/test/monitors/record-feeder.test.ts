import { MemoryBudget, TopicMonitors } from '@kafka-gatekeeper/monitors';
import { buildBatch, splitBatches } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { RecordFeeder } from '../../src/monitors/reading/record-feeder.ts';
import { rulesForMonitors } from '../../src/monitors/reading/topic-reader.ts';
import { RULES } from './series.ts';

test("an owner's name is cut as in the proxy's labels", async () => {
  const monitors = new TopicMonitors({
    topic: 'costs',
    rules: rulesForMonitors(RULES, 'costs'),
    budget: new MemoryBudget(2 ** 20),
    secret: '',
    from: { time: 0, offsets: [0] },
  });
  monitors.mark({ time: 1000, offsets: [1] });
  const team = 'a'.repeat(127) + '😀'.repeat(100_000);
  const value = Buffer.from(JSON.stringify({ team, cost: 1 }));
  const [batch] = splitBatches(buildBatch([{ value }])).batches;

  await new RecordFeeder({} as any, monitors, RULES).add({ topic: 'costs' } as any, 0, batch!);
  const owners = monitors.view(0).flatMap(({ owner }) => owner ?? []);
  expect(owners).toEqual([`${'a'.repeat(127)}\uFFFD`]);
});
