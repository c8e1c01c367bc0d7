import { setTimeout } from 'node:timers/promises';

/** Doubles from 200 ms to 10 s, with jitter so that replicas do not retry in step. */
export function retryDelayMs(failures: number): number {
  return Math.min(200 * 2 ** (failures - 1), 10_000) * (0.75 + Math.random() / 4);
}

/** Ends early, without an error, when the signal fires. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}
