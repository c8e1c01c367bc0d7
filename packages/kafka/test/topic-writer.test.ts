import { ErrorCode, KafkaError, readRecords, RecordBatch } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { backoffMs, packBatches, retryFor, TopicWriter, WriteQueue } from '../src/index.ts';

/** Two of these records fill a batch. */
const large = (key: string) => ({ key: Buffer.from(key), value: Buffer.alloc(200 << 10) });
const RECORDS = ['a', 'b', 'c', 'd', 'e'].map(large);

/** A client whose n-th Produce request fails with `errors[n]`. It notes the keys of each request. */
function clientThatFails(errors: (number | undefined)[]) {
  const requests: string[] = [];
  let end = 0;
  const kafka: any = {
    async produce(_topic, _partition, batch) {
      const code = errors[requests.length];
      requests.push([...readRecords(batch)].map(({ key }) => key).join(''));
      if (code) throw new KafkaError(code, 'writing');
      const baseOffset = end;
      end += new RecordBatch(batch).count;
      return baseOffset;
    },
  };
  return { kafka, requests };
}

test('a batch that fails is repeated before the next one is sent', async () => {
  const { kafka, requests } = clientThatFails([undefined, ErrorCode.NOT_LEADER_OR_FOLLOWER]);
  const retries: boolean[] = [];
  const stored: number[] = [];
  const writer = new TopicWriter(kafka, 'own', {
    retry: retryFor(60_000),
    beforeAttempt: async (isRetry) => void retries.push(isRetry),
  });
  await writer.write(RECORDS, 0, (lastOffset) => stored.push(lastOffset));
  expect(requests).toEqual(['ab', 'cd', 'cd', 'e']);
  expect(retries).toEqual([false, false, true, false]);
  expect(stored).toEqual([1, 3, 4]);
});

test.each([
  ['with no policy', undefined, ErrorCode.NOT_LEADER_OR_FOLLOWER],
  ['that is not retriable', retryFor(60_000), ErrorCode.TOPIC_AUTHORIZATION_FAILED],
  ['after the time is up', retryFor(0), ErrorCode.NOT_LEADER_OR_FOLLOWER],
])('a failure %s ends the write, and nothing later is sent', async (_, retry, code) => {
  const { kafka, requests } = clientThatFails([undefined, code]);
  const written = new TopicWriter(kafka, 'own', { retry }).write(RECORDS);
  await expect(written).rejects.toMatchObject({ code });
  expect(requests).toEqual(['ab', 'cd']);
});

test('the backoff doubles up to its limit', () => {
  expect([1, 2, 3, 2000].map((failures) => backoffMs(failures, 50, 150))).toEqual([
    50, 100, 150, 150,
  ]);
});

test('a queue offers what fits, and always its oldest item', () => {
  const queue = new WriteQueue<string>((item) => item.length);
  for (const item of ['aaaa', 'bb', 'c']) queue.add(item);
  expect([queue.peek(1), queue.peek(6)]).toEqual([['aaaa'], ['aaaa', 'bb']]);
  expect(queue.remove(2)).toEqual(['aaaa', 'bb']);
  expect(queue).toMatchObject({ length: 1, bytes: 1, oldest: 'c' });
});

test('a large record does not join the records before it in a batch that is too large', () => {
  const records = [500, 600].map((kib) => ({ key: null, value: Buffer.alloc(kib << 10) }));
  const batches = [...packBatches(records, 'none')];
  expect(batches.map((batch) => new RecordBatch(batch).count)).toEqual([1, 1]);
});
