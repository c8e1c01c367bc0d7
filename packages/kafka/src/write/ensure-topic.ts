import { CreateTopics, ErrorCode, KafkaError, type MetadataResponse } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { lookUpTopic, type ExistingTopic } from '../survey/topics.ts';

/** A topic that the product creates for itself. */
export interface OwnTopic {
  readonly name: string;
  readonly partitions: number;
  readonly config: Readonly<Record<string, string>>;
}

/**
 * Creates the topic unless it exists. An existing topic is used as it is, and needs no Create ACL.
 * A new topic takes a moment to show in the metadata. Until then this throws, so callers retry.
 */
export async function ensureTopic(kafka: KafkaClient, topic: OwnTopic): Promise<ExistingTopic> {
  const metadata = await kafka.metadata([topic.name]);
  const { errorCode, topicId, partitions } = metadata.topics[0]!;
  if (errorCode === 0) return { topicId, partitions: partitions.length };
  if (errorCode !== ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
    throw new KafkaError(errorCode, `looking up ${topic.name}`);
  await createTopic(kafka, topic, metadata);
  return lookUpTopic(kafka, topic.name);
}

async function createTopic(
  kafka: KafkaClient,
  { name, partitions, config }: OwnTopic,
  { brokers, controllerId }: MetadataResponse,
): Promise<void> {
  const replicationFactor = Math.min(3, brokers.length);
  const settings = { 'min.insync.replicas': replicationFactor === 3 ? '2' : '1', ...config };
  const configs = Object.entries(settings).map(([key, value]) => ({ name: key, value }));
  const topics = [{ name, numPartitions: partitions, replicationFactor, configs }];
  const nodeId = controllerId < 0 ? undefined : controllerId;
  const response = await kafka.request(CreateTopics, { topics, timeoutMs: 15_000 }, { nodeId });
  const { errorCode, errorMessage } = response.topics[0]!;
  if (errorCode !== 0 && errorCode !== ErrorCode.TOPIC_ALREADY_EXISTS)
    throw new KafkaError(errorCode, `creating ${name}`, errorMessage);
}
