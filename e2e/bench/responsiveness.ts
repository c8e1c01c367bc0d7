/** The scenarios that measure latency and memory. */
import { setTimeout as delay } from 'node:timers/promises';
import { parseAddress } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { peakResidentMiB } from './contenders/contender.ts';
import { startGateway } from './contenders/gateway.ts';
import { startHaproxy } from './contenders/haproxy.ts';
import { Connection } from './load/connection.ts';
import { BILLING, withBadRows } from './load/datasets.ts';
import { produceError, produceLoad, produceRequest } from './load/produce.ts';
import { median, printTable, quantile, runChecked } from './measure.ts';
import type { Case } from './measure.ts';
import { ruleFor } from './scenario-setup.ts';
import type { ScenarioSetup } from './scenario-setup.ts';

const WARM_UP_REQUESTS = 10_000;
const TIMED_REQUESTS = 20_000;
const VALID_ROW = withBadRows(BILLING).rows[0]!;

/** Returns the time of one round trip, in milliseconds. */
async function timeOneRecord(connection: Connection, topic: string): Promise<number> {
  const request = produceRequest(topic, 0, buildBatch([VALID_ROW]));
  const start = performance.now();
  const response = await connection.request(request);
  const time = performance.now() - start;
  if (produceError(response) !== 0) throw new Error(`a record got code ${produceError(response)}`);
  return time;
}

export async function latency(setup: ScenarioSetup): Promise<void> {
  const topic = await setup.topic();
  const gateway = await setup.start(startGateway, [ruleFor(topic)]);
  await compareLatency(setup, topic, [
    { label: 'HAProxy', contender: await setup.start(startHaproxy) },
    { label: 'Gatekeeper, validating', contender: gateway },
  ]);
}

/** Times one-record requests through each contender, and straight to the broker. */
export async function compareLatency(
  setup: ScenarioSetup,
  topic: string,
  contenders: readonly Pick<Case, 'label' | 'contender'>[],
): Promise<void> {
  const direct = { label: 'Direct', contender: parseAddress(setup.broker) };
  using opened = new DisposableStack();
  const paths = [];
  for (const { label, contender } of [direct, ...contenders]) {
    paths.push({
      label,
      connection: opened.use(await Connection.open(contender)),
      times: [] as number[],
    });
  }
  // Each path sends a hundred in a row, so that it has the CPU's caches to itself, as in
  // production.
  for (let sent = 0; sent < WARM_UP_REQUESTS + TIMED_REQUESTS; sent += 100) {
    for (const { connection, times } of paths) {
      for (let count = 0; count < 100; count++)
        times.push((await timeOneRecord(connection, topic)) * 1000);
    }
  }
  for (const { label, contender } of contenders) {
    const counts = await contender.counts?.(topic);
    if (counts === undefined) continue;
    if (counts.records !== WARM_UP_REQUESTS + TIMED_REQUESTS || counts.violations !== 0)
      throw new Error(`the counts of ${label} are wrong`);
  }

  const figures = paths.map(({ times }) =>
    [0.5, 0.99].map((share) => quantile(times.slice(WARM_UP_REQUESTS), share)),
  );
  printTable('Round trip of a one-record request, in microseconds', [
    ['Path', 'Median', 'p99', 'Added to the median', 'Added to p99'],
    ...paths.map(({ label }, index) => {
      const added = figures[index]!.map((time, column) => time - figures[0]![column]!);
      return [label, ...[...figures[index]!, ...added].map((time) => time.toFixed(0))];
    }),
  ]);
}

/** The peak resident MiB of a fresh proxy, after each connection has produced for ten seconds. */
export async function peakMemory(
  setup: ScenarioSetup,
  connections: number,
  command?: string,
): Promise<number> {
  const topic = await setup.topic();
  const contender = await setup.start(startGateway, [ruleFor(topic)], { command });
  const load = produceLoad(topic, BILLING, { connections, inFlight: 1 });
  await runChecked({ label: 'Gatekeeper', contender, load }, 10);
  return peakResidentMiB(contender.child);
}

export async function memory(setup: ScenarioSetup): Promise<void> {
  const rows = [['Connections', 'Peak resident MiB']];
  for (const connections of [4, 2000]) {
    const peak = await peakMemory(setup, connections);
    rows.push([String(connections), peak.toFixed(0)]);
  }
  printTable('Memory while every connection produces 16 kB batches under a rule', rows);
}

export async function fairness(setup: ScenarioSetup): Promise<void> {
  const [quiet, huge, costly] = [await setup.topic(), await setup.topic(), await setup.topic()];
  // Each record of this dataset uses up the whole cost budget.
  const runaway = {
    name: 'runaway',
    spec: {
      checks: [
        { name: 'cubic', rule: 'self.l.all(a, self.l.all(b, self.l.all(c, a + b + c >= 0)))' },
      ],
    },
    rows: [
      {
        value: Buffer.from(JSON.stringify({ l: Array.from({ length: 100 }, (_, n) => n) })),
        violations: 1,
      },
    ],
  };
  const contender = await setup.start(startGateway, [
    ruleFor(quiet),
    ruleFor(huge),
    ruleFor(costly, runaway.spec),
  ]);
  const neighbours = {
    '16 kB batches': produceLoad(huge, BILLING, { connections: 1 }),
    '16 MB batches, compressed': produceLoad(huge, BILLING, {
      connections: 1,
      inFlight: 1,
      batchBytes: 16e6,
      compression: 'zstd',
    }),
    'A rule that runs out of budget': produceLoad(costly, runaway, {
      connections: 1,
      inFlight: 1,
      batchBytes: 6000,
    }),
  };
  const rows = [
    ['The neighbour sends', 'Record, median', 'Record, worst', 'Probe, median', 'Probe, worst'],
  ];
  using connection = await Connection.open(contender);
  for (const [label, load] of Object.entries(neighbours)) {
    const [records, probes]: [number[], number[]] = [[], []];
    const neighbour = runChecked({ label, contender, load }, 4).then(() => true);
    while (!(await Promise.race([neighbour, delay(5)]))) {
      records.push(await timeOneRecord(connection, quiet));
      const start = performance.now();
      await (await fetch(`${contender.adminUrl}/healthz`)).text();
      probes.push(performance.now() - start);
    }
    rows.push([
      label,
      ...[records, probes]
        .flatMap((times) => [median(times), Math.max(...times)])
        .map((time) => time.toFixed(1)),
    ]);
  }
  printTable(
    'Milliseconds that another client and the health probe wait, beside a busy connection',
    rows,
  );
}
