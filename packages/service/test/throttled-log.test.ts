import { expect, onTestFinished, test, vi } from 'vitest';
import { ThrottledLog } from '../src/index.ts';

test('each key has its own limit, and the next window counts what was left out', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: object[] = [];
  const logger: any = { warn: (fields) => lines.push(fields) };
  const log = new ThrottledLog(logger, { lines: 2, windowMs: 1000 });

  for (const id of [1, 2, 3, 4]) log.write('warn', { id }, 'failed');
  log.write('warn', { id: 5 }, 'failed', 'another cause');
  vi.advanceTimersByTime(1000);
  log.write('warn', { id: 6 }, 'failed');
  expect(lines).toEqual([{ id: 1 }, { id: 2 }, { id: 5 }, { id: 6, suppressed: 2 }]);
});
