import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { ApiVersions, ErrorCode, Fetch, FindCoordinator, Metadata } from '@kafka-gatekeeper/wire';
import { freshTopic, sharedBootstrap, startProxy, storedRecords } from '../../src/index.ts';
import { bad, costRule, good, mixed } from '../billing.ts';
import { FUTURE_TAG, proxyToFakeBroker } from './fake-broker.ts';
import { batchOf, frameOf, produceFrame, RawClient } from './raw-client.ts';
import { results, scene } from './setup.ts';

const storedValues = async (topic) =>
  (await storedRecords(sharedBootstrap(), topic)).map(({ value }) => value);

const longPoll = (topic, maxWaitMs) =>
  frameOf(Fetch, 12, {
    maxWaitMs,
    minBytes: 1,
    topics: [{ topic, partitions: [{ partition: 0, partitionMaxBytes: 1 << 20 }] }],
  });

test("a cold replica serves broker 2's port as its first request", async () => {
  const { topic, proxy, client } = await scene();
  const { brokers } = await client.call(Metadata, 12, { topics: [] });
  await proxy.kill();
  const replica = await proxy.replacement();
  onTestFinished(() => replica.kill());

  using direct = await RawClient.connect(brokers.find(({ nodeId }) => nodeId === 2).port);
  expect(await direct.produce(topic, batchOf([good(1)]))).toMatchObject({
    errorCode: 0,
    baseOffset: 0n,
  });
});

test('10,000 requests with acks=0 and no client id leave nothing pending', async () => {
  const { topic, proxy, client } = await scene();
  const values = mixed(10_000);
  await client.send(...values.map((value) => produceFrame(topic, batchOf([value]), { acks: 0 })));

  const { brokers } = await client.call(Metadata, 12, { topics: [] });
  expect(brokers.map(({ nodeId, port }) => port - nodeId)).toEqual(Array(3).fill(proxy.port));
  expect(await results(proxy)).toEqual({ valid: 9000, invalid: 1000 });
  await expect.poll(() => storedValues(topic)).toEqual(values);
  // A drain waits for whatever is pending, and would have to cut the connection.
  const exited = proxy.stop();
  expect(await client.next()).toBeUndefined();
  expect(await exited).toBe(0);
});

test('what a client sends with acks=0 just before it hangs up is stored', async () => {
  const { topic, client } = await scene();
  const values = mixed(500);
  client.socket.end(
    Buffer.concat(values.map((value) => produceFrame(topic, batchOf([value]), { acks: 0 }))),
  );
  await expect.poll(() => storedValues(topic)).toEqual(values);
});

test('a client from the future is told to negotiate again, on the same connection', async () => {
  const { client } = await scene();
  const request = frameOf(ApiVersions, 4, {
    clientSoftwareName: 'future',
    clientSoftwareVersion: '9',
  });
  request.writeInt16BE(ApiVersions.maxVersion + 1, 6);
  await client.send(request);
  expect(await client.receive(ApiVersions, 0)).toMatchObject({
    errorCode: ErrorCode.UNSUPPORTED_VERSION,
    apiKeys: [{ apiKey: ApiVersions.key, maxVersion: ApiVersions.maxVersion }],
  });

  const { apiKeys } = await client.call(ApiVersions, 0, {});
  expect(apiKeys.find(({ apiKey }) => apiKey === 0)).toEqual({
    apiKey: 0,
    minVersion: 0,
    maxVersion: 12,
  });
});

test('a broker from the future keeps its unknown APIs and tags, and loses only its newest versions', async () => {
  const proxy = await proxyToFakeBroker(async (frame, peer) => {
    const echo = Buffer.concat([Buffer.alloc(4), frame.subarray(8, 12), frame]);
    echo.writeInt32BE(echo.length - 4);
    await peer.send(echo);
  });
  using client = await RawClient.connect(proxy.port);

  const offered = await client.call(ApiVersions, 3, {});
  expect(offered.unknownTags).toEqual([FUTURE_TAG]);
  expect(
    Object.fromEntries(offered.apiKeys.map(({ apiKey, maxVersion }) => [apiKey, maxVersion])),
  ).toEqual({
    0: 12,
    1: Fetch.maxVersion,
    3: Metadata.maxVersion,
    18: ApiVersions.maxVersion,
    10_000: 99,
  });
  expect(await client.call(Metadata, 13, {})).toMatchObject({
    brokers: [{ port: proxy.brokerPort(1), unknownTags: [FUTURE_TAG] }],
    unknownTags: [FUTURE_TAG],
  });
  const unknown = Buffer.from('0000000e2710002a00000007ffffdeadbeef', 'hex');
  await client.send(unknown);
  expect((await client.next()).subarray(8)).toEqual(unknown);
});

test('a null topic list as librdkafka writes it, with three bytes to spare, is answered', async () => {
  const { client } = await scene();
  const proper = frameOf(Metadata, 12, { topics: null });
  const padded = Buffer.concat([proper.subarray(0, 15), Buffer.alloc(3), proper.subarray(15)]);
  padded.writeInt32BE(padded.length - 4);
  await client.send(padded);
  expect((await client.receive(Metadata, 12)).topics.length).toBeGreaterThan(0);
});

test('requests that arrive at once, byte by byte, or as 16 MB in small pieces give the same results', async () => {
  const { topic, proxy, connect } = await scene({ config: { 'max.message.bytes': '20000000' } });
  const client = await connect();
  const large = [...Array(75_000).fill(good(0)), bad('last')];
  await client.send(
    produceFrame(topic, batchOf([good(1)])),
    produceFrame(topic, batchOf([bad(2)])),
  );
  for (const byte of produceFrame(topic, batchOf([bad(3), good(4)])))
    await client.send(Buffer.of(byte));
  const frame = produceFrame(topic, batchOf(large));
  expect(frame.length).toBeGreaterThan(16_000_000);
  for (let at = 0; at < frame.length; at += 1024) await client.send(frame.subarray(at, at + 1024));

  for (const baseOffset of [0n, 1n, 2n, 4n]) {
    expect(await client.acknowledgement()).toMatchObject({ errorCode: 0, baseOffset });
  }
  expect(await results(proxy)).toEqual({ valid: 75_002, invalid: 3 });
  expect((await proxy.metrics()).sum('buffered_bytes')).toBe(0);
});

test('each kind of bad frame closes its own connection, and the log names the cause', async () => {
  const args = ['--frame-timeout', '3s', '--max-frame-bytes', '1MiB'];
  const { topic, proxy, client, connect } = await scene({ args });
  const whole = produceFrame(topic, batchOf([good(1)]));
  const cutShort = Buffer.from(whole.subarray(0, -40));
  cutShort.writeInt32BE(cutShort.length - 4);
  const cases = [
    [Buffer.from('GET / HTTP/1.1\r\n\r\n'), /speaks HTTP/],
    [
      Buffer.from('00100001', 'hex'),
      /1048577 bytes is over the limit of 1048576 \(--max-frame-bytes\)/,
    ],
    [Buffer.from('ffffffff', 'hex'), /-1 bytes is too small/],
    [cutShort, /Produce request v12: a length of \d+ exceeds/],
    [whole.subarray(0, 30), /sent part of a frame, then nothing/],
  ];
  for (const [bytes, cause] of cases) {
    const offender = await connect();
    await offender.send(bytes);
    expect(await offender.next()).toBeUndefined();
    await proxy.waitForLog(cause);
  }
  connectTls({ host: '127.0.0.1', port: proxy.port }).on('error', () => {});
  await proxy.waitForLog(/speaks TLS on a plaintext connection/);

  expect(await client.produce(topic, batchOf([good(1)]))).toMatchObject({
    errorCode: 0,
    baseOffset: 0n,
  });
});

test('the requests before a bad frame are still answered', async () => {
  const { topic, client } = await scene();
  await client.send(produceFrame(topic, batchOf([good(1)])), Buffer.from('garbage, not a frame'));
  expect(await client.acknowledgement()).toMatchObject({ errorCode: 0 });
  expect(await client.next()).toBeUndefined();
});

test('on SIGTERM the proxy turns unready, delivers the reply that is due, and then exits', async () => {
  const { topic, proxy, client } = await scene();
  const probe = frameOf(Metadata, 12, { topics: [] });
  await client.send(probe, longPoll(topic, 60_000));
  await client.receive(Metadata, 12);

  const exited = proxy.stop();
  await expect.poll(async () => (await fetch(`${proxy.adminUrl}/readyz`)).status).toBe(503);
  expect(proxy.running).toBe(true);
  using direct = await RawClient.connect(Number(sharedBootstrap().split(',')[1].split(':')[1]));
  await direct.produce(topic, batchOf([good('wakes the fetch')]));

  const { responses } = await client.receive(Fetch, 12);
  expect(responses[0].partitions[0].records.toString()).toContain('wakes the fetch');
  expect(await client.next()).toBeUndefined();
  expect(await exited).toBe(0);
});

test('an idle connection is reaped on both sides, and a long poll is not', async () => {
  const { topic, proxy, client: idle, connect } = await scene({ args: ['--idle-timeout', '2s'] });
  const polling = await connect();
  await polling.send(longPoll(topic, 6000));

  expect(await idle.next()).toBeUndefined();
  await proxy.waitForLog(/idle for 2000 ms/);
  expect((await polling.receive(Fetch, 12)).errorCode).toBe(0);
  // The gauge counts a connection until both of its sockets are closed.
  await expect.poll(async () => (await proxy.metrics()).sum('connections')).toBe(0);
});

test('past the connection limit a client is refused, and admitted again once there is room', async () => {
  const { proxy, client, connect } = await scene({ args: ['--max-connections', '2'] });
  expect((await (await connect()).call(Metadata, 12, { topics: [] })).brokers).toHaveLength(3);
  expect(await (await connect()).next()).toBeUndefined();
  await proxy.waitForLog(/2 connections are open \(--max-connections\)/);

  client.socket.destroy();
  await expect.poll(async () => (await proxy.metrics()).sum('connections')).toBe(1);
  expect((await (await connect()).call(Metadata, 12, { topics: [] })).brokers).toHaveLength(3);
});

test('a broker with no port is hidden from clients, and the log names the flag to pass', async () => {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'unmapped', { replicas: [[1], [3]] });
  const proxy = await startProxy({
    upstream,
    rules: [costRule('cost', [topic])],
    brokerIds: [1, 2],
  });
  onTestFinished(() => proxy.kill());
  await proxy.waitForLog(/pass --broker-ids 1-3/);
  expect((await proxy.metrics()).sum('unmapped_brokers')).toBe(1);

  using client = await RawClient.connect(proxy.brokerPort(1));
  const { brokers, topics } = await client.call(Metadata, 12, { topics: [{ name: topic }] });
  expect(brokers.map(({ port }) => port).sort((a, b) => a - b)).toEqual([
    proxy.brokerPort(1),
    proxy.brokerPort(2),
  ]);
  expect(topics[0].partitions.find(({ partitionIndex }) => partitionIndex === 1)).toMatchObject({
    leaderId: -1,
    errorCode: ErrorCode.LEADER_NOT_AVAILABLE,
  });
  const coordinatorKeys = Array.from({ length: 50 }, (_, index) => `group-${index}`);
  const ports = async () =>
    new Set(
      (await client.call(FindCoordinator, 4, { coordinatorKeys })).coordinators.map(
        ({ port }) => port,
      ),
    );
  await expect.poll(ports).toEqual(new Set([-1, proxy.brokerPort(1), proxy.brokerPort(2)]));
});

test('a drain still relays what a client sends with acks=0 until it hangs up', async () => {
  const { topic, proxy } = await scene();
  const socket = connectTcp({ host: '127.0.0.1', port: proxy.brokerPort(2), allowHalfOpen: true });
  socket.write(frameOf(Metadata, 12, { topics: [] }));
  await once(socket, 'data');
  const exited = proxy.stop();
  await once(socket, 'end');
  socket.end(produceFrame(topic, batchOf([good('late')]), { acks: 0 }));
  expect(await exited).toBe(0);
  await expect.poll(() => storedValues(topic)).toEqual([good('late')]);
});

test('5,000 pipelined requests are all answered, in order', async () => {
  const { client } = await scene();
  const requests = Array.from({ length: 5000 }, () => frameOf(Metadata, 12, { topics: [] }));
  await client.send(...requests);
  for (const request of requests)
    expect((await client.next()).readInt32BE(4)).toBe(request.readInt32BE(8));
});
