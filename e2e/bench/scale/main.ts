/** main.ts [PART,...]. Exits 1 if CPU time or memory grows faster than the load. */
import { loadavg } from 'node:os';
import { startKafka } from '../../src/index.ts';
import { median, printTable } from '../measure.ts';
import { ScaleRun } from './trial.ts';
import type { LoadShape } from './workload.ts';

const FACTOR = 10;
/** Noise puts exactly linear work above the factor half of the time, so the goal has a margin. */
const CPU_MARGIN = 1.25;
const ROUNDS = 5;
/** Counted in the proxy's CPU time, so that it gets as warm on a busy machine as on an idle one. */
const WARM_UP_SECONDS = 1.5;
const SAMPLE_SECONDS = 0.3;

const PLAIN: LoadShape = {
  connections: 4,
  topics: 1,
  partitions: 1,
  rules: 1,
  reloadedRules: 0,
  recordBytes: 1500,
  batchRecords: 10,
  requests: 100,
};

/**
 * For each thing that can grow: its usual number, and the load for a given number. The traffic for
 * each connection, topic and so on stays the same as their number grows.
 */
const PARTS: Record<string, [number, (n: number) => Partial<LoadShape>]> = {
  connections: [200, (n) => ({ connections: n, requests: n })],
  topics: [50, (n) => ({ topics: n, requests: n })],
  partitions: [50, (n) => ({ partitions: n, requests: 4 })],
  'rules-on-a-topic': [5, (n) => ({ rules: n })],
  'rules-reloaded': [100, (n) => ({ reloadedRules: n, requests: 4 })],
  owners: [100, (n) => ({ owners: n, requests: n, recordBytes: 200, batchRecords: 100 })],
  'record-bytes': [1500, (n) => ({ recordBytes: n })],
};

const chosen = process.argv[2]?.split(',') ?? Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

async function measure(upstream: string, name: string): Promise<string[]> {
  const [number, shapeOf] = PARTS[name]!;
  await using usual = await ScaleRun.start(upstream, { ...PLAIN, ...shapeOf(number) });
  await using tenfold = await ScaleRun.start(upstream, { ...PLAIN, ...shapeOf(number * FACTOR) });
  for (const trial of [usual, tenfold]) await trial.run(WARM_UP_SECONDS);
  // The two loads alternate, so that noise on the machine affects both alike.
  const rounds: [number, number][] = [];
  while (rounds.length < ROUNDS) {
    rounds.push([await usual.run(SAMPLE_SECONDS), await tenfold.run(SAMPLE_SECONDS)]);
  }
  for (const trial of [usual, tenfold]) await trial.checkCounts();

  const times = [0, 1].map((side) => median(rounds.map((round) => round[side]!)));
  const cpu = median(rounds.map(([small, large]) => large / small));
  const memory = tenfold.addedMiB / usual.addedMiB;
  const met = cpu <= FACTOR * CPU_MARGIN && memory <= FACTOR;
  if (!met) process.exitCode = 1;
  return [
    name,
    `${number} to ${number * FACTOR}`,
    times.map((time) => time.toFixed(1)).join(' to '),
    cpu.toFixed(1),
    [usual, tenfold].map(({ addedMiB }) => addedMiB.toFixed(0)).join(' to '),
    memory.toFixed(1),
    met ? 'met' : 'MISSED',
  ];
}

console.log(`Load average ${loadavg()[0]!.toFixed(1)}`);
const kafka = await startKafka({
  config: {
    'log.retention.check.interval.ms': 1000,
    'log.initial.task.delay.ms': 0,
    // The default of 50 drops connections when 2,000 arrive together.
    'socket.listen.backlog.size': 4096,
  },
});
const rows = [['Load', 'From, to', 'CPU ms for a pass', 'Factor', 'Added MiB', 'Factor', 'Goal']];
for (const name of chosen) {
  console.error(`${process.uptime().toFixed(0)} s: ${name}`);
  rows.push(await measure(kafka.bootstrap, name));
}
printTable(`The proxy at ${FACTOR} times the usual load`, rows);
await kafka.stop();
process.exit();
