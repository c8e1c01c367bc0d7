/**
 * `make soak`. Exits 1 if a process has more memory, sockets, files or timers at the end than after
 * warm-up.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { printTable } from '../bench/measure.ts';
import { scrape } from '../src/index.ts';
import { churnConnections, fillOwnerTable, produceAndConsume, readPages } from './client-churn.ts';
import {
  changeRules,
  deploy,
  deposeLeader,
  moveSidecar,
  replacePods,
  rotateCertificate,
} from './cluster-churn.ts';
import { Gauge } from './gauge.ts';
import { startSystem, type System } from './system.ts';
import { ALLOWANCES, trendsOf } from './verdict.ts';

const ROUND_MS = 4000;
const READINGS = 72;
const ATTEMPTS = 3;

type Step = (system: System, turn: number) => Promise<void>;

/** Each step, and how often it runs: 1 means every round, 2 every second round, and so on. */
const STEPS: [Step, number][] = [
  [churnConnections, 1],
  [changeRules, 2],
  [produceAndConsume, 3],
  [readPages, 4],
  [moveSidecar, 5],
  [replacePods, 7],
  [rotateCertificate, 7],
  [deposeLeader, 23],
];

const minutes = Number(process.argv[2]);
if (!(minutes >= 3)) {
  console.error('MINUTES must be a number, and at least 3');
  process.exit(2);
}

const system = await startSystem();
const { proxy, tlsProxy, operator, auditor } = system;
const watched = Object.entries({ proxy, 'TLS proxy': tlsProxy, operator, auditor }).map(
  ([name, child]) => ({ name, child, gauge: new Gauge(child) }),
);
await deploy(system);
console.log(`The console's table is full at ${await fillOwnerTable(system)} owners`);

/**
 * Runs a step with retries, because on a busy machine it can hit one of the product's own timeouts.
 */
async function take(step: Step, turn: number, attempt = 1): Promise<void> {
  try {
    await step(system, turn);
  } catch (error) {
    const ended = watched.find(({ child }) => !child.running);
    if (ended) throw ended.child.failure('has ended');
    if (attempt === ATTEMPTS) throw error;
    console.log(`${step.name} failed, and is tried again: ${String(error)}`);
    await sleep(ROUND_MS);
    await take(step, turn, attempt + 1);
  }
}

const format = (value: number): string => (Number.isInteger(value) ? `${value}` : value.toFixed(2));
const start = performance.now();
const elapsed = (): number => (performance.now() - start) / 60_000;

console.log(`Readings: ${Object.keys(ALLOWANCES).join(', ')}. Memory is in MiB.`);
let rounds = 0;
for (let readings = 0; elapsed() < minutes;) {
  const pace = sleep(ROUND_MS);
  rounds++;
  for (const [step, every] of STEPS) if (rounds % every === 0) await take(step, rounds / every);
  await pace;
  if (elapsed() < (minutes * readings) / READINGS) continue;
  readings++;
  const cells = [];
  for (const { name, gauge } of watched) {
    cells.push(
      `${name} ${Object.values(await gauge.read())
        .map(format)
        .join(' ')}`,
    );
  }
  console.log(`${elapsed().toFixed(1)} min | ${cells.join(' | ')}`);
}

console.log(
  `\n${STEPS.map(([{ name }, every]) => `${name} ${Math.floor(rounds / every)}`).join(', ')}`,
);
for (const each of [proxy, tlsProxy]) {
  const metrics = await each.metrics();
  const counts = ['records_total', 'rules_reloads_total', 'connection_errors_total'];
  console.log(
    `A proxy counted: ${counts.map((name) => `${name} ${metrics.sum(name)}`).join(', ')}`,
  );
}
const steps = (await scrape(system.operatorUrl)).sumBy('result', 'operator_reconciles_total');
console.log(`The operator's steps: ${JSON.stringify(steps)}`);

const verdicts = watched.map(({ name, gauge }) => ({ name, trends: trendsOf(gauge.readings) }));
printTable('After warm-up, and at the end', [
  ['', ...Object.keys(ALLOWANCES)],
  ...verdicts.map(({ name, trends }) => [
    name,
    ...trends.map(({ early, late }) => `${format(early)} to ${format(late)}`),
  ]),
]);
const grown = verdicts.flatMap(({ name, trends }) =>
  trends.filter(({ grew }) => grew).map(({ measure }) => `${name}: ${measure}`),
);
console.log(grown.length > 0 ? `\nGrowth in ${grown.join(', ')}` : '\nNo growth');
process.exit(grown.length > 0 ? 1 : 0);
