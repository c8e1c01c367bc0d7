import { setTimeout } from 'node:timers/promises';

/** The delay before a retry. It doubles from 200 ms to 10 s, with jitter to keep replicas apart. */
export function retryDelayMs(failures: number): number {
  return Math.min(200 * 2 ** (failures - 1), 10_000) * (0.75 + Math.random() / 4);
}

/** Sleeps for `ms`, or until the signal fires. It never rejects. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}
