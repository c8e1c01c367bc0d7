/** Monitors on topics with schemas, while the registry is away, flooded or not set. */
import { randomInt } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { retrying } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import {
  freshTopic,
  RegistryRelay,
  scratchDirectory,
  sharedBootstrap,
  sharedRegistry,
  uniqueName,
  waitFor,
  wireClient,
  withSchemaId,
  writeRules,
  type BinaryRecord,
} from '../../src/index.ts';
import { Auditor } from '../monitors/scene.ts';
import { avroCharges, chargesIn, decimalRule, type Charge } from './charges.ts';

const upstream = sharedBootstrap();
const rule = 'test/charges';
const monitors = [
  { name: 'volume', volume: { window: '2s', max: 1e6 }, per: 'owner' },
  { name: 'spend', sum: { field: 'cost', window: '2s', max: 1e6 } },
  { name: 'once', unique: { fields: ['id'], window: '1h' } },
];
const TWICE: Charge[] = [
  ['x', 'app', '1.00'],
  ['x', 'app', '1.00'],
];

const auditors: Auditor[] = [];
afterAll(() => Promise.all(auditors.map((auditor) => auditor.kill())));

async function watch(topics: string[], ...flags: string[]) {
  const rules = scratchDirectory('rules');
  writeRules(rules, [decimalRule(topics, { monitors })]);
  const own = ['--upstream', upstream, '--rules', rules, '--topic-prefix', uniqueName('monitors')];
  const auditor = await Auditor.start([...own, ...flags]);
  auditors.push(auditor);
  const all = async (topic: string) => (await auditor.api(`monitors?topic=${topic}`)).series;
  const until = (topic: string, state: string, summary = /./) =>
    waitFor(`${topic} to be ${state}`, async () =>
      (await all(topic)).find((each) => each.state === state && summary.test(each.summary)),
    );
  return { auditor, all, until };
}

async function write(topic: string, records: BinaryRecord[]): Promise<void> {
  using client = wireClient(upstream);
  const batch = buildBatch(records);
  await retrying(60_000, () => client.produce(topic, 0, batch));
}

test.concurrent('a new schema waits out an outage, other topics go on, and each record counts once', async () => {
  using relay = await RegistryRelay.start(await sharedRegistry());
  const [topic, other] = await Promise.all([
    freshTopic(upstream, 'avro'),
    freshTopic(upstream, 'json'),
  ]);
  relay.cut();
  const { auditor, all, until } = await watch([topic, other], '--schema-registry', relay.url);
  /** The sum of a series' windows, once all up to the present have closed. */
  async function total(monitor: string, owner?: string): Promise<number> {
    const now = Date.now();
    const { windows } = await waitFor(`the windows of ${monitor}`, async () => {
      const series = await auditor.series({ rule, monitor, topic, ...(owner && { owner }) });
      return series.windows.some(({ end, state }) => end > now && state !== 'unjudged') && series;
    });
    return windows.reduce((sum, { value }) => sum + (value ?? 0), 0);
  }

  relay.restore();
  await write(topic, await avroCharges(topic, [['first', 'early', '0.00']]));
  await total('spend');
  relay.hang();
  const known = await avroCharges(topic, [['a', 'web', '10.25']]);
  const newer = await avroCharges(topic, [['b', 'web', '0.50']], 2);
  // The duplicate is one across formats.
  const protobuf = await chargesIn('PROTOBUF', uniqueName('pb'), TWICE.slice(1));
  const framedJson = await chargesIn('JSON', uniqueName('json'), TWICE.slice(1));
  await write(topic, [...known, ...newer, ...protobuf, ...framedJson]);
  await until(topic, 'behind', /waits for its schema.*registry/);
  expect(new Set((await all(topic)).map(({ state }) => state))).toEqual(new Set(['behind']));

  const json = { value: Buffer.from('{"id":"x","team":"web","cost":1}') };
  await write(other, [json, json]);
  await until(other, 'failing');

  relay.restore();
  expect(await until(topic, 'failing')).toMatchObject({ monitor: 'once', owner: 'app' });
  const totals = [total('spend'), total('volume', 'web'), total('volume', 'app')];
  expect(await Promise.all(totals)).toEqual([12.75, 2, 2]);
  expect((await all(topic)).map(({ owner }) => owner)).not.toContain('billing');
});

test.concurrent('a batch of 25,000 made-up ids neither stalls a topic nor floods the registry', async () => {
  using relay = await RegistryRelay.start(await sharedRegistry());
  const topic = await freshTopic(upstream, 'poisoned');
  const madeUp = () => ({ value: withSchemaId(randomInt(1e6, 2 ** 31), '') });
  await write(topic, Array.from({ length: 25_000 }, madeUp));
  await write(topic, await avroCharges(topic, TWICE));
  const { until } = await watch([topic], '--schema-registry', relay.url);
  expect(await until(topic, 'failing')).toMatchObject({ monitor: 'once', owner: 'app' });
  expect(relay.count()).toBeLessThan(2500);
});

test.concurrent('an auditor with no registry says so, and blames no owner', async () => {
  const topic = await freshTopic(upstream, 'unread');
  await write(topic, await avroCharges(topic, TWICE));
  const { all, until } = await watch([topic]);
  await until(topic, 'behind', /--schema-registry/);
  const shown = (await all(topic)).map(({ state, owner }) => `${state} ${owner}`);
  expect(new Set(shown)).toEqual(new Set(['behind null']));
});
