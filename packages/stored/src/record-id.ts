/**
 * A bad record's id, which is the same whether it is computed for a dead letter or from the log.
 */
import { createHash } from 'node:crypto';
import type { RecordBatch, StoredRecord } from '@kafka-gatekeeper/wire';

/** The numbers that tell a record from another with the same key and value. */
export type RecordPosition = readonly (number | undefined)[];

/**
 * A stored record's position: its producer and sequence number if the producer is idempotent, and
 * otherwise its offset.
 */
export function storedPosition(
  producer: { id: number; epoch: number; baseSequence: number } | undefined,
  baseOffset: number,
  index: number,
): RecordPosition {
  return producer
    ? [producer.id, producer.epoch, producer.baseSequence, index]
    : [baseOffset + index];
}

/** The position of a record in a batch that was read from the log. */
export function positionInLog(batch: RecordBatch, index: number): RecordPosition {
  const { producerId: id, producerEpoch: epoch, baseSequence, baseOffset } = batch;
  const producer = id < 0 ? undefined : { id, epoch, baseSequence };
  return storedPosition(producer, baseOffset, index);
}

export function recordId(
  { topic, partition }: { topic: string; partition: number },
  position: RecordPosition,
  { key, value }: Pick<StoredRecord, 'key' | 'value'>,
): string {
  return createHash('sha256')
    .update(JSON.stringify([topic, partition, position, key?.length]))
    .update(key ?? '')
    .update(value ?? '')
    .digest('base64url')
    .slice(0, 22);
}

/** A hash of a key and a value. It leaves out the partition, which a retry may choose anew. */
export function contentId(topic: string, record: StoredRecord): string {
  return recordId({ topic, partition: -1 }, [], record);
}
