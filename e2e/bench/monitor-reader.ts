/**
 * How many billing rows a second one topic's reader takes from a real broker, with a monitor of
 * each kind. The rows are in the log before the auditor starts, so the reader has the cores.
 */
import { retrying } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import {
  createTopics,
  Gatekeeper,
  gatekeeperRule,
  reservePorts,
  scrape,
  scratchDirectory,
  startKafka,
  waitFor,
  wireClient,
  writeRules,
} from '../src/index.ts';
import { BILLING } from './load/datasets.ts';

const ROWS = Number(process.env.ROWS ?? 600_000);
const BATCH_ROWS = 200;
const PARTITIONS = 6;
const TOPIC = 'costs';

async function fill(bootstrap: string): Promise<number> {
  using client = wireClient(bootstrap);
  let bytes = 0;
  for (let first = 0; first < ROWS; first += BATCH_ROWS) {
    const records = Array.from({ length: BATCH_ROWS }, (_, index) => {
      // The dataset's rows repeat, so each gets a key of its own.
      const { value: row } = BILLING.rows[(first + index) % BILLING.rows.length]!;
      const value = Buffer.concat([Buffer.from(`{"RowId":${first + index},`), row.subarray(1)]);
      bytes += value.length;
      return { value };
    });
    const batch = buildBatch(records, { compression: 'zstd' });
    const partition = (first / BATCH_ROWS) % PARTITIONS;
    await retrying(30_000, () => client.produce(TOPIC, partition, batch));
  }
  return bytes;
}

function monitoredRule(): object {
  const spec = BILLING.spec as { fields: { name: string }[] };
  const field = spec.fields.find(({ name }) => name.endsWith('Cost'))!.name;
  return gatekeeperRule('costs', {
    ...spec,
    topics: [TOPIC],
    fields: [...spec.fields, { name: 'RowId', type: 'int' }],
    monitors: [
      { name: 'alive', freshness: { within: '15m' }, per: 'owner' },
      { name: 'volume', volume: { window: '1h', change: 0.5 }, per: 'owner' },
      { name: 'spend', sum: { field, window: '1h', change: 0.5 }, per: 'owner' },
      { name: 'once', unique: { fields: ['RowId'], window: '24h' } },
      { name: 'usual-cost', outlier: { field, factor: 100 }, per: 'owner' },
    ],
  });
}

/** The auditor's figures, once it has read at least this many rows. */
function after(url: string, rows: number): Promise<Record<'at' | 'rows' | 'cpu' | 'rss', number>> {
  const probe = async () => {
    const metrics = await scrape(url);
    const read = metrics.sum('monitor_records_total');
    if (read < rows) return undefined;
    const cpu = metrics.sum('process_cpu_seconds_total');
    const rss = metrics.sum('process_resident_memory_bytes');
    return { at: performance.now(), rows: read, cpu, rss };
  };
  return waitFor(`${rows} rows`, probe, { intervalMs: 200, timeoutMs: 600_000 });
}

const cluster = await startKafka();
await createTopics(cluster.bootstrap, [TOPIC], { partitions: PARTITIONS });
const bytes = await fill(cluster.bootstrap);
const rules = scratchDirectory('rules');
writeRules(rules, [monitoredRule()]);
const listen = `127.0.0.1:${await reservePorts()}`;
const flags = ['--upstream', cluster.bootstrap, '--rules', rules, '--listen', listen];
const auditor = new Gatekeeper(['auditor', ...flags]);
await auditor.waitForLog(/"msg":"ready"/);

const first = await after(`http://${listen}`, ROWS * 0.05);
const last = await after(`http://${listen}`, ROWS * 0.95);
const rows = last.rows - first.rows;
const whole = (value: number): string => Math.round(value).toLocaleString('en');
console.log(`${whole(ROWS)} ${BILLING.name} of ${whole(bytes / ROWS)} bytes, in zstd batches`);
console.log(`${whole((rows * 1000) / (last.at - first.at))} rows a second`);
console.log(`${whole(rows / (last.cpu - first.cpu))} rows a second of the auditor's CPU time`);
console.log(`${whole(last.rss / 2 ** 20)} MiB resident`);
await Promise.all([auditor.kill(), cluster.stop()]);
