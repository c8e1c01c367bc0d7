import type { Logger } from '@kafka-gatekeeper/service';
import type { Config } from '../config/config.ts';
import type { Api } from '../kube/api.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import type { OperatorMetrics } from '../metrics.ts';

/** What the parts of the controller share for one term as leader. */
export interface Context {
  config: Config;
  api: Api;
  log: Logger;
  metrics: OperatorMetrics;
  signal: AbortSignal;
}

export function createQueue(
  { log, metrics, signal }: Context,
  queue: string,
  concurrency: number,
  work: (key: string) => Promise<number | void>,
): WorkQueue {
  const count = (result: string): void => metrics.reconciles.inc({ queue, result });
  metrics.reconciles.inc({ queue, result: 'error' }, 0);
  return new WorkQueue({
    concurrency,
    signal,
    work: async (key) => {
      const againInMs = await work(key);
      count('success');
      return againInMs;
    },
    onError: (key, { message }) => {
      count('error');
      log.warn({ queue, key, cause: message }, 'a step failed and will be tried again');
    },
  });
}
