import { expect, onTestFinished, test } from 'vitest';
import {
  createTopics,
  freshTopic,
  openConsumer,
  openProducer,
  runGatekeeper,
  startKafka,
  startProxy,
  storedRecords,
} from '../../src/index.ts';
import { costRule, good, isBad, mixed } from '../billing.ts';
import { CORRECTED } from './setup.ts';

const rule = (topic, spec) =>
  costRule('cost', [topic], { action: 'Quarantine', deadLetter: { topic: 'letters' }, ...spec });

test('with no letter topic at first and the proxy killed later, every acknowledged record arrives once', async () => {
  const kafka = await startKafka({ brokers: 1, config: { 'auto.create.topics.enable': 'false' } });
  onTestFinished(() => kafka.stop());
  const upstream = kafka.bootstrap;
  const topic = await freshTopic(upstream, 'costs', { partitions: 3 });
  let proxy = await startProxy({ upstream, rules: [rule(topic)] });
  onTestFinished(() => proxy.kill());
  const { bootstrap } = proxy;
  const restart = async () => {
    await proxy.kill();
    proxy = await proxy.replacement();
  };

  const values = mixed(12_000);
  const messages = values.map((value, id) => ({ value, partition: id % 3 }));
  await using java = await openProducer('java', {
    bootstrap,
    mode: 'idempotent',
    batchBytes: 4096,
  });
  await using transactional = await openProducer('franz-go', { bootstrap, mode: 'transactional' });
  await using consumer = await openConsumer('librdkafka', { bootstrap, topics: [topic] });

  // These letters die in the queue of the proxy.
  await java.deliver(topic, messages.slice(0, 2000));
  await proxy.waitForLog(/cannot write dead letters/);
  await restart();
  await createTopics(upstream, ['letters']);

  // This time it is killed with batches in flight.
  const sending = java.deliver(topic, messages.slice(2000, 11_000));
  await proxy.waitForLog(/"msg":"ready"/);
  await expect
    .poll(async () => (await proxy.metrics()).sum('records_total'), { interval: 5 })
    .toBeGreaterThan(0);
  await restart();
  await sending;

  for (const [end, share] of [
    ['abort', messages.slice(0, 500)],
    ['commit', messages.slice(11_000)],
  ]) {
    await transactional.begin();
    await transactional.deliver(topic, share);
    await transactional[end]();
  }

  const before = await consumer.read(values.filter((value) => !isBad(value)).length);
  expect(before.filter(({ value }) => isBad(value))).toEqual([]);
  expect((await storedRecords(upstream, 'letters')).length).toBeLessThanOrEqual(1050);

  await proxy.setRules([rule(topic, CORRECTED)]);
  const args = ['replay', '--upstream', upstream, '--rules', proxy.rulesPath, '--output', 'json'];
  for (const replayed of [1200, 0]) {
    const { code, stdout, stderr } = await runGatekeeper(args);
    expect([code, JSON.parse(stdout).replayed], stderr).toEqual([0, replayed]);
  }

  // A last record in each partition shows that nothing came twice before it.
  const ends = [0, 1, 2].map((partition) => ({ partition, value: good(`end-${partition}`) }));
  await java.deliver(topic, ends);
  const after = await consumer.read(1200 + ends.length);
  const got = [...before, ...after].map(({ value }) => value);
  const expected = [...values, ...ends.map(({ value }) => value)];
  expect([...new Set(got).symmetricDifference(new Set(expected))]).toEqual([]);
  expect(got.length).toBe(expected.length);
});
