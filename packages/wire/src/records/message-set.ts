import { Reader } from '../codec/reader.ts';
import { decompress } from '../compression/codecs.ts';
import { LimitError, WireError } from '../errors.ts';
import { At, compressionOf, RecordBatch, splitBatches } from './batch.ts';
import { buildBatch, type NewRecord } from './build.ts';

export interface BatchLimits {
  readonly maxBatchBytes: number;
  readonly maxBatchRecords: number;
}

/**
 * Turns the messages of formats 0 and 1 into one uncompressed batch, so that other code reads a
 * single format. Offsets are not kept, as they mean nothing in a Produce request. `plain` holds
 * each record's original message, taken out of any compressed wrapper.
 */
export function upgradeMessages(
  messages: readonly RecordBatch[],
  limits: BatchLimits,
): { batch: RecordBatch; plain: RecordBatch[] } {
  const records: NewRecord[] = [];
  const plain: RecordBatch[] = [];
  let bytesLeft = limits.maxBatchBytes;

  function add(message: RecordBatch, nested: boolean): void {
    if (message.magic === 2) throw new WireError('a batch stands among old messages');
    const reader = new Reader(message.bytes, At.magic + 1);
    const compression = compressionOf(reader.int8());
    const timestamp = message.magic === 1 ? Number(reader.int64()) : -1;
    const key = readBytes(reader);
    const value = readBytes(reader);
    if (compression === 'none') {
      if (records.length === limits.maxBatchRecords) {
        throw new LimitError(`has more than ${limits.maxBatchRecords} records`);
      }
      records.push({ key, value, timestamp: Math.min(Math.max(timestamp, -1), 2 ** 51) });
      plain.push(message);
      return;
    }
    if (nested || value === null) throw new WireError('a compressed message holds no plain ones');
    const inner = decompress(compression, value, bytesLeft);
    bytesLeft -= inner.length;
    const { batches, rest } = splitBatches(inner, limits.maxBatchRecords);
    if (rest > 0) throw new WireError('a compressed message ends inside a message');
    for (const child of batches) add(child, true);
  }

  for (const message of messages) add(message, false);
  return { batch: new RecordBatch(buildBatch(records)), plain };
}

function readBytes(reader: Reader): Buffer | null {
  const length = reader.int32();
  return length < 0 ? null : reader.slice(length);
}
