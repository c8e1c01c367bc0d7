import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { batch, onPartitions, Tapped, type TappedClient } from './tapped.ts';

test('requests for what cannot exist are ignored', () => {
  const tap = new Tapped({ topics: ['*'] });
  const client = tap.connect();
  client.heartbeat('billing', 'm');
  client.lookUp('billing', { [-1]: -1 });
  client.ask({ [-1]: 0, 0: -5 })();
  client.ask({ 9: 0 })({ 9: { errorCode: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION } });
  for (const topic of ['#orders', '', 'x'.repeat(250), 'absent']) {
    client.topic = { topic, topicId: '' };
    client.lookUp('billing', { 0: -1 });
  }
  client.topic = { topic: '', topicId: 'no-such-id' };
  client.ask({ 0: 0 });
  const { traffic, flush } = tap.flush();
  expect(traffic).toEqual([]);
  expect([flush.blind, flush.dropped]).toEqual([undefined, undefined]);
});

test('a huge offset is reported as the largest that JSON holds exactly', () => {
  const tap = new Tapped();
  tap.connect().commit('billing', '', { 0: 2n ** 63n - 1n });
  expect(tap.flush().positions).toMatchObject([{ offset: Number.MAX_SAFE_INTEGER }]);
});

test('long client ids are shortened, and stay apart', () => {
  const tap = new Tapped();
  for (const last of 'ab') tap.connect('x'.repeat(30_000) + last).read(0, 1);
  const ids = tap.flush().streams.map(({ id }) => id);
  expect(ids.map((id) => id.length)).toEqual([256, 256]);
  expect(ids[0]).not.toBe(ids[1]);
});

test('a lag exporter causes no report, and takes bounded memory', () => {
  const tap = new Tapped({ limits: { heldPerConnection: 500 } });
  const exporter = tap.connect();
  for (let group = 0; group < 1000; group++) exporter.lookUp(`group-${group}`, onPartitions(20, 5));
  expect(tap.core.entries).toMatchObject({ used: 0, dropped: 0 });
  expect(tap.core.entries.held).toBeLessThanOrEqual(500);
  expect(tap.flush()).toMatchObject({ traffic: [], dropped: [] });
  exporter.connection.close();
  tap.flush();
  expect(tap.core.entries.held).toBe(0);
});

test('a member whose lookup had to make way is named as dropped', () => {
  const tap = new Tapped({ limits: { heldPerConnection: 10 } });
  const client = tap.connect();
  client.lookUp('billing', onPartitions(20, 5));
  client.heartbeat('billing', 'm');
  expect(tap.flush().dropped).toEqual(['app']);
});

test.each<[string, (client: TappedClient, step: number) => void]>([
  ['groups', (client, step) => client.commit(`group-${step}`, '', { 0: 1 })],
  ['partitions', (client, step) => client.ask({ [step]: 0 })()],
  ['seeks', (client, step) => client.ask({ 0: step * 10 })()],
  ['scattered batches', (client, step) => client.produce(step * 2, step * 2 + 1)],
])('endless %s on many connections cloud only their own client', (_, flood) => {
  const tap = new Tapped({ limits: { perConnection: 200, perProxy: 500 } });
  for (let connection = 0; connection < 10; connection++) {
    const flooder = tap.connect('flooder');
    for (let step = 0; step < 300; step++) flood(flooder, step);
  }
  expect(tap.core.entries.used).toBeLessThanOrEqual(500);
  const client = tap.connect();
  client.ask(onPartitions(10, 0))({ 0: batch(0, 10) });
  client.commit('billing', 'm', { 0: 10 });
  client.produce(0, 10);
  const { streams, positions, produced, dropped, flush } = tap.flush();
  expect(streams.filter(({ id }) => id === 'app')).toHaveLength(10);
  expect(positions.filter(({ id }) => id === 'app')).toHaveLength(1);
  expect(produced.filter(({ id }) => id === 'app')).toHaveLength(1);
  expect([dropped, flush.blind]).toEqual([['flooder'], undefined]);
  expect(tap.core.entries.dropped).toBeGreaterThan(0);
});

test('hashes and members give way without costing a stream or a position', () => {
  const tap = new Tapped({ limits: { perConnection: 40, perProxy: 40 } });
  const [producer, client] = [tap.connect('producer'), tap.connect()];
  for (let step = 0; step < 100; step++) producer.produce(step * 2, step * 2 + 1);
  for (let step = 0; step < 100; step++) client.heartbeat(`group-${step}`, 'm');
  expect(tap.core.entries.extras).toBeLessThanOrEqual(20);
  client.lookUp('billing', onPartitions(10, 0));
  client.ask(onPartitions(10, 0))();
  client.commit('billing', 'm', onPartitions(10, 5));
  const { streams, positions, dropped } = tap.flush();
  expect([streams.length, positions.length, dropped]).toEqual([10, 20, ['producer']]);
  expect(new Set(positions.map(({ member }) => member))).toEqual(new Set(['m']));
});

test('a stream that follows an unrecorded one is midstream', () => {
  const tap = new Tapped({ limits: { perConnection: 3 } });
  const client = tap.connect();
  for (const begin of [0, 20, 40]) client.read(begin, begin + 10);
  expect(tap.flush()).toMatchObject({ streams: [{ end: 10 }, { end: 30 }], dropped: ['app'] });
  client.read(30, 35);
  expect(tap.flush()).toMatchObject({
    streams: [{ end: 30 }, { begin: 30, midstream: true }],
    dropped: [],
  });
});

test('steady traffic loses nothing however long a flush has to wait', () => {
  const tap = new Tapped({ limits: { perConnection: 40 }, grid: 10 });
  const [producer, consumer] = [tap.connect(), tap.connect()];
  for (let offset = 0; offset < 10_000; offset += 10) {
    producer.produce(offset, offset + 10);
    consumer.read(offset, offset + 10);
    consumer.commit('billing', 'm', { 0: offset + 10 });
  }
  const { produced, streams, positions, dropped } = tap.flush();
  const counted = (runs) =>
    runs.flatMap((run) => run.parts).reduce((sum, part) => sum + part[1], 0);
  expect([counted(produced), counted(streams.flatMap((it) => it.runs))]).toEqual([10_000, 10_000]);
  expect([positions.at(-1).offset, dropped]).toEqual([10_000, []]);
});

test('too many dropped clients to name make the flush blind', () => {
  const tap = new Tapped();
  for (let client = 0; client < 3000; client++)
    tap.connect().connection.missed(`${client}`.padEnd(200));
  expect(tap.flush()).toMatchObject({ flush: { blind: true }, dropped: [] });
});

test('a large flush is spread over reports of bounded size, each in its own report partition', () => {
  const tap = new Tapped({ grid: 1 });
  const odd = Array.from({ length: 2500 }, (_, at) => 2 * at + 1);
  tap.connect().ask(onPartitions(5000, 0))({ 0: batch(0, 5000) }, odd);
  const { texts, traffic, streams } = tap.flush(3);
  expect(Math.max(...texts.map((text) => text.length))).toBeLessThan(200_000);
  expect(new Set(streams.map(({ partition }) => partition)).size).toBe(5000);
  expect(streams.flatMap(({ runs = [] }) => runs)).toHaveLength(5000);
  expect(streams.flatMap(({ withheld = [] }) => withheld.map(([begin]) => begin))).toEqual(odd);
  for (const { guid, partitions } of traffic) {
    const homes = partitions.map((it) => reportPartition(reportKey(it.topic, it.partition), 3));
    expect(new Set(homes)).toEqual(new Set([Number(guid.split(':')[1])]));
  }
});
