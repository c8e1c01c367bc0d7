import { once } from 'node:events';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import {
  encodeResponse,
  ListGroups,
  Metadata,
  Produce,
  readRequestHeader,
} from '@kafka-gatekeeper/wire';
import { peakResidentMiB } from '../../bench/contenders/contender.ts';
import { createAuthority } from '../../src/index.ts';
import { bad, costRule, good } from '../billing.ts';
import { proxyToFakeBroker } from './fake-broker.ts';
import { batchOf, frameOf, produceFrame, RawClient } from './raw-client.ts';
import { results } from './setup.ts';

const MIB = 1 << 20;
/** The chart's default for a proxy. */
const MEMORY_LIMIT_MIB = 512;
const BATCH_HEADER = 61;

/** A real broker would refuse these sizes. This one accepts whatever the proxy sends on. */
async function acceptAll(frame, peer) {
  const header = readRequestHeader(frame, Produce);
  const { topicData } = Produce.request.decode(frame.subarray(header.bodyStart), 12);
  const responses = topicData.map(({ name, partitionData }) => ({
    name,
    partitionResponses: partitionData.map(({ index }) => ({ index })),
  }));
  await peer.send(encodeResponse(Produce, header, { responses }));
}

/** With the default sizes, and the action that takes the most memory. */
async function markingProxy() {
  // So that no time-out can stand in for the close that a limit calls for.
  const proxy = await proxyToFakeBroker(acceptAll, ['--frame-timeout', '1h']);
  await proxy.setRules([costRule('cost', ['costs'], { action: 'Mark' })]);
  const client = await RawClient.connect(proxy.brokerPort(1));
  onTestFinished(() => client[Symbol.dispose]());
  return { proxy, client };
}

const uninspected = async (proxy) => (await proxy.metrics()).sum('uninspected_batches_total');

/** `build` takes an amount of padding, and gives bytes that grow with it. */
function padTo(length, build) {
  const guess = length - 1000;
  const bytes = build(guess + length - build(guess).length);
  expect(bytes).toHaveLength(length);
  return bytes;
}

function requestOf(batches) {
  const partitionData = batches.map((records, index) => ({ index, records }));
  return frameOf(Produce, 12, { acks: -1, topicData: [{ name: 'costs', partitionData }] });
}

const padded = (spaces, options) => batchOf([bad(1) + ' '.repeat(spaces)], options);

test('requests of 100 MiB in a row are marked inside the memory limit, and one byte more is not read', async () => {
  const { proxy, client } = await markingProxy();
  const first = padded(50 * MIB);
  const frame = padTo(4 + 100 * MIB, (bytes) => requestOf([first, padded(bytes - 50 * MIB)]));
  for (let count = 0; count < 3; count++) {
    await client.send(frame);
    expect(await client.acknowledgement()).toMatchObject({ errorCode: 0 });
  }
  expect(await results(proxy)).toEqual({ invalid: 6 });
  expect(peakResidentMiB(proxy)).toBeLessThan(MEMORY_LIMIT_MIB);

  const size = Buffer.alloc(4);
  size.writeInt32BE(100 * MIB + 1);
  await client.send(size);
  expect(await client.next()).toBeUndefined();
  await proxy.waitForLog(/104857601 bytes is over the limit/);
});

test('a batch that expands to 64 MiB is marked inside the memory limit, and one byte more is refused', async () => {
  const { proxy, client } = await markingProxy();
  const spaces = 63 * MIB + (64 * MIB + BATCH_HEADER - padded(63 * MIB).length);
  for (const more of [0, 1]) {
    await client.produce('costs', padded(spaces + more, { compression: 'zstd' }));
  }
  expect(await results(proxy)).toEqual({ invalid: 1 });
  expect(await uninspected(proxy)).toBe(1);
  expect(peakResidentMiB(proxy)).toBeLessThan(MEMORY_LIMIT_MIB);
});

test('250,000 bad records in a batch are marked inside the memory limit, and one more are refused', async () => {
  const { proxy, client } = await markingProxy();
  for (const count of [250_000, 250_001]) {
    const values = Array(count).fill('{"team":"a","cost":-1}');
    await client.produce('costs', batchOf(values, { compression: 'zstd' }));
  }
  expect(await results(proxy)).toEqual({ invalid: 250_000 });
  expect(await uninspected(proxy)).toBe(1);
  expect(peakResidentMiB(proxy)).toBeLessThan(MEMORY_LIMIT_MIB);
});

test('a request may have 20,000 checked partitions, and no more', async () => {
  const { proxy, client } = await markingProxy();
  const request = (count) => requestOf(Array(count).fill(batchOf([good(1)])));
  await client.send(request(20_000));
  await client.acknowledgement();
  expect(await results(proxy)).toEqual({ valid: 20_000 });

  await client.send(request(20_001));
  expect(await client.next()).toBeUndefined();
  await proxy.waitForLog(/more than 20000 partitions/);
  expect(peakResidentMiB(proxy)).toBeLessThan(MEMORY_LIMIT_MIB);
});

test('a response of 336 MiB flows through in pieces, and one byte more is not read', async () => {
  const sizes = [336 * MIB, 336 * MIB + 1];
  const proxy = await proxyToFakeBroker(async (request, peer) => {
    const size = sizes.shift()!;
    const head = Buffer.concat([Buffer.alloc(4), request.subarray(8, 12)]);
    head.writeInt32BE(size);
    await peer.send(head);
    const piece = Buffer.alloc(MIB);
    for (let left = size - 4; left > 0; left -= MIB) await peer.send(piece.subarray(0, left));
  });
  using client = await RawClient.connect(proxy.brokerPort(1));
  client.socket.resume();
  await client.send(frameOf(ListGroups, 0, {}));
  await expect.poll(() => client.socket.bytesRead).toBe(4 + 336 * MIB);
  await client.send(frameOf(ListGroups, 0, {}));
  await client.closed;
  expect(client.socket.bytesRead).toBe(4 + 336 * MIB);
  await proxy.waitForLog(/352321537 bytes is over the limit/);
  expect(peakResidentMiB(proxy)).toBeLessThan(336);
});

test('a TLS handshake that stops is cut, and a finished one may stay silent for longer', async () => {
  const authority = await createAuthority();
  const { certFile, keyFile } = await authority.issue('gateway');
  const tls = ['--tls-cert-file', certFile, '--tls-key-file', keyFile];
  const proxy = await proxyToFakeBroker(acceptAll, [...tls, '--frame-timeout', '3s']);
  const socket = connectTls({ host: '127.0.0.1', port: proxy.port, ca: authority.cert });
  await once(socket, 'secureConnect');
  using finished = new RawClient(socket);
  using mute = await RawClient.connect(proxy.port);
  using halfway = await RawClient.connect(proxy.port);
  await halfway.send(Buffer.of(22, 3));

  expect(await Promise.all([mute.next(), halfway.next()])).toEqual([undefined, undefined]);
  expect((await proxy.metrics()).sumBy('reason', 'connection_errors_total')).toEqual({ tls: 2 });
  expect((await finished.call(Metadata, 12, {})).brokers).toHaveLength(1);
});

test('a drain gives up on an answer that never comes', async () => {
  const asked = Promise.withResolvers();
  const proxy = await proxyToFakeBroker(async () => asked.resolve(), ['--drain-timeout', '1s']);
  using client = await RawClient.connect(proxy.brokerPort(1));
  await client.send(produceFrame('costs', batchOf([good(1)])));
  await asked.promise;

  expect(await proxy.stop()).toBe(0);
  expect(await client.next()).toBeUndefined();
});
