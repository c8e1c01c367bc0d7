/** For the product's own topics. */
import {
  ErrorCode,
  KafkaError,
  CreateTopics,
  buildBatch,
  type Compression,
  type NewRecord,
} from '@kafka-gatekeeper/wire';
import type { KafkaClient } from './client.ts';

const BATCH_BYTES = 512 << 10;
const COMPRESS_FROM_BYTES = 8 << 10;

export interface OwnTopic {
  readonly name: string;
  readonly partitions: number;
  readonly config: Readonly<Record<string, string>>;
}

/**
 * Creates a topic with up to three replicas, unless it exists: then it is taken as it is, and no
 * right to create is needed. Throws until the topic shows in metadata, so callers retry.
 */
export async function ensureTopic(
  client: KafkaClient,
  { name, partitions, config }: OwnTopic,
): Promise<{ topicId: string; partitions: number }> {
  let metadata = await client.metadata([name]);
  if (metadata.topics[0]?.errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) {
    const replicationFactor = Math.min(3, metadata.brokers.length);
    const settings = { 'min.insync.replicas': replicationFactor === 3 ? '2' : '1', ...config };
    const configs = Object.entries(settings).map(([key, value]) => ({ name: key, value }));
    const { topics } = await client.request(
      CreateTopics,
      {
        topics: [{ name, numPartitions: partitions, replicationFactor, configs }],
        timeoutMs: 15_000,
      },
      { nodeId: metadata.controllerId < 0 ? undefined : metadata.controllerId },
    );
    const { errorCode, errorMessage } = topics[0]!;
    if (errorCode !== 0 && errorCode !== ErrorCode.TOPIC_ALREADY_EXISTS) {
      throw new KafkaError(errorCode, `creating ${name}`, errorMessage);
    }
    metadata = await client.metadata([name]);
  }
  const found = metadata.topics[0]!;
  if (found.errorCode !== 0) throw new KafkaError(found.errorCode, `looking up ${name}`);
  return { topicId: found.topicId, partitions: found.partitions.length };
}

/**
 * Packs records, in order, into batches that a broker with default limits takes. Every client can
 * read gzip, so a topic that users consume keeps that default.
 */
export function* packBatches(
  records: Iterable<NewRecord>,
  compression: Compression = 'gzip',
): Generator<Buffer> {
  let pending: NewRecord[] = [];
  let bytes = 0;
  const pack = (): Buffer =>
    buildBatch(pending, { compression: bytes < COMPRESS_FROM_BYTES ? 'none' : compression });
  for (const record of records) {
    pending.push(record);
    bytes += (record.key?.length ?? 0) + (record.value?.length ?? 0);
    if (bytes < BATCH_BYTES) continue;
    yield pack();
    [pending, bytes] = [[], 0];
  }
  if (pending.length > 0) yield pack();
}
