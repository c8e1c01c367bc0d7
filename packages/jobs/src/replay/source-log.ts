/**
 * Reads withheld records from their source topic, which has them even if no dead letter was
 * written.
 */
import {
  markCounts,
  isQuarantined,
  jsonOf,
  rulesInMark,
  violationsJson,
  VIOLATIONS_HEADER,
  positionInLog,
  recordId,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import { fetchRange, type KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import {
  decompress,
  RecordCursor,
  recordsOf,
  isPlaceholder,
  type RecordBatch,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';

const MAX_BATCH_BYTES = 2 ** 29;

export interface WithheldRecord extends Candidate {
  /**
   * The id that the record's dead letter has if the proxy never got the broker's Produce response,
   * and so never learned the offset.
   */
  readonly unconfirmedId: string;
}

/** The withheld records that one fetch returned. */
export interface WithheldInFetch {
  readonly records: WithheldRecord[];
  /** How many offsets the fetch covered. */
  readonly offsets: number;
  /**
   * Whether a fetched batch lacks some of its records. Either compaction removed them, or the fetch
   * went through a gateway that withheld them.
   */
  readonly hasHoles: boolean;
}

/** The part of a partition's log that can hold the entry's withheld, unsettled records. */
export function markedPart(
  range: PartitionRange,
  topicId: string,
  entry: QuarantineEntry,
): PartitionRange {
  const everywhere = entry.earlierRules.length > 0 || entry.topicId !== topicId;
  const from = everywhere ? 0 : (entry.from[range.partition] ?? 0);
  return { ...range, begin: Math.min(Math.max(range.begin, from), range.end) };
}

/** Yields the range's withheld records, leaving out those of aborted transactions. */
export async function* withheldRecords(
  kafka: KafkaClient,
  range: PartitionRange,
  topicId: string,
  entry: QuarantineEntry,
): AsyncGenerator<WithheldInFetch> {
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
  return batch.count <= batch.lastOffsetDelta || isPlaceholder(batch);
}

function withheldIn(
  batch: RecordBatch,
  range: PartitionRange,
  topicId: string,
  entry: QuarantineEntry,
): WithheldRecord[] {
  const { topic, partition } = range;
  const found: WithheldRecord[] = [];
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
    const mark = cursor.headers().find(({ key }) => key === VIOLATIONS_HEADER);
    const said = violationsJson.safeParse(mark && jsonOf(mark)).data;
    found.push({
      id: recordId(range, positionInLog(batch, index), contents),
      unconfirmedId: recordId(range, [undefined, timestamp, index], contents),
      partition,
      original: { topic, partition, offset, timestamp, state: 'withheld' },
      owner: said?.owner,
      ...contents,
      headers: cursor.headers().filter(({ key }) => key !== VIOLATIONS_HEADER),
      timestamp,
      foundIn: topic,
      laterFrom: offset + 1,
      arrivedAt: timestamp,
      violations: said?.violations ?? [],
    });
  }
  return found;
}

export type OriginalState = 'committed' | 'aborted' | 'gone';

/**
 * Looks for a record at its offset in the log. The result is `gone` if it is not there, `aborted`
 * if its transaction was aborted, and otherwise `committed`.
 */
export async function lookUpInLog(
  kafka: KafkaClient,
  range: PartitionRange | undefined,
  { offset, key, value }: Pick<StoredRecord, 'offset' | 'key' | 'value'>,
): Promise<OriginalState> {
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
