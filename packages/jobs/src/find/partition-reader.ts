/** Reads a range of one partition record by record, in either direction, in bounded memory. */
import { fetchRange, type KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import type { RecordView } from '@kafka-gatekeeper/serde';
import { isQuarantined, rulesInMark } from '@kafka-gatekeeper/stored';
import { decompress, RecordCursor, type RecordBatch } from '@kafka-gatekeeper/wire';

const MAX_BATCH_BYTES = 128 << 20;
const FIRST_WINDOW = 64;
const MAX_WINDOW_GROWTH = 8;

export interface LogRecord {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly view: RecordView;
  readonly batch: RecordBatch;
  readonly aborted: boolean;
  /** The rules that its quarantine mark names. Undefined if it has no such mark. */
  readonly markedBy: readonly string[] | undefined;
}

interface Fetched {
  readonly batch: RecordBatch;
  readonly aborted: boolean;
}

export interface ReadOptions {
  readonly newestFirst: boolean;
  readonly maxBytes: number;
}

/** Yields the records of each batch. Those of aborted transactions are among them. */
export async function* readPartition(
  kafka: KafkaClient,
  range: PartitionRange,
  { newestFirst, maxBytes }: ReadOptions,
): AsyncGenerator<LogRecord[]> {
  for await (const fetched of (newestFirst ? backwards : forwards)(kafka, range, maxBytes)) {
    const records = recordsIn(fetched, range);
    if (records.length > 0) yield newestFirst ? records.reverse() : records;
  }
}

async function* forwards(
  kafka: KafkaClient,
  range: PartitionRange,
  maxBytes: number,
): AsyncGenerator<Fetched> {
  for await (const { batches, aborted } of fetchRange(kafka, range, { maxBytes })) {
    for (const batch of batches) {
      if (batch.baseOffset < range.end && !batch.isControl)
        yield { batch, aborted: aborted.has(batch) };
    }
  }
}

/**
 * Kafka only reads forwards. So this reads a window of offsets below the end, turns it round, and
 * sizes the next window by the bytes that this one held.
 */
async function* backwards(
  kafka: KafkaClient,
  range: PartitionRange,
  maxBytes: number,
): AsyncGenerator<Fetched> {
  let width = FIRST_WINDOW;
  for (let { end } = range; end > range.begin;) {
    let begin = Math.max(end - width, range.begin);
    const window: Fetched[] = [];
    let bytes = 0;
    for await (const fetched of forwards(kafka, { ...range, begin, end }, maxBytes)) {
      window.push(fetched);
      bytes += fetched.batch.payload.length;
      // The records are larger than expected. The oldest are left to the next window.
      while (bytes > 2 * maxBytes && window.length > 1) {
        bytes -= window.shift()!.batch.payload.length;
        begin = window[0]!.batch.baseOffset;
      }
    }
    // A batch is yielded whole, though it may start before the window.
    begin = Math.min(begin, window[0]?.batch.baseOffset ?? begin);
    width = Math.ceil((end - begin) * Math.min(maxBytes / bytes, MAX_WINDOW_GROWTH));
    end = begin;
    yield* window.reverse();
  }
}

function recordsIn({ batch, aborted }: Fetched, range: PartitionRange): LogRecord[] {
  const { topic, partition, begin, end } = range;
  const bytes = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
  const records: LogRecord[] = [];
  for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
    const offset = batch.baseOffset + cursor.offsetDelta;
    if (offset < begin || offset >= end) continue;
    const { keyStart, keyLength, valueStart, valueLength, timestamp } = cursor;
    const decoded = cursor.headers();
    const headers = (): typeof decoded => decoded;
    const view = { bytes, keyStart, keyLength, valueStart, valueLength, timestamp, headers };
    const markedBy = isQuarantined(cursor) ? rulesInMark(cursor) : undefined;
    records.push({ topic, partition, offset, view, batch, aborted, markedBy });
  }
  return records;
}
