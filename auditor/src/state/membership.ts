import { setTimeout as delay } from 'node:timers/promises';
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { createKafkaJs } from '@kafka-gatekeeper/kafka/kafkajs';

export interface Membership {
  connection: ConnectionOptions;
  groupId: string;
  topic: string;
  signal: AbortSignal;
  onAssigned(partitions: number[]): void;
  onTrouble(error: unknown): void;
}

/**
 * The consumer group only shares out the partitions. A ledger's place in its partition is stored
 * with its snapshot, so the group neither fetches nor commits. Two replicas that both believe that
 * they own a partition compute the same ledger, which is harmless.
 */
export async function holdMembership(membership: Membership): Promise<void> {
  const { groupId, topic, signal } = membership;
  while (!signal.aborted) {
    const consumer = createKafkaJs(membership.connection).consumer({
      groupId,
      sessionTimeout: 10_000,
      heartbeatInterval: 1000,
      maxWaitTimeInMs: 500,
      allowAutoTopicCreation: false,
      retry: { maxRetryTime: 2000, restartOnFailure: async () => false },
    });
    const ended = Promise.withResolvers<void>();
    const leave = (): void => ended.resolve();
    signal.addEventListener('abort', leave);
    consumer.on(consumer.events.CRASH, ({ payload }) => ended.reject(payload.error));
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      consumer.pause([{ topic }]);
      if (!signal.aborted) membership.onAssigned(payload.memberAssignment[topic] ?? []);
    });
    const join = async (): Promise<void> => {
      await consumer.connect();
      await consumer.subscribe({ topics: [topic] });
      await consumer.run({ autoCommit: false, eachBatch: async () => {} });
    };
    join().catch(ended.reject);
    await ended.promise.catch((error: unknown) => membership.onTrouble(error));
    signal.removeEventListener('abort', leave);
    membership.onAssigned([]);
    await consumer.disconnect().catch(() => {});
    if (!signal.aborted) await delay(1000);
  }
}
