/** main.ts [--chart FILE.svg] [--against OTHER/kafka-gatekeeper.js] [SCENARIO,...] */
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { KAFKA_VERSION, startKafka } from '../src/index.ts';
import { againstBuild } from './against-build.ts';
import { barChart } from './chart.ts';
import { haproxyVersion } from './contenders/haproxy.ts';
import { formats } from './formats.ts';
import { BILLING } from './load/datasets.ts';
import { fairness, latency, memory } from './responsiveness.ts';
import { ScenarioSetup, type Scenarios } from './scenario-setup.ts';
import {
  actions,
  codecs,
  fetch,
  headline,
  large,
  manyRules,
  single,
  small,
  tls,
} from './throughput.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { chart: { type: 'string' }, against: { type: 'string' } },
});

const AGAINST_PEERS: Scenarios = {
  async headline(setup) {
    const rates = await headline(setup);
    if (values.chart)
      writeFileSync(
        values.chart,
        barChart(`MB per CPU-second: ${BILLING.name} in 16 kB batches`, rates),
      );
  },
  small,
  large,
  single,
  codecs,
  formats,
  fetch,
  actions,
  tls,
  'many-rules': manyRules,
  latency,
  memory,
  fairness,
};

const SCENARIOS = values.against ? againstBuild(values.against) : AGAINST_PEERS;

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const chosen =
  positionals.length > 0
    ? positionals.flatMap((names) => names.split(','))
    : Object.keys(SCENARIOS);
const unknown = chosen.find((name) => !Object.hasOwn(SCENARIOS, name));
if (unknown !== undefined)
  refuse(`There is no scenario "${unknown}". Choose from ${Object.keys(SCENARIOS).join(', ')}.`);
if (process.platform !== 'linux')
  refuse('The benchmark reads CPU time from /proc, so it needs Linux.');

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, load average ${loadavg()[0]!.toFixed(1)}`,
);
console.log(
  `Node.js ${process.versions.node}, Kafka ${KAFKA_VERSION}, HAProxy ${await haproxyVersion()}`,
);
const kafka = await startKafka({
  config: {
    'log.retention.check.interval.ms': 1000,
    'log.initial.task.delay.ms': 0,
    // The default of 50 drops connections when 2,000 arrive together.
    'socket.listen.backlog.size': 4096,
    'message.max.bytes': 16 << 20,
  },
});
for (const name of chosen) {
  await using setup = new ScenarioSetup(kafka.bootstrap);
  await SCENARIOS[name]!(setup).catch((error: unknown) => {
    console.error(`Scenario ${name} failed:`, error);
    process.exitCode = 1;
  });
}
await kafka.stop();
process.exit();
