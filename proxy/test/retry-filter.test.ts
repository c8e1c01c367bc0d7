import { expect, test } from 'vitest';
import { RetryFilter } from '../src/produce/retry-filter.ts';

function batch({ topic = 't', partition = 0, id = 1, epoch = 0, baseSequence = 0 } = {}) {
  return { topic, partition, producer: { id, epoch, baseSequence } };
}

test.each([{ topic: 'u' }, { partition: 1 }, { id: 2 }, { epoch: 1 }, { baseSequence: 1 }])(
  'a batch that differs in %j is no retry, until it comes again',
  (change) => {
    const filter = new RetryFilter();
    const answers = [batch(), batch(change), batch(change)].map((each) => filter.isRetry(each));
    expect(answers).toEqual([false, false, true]);
  },
);

test('among 60,000 producers, an active one is remembered and an idle one is forgotten', () => {
  const filter = new RetryFilter();
  const [active, idle] = [batch({ id: 0 }), batch({ id: 1 })];
  filter.isRetry(active);
  for (let id = 1; id <= 60_000; id++) {
    filter.isRetry(batch({ id }));
    if (id % 20_000 === 0) expect(filter.isRetry(active)).toBe(true);
  }
  expect(filter.isRetry(idle)).toBe(false);
});
