import { afterEach, expect, test, vi } from 'vitest';
import { Metrics } from '../src/metrics/metrics.ts';
import { RecentCounts } from '../src/metrics/recent-counts.ts';
import { checkedBatch } from './checked-batch.ts';
import { rulesWith } from './relayed.ts';

const rules = rulesWith();
const batchOf = (...records: object[]) =>
  checkedBatch(
    rules,
    records.map((record) => JSON.stringify(record)),
  );

function watched() {
  const recent = new RecentCounts();
  const flushed = [];
  recent.onFlush(({ topic, counts }) => flushed.push({ topic, ...counts.totals() }));
  return { recent, flushed };
}

afterEach(() => vi.useRealTimers());

test('batches are handed over once, added up by topic, a second after the first', () => {
  vi.useFakeTimers();
  const { recent, flushed } = watched();
  const batch = batchOf({ team: 'ads', n: 1 }, { team: 'ads', n: -1 });
  recent.add(batch);
  vi.advanceTimersByTime(999);
  recent.add(batch);
  recent.add({ ...batch, topic: 'u' });
  expect(flushed).toEqual([]);
  vi.advanceTimersByTime(1);
  recent.flush();
  expect(flushed).toEqual([
    { topic: 't', records: 4, invalid: 2, violations: 2 },
    { topic: 'u', records: 2, invalid: 1, violations: 1 },
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

test('a scrape sees a batch that has only just been counted', async () => {
  const metrics = new Metrics(10);
  metrics.recent.add(batchOf({ team: 'ads', n: -1 }));
  expect(await metrics.registry.metrics()).toContain(
    'kafka_gatekeeper_records_total{topic="t",owner="ads",result="invalid"} 1',
  );
});

test.each([
  ['many owners', 2000, (at) => batchOf({ team: `${at}`, n: 1 })],
  ['long names', 3, (at) => batchOf({ team: `${at}`.repeat(100_000), n: 1 })],
  ['many topics', 600, (at) => ({ ...batchOf({ n: 1 }), topic: `t${at}` })],
])('%s are handed over without the wait, so that they cannot fill the memory', (_, count, make) => {
  const { recent, flushed } = watched();
  for (let at = 0; at < count; at++) recent.add(make(at));
  expect(flushed).not.toEqual([]);
  recent.flush();
  expect(flushed.reduce((sum, { records }) => sum + records, 0)).toBe(count);
});
