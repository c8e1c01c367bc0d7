/** How soon each page is usable with 10,000 partitions and 1,000 owners, on a real Kafka. */
import { cpus, loadavg } from 'node:os';
import { OffsetCommit } from '@kafka-gatekeeper/wire';
import type { Page } from 'playwright-core';
import { costRule } from '../kafka/billing.ts';
import {
  auditPolicy,
  createTopics,
  startKafka,
  waitFor,
  wireClient,
  withAdmin,
} from '../src/index.ts';
import { launchBrowser, openPage, signIn } from './browser.ts';
import { ADMIN_TOKEN, ConsoleStack, sendValues } from './gateway.ts';

const [TOPICS, PARTITIONS, OWNERS, GROUPS, RUNS] = [1000, 10, 1000, 100, 5];
const GOAL_MS = 1000;

/** Each page, with the table that it waits for, a search in it and a column to sort it by. */
const PAGES: [path: string, table?: string, search?: string, column?: string][] = [
  ['/'],
  ['/quality', 'Owners', 'team-77', 'Records'],
  ['/quality?tab=records', 'Recent violations', 'team-99', 'Offset'],
  ['/owners/team-0', 'Recent violations'],
  ['/rules', 'Rules in force'],
  ['/audit', 'Topics by consumer group', 'topic-77', 'Topic'],
  ['/audit/topics/bench.topic-0'],
  ['/brokers', 'All brokers'],
  ['/brokers/1', 'Partitions', 'topic-77', 'Size'],
  ['/topics', 'All topics', 'topic-77', 'Size'],
  ['/topics/bench.topic-0', 'Partitions'],
  ['/groups', 'Groups', 'group-7', 'Total lag'],
  ['/moves/new'],
];

const kafka = await startKafka({
  config: { 'broker.session.timeout.ms': 120_000, 'log.index.size.max.bytes': 4096 },
});
const topics = Array.from({ length: TOPICS }, (_, index) => `bench.topic-${index}`);
console.error(`Creating ${TOPICS * PARTITIONS} partitions`);
await withAdmin(kafka.bootstrap, async (admin) => {
  for (let start = 0; start < TOPICS; start += 100) {
    const slice = topics
      .slice(start, start + 100)
      .map((topic) => ({ topic, numPartitions: PARTITIONS }));
    await admin.createTopics({ topics: slice, waitForLeaders: false, timeout: 120_000 });
    await createTopics(kafka.bootstrap, [`marker-${start}`]);
  }
});
using client = wireClient(kafka.bootstrap);
for (const [index, name] of topics.slice(0, GROUPS).entries()) {
  const partitions = Array.from({ length: PARTITIONS }, (_, partitionIndex) => ({
    partitionIndex,
  }));
  const commit = {
    groupId: `group-${index}`,
    generationIdOrMemberEpoch: -1,
    topics: [{ name, partitions }],
  };
  await waitFor('a commit', async () => {
    const nodeId = await client.coordinator(commit.groupId);
    const reply = await client.request(OffsetCommit, commit, { nodeId, maxVersion: 8 });
    return reply.topics[0]!.partitions[0]!.errorCode === 0;
  });
}

await using stack = new ConsoleStack(kafka.bootstrap, [
  costRule('costs', ['bench.*'], { samples: {} }),
  auditPolicy('all', { topics: ['bench.*'] }),
]);
const [auditor, proxy] = await Promise.all([stack.console(), stack.proxy({ brokerIds: [1] })]);
const records = Array.from({ length: 4 * OWNERS }, (_, index) =>
  JSON.stringify({ team: `team-${index % OWNERS}`, cost: index < OWNERS ? -1 : 1 }),
);
await sendValues(proxy.bootstrap, topics[0]!, records, { partitions: PARTITIONS });
await waitFor(
  'all owners',
  async () => (await auditor.read<{ owners: [] }>('/quality')).owners.length >= OWNERS,
);
const audited = async (): Promise<boolean> =>
  (await auditor.read<{ topics: [] }>('/audit')).topics.length >= TOPICS;
await waitFor('the audit of all topics', audited, { timeoutMs: 300_000, intervalMs: 1000 });

async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The load is a full one, from the address bar, with the assets in the browser's cache. */
async function measure(
  page: Page,
  [path, table, search, column]: (typeof PAGES)[number],
): Promise<number[]> {
  await page.goto('about:blank');
  const until = (selector: string): Promise<unknown> => page.evaluate(appears, selector);
  const rows = table ? `table[aria-label="${table}"] tbody tr` : '.card';
  const load = await timed(async () => {
    await page.goto(path, { waitUntil: 'commit' });
    await until(`main:not(:has([aria-label=Loading])) ${rows}`);
  });
  if (!search) return [load];
  const card = page.getByRole('region', { name: table, exact: true });
  const sort = await timed(async () => {
    await card.getByRole('button', { name: column, exact: true }).press('Enter');
    await until(`table[aria-label="${table}"] [aria-sort]`);
  });
  const footer = await card.locator('.card-foot').innerText();
  const found = await timed(async () => {
    await card.getByRole('searchbox').fill(search);
    await waitFor(
      'the search',
      async () => (await card.locator('.card-foot').allInnerTexts())[0] !== footer,
      { intervalMs: 5 },
    );
  });
  return [load, found, sort];
}

/** Runs in the page. Playwright's own waits poll too slowly to time with. */
async function appears(selector: string): Promise<void> {
  const deadline = performance.now() + 30_000;
  do {
    if (performance.now() > deadline) throw new Error(`${location.href} never showed ${selector}`);
    await new Promise(requestAnimationFrame);
  } while (!document.querySelector(selector));
}

await using browser = await launchBrowser();
const page = await openPage(browser, auditor.url);
await signIn(page, ADMIN_TOKEN);
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]!.toFixed(1)}. Medians of ${RUNS} runs, in ms.\n`,
);
console.log('| Page | Usable | Search | Sort |\n|---|--:|--:|--:|');
let slowest = 0;
for (const entry of PAGES) {
  const runs: number[][] = [];
  for (let run = 0; run < RUNS; run++) runs.push(await measure(page, entry));
  const medians = runs[0]!.map((_, step) =>
    Math.round(runs.map((each) => each[step]!).sort((a, b) => a - b)[RUNS >> 1]!),
  );
  slowest = Math.max(slowest, ...medians);
  console.log(`| \`${entry[0]}\` | ${[0, 1, 2].map((step) => medians[step] ?? '').join(' | ')} |`);
}
console.log(
  `\nThe slowest took ${slowest} ms, ${slowest < GOAL_MS ? 'within' : 'over'} the goal of ${GOAL_MS} ms.`,
);
if (slowest >= GOAL_MS) process.exitCode = 1;
await kafka.stop();
