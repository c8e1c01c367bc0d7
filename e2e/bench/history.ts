/**
 * How many billing rows `check` reads from a real broker in a second of its CPU time, start included,
 * and whether its memory grows with the rows. It fails below the rate that the manual promises.
 */
import { retrying } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import {
  COMMAND,
  createTopics,
  gatekeeperRule,
  run,
  runGatekeeper,
  scratchDirectory,
  startKafka,
  wireClient,
  writeRules,
} from '../src/index.ts';
import { BILLING } from './load/datasets.ts';

const ROWS = Number(process.env.ROWS ?? 1_000_000);
const BATCH_ROWS = 200;
const PARTITIONS = 6;
const TOPIC = 'costs';
const LEAST_RATE = 50_000;
/** How much more memory all the rows may take than a quarter of them. */
const MOST_GROWTH = 1.5;
const PRINT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

async function fill(bootstrap: string): Promise<void> {
  using client = wireClient(bootstrap);
  for (let first = 0; first < ROWS; first += BATCH_ROWS) {
    const records = Array.from({ length: BATCH_ROWS }, (_, index) => {
      const { value: row } = BILLING.rows[(first + index) % BILLING.rows.length]!;
      return {
        value: Buffer.concat([Buffer.from(`{"RowId":"${first + index}",`), row.subarray(1)]),
      };
    });
    const batch = buildBatch(records, { compression: 'zstd' });
    const partition = (first / BATCH_ROWS) % PARTITIONS;
    await retrying(30_000, () => client.produce(TOPIC, partition, batch));
  }
}

function rulesWith(changes: object): string {
  const directory = scratchDirectory('rules');
  writeRules(directory, [
    gatekeeperRule('costs', { ...BILLING.spec, topics: [TOPIC], ...changes }),
  ]);
  return directory;
}

const whole = (value: number): string => Math.round(value).toLocaleString('en');

async function measure(flags: string[], rows: number): Promise<{ rate: number; mib: number }> {
  const args = ['--import', PRINT_USAGE, COMMAND, 'check', ...flags, `--limit=${rows}`];
  const { stdout, stderr } = await run(process.execPath, args, { mayFail: true });
  if (!stdout.includes(`${whole(rows)} records checked`))
    throw new Error(`check failed: ${stderr}`);
  const usage = JSON.parse(stderr.trim().split('\n').at(-1)!) as NodeJS.ResourceUsage;
  const seconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { rate: rows / seconds, mib: usage.maxRSS / 1024 };
}

const billing = rulesWith({});
const endlessOwners = rulesWith({ owner: { key: 'RowId' } });
const suggested = scratchDirectory('rules');
const cases = [
  { label: 'The billing rule', flags: [`--rules=${billing}`], leastRate: LEAST_RATE },
  { label: 'With --against', flags: [`--rules=${billing}`, `--against=${billing}`], leastRate: 0 },
  { label: 'A new owner in each row', flags: [`--rules=${endlessOwners}`], leastRate: 0 },
  { label: 'The suggested rule', flags: [`--rules=${suggested}`], leastRate: 0 },
];

const cluster = await startKafka();
await createTopics(cluster.bootstrap, [TOPIC], { partitions: PARTITIONS });
await fill(cluster.bootstrap);
console.log(`${whole(ROWS)} ${BILLING.name}, in zstd batches on ${PARTITIONS} partitions`);
const source = [`--upstream=${cluster.bootstrap}`, `--topic=${TOPIC}`];
writeRules(suggested, (await runGatekeeper(['suggest', ...source], { mayFail: false })).stdout);
for (const { label, flags, leastRate } of cases) {
  const all = [...flags, ...source];
  const quarter = await measure(all, Math.floor(ROWS / 4));
  const { rate, mib } = await measure(all, ROWS);
  const memory = `${whole(mib)} MiB at most (${whole(quarter.mib)} for a quarter of the rows)`;
  console.log(`${label}: ${whole(rate)} rows a CPU-second, ${memory}`);
  if (rate < leastRate || mib > quarter.mib * MOST_GROWTH) {
    console.error(`${label}: too slow, or its memory grows`);
    process.exitCode = 1;
  }
}
await cluster.stop();
