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
  /** It came as old messages, and `batch` is only a stand-in for reading them. */
  readonly upgraded: boolean;
}

/** Throws a WireError unless the bytes are exactly what a broker would store as one batch. */
export function* openBatch(bytes: Buffer, limits: BatchLimits): Work<OpenBatch> {
  const { batches, rest } = splitBatches(bytes, limits.maxBatchRecords);
  if (rest > 0) throw new WireError('ends inside a batch');
  // The format follows from the bytes, not from the request's version, as it does for the broker.
  const upgraded = batches[0]!.magic < 2;
  if (!upgraded && batches.length > 1) throw new WireError('holds more than one batch');
  const batch = upgraded ? upgradeMessages(batches, limits) : batches[0]!;
  if (batch.count > limits.maxBatchRecords) {
    throw new LimitError(`has more than ${limits.maxBatchRecords} records`);
  }
  return { batch, records: yield* openRecords(batch, limits.maxBatchBytes), upgraded };
}
