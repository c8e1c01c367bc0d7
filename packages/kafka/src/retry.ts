import { setTimeout as delay } from 'node:timers/promises';
import { ErrorCode, KafkaError, WireError } from '@kafka-gatekeeper/wire';

const PAUSE_MS = 200;

/** What brokers answer while a leader moves, or a new topic has not reached all of them. */
const PASSING = new Set<number>([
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

/** Whether the same request may succeed in a moment. A lost connection is such a failure too. */
export function mayPass(error: unknown): boolean {
  return error instanceof KafkaError ? PASSING.has(error.code) : !(error instanceof WireError);
}

export function hasCode(error: unknown, code: number): boolean {
  return error instanceof KafkaError && error.code === code;
}

/** Repeats an attempt whose failure may pass, and throws its last error after `patienceMs`. */
export async function retrying<T>(patienceMs: number, attempt: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error) || performance.now() >= deadline) throw error;
    }
    await delay(PAUSE_MS);
  }
}
