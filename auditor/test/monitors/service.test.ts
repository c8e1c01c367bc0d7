import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '@kafka-gatekeeper/service';
import { MonitorService } from '../../src/monitors/monitor-service.ts';
import { OPTIONS, RULES } from './series.ts';

const id = { rule: 'costs', monitor: 'alive', topic: 'costs', owner: 'a' };
const file = new URL('faulty-worker.ts', import.meta.url);

test.each([
  ['dies', 0, 'a bug'],
  ['hangs', 61_000, 'it has not answered for 60 s'],
])('a thread that %s shows in health, judges nothing, and comes back', async (by, ms, cause) => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const service = new MonitorService(OPTIONS, { current: RULES }, createLogger('silent'), file);
  onTestFinished(() => service.stop().finally(() => vi.useRealTimers()));
  service.start();
  await expect.poll(() => service.series()).toMatchObject([{ state: 'failing' }]);

  const answer = service.acknowledgeGone(id, by);
  vi.advanceTimersByTime(ms);
  await expect(answer).rejects.toThrow(cause);
  expect(service.unhealthy()).toBe(`the monitors have stopped: ${cause}`);
  expect(service.series()).toMatchObject([{ state: 'behind' }]);

  await expect.poll(() => (vi.advanceTimersByTime(250), service.unhealthy())).toBeUndefined();
  expect(service.series()).toMatchObject([{ state: 'failing' }]);
  expect(service.failures).toBe(1);
});
