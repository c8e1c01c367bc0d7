import { setTimeout as delay } from 'node:timers/promises';
import { ErrorCode, KafkaError, WireError } from '@kafka-gatekeeper/wire';

const PAUSE_MS = 200;

/** What brokers answer while a leader moves, or a new topic has not reached all of them. */
const RETRIABLE_CODES = new Set<number>([
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.LEADER_NOT_AVAILABLE,
  ErrorCode.NOT_LEADER_OR_FOLLOWER,
  ErrorCode.REQUEST_TIMED_OUT,
  ErrorCode.BROKER_NOT_AVAILABLE,
  ErrorCode.NOT_ENOUGH_REPLICAS,
  ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
  ErrorCode.NOT_CONTROLLER,
  ErrorCode.OFFSET_NOT_AVAILABLE,
]);

/** Whether the same request may succeed in a moment. A lost connection counts as retriable. */
export function isRetriable(error: unknown): boolean {
  if (error instanceof KafkaError) return RETRIABLE_CODES.has(error.code);
  return !(error instanceof WireError);
}

export function hasCode(error: unknown, code: number): boolean {
  return error instanceof KafkaError && error.code === code;
}

export interface FailedAttempt {
  readonly error: unknown;
  /** How many attempts have failed, including the latest. */
  readonly failures: number;
  /** The time since the first attempt began. */
  readonly elapsedMs: number;
}

/** Resolves to true when it is time for the next attempt, or to false to give up. */
export type RetryPolicy = (failed: FailedAttempt) => Promise<boolean>;

/** Repeats `attempt` until it succeeds. If the policy gives up, the last error is thrown. */
export async function withRetries<T>(
  policy: RetryPolicy,
  attempt: (isRetry: boolean) => Promise<T>,
): Promise<T> {
  const began = performance.now();
  for (let failures = 1; ; failures++) {
    try {
      return await attempt(failures > 1);
    } catch (error) {
      const elapsedMs = performance.now() - began;
      if (!(await policy({ error, failures, elapsedMs }))) throw error;
    }
  }
}

/** A policy that retries the retriable errors at short intervals, until `timeoutMs` has passed. */
export function retryFor(timeoutMs: number): RetryPolicy {
  return async ({ error, elapsedMs }) => {
    if (!isRetriable(error) || elapsedMs >= timeoutMs) return false;
    await delay(PAUSE_MS);
    return true;
  };
}

/** Repeats `attempt` after each retriable error, until it succeeds or `timeoutMs` has passed. */
export function retrying<T>(timeoutMs: number, attempt: () => Promise<T>): Promise<T> {
  return withRetries(retryFor(timeoutMs), attempt);
}

/** Exponential backoff: the pause is `firstMs` after one failure, and doubles up to `longestMs`. */
export function backoffMs(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), longestMs);
}
