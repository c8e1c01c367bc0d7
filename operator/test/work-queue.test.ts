import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkQueue } from '../src/kube/work-queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function queueOf(
  work: (key: string) => Promise<number | void>,
  signal = new AbortController().signal,
) {
  const calls: string[] = [];
  const queue = new WorkQueue({
    work: (key) => (calls.push(key), work(key)),
    onError: () => {},
    concurrency: 2,
    signal,
  });
  queue.start();
  return { queue, calls };
}

test('requests for a busy key become one further run, and other keys go on meanwhile', async () => {
  const gate = Promise.withResolvers<void>();
  const { queue, calls } = queueOf(async (key) => (key === 'slow' ? gate.promise : undefined));
  for (const key of ['slow', 'slow', 'quick', 'slow']) {
    queue.add(key);
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(calls).toEqual(['slow', 'quick']);
  gate.resolve();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(calls).toEqual(['slow', 'quick', 'slow']);
});

test('a failing key is retried ever more slowly, and never given up', async () => {
  const { queue, calls } = queueOf(() => Promise.reject(new Error('no')));
  queue.add('key');
  await vi.advanceTimersByTimeAsync(1000);
  expect(calls).toHaveLength(3);
  await vi.advanceTimersByTimeAsync(600_000);
  expect(calls.length).toBeGreaterThan(60);
  expect(calls.length).toBeLessThan(90);
});

test('a key that asks to come back does, until the signal fires', async () => {
  const stop = new AbortController();
  const { queue, calls } = queueOf(async () => 1000, stop.signal);
  queue.add('key');
  await vi.advanceTimersByTimeAsync(2500);
  stop.abort();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(calls).toHaveLength(3);
});
