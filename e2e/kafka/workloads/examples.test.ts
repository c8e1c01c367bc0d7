/** The example rules in a proxy, with what `check` cannot send: tombstones, and a key for each record. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  freshTopic,
  openProducer,
  ROOT,
  runJava,
  sharedBootstrap,
  startProxy,
} from '../../src/index.ts';

const read = (path) => readFileSync(join(ROOT, 'examples', path), 'utf8');
const linesOf = (text) => text.trimEnd().split('\n');

/** Sends the messages through a proxy, and counts valid records by owner and violations by check. */
async function produceUnder(example, messages) {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'example');
  const rules = read(example).replaceAll(/topics: .*/g, `topics: [${topic}]`);
  const proxy = await startProxy({ upstream, rules });
  onTestFinished(() => void proxy.kill());
  await using producer = await openProducer('franz-go', { bootstrap: proxy.bootstrap });
  await producer.deliver(topic, messages);
  const metrics = await proxy.metrics();
  return {
    valid: metrics.sumBy('owner', 'records_total', { result: 'valid' }),
    violations: metrics.sumBy('check', 'violations_total'),
  };
}

test("the Kafka Connect example reads what Connect's own JsonConverter writes", async () => {
  const { stdout } = await runJava({
    main: 'ConvertPayments',
    sources: [join(import.meta.dirname, 'ConvertPayments.java')],
    args: [
      'cent 0.01 2026-03-14T23:59:59.999Z 2026-03-14',
      // 128 takes a leading zero byte, and the next amount is beyond 64 bits.
      'sign-bit 1.28 2026-03-14T00:00:00Z 2026-03-15',
      'large 92233720368547758.08 2026-03-14T00:00:00Z 2026-03-14',
      'negative -0.01 2026-03-14T00:00:00Z 2026-03-14',
      'zero 0.00 2026-03-14T00:00:00Z 2026-03-14',
      'early 12.34 2026-03-15T00:00:00Z 2026-03-14',
    ],
  });
  expect(await produceUnder('kafka-connect/payments.yaml', linesOf(stdout))).toEqual({
    valid: { cent: 1, 'sign-bit': 1, large: 1 },
    violations: { amount: 2, booked_on: 1 },
  });
});

test('the Debezium example passes a tombstone, and a truncate with no key', async () => {
  const events = linesOf(read('debezium/without-schemas.jsonl')).map((value) => {
    const { before, after } = JSON.parse(value);
    const row = after ?? before;
    return { key: row && JSON.stringify({ id: row.id }), value };
  });
  const tombstone = { key: '{"id":4}', value: null };
  expect(await produceUnder('debezium/without-schemas.yaml', [...events, tombstone])).toEqual({
    valid: { payments: 2, search: 2, billing: 3 },
    violations: {
      'after.total': 1,
      'after.currency': 1,
      'after.due_on': 1,
      'paid-invoice-is-kept': 1,
    },
  });
});

test('the binary CloudEvents example checks the headers of an event with no data', async () => {
  const withoutData = (type, specversion) => ({
    value: null,
    headers: Object.entries({
      ce_specversion: specversion,
      ce_id: 'e-1',
      ce_source: '/warehouse/north',
      ce_type: `com.example.order.${type}`,
    }),
  });
  const events = [
    withoutData('label-printed', '1.0'),
    withoutData('label-printed', '0.3'),
    withoutData('placed', '1.0'),
  ];
  expect(await produceUnder('cloudevents/binary.yaml', events)).toEqual({
    valid: { logistics: 1 },
    violations: { specversion: 1, value: 1 },
  });
});
