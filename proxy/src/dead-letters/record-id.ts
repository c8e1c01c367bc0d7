/**
 * A bad record's id, which is the same whether it is computed for a dead letter or from the log.
 */
import { createHash } from 'node:crypto';
import type { PartitionId } from '@kafka-gatekeeper/kafka';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import type { Producer } from '../produce/batch-result.ts';

/** The numbers that tell a record from another with the same key and value. */
export type RecordPosition = readonly (number | undefined)[];

export function storedPosition(
  producer: Producer | undefined,
  baseOffset: number,
  index: number,
): RecordPosition {
  return producer
    ? [producer.id, producer.epoch, producer.baseSequence, index]
    : [baseOffset + index];
}

export function recordId(
  { topic, partition }: PartitionId,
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
