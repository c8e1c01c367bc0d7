/**
 * Takes refused records out of a batch that was sent with acks=0. If the whole batch were refused,
 * the producer would never learn that its good records were lost. Such a producer has no sequence
 * numbers and is told no offsets, so a shorter batch breaks nothing.
 */
import { VerdictCounts } from '@kafka-gatekeeper/rules';
import {
  At,
  Reader,
  RecordBatch,
  RecordCursor,
  replacePayload,
  Writer,
} from '@kafka-gatekeeper/wire';
import { yieldToOthers, sliceIsSpent, type Work } from '../relay/work.ts';
import type { BadRecord, BatchResult } from './batch-result.ts';
import type { OpenBatch } from './open-batch.ts';

/** Returns the records that are not cut. The returned `batch` has a header but no payload. */
export function* cutRecords(open: OpenBatch, indexes: readonly number[]): Work<OpenBatch> {
  const cut = new Set(indexes);
  const output = new Writer(open.records.length);
  let count = 0;
  for (const cursor = new RecordCursor(open.batch, open.records); cursor.next();) {
    if (!cut.has(cursor.index)) output.varbytes(withOffsetDelta(cursor, count++));
    if (sliceIsSpent()) yield yieldToOthers;
  }
  const header = new RecordBatch(Buffer.from(open.batch.bytes.subarray(0, At.records)));
  header.bytes.writeInt32BE(count - 1, At.lastOffsetDelta);
  return {
    batch: new RecordBatch(replacePayload(header, Buffer.alloc(0), count)),
    records: output.finish(),
    oldMessages: open.oldMessages?.filter((_, index) => !cut.has(index)),
  };
}

/**
 * Moves the refused records to a result of their own, and renumbers the records that stay. All
 * counts stay in the original result, since the two results are always counted together.
 */
export function splitResult(result: BatchResult, refused: readonly BadRecord[]): BatchResult {
  const cut = new Set(refused);
  let removed = 0;
  for (const bad of result.bad.splice(0)) {
    if (cut.has(bad)) removed++;
    else result.bad.push({ ...bad, index: bad.index - removed });
  }
  const { topic, partition, validator } = result;
  return {
    topic,
    partition,
    validator,
    counts: new VerdictCounts(),
    bad: [...refused],
    bytes: 0,
    countOnlyBytes: 0,
  };
}

/**
 * Copies a record with a new offset delta. A broker demands that the records of a produced batch
 * are numbered from 0, with no gap.
 */
function withOffsetDelta({ bytes, bodyStart, end }: RecordCursor, offsetDelta: number): Buffer {
  const reader = new Reader(bytes, bodyStart + 1);
  reader.varlong();
  const before = bytes.subarray(bodyStart, reader.position);
  reader.varint();
  const after = bytes.subarray(reader.position, end);
  return new Writer(end - bodyStart + 8).raw(before).varint(offsetDelta).raw(after).finish();
}
