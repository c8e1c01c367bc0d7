/** The faults that no single record shows, from two proxies to the owner's pager. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { InitProducerId } from '@kafka-gatekeeper/wire';
import { findMonitoringTools, startAlerting } from '../../kubernetes/monitoring.ts';
import {
  freshTopic,
  openProducer,
  sharedBootstrap,
  startProxy,
  storedRecords,
  uniqueName,
  waitFor,
  wireClient,
} from '../../src/index.ts';
import { Auditor, chargeRule, charges, send, valueOf } from './scene.ts';

const DAY = 86_400_000;
const upstream = sharedBootstrap();
const rule = 'test/charges';
const [STOPPED, HALVED, TWICE, COSTLY] = ['payments', 'search', 'finops', 'ads'];
const HEALTHY = 'search-index';
const SENDING = [HALVED, TWICE, COSTLY, HEALTHY];
const MONITORS = [
  { name: 'alive', freshness: { within: '15s' }, per: 'owner' },
  { name: 'volume', volume: { window: '1d', change: 0.3 }, per: 'owner' },
  { name: 'once', unique: { fields: ['id'], window: '24h' } },
  { name: 'usual-cost', outlier: { field: 'cost', factor: 100 }, per: 'owner' },
];

let topic, proxies, auditors, alerting, timer;
const sending: Promise<void>[] = [];
/** When the latest live batch that has been stored was sent, and the longest wait for the next. */
const live = { sentAt: 0, longestSilenceMs: 0 };
const repeated = charges(TWICE, 'repeated', 20);
const offsets: Record<string, number> = {};

/**
 * Ten days of records, placed by their timestamps. Today gets its records at its start, so the
 * verdicts are the same if the day ends during the test.
 */
function history(now) {
  const today = now - (now % DAY);
  const days = Array.from({ length: 10 }, (_, index) => index - 9);
  const records = days.flatMap((day) =>
    [STOPPED, ...SENDING].flatMap((team) => {
      const count = team === HALVED && day >= -1 ? 400 : 800;
      return charges(team, String(day), count, { timestamp: today + day * DAY });
    }),
  );
  const latest = SENDING.flatMap((team) => charges(team, 'latest', 1));
  return [...records, ...latest];
}

async function sendLive(round) {
  const sentAt = Date.now();
  const records = SENDING.flatMap((team) => charges(team, `live ${round}`, 1));
  await send(proxies[round % 2].bootstrap, topic, records, { partition: 1 });
  live.longestSilenceMs = Math.max(live.longestSilenceMs, Date.now() - (live.sentAt || sentAt));
  live.sentAt = Math.max(live.sentAt, sentAt);
}

/**
 * If the machine stalls this test's sender, its owners really are silent, and are rightly paged.
 * The auditor may date a record up to 5 of the 15 seconds early.
 */
function isForStalledSender({ monitor, owner }) {
  return monitor === 'alive' && SENDING.includes(owner) && live.longestSilenceMs > 10_000;
}

beforeAll(async () => {
  topic = await freshTopic(upstream, 'charges', { partitions: 2 });
  const prefix = ['--topic-prefix', uniqueName('monitors')];
  const rules = [chargeRule('charges', [topic], MONITORS, { action: 'Quarantine' })];
  const args = [...prefix, '--publish-quality'];
  proxies = await Promise.all([0, 1].map(() => startProxy({ upstream, rules, args })));

  const past = history(Date.now());
  for (let at = 0; at < past.length; at += 2000) {
    const partition = (at / 2000) % 2;
    await send(proxies[partition].bootstrap, topic, past.slice(at, at + 2000), { partition });
  }
  await sendLive(0);
  let round = 1;
  timer = setInterval(() => sending.push(sendLive(round++)), 2000);
  const flags = ['--upstream', upstream, '--rules', proxies[0].rulesPath, ...prefix];
  auditors = await Promise.all([0, 1].map(() => Auditor.start(flags)));
  if (!findMonitoringTools()) return;
  const targets = auditors.map(({ address }) => address);
  alerting = await startAlerting({
    scrapeConfigs: [{ job_name: 'kafka-gatekeeper', static_configs: [{ targets }] }],
  });
});
afterAll(async () => {
  clearInterval(timer);
  await Promise.allSettled(sending);
  const children = [...(proxies ?? []), ...(auditors ?? [])];
  await Promise.all([...children.map((child) => child.kill()), alerting?.stop()]);
});

async function failing(auditor) {
  const samples = (await auditor.metrics()).select('monitor_failing').filter(({ value }) => value);
  return samples.map(({ labels }) => `${labels.monitor} ${labels.owner}`).sort();
}

/** Records that would be duplicates or outliers of a healthy owner, if they counted. */
async function sendWhatDoesNotCount() {
  const [first, second] = proxies.map(({ bootstrap }) => bootstrap);
  const [original] = charges(HEALTHY, 'latest', 1);

  await using producer = await openProducer('kafkajs', { bootstrap: first, mode: 'transactional' });
  await producer.begin();
  await producer.deliver(topic, [String(valueOf({ ...original!, cost: 9e6 }))]);
  await producer.abort();

  using client = wireClient(first);
  const { producerId, producerEpoch } = await waitFor('a producer id', async () => {
    const answer = await client.request(InitProducerId, { transactionalId: null });
    return answer.errorCode === 0 && answer;
  });
  const retried = charges(HEALTHY, 'retried', 5);
  const idempotent = { producerId, producerEpoch, baseSequence: 0 };
  const offset = await send(first, topic, retried, idempotent);
  expect(await send(second, topic, retried, idempotent)).toBe(offset);

  await send(second, topic, [{ ...original!, cost: -9e6 }]);
  const stored = await storedRecords(upstream, topic);
  expect(stored.filter(({ aborted }) => aborted)).toHaveLength(1);
  expect(stored.at(-1)!.headers.join()).toContain('Quarantine');
}

const FAULTS = [`alive ${STOPPED}`, `once ${TWICE}`, `usual-cost ${COSTLY}`, `volume ${HALVED}`];

test('each planted fault fails for its owner and no other, on both replicas', async () => {
  // These come before the faults in the same partition, so they have been read when those show.
  await sendWhatDoesNotCount();
  offsets.first = await send(proxies[0].bootstrap, topic, repeated);
  offsets.second = await send(proxies[1].bootstrap, topic, repeated);
  const costly = charges(COSTLY, 'costly', 1, { cost: 2000 });
  offsets.costly = await send(proxies[0].bootstrap, topic, costly);

  for (const auditor of auditors) await expect.poll(() => failing(auditor)).toEqual(FAULTS);
});

test('metrics give a value of a field only as a ratio', async () => {
  const metrics = await auditors[0].metrics();
  const labels = { monitor: 'usual-cost', owner: COSTLY };
  expect(metrics.sum('monitor_expected', labels)).toBeCloseTo(100);
  expect(metrics.sum('monitor_seen', labels)).toBeGreaterThan(800);
  expect(metrics.sum('monitor_seen', labels)).toBeLessThan(1200);
});

test('each owner is paged with what was expected and what was seen', async ({ skip }) => {
  skip(!alerting, 'Prometheus and Alertmanager are not on PATH');
  const pages = () =>
    alerting.notifications.filter(
      ({ labels }) => labels.alertname.includes('Monitor') && !isForStalledSender(labels),
    );
  const latest = () =>
    Object.fromEntries(
      pages().map(({ receiver, labels, annotations }) => [
        `${receiver}: ${labels.monitor} ${labels.owner}`,
        annotations.description,
      ]),
    );
  const matching = (pattern) => expect.stringMatching(new RegExp(pattern));

  await expect.poll(latest).toEqual({
    [`payments: alive ${STOPPED}`]: matching('^Expected a record every 15s, and saw none for '),
    [`search: volume ${HALVED}`]: matching(
      '^Expected [56]\\d\\d to \\d+ records in the window, and saw 4\\d\\d\\.',
    ),
    [`finops: once ${TWICE}`]: matching(
      `^Expected no key to come again, and saw 20 that did. See offsets ${offsets.second} to ${offsets.second + 19} of partition 0. A key first came at offset ${offsets.first} of partition 0`,
    ),
    [`fallback: usual-cost ${COSTLY}`]: matching(
      `^Expected at most 100 times the usual high value, and saw (9\\d\\d|1\\d{3}) times. See offset ${offsets.costly} of partition 0\\.$`,
    ),
  });
});

describe('with two replicas', () => {
  let reader, other;
  beforeAll(async () => {
    const topicsOf = async (auditor) => (await auditor.metrics()).sum('monitor_topics');
    [reader, other] = await waitFor('exactly one reader', async () => {
      const counts = await Promise.all(auditors.map(topicsOf));
      return counts[0] + counts[1] === 1 && (counts[0] ? auditors : auditors.toReversed());
    });
  });

  test('the one that does not read the topic draws it, and takes an acknowledgement', async () => {
    await other.api('monitors/acknowledge-gone', { rule, monitor: 'alive', topic, owner: STOPPED });
    for (const auditor of auditors)
      await expect.poll(() => failing(auditor)).toEqual(FAULTS.slice(1));

    const halved = { rule, monitor: 'volume', topic, owner: HALVED };
    await expect
      .poll(async () => (await other.series(halved)).windows)
      .toContainEqual(expect.objectContaining({ value: 400, state: 'failing' }));
  });

  test('the other takes over, with the keys and the acknowledgement', async () => {
    await reader.stop();
    await send(proxies[0].bootstrap, topic, charges(COSTLY, 'latest', 1));

    await expect.poll(() => failing(other)).toEqual([`once ${COSTLY}`, ...FAULTS.slice(1)]);
    const { seen } = await other.series({ rule, monitor: 'once', topic, owner: TWICE });
    expect(seen.value).toBe(repeated.length);
  });
});
