/**
 * The scenarios that set this build beside another one. A change of a few percent is far below the
 * noise of one sample, and two processes of one build differ too, as V8 optimises each in its own
 * way. So several proxies of each build take many short turns, and each one is shown.
 */
import { startGateway } from './contenders/gateway.ts';
import { BILLING, SMALL } from './load/datasets.ts';
import type { Dataset } from './load/datasets.ts';
import { produceLoad } from './load/produce.ts';
import { median, printTable, runChecked, warmUp } from './measure.ts';
import type { Case } from './measure.ts';
import { compareLatency, peakMemory } from './responsiveness.ts';
import { policyFor, ruleFor } from './scenario-setup.ts';
import type { Scenarios, ScenarioSetup } from './scenario-setup.ts';

const PROXIES_PER_BUILD = 5;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 30);
const SAMPLE_SECONDS = 0.3;

interface Build {
  readonly label: string;
  /** Undefined for this build. */
  readonly command?: string;
}

/** The work of one proxy over all rounds. */
interface Totals {
  readonly build: Build;
  readonly proxy: Case;
  bytes: number;
  cpuSeconds: number;
}

export function againstBuild(command: string): Scenarios {
  const builds = [{ label: 'The other build', command }, { label: 'This build' }];
  return {
    headline: (setup) => throughput(setup, builds, BILLING, false),
    audited: (setup) => throughput(setup, builds, BILLING, true),
    small: (setup) => throughput(setup, builds, SMALL, false),
    latency: (setup) => latency(setup, builds),
    memory: (setup) => memory(setup, builds),
  };
}

/** Each build several times, with neither always ahead of the other. */
function inTurns(builds: readonly Build[]): Build[] {
  const turns = Array.from({ length: PROXIES_PER_BUILD }, (_, turn) =>
    turn % 2 === 0 ? builds : builds.toReversed(),
  );
  return turns.flat();
}

async function throughput(
  setup: ScenarioSetup,
  builds: readonly Build[],
  dataset: Dataset,
  audited: boolean,
): Promise<void> {
  const topic = await setup.topic();
  const load = produceLoad(topic, dataset);
  const resources = [ruleFor(topic, dataset.spec)];
  if (audited) resources.push(policyFor(topic));
  const all: Totals[] = [];
  for (const build of inTurns(builds)) {
    const contender = await setup.start(startGateway, resources, { command: build.command });
    all.push({ build, proxy: { label: build.label, contender, load }, bytes: 0, cpuSeconds: 0 });
  }
  await warmUp(all.map(({ proxy }) => proxy));
  for (let round = 0; round < ROUNDS; round++) {
    for (const totals of all) {
      const { bytes, cpuSeconds } = await runChecked(totals.proxy, SAMPLE_SECONDS);
      totals.bytes += bytes;
      totals.cpuSeconds += cpuSeconds;
    }
  }

  const rates = builds.map((build) => all.filter((each) => each.build === build).map(rateOf));
  printTable(`Validating ${dataset.name}${audited ? ', with audit' : ''}, 16 kB batches`, [
    ['MB per CPU-second', 'Each proxy', 'Mean', 'Against the other build'],
    ...builds.map(({ label }, index) => {
      const own = rates[index]!;
      const ratio = mean(own) / mean(rates[0]!);
      return [label, rounded(own), mean(own).toFixed(0), ratio.toFixed(2)];
    }),
  ]);
}

async function latency(setup: ScenarioSetup, builds: readonly Build[]): Promise<void> {
  const topic = await setup.topic();
  const contenders = [];
  for (const { label, command } of inTurns(builds)) {
    const contender = await setup.start(startGateway, [ruleFor(topic)], { command });
    contenders.push({ label, contender });
  }
  await compareLatency(setup, topic, contenders);
}

async function memory(setup: ScenarioSetup, builds: readonly Build[]): Promise<void> {
  const peaks = new Map(builds.map((build) => [build, [] as number[]]));
  for (const build of inTurns(builds)) {
    peaks.get(build)!.push(await peakMemory(setup, 2000, build.command));
  }
  printTable('Memory while 2,000 connections produce 16 kB batches under a rule', [
    ['Peak resident MiB', 'Each proxy', 'Median'],
    ...[...peaks].map(([{ label }, each]) => [label, rounded(each), median(each).toFixed(0)]),
  ]);
}

function rateOf({ bytes, cpuSeconds }: Totals): number {
  return bytes / 1e6 / cpuSeconds;
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function rounded(values: readonly number[]): string {
  return values.map((value) => value.toFixed(0)).join(', ');
}
