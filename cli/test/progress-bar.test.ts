import { expect, onTestFinished, test, vi } from 'vitest';
import { showProgress } from '../src/progress-bar.ts';

function writtenIn(ms, isTTY) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const written = [];
  const stream = { isTTY, columns: 80, write: (text) => written.push(text) };
  const bar = showProgress({ progress: () => ({ done: 1, total: 4 }) }, () => '7 records', stream);
  vi.advanceTimersByTime(ms);
  bar[Symbol.dispose]();
  vi.advanceTimersByTime(ms);
  return written;
}

test('a terminal gets a bar, which is cleared at the end', () => {
  expect(writtenIn(200, true)).toEqual([
    expect.stringMatching(/█{6}░{18} 25% 7 records$/),
    '\r\x1b[K',
  ]);
});

test('a log gets a plain line every ten seconds', () => {
  expect(writtenIn(25_000, false)).toEqual(['25% 7 records\n', '25% 7 records\n']);
});
