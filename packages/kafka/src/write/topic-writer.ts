/** The one way in which the product writes to a topic, apart from `replay`'s transactions. */
import { buildBatch, RecordBatch, type Compression, type NewRecord } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { withRetries, type RetryPolicy } from '../retry.ts';

const BATCH_BYTES = 512 << 10;
const COMPRESS_FROM_BYTES = 8 << 10;

const NEVER_RETRY: RetryPolicy = async () => false;

export interface TopicWriterOptions {
  /** The codec with which `write` packs records. */
  readonly compression?: Compression;
  /** When to retry a batch that has failed. Without a policy, the first failure is thrown. */
  readonly retry?: RetryPolicy;
  /** Runs before each attempt, for example to create the topic. If it throws, the attempt fails. */
  beforeAttempt?(isRetry: boolean): Promise<void>;
}

/**
 * A write resolves when all in-sync replicas have the records. The writer is not idempotent, so a
 * retry may store a batch twice, and every reader of the topic must cope with duplicates.
 */
export class TopicWriter {
  readonly #kafka: KafkaClient;
  readonly #topic: string;
  readonly #options: TopicWriterOptions;

  constructor(kafka: KafkaClient, topic: string, options: TopicWriterOptions = {}) {
    this.#kafka = kafka;
    this.#topic = topic;
    this.#options = options;
  }

  /**
   * Writes the records in order: a batch is sent only after the one before it is acknowledged, and
   * nothing is sent after a batch that has failed. `onStored` gets the last offset of each batch.
   */
  async write(
    records: Iterable<NewRecord>,
    partition = 0,
    onStored?: (lastOffset: number) => void,
  ): Promise<void> {
    for (const batch of packBatches(records, this.#options.compression)) {
      const baseOffset = await this.writeBatch(batch, partition);
      onStored?.(baseOffset + new RecordBatch(batch).lastOffsetDelta);
    }
  }

  /** Writes a batch that the caller has built, and resolves to the offset of its first record. */
  writeBatch(batch: Buffer, partition = 0): Promise<number> {
    return withRetries(this.#options.retry ?? NEVER_RETRY, async (isRetry) => {
      await this.#options.beforeAttempt?.(isRetry);
      return this.#kafka.produce(this.#topic, partition, batch);
    });
  }
}

/**
 * Packs records, in order, into batches. A batch holds at most half a broker's default size
 * limit, or one larger record. The default codec is gzip because every client can read it, and users consume some of the
 * product's topics.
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
    const size = (record.key?.length ?? 0) + (record.value?.length ?? 0);
    if (pending.length > 0 && bytes + size > BATCH_BYTES) {
      yield pack();
      pending = [];
      bytes = 0;
    }
    pending.push(record);
    bytes += size;
  }
  if (pending.length > 0) yield pack();
}
