import { expect, onTestFinished, test } from 'vitest';
import {
  encodeResponse,
  Fetch,
  Metadata,
  Produce,
  readRecords,
  readRequestHeader,
} from '@kafka-gatekeeper/wire';
import { peakResidentMiB } from '../../bench/contenders/contender.ts';
import { waitFor } from '../../src/index.ts';
import { bad, good } from '../billing.ts';
import { proxyToFakeBroker } from './fake-broker.ts';
import { batchOf, frameOf, produceFrame, RawClient } from './raw-client.ts';
import { results, scene } from './setup.ts';

const MIB = 1 << 20;
const aboutOneMib = (id) =>
  JSON.stringify({ id, team: 'search', cost: 1, note: 'x'.repeat(1_000_000) });

/** How much the proxy has read in one direction, once that has stopped growing. */
async function bytesAtStandstill(proxy, direction) {
  const seen = [];
  // The counter moves once a second, so three equal readings span at least one update.
  return waitFor(
    'the proxy to stop reading',
    async () => {
      seen.push((await proxy.metrics()).sum('relayed_bytes_total', { direction }));
      return seen.at(-1) > MIB && seen.at(-1) === seen.at(-3) && seen.at(-1);
    },
    { intervalMs: 700 },
  );
}

test('when the client stops reading, so does the proxy, and nothing is lost or reordered', async () => {
  const { topic, proxy, client } = await scene();
  for (let id = 0; id < 4; id++) await client.produce(topic, batchOf([aboutOneMib(id)]));
  const { topicId } = (await client.call(Metadata, 12, { topics: [{ name: topic }] })).topics[0];
  const offsets = Array.from({ length: 200 }, (_, index) => index % 4);
  // The proxy streams v12, and collects v17 to look for addresses.
  const versionOf = (index) => (index % 3 ? 17 : 12);
  await client.send(
    ...offsets.map((offset, index) => {
      const partitions = [{ partition: 0, fetchOffset: BigInt(offset), partitionMaxBytes: 1 }];
      return frameOf(Fetch, versionOf(index), { topics: [{ topic, topicId, partitions }] });
    }),
  );

  expect(await bytesAtStandstill(proxy, 'response')).toBeLessThan(64 * MIB);
  for (const [index, offset] of offsets.entries()) {
    const { responses } = await client.receive(Fetch, versionOf(index));
    const [record] = readRecords(responses[0].partitions[0].records);
    expect(record.value.toString() === aboutOneMib(offset)).toBe(true);
  }
});

test('when the broker stops reading, so does the proxy, and nothing is lost or reordered', async () => {
  const gate = Promise.withResolvers();
  const received = [];
  const proxy = await proxyToFakeBroker(async (frame, peer) => {
    await gate.promise;
    const header = readRequestHeader(frame, Produce);
    const [{ name, partitionData }] = Produce.request.decode(
      frame.subarray(header.bodyStart),
      12,
    ).topicData;
    const [{ value }] = readRecords(partitionData[0].records);
    received.push(value.toString() === aboutOneMib(received.length));
    await peer.send(
      encodeResponse(Produce, header, { responses: [{ name, partitionResponses: [{}] }] }),
    );
  });
  using client = await RawClient.connect(proxy.brokerPort(1));
  for (let id = 0; id < 200; id++) {
    void client.send(produceFrame(id % 2 ? 'costs' : 'unchecked', batchOf([aboutOneMib(id)])));
  }

  expect(await bytesAtStandstill(proxy, 'request')).toBeLessThan(64 * MIB);
  gate.resolve();
  for (let id = 0; id < 200; id++) await client.acknowledgement();
  expect(received).toEqual(Array(200).fill(true));
  expect(await results(proxy)).toEqual({ valid: 100 });
});

test("another client's requests and the probes are served in the middle of a huge batch", async () => {
  const costly = { name: 'costly', rule: 'note.split("").all(letter, letter != "#")' };
  const fields = [{ name: 'note', type: 'string' }];
  const forwarded = Promise.withResolvers();
  const proxy = await proxyToFakeBroker(async () => forwarded.resolve(true));
  const metadata = { name: 'costly' };
  const spec = { topics: ['costs'], fields, checks: [costly] };
  await proxy.setRules([
    { apiVersion: 'kafka-gatekeeper.io/v1alpha1', kind: 'GatekeeperRule', metadata, spec },
  ]);
  using hog = await RawClient.connect(proxy.brokerPort(1));
  using other = await RawClient.connect(proxy.brokerPort(1));

  // It fits one read, so whatever is answered before it is forwarded was answered during its check.
  const frame = produceFrame(
    'costs',
    batchOf(Array(200_000).fill(good(1)), { compression: 'zstd' }),
  );
  expect(frame.length).toBeLessThan(MIB);
  await hog.send(frame);
  let rounds = 0;
  while (
    !(await Promise.race([forwarded.promise, other.call(Metadata, 12, {}).then(() => false)]))
  ) {
    expect((await fetch(`${proxy.adminUrl}/healthz`)).status).toBe(200);
    rounds++;
  }
  expect(rounds).toBeGreaterThanOrEqual(5);
});

test('200 clients that announce the largest frame and trickle cost little, and others are served', async () => {
  // No trickler may be cut before the end, however busy the machine.
  const { topic, proxy, client, connect } = await scene({ args: ['--frame-timeout', '10m'] });
  const start = produceFrame(topic, batchOf([good(1)])).subarray(0, 60);
  start.writeInt32BE(100 * MIB);
  const filler = Buffer.alloc(4 * MIB);
  const sockets = [];
  while (sockets.length < 200) {
    const { socket } = await connect();
    socket.write(start);
    socket.write(filler);
    sockets.push(socket);
  }
  await bytesAtStandstill(proxy, 'request');
  const trickle = setInterval(() => sockets.forEach((socket) => socket.write(' ')), 50);
  onTestFinished(() => clearInterval(trickle));
  const read = async () => (await proxy.metrics()).sum('buffered_bytes');
  await expect.poll(read).toBeGreaterThan(await read());

  expect(await client.produce(topic, batchOf([aboutOneMib(1), bad(2)]))).toMatchObject({
    errorCode: 0,
  });
  const metrics = await proxy.metrics();
  expect(metrics.sum('buffered_bytes')).toBeGreaterThan(32 * MIB);
  expect(metrics.sum('connections')).toBe(201);
  // The chart allows 512 MiB.
  expect(peakResidentMiB(proxy)).toBeLessThan(320);
});

test('large requests beyond the memory budget take turns, and all are stored', async () => {
  const config = { 'max.message.bytes': '20000000' };
  const { topic, proxy, connect } = await scene({ config, args: ['--max-buffered-bytes', '2MiB'] });
  const answers = await Promise.all(
    [1, 1, 1, 1, 1, 1, 5, 5, 5, 5, 5, 5].map(async (records) =>
      (await connect()).produce(topic, batchOf(Array(records).fill(aboutOneMib(0)))),
    ),
  );
  expect(answers.map(({ errorCode }) => errorCode)).toEqual(Array(12).fill(0));
  expect(await results(proxy)).toEqual({ valid: 36 });
});

test('a slow frame that keeps others out of the memory budget is cut', async () => {
  const args = ['--max-buffered-bytes', '2MiB', '--frame-timeout', '3s'];
  const { topic, proxy, client, connect } = await scene({
    args,
    config: { 'max.message.bytes': '20000000' },
  });
  const frame = produceFrame(topic, batchOf(Array(5).fill(aboutOneMib(0))));
  const slow = await connect();
  let sent = 3 * MIB;
  await slow.send(frame.subarray(0, sent));
  const trickle = setInterval(() => slow.socket.write(frame.subarray(sent, ++sent)), 100);
  void slow.closed.then(() => clearInterval(trickle));
  await expect
    .poll(async () => (await proxy.metrics()).sum('buffered_bytes'))
    .toBeGreaterThanOrEqual(3 * MIB);

  await client.send(frame);
  expect(await client.acknowledgement()).toMatchObject({ errorCode: 0, baseOffset: 0n });
  await proxy.waitForLog(/a slow frame held the memory budget/);
});
