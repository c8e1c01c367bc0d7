import { KafkaError, DescribeConfigs, type Compression } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';

const TOPIC_RESOURCE = 2;
const KEYS = ['cleanup.policy', 'max.message.bytes', 'segment.bytes', 'compression.type'];
const CODECS = new Map<string | null | undefined, Compression>([
  ['uncompressed', 'none'],
  ['gzip', 'gzip'],
  ['snappy', 'snappy'],
  ['lz4', 'lz4'],
  ['zstd', 'zstd'],
]);

export interface TopicSettings {
  readonly compacted: boolean;
  /** The largest batch that the broker accepts. Infinity if the broker states no limit. */
  readonly maxBatchBytes: number;
  /** The codec that the broker converts each batch to. Undefined if batches are stored as sent. */
  readonly compression?: Compression;
}

/** Returns each topic's settings, or the broker's reason for not giving them. */
export async function describeTopics(
  kafka: KafkaClient,
  topics: readonly string[],
): Promise<Map<string, TopicSettings | KafkaError>> {
  const resources = topics.map((resourceName) => ({
    resourceType: TOPIC_RESOURCE,
    resourceName,
    configurationKeys: KEYS,
  }));
  const { results } = await kafka.request(DescribeConfigs, { resources });
  const described = new Map<string, TopicSettings | KafkaError>();
  for (const { resourceName: topic, errorCode, configs } of results) {
    if (errorCode !== 0) {
      described.set(topic, new KafkaError(errorCode, 'DescribeConfigs'));
      continue;
    }
    const values = new Map(configs.map(({ name, value }) => [name, value]));
    const bytes = (name: string): number => Number(values.get(name) ?? Infinity);
    described.set(topic, {
      compacted: values.get('cleanup.policy')?.includes('compact') ?? false,
      maxBatchBytes: Math.min(bytes('max.message.bytes'), bytes('segment.bytes')),
      compression: CODECS.get(values.get('compression.type')),
    });
  }
  return described;
}
