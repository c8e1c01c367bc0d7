/** `make demo`. Takes the path at which to put the rule file. */
import { relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import type { PartitionList } from '@kafka-gatekeeper/ledger/view';
import { type Child, KAFKA_VERSION, startRegistry } from '../src/index.ts';
import { AVRO_TOPIC, consume, consumeWithGap, produceCharges, TOPIC } from './applications.ts';
import { avroSerializer } from './avro.ts';
import { AVRO_TEAMS, charges, JSON_TEAMS } from './charges.ts';
import { alerts, findings, type News, reloads } from './news.ts';
import { ownerTables } from './owner-table.ts';
import { Screen } from './screen.ts';
import { type Services, startDemoKafka, startGateway } from './services.ts';

// The demo only suggests installing Alertmanager, because the package installs system-wide.
const NO_ALERTS = 'To see alerts here too: apt-get install prometheus prometheus-alertmanager';

const FORMATS = { [TOPIC]: 'JSON', [AVRO_TOPIC]: 'Avro' };

const screen = new Screen();

function introduce({ proxy, consoleUrl, adminToken, registry }: Services): void {
  const rulesPath = relative('.', proxy.rulesPath);
  const entries = [
    ['Gateway', proxy.bootstrap, 'the bootstrap address for any Kafka client'],
    [
      'Rules',
      rulesPath.startsWith('..') ? proxy.rulesPath : rulesPath,
      'edit this file to watch a reload',
    ],
    ['Console', consoleUrl, `admin token: ${adminToken}`],
    ['Metrics', `${proxy.adminUrl}/metrics`, 'where the tables below come from'],
    ['Registry', registry.url, 'starting now'],
  ] as const;
  screen.say();
  for (const [name, value, note] of entries) {
    screen.say(`${name.padEnd(9)}${styleText('bold', value.padEnd(31))} ${note}`);
  }
  screen.say('\nTeams send charges in JSON and in Avro, and some are bad. Ctrl-C stops it all.\n');
}

async function every(intervalMs: number, act: () => Promise<void>): Promise<never> {
  for (;;) {
    await sleep(intervalMs);
    await act();
  }
}

function follow(source: string, news: News): Promise<never> {
  return every(500, async () => {
    for (const text of await news()) screen.event(source, text);
  });
}

/** The registry starts last, so that the JSON topic does not wait for it. */
async function produceAvro(services: Services): Promise<void> {
  const registry = await startRegistry({ port: services.registry.port });
  const serialize = await avroSerializer(registry, AVRO_TOPIC);
  screen.event('demo', `The schema registry is ready. Two teams now send Avro to ${AVRO_TOPIC}.`);
  await Promise.all([
    produceCharges(services.proxy.bootstrap, AVRO_TOPIC, charges(AVRO_TEAMS), serialize),
    failWhenEnded(registry.child),
  ]);
}

async function failWhenEnded(child: Child): Promise<never> {
  throw child.failure(`ended (${await child.exited})`);
}

async function skipSomeRecords({ proxy, consoleUrl }: Services): Promise<void> {
  // The skip waits until the audit has a complete range. Just after the start, the audit may lack
  // reports, and would call the skipped offsets unverifiable instead of skipped.
  async function isAudited(): Promise<boolean> {
    const response = await fetch(`${consoleUrl}/api/v1/audit/partitions?topic=${TOPIC}`);
    const { partitions } = (await response.json()) as PartitionList;
    const { groups } = partitions.find(({ partition }) => partition === 0)!;
    const { ranges } = groups.find(({ group }) => group === 'invoicing')!;
    return ranges.some(({ verdict }) => verdict === 'complete');
  }

  await consume(proxy.bootstrap, 'warehouse');
  const { begin, end } = await consumeWithGap(proxy.bootstrap, 'invoicing', isAudited);
  screen.event(
    'demo',
    `Moved group invoicing from offset ${begin} to ${end}. The audit should name what it never fetched.`,
  );
}

async function followAlerts({ proxy, consoleUrl }: Services): Promise<void> {
  const news = await alerts({ proxy: proxy.adminUrl, auditor: consoleUrl });
  if (news) await follow('alert', news);
  else screen.event('demo', NO_ALERTS);
}

async function demo(rulesPath: string): Promise<void> {
  screen.say(`Starting Apache Kafka ${KAFKA_VERSION} with three brokers...`);
  const upstream = await startDemoKafka();
  screen.say('Starting the gateway and the auditor...');
  const services = await startGateway(upstream, rulesPath);
  const { proxy, auditor, consoleUrl } = services;
  const reloadNews = await reloads(proxy);
  introduce(services);

  await Promise.all([
    produceCharges(proxy.bootstrap, TOPIC, charges(JSON_TEAMS), JSON.stringify),
    produceAvro(services),
    skipSomeRecords(services),
    every(1000, async () => screen.showTable(ownerTables(await proxy.metrics(), FORMATS))),
    follow('rules', reloadNews),
    follow('audit', findings(consoleUrl)),
    followAlerts(services),
    failWhenEnded(proxy),
    failWhenEnded(auditor),
  ]);
}

// Exiting is enough: the test harness's reaper process then stops the demo's child processes and
// deletes Kafka's data.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));

await demo(resolve(process.argv[2] ?? 'rules.yaml')).catch((error: Error) => {
  console.error(`\nThe demo has stopped: ${error.message}`);
  process.exit(1);
});
