/** One partition, made of real record batches, and the truth about what happened to it. */
import {
  Attribute,
  buildBatch,
  RecordBatch,
  RecordCursor,
  replacePayload,
} from '@kafka-gatekeeper/wire';
import type { Bounds, Fetched } from '../../src/log-reader/cluster.ts';

export const TOPIC = 'billing';

export interface Stored {
  batch: RecordBatch;
  aborted: boolean;
}

export function range(begin: number, end: number): number[] {
  const offsets: number[] = [];
  for (let offset = begin; offset < end; offset++) offsets.push(offset);
  return offsets;
}

export function batchOf(
  values: readonly string[],
  baseOffset: number,
  attributes = 0,
  producerId = -1,
): RecordBatch {
  const records = values.map((value) => ({ value: Buffer.from(value), timestamp: 0 }));
  return new RecordBatch(
    buildBatch(records, { baseOffset, attributes, producerId: BigInt(producerId) }),
  );
}

export class Log {
  readonly topicId: string;
  start = 0;
  end = 0;
  epoch = 0;
  online = true;
  stored: Stored[] = [];
  readonly committed = new Map<string, number>();
  /** When each offset that holds a record for consumers was written. */
  readonly owed = new Map<number, number>();
  readonly everOwed = new Set<number>();
  /** Acknowledged through a proxy, in the present line of leaders. */
  readonly acknowledged = new Set<number>();
  readonly truncated = new Set<number>();
  /** Each with the offset at which its election cut the log. */
  readonly truncatedAcknowledged = new Map<number, number>();
  readonly corrupted = new Set<number>();
  #epochEnds: number[] = [];

  constructor(topicId: string) {
    this.topicId = topicId;
  }

  append(values: readonly string[], now: number, transaction?: 'commit' | 'abort'): void {
    const begin = this.end;
    const [attributes, producerId] = transaction ? [Attribute.transactional, begin] : [0, -1];
    const aborted = transaction === 'abort';
    this.stored.push({ batch: batchOf(values, begin, attributes, producerId), aborted });
    this.end += values.length;
    for (const offset of aborted ? [] : range(begin, this.end)) {
      this.owed.set(offset, now);
      this.everOwed.add(offset);
    }
    if (!transaction) return;
    const marker = batchOf([''], this.end++, attributes | Attribute.control, producerId);
    this.stored.push({ batch: marker, aborted: false });
  }

  /** Where a new leader's log may end: never between a transaction and its marker. */
  cuts(): number[] {
    const batches = this.stored.map(({ batch }) => batch).filter(({ isControl }) => !isControl);
    return batches.map(({ baseOffset }) => baseOffset).filter((offset) => offset >= this.start);
  }

  elect(end: number): void {
    for (const offset of range(end, this.end)) {
      this.truncated.add(offset);
      this.owed.delete(offset);
      if (this.acknowledged.delete(offset)) this.truncatedAcknowledged.set(offset, end);
    }
    this.stored = this.stored.filter(({ batch }) => batch.baseOffset < end);
    this.end = end;
    this.#epochEnds = [...this.#epochEnds.map((each) => Math.min(each, end)), end];
    this.epoch++;
  }

  /** Takes the first record out of a batch that has several. */
  compact(stored: Stored): void {
    const { batch } = stored;
    if (batch.count < 2) return;
    const cursor = new RecordCursor(batch, batch.payload);
    cursor.next();
    this.owed.delete(batch.baseOffset + cursor.offsetDelta);

    stored.batch = new RecordBatch(
      replacePayload(batch, batch.payload.subarray(cursor.end), batch.count - 1),
    );
  }

  from(offset: number, batches: number): Stored[] {
    const first = this.stored.findLastIndex(({ batch }) => batch.baseOffset <= offset);
    return offset < this.end ? this.stored.slice(first, first + batches) : [];
  }

  bounds(knownEpoch = 0): Bounds {
    const ends = this.#epochEnds.map((end, epoch): [number, number] => [
      epoch,
      Math.max(end, this.start),
    ]);
    const { start, end, epoch } = this;
    return {
      start,
      high_watermark: end,
      end,
      leader_epoch: epoch,
      epoch_ends: ends.slice(knownEpoch),
    };
  }

  fetch(offset: number): Fetched {
    if (offset < this.start || offset > this.end) throw new Error('offset out of range');
    const stored = this.from(offset, 8);
    return {
      records: Buffer.concat(stored.map(({ batch }) => batch.bytes)),
      aborted: stored
        .filter(({ aborted }) => aborted)
        .map(({ batch }) => ({ producerId: batch.producerId, firstOffset: batch.baseOffset })),
    };
  }
}
