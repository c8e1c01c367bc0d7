import type { RecordBatch } from '@kafka-gatekeeper/wire';
import type { Producer } from './batch-result.ts';

/** Returns undefined unless the batch comes from an idempotent producer. */
export function producerOf(batch: RecordBatch): Producer | undefined {
  if (batch.producerId < 0) return undefined;
  const { producerId: id, producerEpoch: epoch, baseSequence, isTransactional } = batch;
  return { id, epoch, baseSequence, transactional: isTransactional };
}
