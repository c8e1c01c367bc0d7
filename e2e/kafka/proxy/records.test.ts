import { expect, test } from 'vitest';
import {
  buildBatch,
  ErrorCode,
  InitProducerId,
  RecordBatch,
  replacePayload,
} from '@kafka-gatekeeper/wire';
import { sharedBootstrap, storedBatches, waitFor } from '../../src/index.ts';
import { bad, good } from '../billing.ts';
import { inEveryEncoding } from './encodings.ts';
import { batchOf, RawClient } from './raw-client.ts';
import { results, scene } from './setup.ts';

const ofOwner = (team, cost = -1) => JSON.stringify({ team, cost });

test('timestamps 0 and now in one batch are both validated', async () => {
  const checks = [{ name: 'recent', rule: 'kafka.timestamp > timestamp("2020-01-01T00:00:00Z")' }];
  const { topic, proxy, client } = await scene({ spec: { checks } });
  const value = Buffer.from(good(1));
  for (const timestamps of [
    [0, Date.now()],
    [Date.now(), 0],
  ]) {
    const batch = buildBatch(timestamps.map((timestamp) => ({ value, timestamp })));
    expect(await client.produce(topic, batch)).toMatchObject({ errorCode: 0 });
  }
  expect(await results(proxy)).toEqual({ valid: 2, invalid: 2 });
});

test('a bad record at the end of a 200 kB batch is found in every encoding, and stored as sent', async () => {
  const { topic, proxy, client } = await scene();
  const batches = inEveryEncoding([
    ...Array.from({ length: 999 }, (_, id) => good(id)),
    bad('last'),
  ]);
  for (const [index, [name, batch]] of batches.entries()) {
    expect((await client.produce(topic, batch)).errorCode, name).toBe(0);
    expect(await results(proxy), name).toEqual({ valid: 999 * (index + 1), invalid: index + 1 });
  }
  const stored = await storedBatches(sharedBootstrap(), topic);
  expect(stored.map(({ crc }) => crc)).toEqual(
    batches.map(([, batch]) => new RecordBatch(batch).crc),
  );
});

test('a batch is checked up to its limits, and past them is forwarded and counted as uninspected', async () => {
  const args = ['--max-batch-bytes', '6MiB', '--max-batch-records', '100'];
  const { topic, proxy, client } = await scene({ args });
  const padded = (bytes) => [bad(1) + ' '.repeat(bytes)];
  for (const compression of ['gzip', 'snappy', 'lz4', 'zstd']) {
    for (const values of [padded((6 << 20) - 300), padded(6 << 20)]) {
      expect((await client.produce(topic, batchOf(values, { compression }))).errorCode).toBe(0);
    }
  }
  await client.produce(topic, batchOf(Array(100).fill(good(1))));
  await client.produce(topic, batchOf(Array(101).fill(good(1))));

  expect(await results(proxy)).toEqual({ valid: 100, invalid: 4 });
  expect((await proxy.metrics()).sumBy('reason', 'uninspected_batches_total')).toEqual({
    too_large: 5,
  });
  await proxy.waitForLog(/expands past 6291456 bytes/);
});

test('a broken batch is counted, and the broker gives its own answer on an open connection', async () => {
  const { topic, proxy, client } = await scene();
  const whole = new RecordBatch(batchOf([good(1), bad(2)], { compression: 'zstd' }));
  const answer = await client.produce(topic, replacePayload(whole, whole.payload.subarray(0, -5)));

  expect(answer.errorCode).not.toBe(0);
  expect((await proxy.metrics()).sumBy('reason', 'uninspected_batches_total')).toEqual({
    undecodable: 1,
  });
  expect(await results(proxy)).toEqual({});
  expect(await client.produce(topic, batchOf([good(3)]))).toMatchObject({
    errorCode: 0,
    baseOffset: 0n,
  });
});

test('each record of a batch gets a verdict of its own', async () => {
  const { topic, proxy, client } = await scene();
  await client.produce(
    topic,
    batchOf([good(1), bad(2), good(3), '{"team":"ads"}', null, '', 'null']),
  );
  const metrics = await proxy.metrics();
  expect(metrics.sumBy('owner', 'records_total', { result: 'valid' })).toEqual({
    search: 2,
    unknown: 1,
  });
  expect(
    metrics
      .select('violations_total')
      .map(({ labels, value }) => [labels.owner, labels.reason, value]),
  ).toEqual([
    ['payments', 'expression', 1],
    ['ads', 'missing', 1],
    ['unknown', 'malformed', 2],
  ]);
  expect(proxy.lines.join()).not.toContain('Zürich');
});

test('a batch counts once, however often it is retried or sent to the wrong broker', async () => {
  const { topic, proxy, client } = await scene();
  const { producerId, producerEpoch } = await waitFor('a producer id', async () => {
    const answer = await client.call(InitProducerId, 4, { transactionalId: null });
    return answer.errorCode === 0 && answer;
  });
  const batch = batchOf([good(1), bad(2)], { producerId, producerEpoch, baseSequence: 0 });
  using wrong = await RawClient.connect(proxy.brokerPort(1));

  expect((await wrong.produce(topic, batch)).errorCode).not.toBe(ErrorCode.NONE);
  expect(await results(proxy)).toEqual({});
  for (let attempt = 0; attempt < 3; attempt++) {
    expect(await client.produce(topic, batch)).toMatchObject({ errorCode: 0, baseOffset: 0n });
  }
  expect(await results(proxy)).toEqual({ valid: 1, invalid: 1 });
});

test('odd owners stay text in /metrics', async () => {
  const { topic, proxy, client } = await scene();
  const odd = ['a"b', 'back\\slash', 'two\nlines', 'x"} 1\nfake_metric{y="'];
  const values = [...odd, { an: 'object' }, 'o'.repeat(10_000), '\ud800', '\ud801'].map((team) =>
    ofOwner(team),
  );
  await client.produce(topic, batchOf(values));

  const owners = (await proxy.metrics()).sumBy('owner', 'records_total');
  expect(owners).toMatchObject({
    ...Object.fromEntries(odd.map((name) => [name, 1])),
    ['o'.repeat(128)]: 1,
  });
  expect(Object.values(owners).reduce((sum, count) => sum + count)).toBe(values.length);
  const series = (await proxy.metrics())
    .select('records_total')
    .map(({ labels }) => JSON.stringify(labels));
  expect(new Set(series).size).toBe(series.length);
});

test("100,000 owners give bounded series and exact totals, and the rule's own owner keeps its label", async () => {
  const { topic, proxy, client } = await scene({
    spec: { owner: { key: 'team', default: 'finops' } },
  });
  for (let first = 0; first < 100_000; first += 10_000) {
    const values = Array.from({ length: 10_000 }, (_, index) =>
      ofOwner(`team-${first + index}`, index % 2 ? 1 : -1),
    );
    await client.produce(topic, batchOf(values));
  }
  await client.produce(topic, batchOf(['{"cost":1}']));

  const metrics = await proxy.metrics();
  const owners = metrics.sumBy('owner', 'records_total');
  expect(Object.keys(owners)).toHaveLength(1002);
  expect(owners).toMatchObject({ _other: 99_000, finops: 1 });
  expect(metrics.sumBy('result', 'records_total')).toEqual({ valid: 50_000, invalid: 50_001 });
  expect(metrics.sum('violations_total')).toBe(50_001);
  expect(metrics.sum('process_resident_memory_bytes')).toBeLessThan(256 << 20);
});

test('an idle owner gives up its label, and the totals stay', async () => {
  const { topic, proxy, client } = await scene({ args: ['--owner-expiry', '1s'] });
  await client.produce(topic, batchOf([good(1), bad(2)]));
  await expect
    .poll(async () => (await proxy.metrics()).sumBy('owner', 'records_total'))
    .toEqual({ _expired: 2 });
  expect((await proxy.metrics()).sum('violations_total')).toBe(1);
});

test('a small request with more violations than memory allows is counted as uninspected', async () => {
  const { topic, proxy, client } = await scene({ args: ['--max-batch-bytes', '1MiB'] });
  for (const count of [5000, 5500]) {
    const batch = batchOf(Array(count).fill('x'), { compression: 'zstd' });
    expect((await client.produce(topic, batch)).errorCode).toBe(0);
  }
  expect(await results(proxy)).toEqual({ invalid: 5000 });
  await proxy.waitForLog(/more violations than one request may/);
});
