/** What the cluster's metadata says about topics and their partitions. */
import { ErrorCode, KafkaError, type MetadataResponse } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import type { PartitionId } from '../partition-id.ts';
import { hasCode } from '../retry.ts';

/** A topic's id and partition count. A topic that is deleted and created again gets a new id. */
export interface ExistingTopic {
  readonly topicId: string;
  readonly partitions: number;
}

export interface PartitionMetadata extends PartitionId {
  readonly topicId: string;
  /** True for Kafka's own topics, such as `__consumer_offsets`. */
  readonly isInternal: boolean;
  /** The leader's broker id, or null while the partition is offline. */
  readonly leader: number | null;
  readonly leaderEpoch: number;
  readonly replicas: number[];
  readonly inSync: number[];
}

/** Throws if the broker does not know the topic, or if this client may not describe it. */
export async function lookUpTopic(kafka: KafkaClient, name: string): Promise<ExistingTopic> {
  const { errorCode, topicId, partitions } = (await kafka.metadata([name])).topics[0]!;
  if (errorCode !== 0) throw new KafkaError(errorCode, `looking up ${name}`);
  return { topicId, partitions: partitions.length };
}

/** As `lookUpTopic`, but resolves to undefined if the broker does not know the topic. */
export function findTopic(kafka: KafkaClient, name: string): Promise<ExistingTopic | undefined> {
  return lookUpTopic(kafka, name).catch((error: unknown) => {
    if (hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)) return undefined;
    throw error;
  });
}

/**
 * Picks out the topics that do not exist. A list of all topics cannot show that, because Kafka also
 * leaves out of the list every topic that the caller may not describe.
 */
export async function missingTopics(kafka: KafkaClient, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const { topics } = await kafka.metadata(names);
  const missing = topics.filter((it) => it.errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
  return new Set(missing.map(({ name }) => name!));
}

/** Lists the partitions of every topic for which the response has no error. */
export function partitionsIn({ topics }: MetadataResponse): PartitionMetadata[] {
  return topics.flatMap(({ name, topicId, isInternal, errorCode, partitions }) => {
    if (name === null || errorCode !== 0) return [];
    return partitions.map((each) => ({
      topic: name,
      topicId,
      isInternal,
      partition: each.partitionIndex,
      leader: each.leaderId < 0 ? null : each.leaderId,
      leaderEpoch: each.leaderEpoch,
      replicas: each.replicaNodes,
      inSync: each.isrNodes,
    }));
  });
}
