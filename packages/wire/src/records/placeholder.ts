/**
 * Some consumers stall on a batch with no records. So a batch whose records are all withheld is
 * served as a transaction marker, which every consumer skips.
 */
import { Attribute, type RecordBatch } from './batch.ts';
import { buildBatch } from './build.ts';

/** A producer id that no real producer has, because brokers count ids up from 0. */
const UNUSED_PRODUCER_ID = 2n ** 52n;
const COMMIT_MARKER = { key: Buffer.from([0, 0, 0, 1]), value: Buffer.alloc(6) };

/**
 * Builds what is served in place of a wholly withheld batch: a transaction commit marker at the
 * batch's last offset.
 */
export function placeholderFor(batch: RecordBatch): Buffer {
  return buildBatch([{ ...COMMIT_MARKER, timestamp: batch.maxTimestamp }], {
    attributes: Attribute.control | Attribute.transactional,
    baseOffset: batch.lastOffset,
    leaderEpoch: batch.leaderEpoch,
    producerId: UNUSED_PRODUCER_ID,
    producerEpoch: 0,
  });
}

export function isPlaceholder(batch: RecordBatch): boolean {
  return batch.producerId === Number(UNUSED_PRODUCER_ID);
}
