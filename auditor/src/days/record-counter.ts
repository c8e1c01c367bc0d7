/** Reads audited partitions to count their records. It looks at headers, and keeps no content. */
import { fetchBatches, offsetOf, type KafkaClient } from '@kafka-gatekeeper/kafka';
import type { PartitionView } from '@kafka-gatekeeper/ledger/view';
import {
  isQuarantined,
  REPLAY_HEADER,
  rulesInMark,
  type MarkedRecord,
  type PartitionDay,
  type RecordCount,
} from '@kafka-gatekeeper/stored';
import { decompress, messageOf, RecordCursor } from '@kafka-gatekeeper/wire';
import { MAX_BATCH_BYTES } from '../log-reader/partition-checker.ts';
import { startOf } from './calendar.ts';
import { noRecords, updateCounts } from './record-counts.ts';

export type WithheldIn = (topic: string) => Promise<(record: MarkedRecord) => boolean>;

/** One update's reading. What it cannot read, or has no bytes left for, waits for the next. */
export class RecordCounter {
  /** Why a topic could not be read, by its name. */
  readonly failures = new Map<string, string>();
  /** A fetch is never cut short, so this can turn negative. */
  bytesLeft: number;
  readonly #kafka: KafkaClient;
  readonly #withheldIn: WithheldIn;

  constructor(kafka: KafkaClient, withheldIn: WithheldIn, bytes: number) {
    this.#kafka = kafka;
    this.#withheldIn = withheldIn;
    this.bytesLeft = bytes;
  }

  async count(day: string, entry: PartitionDay, view?: PartitionView): Promise<PartitionDay> {
    if (!view || view.deleted || this.failures.has(view.topic)) return entry;
    const counted = { ...entry };
    try {
      if (entry.first) counted.firstOwn ??= await this.#firstOwn(day, entry);
      counted.counts = await updateCounts(counted, view.log, (cuts) => this.#read(view, cuts));
    } catch (error) {
      this.failures.set(view.topic, messageOf(error));
    }
    return counted;
  }

  async #firstOwn(day: string, entry: PartitionDay): Promise<number> {
    if (entry.begin === entry.end) return entry.end;
    // Kafka answers -1 if no record is that late.
    const offset = await offsetOf(this.#kafka, entry, startOf(day));
    return offset < 0 ? entry.end : Math.max(entry.begin, Math.min(offset, entry.end));
  }

  async #read(view: PartitionView, cuts: readonly number[]): Promise<RecordCount[]> {
    const { topic, topicId, partition } = view;
    const end = cuts.at(-1)!;
    const counts = cuts.slice(1).map((to, index) => noRecords(cuts[index]!, to));
    let isWithheld: Awaited<ReturnType<WithheldIn>> | undefined;
    let position = cuts[0]!;
    let current = 0;
    const moveTo = (offset: number): void => {
      while (counts[current]!.end <= offset) current++;
    };
    // An offset that the log no longer has was removed by compaction.
    const skipTo = (offset: number): void => {
      while (position < Math.min(offset, end)) {
        moveTo(position);
        const gone = Math.min(offset, counts[current]!.end) - position;
        counts[current]!.gone += gone;
        position += gone;
      }
    };

    while (position < end && this.bytesLeft > 0) {
      const fetched = await fetchBatches(this.#kafka, view, position, { topicId, maxWaitMs: 0 });
      // An open transaction holds the reading back.
      if (fetched.next <= position) break;
      for (const batch of fetched.batches) {
        if (position >= end) break;
        this.bytesLeft -= batch.payload.length;
        skipTo(batch.baseOffset);
        if (batch.isControl || fetched.aborted.has(batch)) {
          position = Math.max(position, batch.lastOffset + 1);
          continue;
        }
        const payload = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
        for (const record = new RecordCursor(batch, payload); record.next();) {
          const offset = batch.baseOffset + record.offsetDelta;
          if (offset < position || offset >= end) continue;
          skipTo(offset);
          moveTo(offset);
          position = offset + 1;
          const count = counts[current]!;
          count.records++;
          if (isCopy(record)) count.copies++;
          if (!isQuarantined(record)) continue;
          isWithheld ??= await this.#withheldIn(topic);
          const rules = (): string[] => rulesInMark(record);
          if (isWithheld({ topicId, partition, offset, rules })) count.quarantined++;
        }
        skipTo(batch.lastOffset + 1);
      }
    }
    const begun = counts.filter(({ begin }) => begin < position);
    return begun.map((count) => ({ ...count, end: Math.min(count.end, position) }));
  }
}

function isCopy(record: RecordCursor): boolean {
  if (record.end - record.headersStart < REPLAY_HEADER.length) return false;
  return record.headers().some(({ key }) => key === REPLAY_HEADER);
}
