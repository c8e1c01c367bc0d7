/**
 * Fills the budget with the largest series that ordinary rules make. Then it does what an auditor
 * does with them: stores them, reads its own chunks back, takes new rules, and hands the topic over.
 */
import { workerData } from 'node:worker_threads';
import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { MemoryBudget, TopicMonitors, type TopicOptions } from '@kafka-gatekeeper/monitors';
import { MonitorStates } from '@kafka-gatekeeper/stored/monitor-state';

const MINUTE = 60_000;
const MINUTES = 15 * 24 * 60;
const MIB = 2 ** 20;
/** The chart's memory limit has this much for the monitors beside their budget. */
const SPARE_MIB = 256;

const spec = gatekeeperRuleSpec.parse({
  topics: ['costs'],
  fields: [{ name: 'cost', type: 'decimal' }],
  monitors: [{ name: 'spend', per: 'owner', sum: { field: 'cost', window: '1m', change: 0.5 } }],
});
const rules = [{ name: 'costs', spec }];
const budget = new MemoryBudget(workerData as number);
const store = new MonitorStates();
const steps: Record<string, object> = {};
let now = Date.UTC(2026, 0, 1);
let offset = 0;

const open = (from: TopicOptions['from'], within = budget): TopicMonitors =>
  new TopicMonitors({ topic: 'costs', rules, budget: within, secret: '', from });
const peakMiB = (): number => Math.round(process.resourceUsage().maxRSS / 1024);
let monitors = open({ time: now, offsets: [0] });

async function step(name: string, work: () => unknown): Promise<void> {
  const began = performance.now();
  await work();
  const seconds = Number(((performance.now() - began) / 1000).toFixed(2));
  steps[name] = { seconds, 'peak RSS so far, MiB': peakMiB() };
}

/** Every owner sends one cost a minute, with more digits than compress well. */
function live(minutes: number, owners: number): void {
  for (const end = now + minutes * MINUTE; now < end; now += MINUTE) {
    monitors.mark({ time: now + MINUTE, offsets: [offset + owners] });
    for (let owner = 0; owner < owners; owner++) {
      const values = [(100 + 40 * Math.random()).toFixed(10)];
      monitors.feeds[0]!.add(0, offset++, now, { owner: `team-${owner}`, values });
    }
    monitors.readTo(0, offset);
  }
}

let storedBytes = 0;
async function save(): Promise<void> {
  const records = await store.encode(monitors.save(), 'id');
  for (const { key = null, value = null, headers = [] } of records)
    store.add({ key, value, headers: [...headers] });
  store.written('costs');
  storedBytes = records.reduce((sum, { value }) => sum + (value?.length ?? 0), 0);
}

live(1, 1);
const owners = Math.floor(budget.limitBytes / budget.usedBytes);
await step('fill', () => live(MINUTES, owners));
for (const round of [1, 2, 3, 4]) {
  live(2, owners);
  await step(`save ${round}`, save);
}
await step('change the rules', () => monitors.configure(rules));
const id = { rule: 'costs', monitor: 'spend', topic: 'costs', owner: 'team-7' };
const before = JSON.stringify(monitors.viewOf(id, now));
let copied = '';
await step("another replica's chart", () => {
  const { state } = store.load('costs', { owners: [id.owner] });
  copied = JSON.stringify(open(state!, new MemoryBudget(Infinity)).viewOf(id, now));
});
monitors.close();
await step('load', () => (monitors = open(store.load('costs').state!)));
const loaded = JSON.stringify(monitors.viewOf(id, now));
live(2, owners);
await step('save after loading', save);

console.table(steps);
console.table({
  Owners: owners,
  'Budget used, MiB': Math.round(budget.usedBytes / MIB),
  'Stored, MiB': Math.round(storedBytes / MIB),
});
if (copied !== before || loaded !== before || peakMiB() > budget.limitBytes / MIB + SPARE_MIB)
  process.exitCode = 1;
