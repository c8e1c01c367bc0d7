/** Compares what thousands of series with full histories take with what the budget charges. */
import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { MemoryBudget, TopicMonitors } from '@kafka-gatekeeper/monitors';
import { MonitorStates } from '@kafka-gatekeeper/stored/monitor-state';

const OWNERS = 500;
const HOUR = 3_600_000;
const MIB = 2 ** 20;

function heapBytes(): number {
  gc!();
  return process.memoryUsage().heapUsed;
}

const spec = gatekeeperRuleSpec.parse({
  topics: ['costs'],
  fields: [{ name: 'cost', type: 'decimal' }],
  monitors: [
    { name: 'alive', per: 'owner', freshness: { within: '2h' } },
    { name: 'volume', per: 'owner', volume: { window: '1h', change: 0.5 } },
    { name: 'spend', per: 'owner', sum: { field: 'cost', window: '1h', change: 0.5 } },
    { name: 'usual', per: 'owner', outlier: { field: 'cost', factor: 100 } },
  ],
});
let now = Date.UTC(2026, 0, 1);
let offset = 0;
const before = heapBytes();
const budget = new MemoryBudget(256 * MIB);
const from = { time: now, offsets: [0] };
const rules = [{ name: 'costs', spec }];
const monitors = new TopicMonitors({ topic: 'costs', rules, budget, secret: '', from });

for (let hour = 0; hour < 22 * 24; hour++) {
  const records = OWNERS * 4;
  monitors.mark({ time: now + HOUR, offsets: [offset + records] });
  for (let sent = 0; sent < records; sent++) {
    const values = [(10 ** (5 * Math.random())).toFixed(6)];
    monitors.feeds[0]!.add(0, offset++, now, { owner: `team-${sent % OWNERS}`, values });
  }
  monitors.readTo(0, offset);
  now += HOUR;
}

const heap = heapBytes() - before;
const chunks = await new MonitorStates().encode(monitors.save(), 'id');
const stored = chunks.reduce((sum, { value }) => sum + value!.length, 0);
console.table({
  Series: monitors.view(now).length,
  'Budget used, MiB': Math.round(budget.usedBytes / MIB),
  'Heap used, MiB': Math.round(heap / MIB),
  'Stored, KiB': Math.round(stored / 1024),
  Chunks: chunks.length,
});
if (heap > budget.usedBytes) process.exitCode = 1;
