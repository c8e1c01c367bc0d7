/** Feeds ten million keys to one `unique` monitor, and then some of them again. */
import { randomUUID } from 'node:crypto';
import { workerData } from 'node:worker_threads';
import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { MemoryBudget, TopicMonitors, type RecordValues } from '@kafka-gatekeeper/monitors';

const KEYS = 10_000_000;
const REPEATED = 1000;
const RECORDS_A_MARK = 1000;
const MIB = 2 ** 20;

const spec = gatekeeperRuleSpec.parse({
  topics: ['orders'],
  fields: [{ name: 'id', type: 'string' }],
  monitors: [{ name: 'once', unique: { fields: ['id'], window: '24h' } }],
});
let now = Date.UTC(2026, 0, 1);
const budget = new MemoryBudget(workerData as number);
const monitors = new TopicMonitors({
  topic: 'orders',
  rules: [{ name: 'orders', spec }],
  budget,
  secret: randomUUID(),
  from: { time: now, offsets: [0] },
});

/** The log is a function of the offset, so that it takes no memory. */
function recordAt(offset: number): RecordValues {
  const key = offset < KEYS ? offset : (offset - KEYS) * (KEYS / REPEATED);
  return { owner: 'shop', values: [`3f2b8c1e-9d4a-4e7b-a6c5-${String(key).padStart(12, '0')}`] };
}

/** Returns how many pairs of records had to be compared. */
function feed(begin: number, end: number): number {
  let compared = 0;
  for (let next = begin; next < end; next += RECORDS_A_MARK) {
    now += 8000;
    monitors.mark({ time: now, offsets: [next + RECORDS_A_MARK] });
    for (let offset = next; offset < next + RECORDS_A_MARK; offset++)
      monitors.feeds[0]!.add(0, offset, now, recordAt(offset));
    monitors.readTo(0, next + RECORDS_A_MARK);
    for (const candidate of monitors.candidates()) {
      candidate.resolve(recordAt(candidate.first.offset), recordAt(candidate.second.offset));
      compared++;
    }
  }
  return compared;
}

const startMiB = Math.round(process.memoryUsage.rss() / MIB);
const chanceMatches = feed(0, KEYS);
const [distinct] = monitors.view(now);
feed(KEYS, KEYS + REPEATED);
const [repeated] = monitors.view(now);
const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
const peakMiB = Math.round(maxRSS / 1024);

console.table({
  'After the distinct keys': distinct!.state,
  'Hashes that matched by chance': chanceMatches,
  [`Found of ${REPEATED} repeats`]: repeated!.seen?.value,
  'Budget used, MiB': Math.round(budget.usedBytes / MIB),
  'RSS at the start, MiB': startMiB,
  'Peak RSS, MiB': peakMiB,
  'Keys a second of CPU time': Math.round((KEYS * 1e6) / (userCPUTime + systemCPUTime)),
});
if (distinct!.state !== 'ok' || repeated!.seen?.value !== REPEATED || peakMiB > 448)
  process.exitCode = 1;
