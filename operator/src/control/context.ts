import type { Logger } from '@kafka-gatekeeper/service';
import type { OperatorConfig } from '../config/config.ts';
import type { KubeApi } from '../kube/api.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import type { OperatorMetrics } from '../metrics.ts';

/** What the parts of the controller share while this operator replica is the leader. */
export interface LeaderContext {
  config: OperatorConfig;
  api: KubeApi;
  log: Logger;
  metrics: OperatorMetrics;
  /** Fires when this replica stops being the leader. */
  signal: AbortSignal;
}

/**
 * A work queue that logs failures, and counts each reconcile in the metrics under the name `queue`.
 */
export function createQueue(
  { log, metrics, signal }: LeaderContext,
  queue: string,
  concurrency: number,
  work: (key: string) => Promise<number | void>,
): WorkQueue {
  const count = (result: string): void => metrics.reconciles.inc({ queue, result });
  // The series starts at zero, so that Prometheus sees the first error as an increase.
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
