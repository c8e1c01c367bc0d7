/** Takes quarantined records out of a partition's bytes, in a way that no consumer stalls on. */
import { isQuarantined } from '@kafka-gatekeeper/stored';
import {
  At,
  placeholderFor,
  RecordCursor,
  replacePayload,
  splitBatches,
  WireError,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';
import type { Delivery } from '../audit/core/delivery.ts';
import { yieldToOthers, openRecords, packRecords, sliceIsSpent, type Work } from '../relay/work.ts';

/** Says whether a record that has a Quarantine mark is to be withheld. */
export type MarkTest = (record: RecordCursor, offset: number) => boolean;

export interface Filtered {
  /**
   * The bytes to serve. Undefined if nothing was withheld, so that the original bytes can be
   * served.
   */
  readonly bytes?: Buffer;
  readonly withheld: number;
  /** The error for each batch that could not be read. Such a batch is served unchanged. */
  readonly unreadable: WireError[];
}

interface Kept {
  readonly bytes: Buffer;
  /** The offsets that were taken out. */
  readonly withheld: number[];
}

export function* withhold(
  bytes: Buffer,
  maxBatchBytes: number,
  counts: MarkTest,
  delivery?: Delivery,
): Work<Filtered> {
  const { batches, rest } = splitBatches(bytes);
  // A broker may cut off the last batch, which cannot be searched, and the consumer will fetch it
  // again. Zeroing its records hides them and keeps the response's size, which avoids a copy.
  if (rest > At.records) bytes.fill(0, bytes.length - rest + At.records);
  const parts: Buffer[] = [];
  const unreadable: WireError[] = [];
  let withheld = 0;
  for (const batch of batches) {
    if (sliceIsSpent()) yield yieldToOthers;
    let records: Buffer | undefined;
    let kept: Kept | undefined;
    try {
      if (batch.magic === 2 && !batch.isControl) {
        records = yield* openRecords(batch, maxBatchBytes);
        kept = yield* filter(batch, records, counts);
      }
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      unreadable.push(error);
    }
    delivery?.add(batch, records, kept?.withheld);
    withheld += kept?.withheld.length ?? 0;
    parts.push(kept?.bytes ?? batch.bytes);
  }
  return { bytes: withheld > 0 ? Buffer.concat(parts) : undefined, withheld, unreadable };
}

/**
 * Removes records as log compaction does, which every consumer handles: the batch keeps its first
 * and last offset. A shortened batch could end before the fetch offset, and sarama would then skip
 * ahead. Some clients stall on an empty batch, so a transaction marker takes its place.
 */
function* filter(batch: RecordBatch, records: Buffer, counts: MarkTest): Work<Kept | undefined> {
  const isWithheld = (record: RecordCursor): boolean =>
    isQuarantined(record) && counts(record, batch.baseOffset + record.offsetDelta);
  const probe = new RecordCursor(batch, records);
  do {
    if (!probe.next()) return undefined;
  } while (!isWithheld(probe));

  const cursor = new RecordCursor(batch, records);
  const kept: Buffer[] = [];
  const withheld: number[] = [];
  while (cursor.next()) {
    if (isWithheld(cursor)) withheld.push(batch.baseOffset + cursor.offsetDelta);
    else kept.push(records.subarray(cursor.start, cursor.end));
  }
  if (kept.length === 0) return { bytes: placeholderFor(batch), withheld };
  const payload = yield* packRecords(batch.compression, Buffer.concat(kept));
  return { bytes: replacePayload(batch, payload, kept.length), withheld };
}
