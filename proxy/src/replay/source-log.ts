/** A source topic's log, which is the truth about what was withheld. */
import { markCounts, type QuarantineEntry } from '@kafka-gatekeeper/stored';
import { fetchRange, type KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import {
  decompress,
  isQuarantined,
  RecordCursor,
  recordsOf,
  rulesInMark,
  VIOLATIONS_HEADER,
  type RecordBatch,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';
import { recordId, storedPosition } from '../dead-letters/record-id.ts';
import { UNUSED_PRODUCER_ID } from '../fetch/withhold.ts';
import { producerOf } from '../produce/judge.ts';
import type { Candidate } from './candidate.ts';

const MAX_BATCH_BYTES = 2 ** 29;

export interface Withheld extends Candidate {
  /** The id that its letter has if the broker's answer to the producer was lost. */
  readonly unconfirmedId: string;
}

/** What one fetch held. */
export interface Found {
  readonly records: Withheld[];
  /** How many offsets it covered. */
  readonly offsets: number;
  /** Records are missing, as compaction or a gateway leaves them out. */
  readonly hasHoles: boolean;
}

/** The committed records of a range whose marks count. */
export async function* withheldRecords(
  kafka: KafkaClient,
  range: PartitionRange,
  topicId: string,
  entry: QuarantineEntry,
): AsyncGenerator<Found> {
  let position = range.begin;
  for await (const { batches, aborted, next } of fetchRange(kafka, range)) {
    const committed = batches.filter((batch) => !batch.isControl && !aborted.has(batch));
    const records = committed.flatMap((batch) => withheldIn(batch, range, topicId, entry));
    const reached = Math.min(next, range.end);
    yield { records, offsets: reached - position, hasHoles: batches.some(hasHoles) };
    position = reached;
  }
}

function hasHoles(batch: RecordBatch): boolean {
  return batch.count <= batch.lastOffsetDelta || batch.producerId === Number(UNUSED_PRODUCER_ID);
}

function withheldIn(
  batch: RecordBatch,
  range: PartitionRange,
  topicId: string,
  entry: QuarantineEntry,
): Withheld[] {
  const { topic, partition } = range;
  const found: Withheld[] = [];
  const cursor = new RecordCursor(
    batch,
    decompress(batch.compression, batch.payload, MAX_BATCH_BYTES),
  );
  while (cursor.next()) {
    const { timestamp, offsetDelta: index } = cursor;
    const offset = batch.baseOffset + index;
    if (offset < range.begin || offset >= range.end || !isQuarantined(cursor)) continue;
    if (!markCounts(entry, { topicId, partition, offset, rules: () => rulesInMark(cursor) }))
      continue;
    const contents = { key: cursor.key(), value: cursor.value() };
    found.push({
      id: recordId(range, storedPosition(producerOf(batch), batch.baseOffset, index), contents),
      unconfirmedId: recordId(range, [undefined, timestamp, index], contents),
      partition,
      ...contents,
      headers: cursor.headers().filter(({ key }) => key !== VIOLATIONS_HEADER),
      timestamp,
      foundIn: topic,
      laterFrom: offset + 1,
      arrivedAt: timestamp,
    });
  }
  return found;
}

export type Stored = 'committed' | 'aborted' | 'gone';

/** Whether the log still has this record at this offset, and how its transaction ended. */
export async function lookUp(
  kafka: KafkaClient,
  range: PartitionRange | undefined,
  { offset, key, value }: Pick<StoredRecord, 'offset' | 'key' | 'value'>,
): Promise<Stored> {
  if (range === undefined || offset < range.begin || offset >= range.end) return 'gone';
  const one = { ...range, begin: offset, end: offset + 1 };
  for await (const { batches, aborted } of fetchRange(kafka, one, { maxBytes: 1 })) {
    const batch = batches[0]!;
    const record = recordsOf(batch).find((each) => each.offset === offset);
    if (record && isSame(record.key, key) && isSame(record.value, value))
      return aborted.has(batch) ? 'aborted' : 'committed';
  }
  return 'gone';
}

function isSame(a: Buffer | null, b: Buffer | null): boolean {
  return a && b ? a.equals(b) : a === b;
}
