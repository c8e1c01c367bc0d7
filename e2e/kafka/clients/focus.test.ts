import { expect, onTestFinished, test } from 'vitest';
import {
  freshTopic,
  openConsumer,
  openProducer,
  sharedBootstrap,
  startProxy,
} from '../../src/index.ts';
import { focus, lines, read, tally } from '../focus-data.ts';

test('real billing rows are counted exactly, by owner, and read back unchanged', async (context) => {
  context.skip(!focus, 'the FOCUS sample is not in ../shared/data');
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'billing.costs', {
    replicas: [
      [1, 2, 3],
      [2, 3, 1],
      [3, 1, 2],
    ],
  });
  // ChargeClass is null in every row, which must change no verdict.
  const rules = read('rules.yaml')
    .replace('billing.costs', topic)
    .replace('  fields:\n', '$&    - {name: ChargeClass, type: string, optional: true}\n')
    .replace('rule: math.abs', 'rule: ChargeClass == "Correction" || math.abs');
  const proxy = await startProxy({ upstream, rules });
  onTestFinished(() => void proxy.kill());
  const { bootstrap } = proxy;

  const rows = lines('costs.jsonl');
  const messages = rows.map((value, index) => ({ partition: index % 3, key: `${index}`, value }));
  await using producer = await openProducer('java', {
    bootstrap,
    mode: 'idempotent',
    codec: 'lz4',
  });
  await producer.deliver(topic, messages);

  const metrics = await proxy.metrics();
  const invalid = lines('expected.jsonl').map((line) => JSON.parse(line));
  const validOwners = rows
    .filter((_, index) => !invalid.some(({ line }) => line === index + 1))
    .map((row) => JSON.parse(row).Tags?.business_unit || 'finops');
  const counted = (result) => metrics.sumBy('owner', 'records_total', { topic, result });
  expect([validOwners.length, invalid.length]).toEqual([925, 75]);
  expect(counted('valid')).toEqual(tally(validOwners));
  expect(counted('invalid')).toEqual(tally(invalid.map(({ owner }) => owner)));

  const identify = ({ owner, check, reason }: any) => `${owner} ${check} ${reason}`;
  const violations = metrics.select('violations_total', { topic, rule: 'finops/focus' });
  expect(
    tally(violations.flatMap(({ labels, value }) => Array(value).fill(identify(labels)))),
  ).toEqual(tally(invalid.flatMap((row) => row.violations.map((v) => identify({ ...row, ...v })))));

  const unpriced = rows
    .map((row) => JSON.parse(row))
    .filter((row) => row.ListUnitPrice === null || row.PricingQuantity === null);
  expect(metrics.sumBy('check', 'skipped_checks_total', { topic, rule: 'finops/focus' })).toEqual({
    'list-cost-adds-up': unpriced.length,
  });

  await using consumer = await openConsumer('java', { bootstrap, topics: [topic] });
  const received = (await consumer.read(1000)).sort((a, b) => Number(a.key) - Number(b.key));
  expect(received.map(({ value }) => value)).toEqual(rows);
});
