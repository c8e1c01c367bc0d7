import { randomBytes } from 'node:crypto';
import kafkajs, { type Admin, type Kafka, type KafkaConfig } from 'kafkajs';
import { Metadata } from '@kafka-gatekeeper/wire';
import { waitFor } from '../wait.ts';
import { wireClient } from './stored.ts';

/** A quiet kafkajs, patient enough for a busy machine. */
export function kafkaJs(bootstrap: string, config: Partial<KafkaConfig> = {}): Kafka {
  process.env.KAFKAJS_NO_PARTITIONER_WARNING = '1';
  return new kafkajs.Kafka({
    brokers: bootstrap.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 30_000,
    retry: { initialRetryTime: 50, maxRetryTime: 2000, retries: 20 },
    ...config,
  });
}

export async function withAdmin<T>(
  bootstrap: string,
  use: (admin: Admin) => Promise<T>,
): Promise<T> {
  const admin = kafkaJs(bootstrap).admin();
  await admin.connect();
  try {
    return await use(admin);
  } finally {
    await admin.disconnect();
  }
}

/** A topic, group or transactional id that no other test on a shared cluster has. */
export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

export interface TopicOptions {
  partitions?: number;
  replicationFactor?: number;
  /** The broker ids of each partition, leader first, in place of the two counts. */
  replicas?: number[][];
  config?: Record<string, string>;
}

/** Creates topics of one shape, and resolves when every broker knows them. */
export async function createTopics(
  bootstrap: string,
  topics: string[],
  { partitions = 1, replicationFactor = 1, replicas, config = {} }: TopicOptions = {},
): Promise<void> {
  const shape = {
    ...(replicas
      ? { replicaAssignment: replicas.map((ids, partition) => ({ partition, replicas: ids })) }
      : { numPartitions: partitions, replicationFactor }),
    configEntries: Object.entries(config).map(([name, value]) => ({ name, value })),
  };
  await withAdmin(bootstrap, async (admin) => {
    await admin.createTopics({
      topics: topics.map((topic) => ({ topic, ...shape })),
      waitForLeaders: false,
      timeout: 60_000,
    });
    for (const topic of topics) {
      await waitFor(`the leaders of ${topic}`, () => admin.fetchTopicOffsets(topic));
    }
  });
  await waitFor(`every broker to know ${topics[0]}`, () => allBrokersKnow(bootstrap, topics));
}

/** kafkajs does not retry when the broker that it asks first has not heard of a topic. */
async function allBrokersKnow(bootstrap: string, names: string[]): Promise<boolean> {
  using client = wireClient(bootstrap);
  const request = { topics: names.map((name) => ({ name })), allowAutoTopicCreation: false };
  for (const { nodeId } of (await client.metadata([])).brokers) {
    const { topics } = await client.request(Metadata, request, { nodeId });
    if (topics.some(({ errorCode }) => errorCode !== 0)) return false;
  }
  return true;
}

/** Creates a topic named `prefix` plus a random suffix, and returns the name. */
export async function freshTopic(
  bootstrap: string,
  prefix: string,
  options?: TopicOptions,
): Promise<string> {
  const topic = uniqueName(prefix);
  await createTopics(bootstrap, [topic], options);
  return topic;
}
