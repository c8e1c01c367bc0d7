import { setTimeout as delay } from 'node:timers/promises';
import type { ConnectionOptions } from '../options.ts';
import { createKafkaJs } from './create.ts';

export interface GroupMemberOptions {
  connection: ConnectionOptions;
  groupId: string;
  topic: string;
  signal: AbortSignal;
  /** Called after each rebalance, and with no partitions when the member is out of the group. */
  onAssigned(partitions: number[]): void;
  /** Called after each failure. The member joins again after a pause. */
  onTrouble(error: unknown): void;
}

/**
 * Stays in a consumer group until the signal aborts. The group only shares out the topic's
 * partitions among its members: a member neither reads records through it nor commits offsets.
 */
export async function stayInGroup(member: GroupMemberOptions): Promise<void> {
  const { groupId, topic, signal } = member;
  while (!signal.aborted) {
    const consumer = createKafkaJs(member.connection).consumer({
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
      if (!signal.aborted) member.onAssigned(payload.memberAssignment[topic] ?? []);
    });
    const join = async (): Promise<void> => {
      await consumer.connect();
      await consumer.subscribe({ topics: [topic] });
      await consumer.run({ autoCommit: false, eachBatch: async () => {} });
    };
    join().catch(ended.reject);
    await ended.promise.catch((error: unknown) => member.onTrouble(error));
    signal.removeEventListener('abort', leave);
    member.onAssigned([]);
    await consumer.disconnect().catch(() => {});
    if (!signal.aborted) await delay(1000);
  }
}
