import {
  LimitError,
  splitBatches,
  upgradeMessages,
  WireError,
  type BatchLimits,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';
import { openRecords, type Work } from '../relay/work.ts';

export interface OpenBatch {
  readonly batch: RecordBatch;
  readonly records: Buffer;
  /**
   * Set if the producer used the message format from before Kafka 0.11. `batch` is then a converted
   * copy, which is only for reading.
   */
  readonly oldMessages?: readonly RecordBatch[];
}

/**
 * Decompresses a partition's produced bytes. Throws a WireError unless they form exactly one batch
 * within the limits. The CRC is not checked here.
 */
export function* openBatch(bytes: Buffer, limits: BatchLimits): Work<OpenBatch> {
  const { batches, rest } = splitBatches(bytes, limits.maxBatchRecords);
  if (rest > 0) throw new WireError('ends inside a batch');
  // The magic byte decides the format, whatever the request's version. The broker does the same.
  const upgraded = batches[0]!.magic < 2 ? upgradeMessages(batches, limits) : undefined;
  if (!upgraded && batches.length > 1) throw new WireError('holds more than one batch');
  const batch = upgraded?.batch ?? batches[0]!;
  if (batch.count > limits.maxBatchRecords) {
    throw new LimitError(`has more than ${limits.maxBatchRecords} records`);
  }
  return {
    batch,
    records: yield* openRecords(batch, limits.maxBatchBytes),
    oldMessages: upgraded?.plain,
  };
}
