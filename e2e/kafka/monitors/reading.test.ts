/** Each committed record counts exactly once, whatever happens to its topic or to the auditor. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { leadersOf, retrying } from '@kafka-gatekeeper/kafka';
import { DeleteRecords } from '@kafka-gatekeeper/wire';
import { startingPoint } from '../../../auditor/src/monitors/reading/starting-point.ts';
import {
  createTopics,
  freshTopic,
  moveLeader,
  openProducer,
  scratchDirectory,
  sharedBootstrap,
  uniqueName,
  waitFor,
  wireClient,
  withAdmin,
  writeRules,
} from '../../src/index.ts';
import { Auditor, chargeRule, charges, send, valueOf } from './scene.ts';

const upstream = sharedBootstrap();
const [family, prefix] = [uniqueName('read'), uniqueName('monitors')];
const rulesPath = scratchDirectory('rules');
const flags = ['--upstream', upstream, '--rules', rulesPath, '--topic-prefix', prefix];
const rule = 'test/charges';
const MONITORS = [
  { name: 'volume', volume: { window: '2s', max: 1e6 } },
  { name: 'once', unique: { fields: ['id'], window: '1h' } },
];

let auditor: Auditor;

beforeAll(async () => {
  writeRules(rulesPath, [chargeRule('charges', [`${family}.*`], undefined!)]);
  auditor = await Auditor.start(flags);
});
afterAll(() => auditor?.kill());

const volumeOf = (topic) => auditor.series({ rule, monitor: 'volume', topic });

/** Resolves once every window up to the present has closed, and any outage is over. */
async function closedWindows(topic) {
  const now = Date.now();
  const { windows } = await waitFor(`the windows of ${topic}`, async () => {
    const series = await volumeOf(topic);
    return series.windows.some(({ end, state }) => end > now && state !== 'unjudged') && series;
  });
  return windows;
}

const recordsIn = (windows) => windows.reduce((sum, { value }) => sum + (value ?? 0), 0);
const counted = async (topic) => recordsIn(await closedWindows(topic));

/**
 * The records that are counted for what `write` sends. A partition that is slow to get its leader
 * is an outage, whose windows rightly have no total, so then other records are sent.
 */
async function countedOf(topic, write: (name: string) => Promise<unknown>) {
  for (;;) {
    const from = Date.now();
    await write(String(from));
    const windows = (await closedWindows(topic)).filter(({ end }) => end > from);
    if (windows.every(({ value }) => value !== null)) return recordsIn(windows);
  }
}

async function monitoredTopic(name, options = {}) {
  const topic = `${family}.${name}`;
  await createTopics(upstream, [topic], options);
  expect(await counted(topic)).toBe(0);
  return topic;
}

test('nothing starts until a reload brings a monitor', async () => {
  const ours = async () =>
    (await withAdmin(upstream, (admin) => admin.listTopics())).includes(`${prefix}.monitors`);
  expect((await auditor.metrics()).select('monitor_state')).toEqual([]);
  expect(await ours()).toBe(false);

  writeRules(rulesPath, [chargeRule('charges', [`${family}.*`], MONITORS)]);
  await expect.poll(() => volumeOf(`${family}.*`)).toMatchObject({ state: 'waiting' });
  expect(await ours()).toBe(true);
});

describe.concurrent('a new topic', () => {
  test('is read in every compression', async () => {
    const topic = await monitoredTopic('codecs');
    for (const compression of ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const)
      await send(upstream, topic, charges('search', compression, 10), { compression });
    expect(await counted(topic)).toBe(50);
  });

  test('counts a transaction only once it commits, and judges nothing meanwhile', async () => {
    const [topic, clock] = await Promise.all(
      ['transactions', 'clock'].map((name) => monitoredTopic(name)),
    );
    const values = charges('search', 'a', 7).map((charge) => String(valueOf(charge)));
    await using producer = await openProducer('kafkajs', {
      bootstrap: upstream,
      mode: 'transactional',
    });
    await producer.begin();
    await producer.deliver(topic, values);
    await producer.abort();
    await producer.begin();
    await producer.deliver(topic, values);
    const openedBy = Date.now();
    await send(upstream, topic, charges('search', 'behind it', 3));

    // Another topic shows that the monitors' time has moved on.
    await counted(clock);
    const judged = (await volumeOf(topic)).windows.filter(({ state }) => state !== 'unjudged');
    expect(judged.at(-1)!.end).toBeLessThanOrEqual(openedBy);
    await producer.commit();
    expect(await counted(topic)).toBe(10);
  });

  test('is followed to new partitions and new leaders', async () => {
    const topic = await monitoredTopic('moving', { replicas: [[1, 2]] });
    await send(upstream, topic, charges('search', 'a', 5));
    expect(await counted(topic)).toBe(5);
    using client = wireClient(upstream);
    await moveLeader(client, topic, 0, 2);
    await withAdmin(upstream, (admin) =>
      admin.createPartitions({ topicPartitions: [{ topic, count: 2 }] }),
    );
    expect(await counted(topic)).toBe(5);

    const toBoth = async (name) => {
      await send(upstream, topic, charges('search', `b ${name}`, 5));
      await send(upstream, topic, charges('search', `c ${name}`, 5), { partition: 1 });
    };
    expect(await countedOf(topic, toBoth)).toBe(10);
  });

  test('gives its whole past although its first record is of the present', async () => {
    const [topic, day] = [await freshTopic(upstream, 'loaded'), 86_400_000];
    await send(upstream, topic, charges('search', 'new', 1));
    await send(upstream, topic, charges('search', 'old', 1, { timestamp: Date.now() - day }));
    using client = wireClient(upstream);
    const now = { time: Date.now(), offsets: [2] };
    const start = await retrying(60_000, async () =>
      startingPoint(client, await leadersOf(client, topic), now, 2 * day),
    );
    expect(start).toEqual({ time: now.time - 2 * day, offsets: [0] });
  });

  test('is over budget in an auditor that has no room for its keys', async ({
    expect,
    onTestFinished,
  }) => {
    const topic = await freshTopic(upstream, 'crowded');
    for (let batch = 0; batch < 10; batch++)
      await send(upstream, topic, charges('search', String(batch), 10_000));
    const rules = scratchDirectory('rules');
    writeRules(rules, [chargeRule('charges', [topic], MONITORS)]);
    const own = ['--rules', rules, '--topic-prefix', uniqueName('monitors')];
    const small = await Auditor.start(['--upstream', upstream, ...own, '--monitor-memory', '1']);
    onTestFinished(() => void small.kill());

    await expect
      .poll(async () => (await small.metrics()).sumBy('state', 'monitor_state', { kind: 'unique' }))
      .toEqual({ 'over budget': 1 });
    expect((await small.metrics()).sum('monitor_memory_bytes')).toBeLessThanOrEqual(2 ** 20);
  });

  test('starts afresh when it is deleted and created again', async ({ expect }) => {
    const topic = await monitoredTopic('reborn');
    await send(upstream, topic, charges('search', 'a', 9));
    expect(await counted(topic)).toBe(9);
    await withAdmin(upstream, (admin) => admin.deleteTopics({ topics: [topic] }));
    using client = wireClient(upstream);
    await waitFor(
      'the deletion',
      async () => (await client.metadata([topic])).topics[0]!.errorCode,
    );
    await createTopics(upstream, [topic]);

    await expect.poll(() => counted(topic)).toBe(0);
    await send(upstream, topic, charges('search', 'a', 4));
    expect(await counted(topic)).toBe(4);
  });
});

test('a monitor that is added later learns from the past, and no other counts twice', async () => {
  const topic = await monitoredTopic('late');
  await send(upstream, topic, charges('search', 'usual', 2000));
  expect(await counted(topic)).toBe(2000);

  const outlier = { name: 'usual', outlier: { field: 'cost', factor: 100 } };
  const usual = (owner = {}) => auditor.series({ rule, monitor: 'usual', topic, ...owner });
  writeRules(rulesPath, [chargeRule('charges', [`${family}.*`], [...MONITORS, outlier])]);
  await expect.poll(usual).toMatchObject({ state: 'ok' });

  await send(upstream, topic, charges('search', 'usual', 1, { cost: 9000 }));
  expect(await counted(topic)).toBe(2001);
  await expect.poll(() => usual({ owner: 'search' })).toMatchObject({ state: 'failing' });
  await expect
    .poll(() => auditor.series({ rule, monitor: 'once', topic, owner: 'search' }))
    .toMatchObject({ state: 'failing', seen: { value: 1 } });
});

test('a crash in mid-window neither counts twice nor forgets, and retention is passed', async () => {
  const [topic, trimmed] = await Promise.all(['crash', 'trimmed'].map((it) => monitoredTopic(it)));
  const before = charges('search', 'before', 11);
  await send(upstream, topic, before);
  expect(await counted(topic)).toBe(11);
  await send(upstream, topic, charges('search', 'last', 2));
  await auditor.kill();

  await send(upstream, topic, [...charges('search', 'meanwhile', 5), before[3]!]);
  await send(upstream, trimmed, charges('search', 'lost', 6));
  using client = wireClient(upstream);
  const topics = [{ name: trimmed, partitions: [{ partitionIndex: 0, offset: 6n }] }];
  await client.atLeader(trimmed, 0, (nodeId) =>
    client.request(DeleteRecords, { topics, timeoutMs: 30_000 }, { nodeId }),
  );
  auditor = await Auditor.start(flags);

  expect(await counted(topic)).toBe(19);
  await expect
    .poll(() => auditor.series({ rule, monitor: 'once', topic, owner: 'search' }))
    .toMatchObject({
      state: 'failing',
      seen: { value: 1 },
      offsets: [{ partition: 0, begin: 18, end: 19, first: { partition: 0, offset: 3 } }],
    });
  expect(await auditor.waitForLog(/the monitors skip records/)).toMatchObject({ from: 0, to: 6 });
  expect(await counted(trimmed)).toBe(0);
  await send(upstream, trimmed, charges('search', 'later', 3));
  expect(await counted(trimmed)).toBe(3);
});
