/** Reads a topic's committed records, up to the end that it had at the start. It joins no group. */
import {
  fetchRange,
  offsetOf,
  partitionRanges,
  type KafkaClient,
  type PartitionRange,
} from '@kafka-gatekeeper/kafka';
import { decompress, RecordCursor, type Header, type RecordBatch } from '@kafka-gatekeeper/wire';
import type { Source, SourceRecord, TopicPlace } from './source.ts';

const MAX_BATCH_BYTES = 128 << 20;

export interface TopicSelection {
  readonly topic: string;
  /** Records with a timestamp from this one on, in milliseconds. */
  readonly since?: number;
  /** Records with a timestamp before this one. */
  readonly until?: number;
  readonly partition?: number;
  /** The first offset to read. It needs `partition`. */
  readonly offset?: number;
  /** The most records to read. */
  readonly limit?: number;
}

export interface TopicRecord extends SourceRecord {
  readonly place: TopicPlace;
  readonly batch: RecordBatch;
  /** The record's position in its batch. */
  readonly index: number;
}

export async function openTopic(
  kafka: KafkaClient,
  selection: TopicSelection,
): Promise<Source<TopicRecord>> {
  const { topic, since = -Infinity, until = Infinity, limit = Infinity } = selection;
  const ranges = await selectedRanges(kafka, selection);
  const total = ranges.reduce((sum, { begin, end }) => sum + end - begin, 0);
  let done = 0;

  async function* read(signal?: AbortSignal): AsyncGenerator<TopicRecord[]> {
    let left = limit;
    for (const range of ranges) {
      const doneBefore = done;
      for await (const { batches, aborted, next } of fetchRange(kafka, range)) {
        signal?.throwIfAborted();
        done = doneBefore + Math.min(next, range.end) - range.begin;
        for (const batch of batches) {
          if (batch.isControl || aborted.has(batch)) continue;
          const records = recordsIn(batch, range).filter(
            ({ view }) => view.timestamp >= since && view.timestamp < until,
          );
          yield records.slice(0, left);
          left -= records.length;
          if (left <= 0) return;
        }
      }
    }
  }

  return { name: `topic ${topic}`, recordsAsJson: false, read, progress: () => ({ done, total }) };
}

async function selectedRanges(
  kafka: KafkaClient,
  { topic, partition, offset = 0, since }: TopicSelection,
): Promise<PartitionRange[]> {
  const all = await partitionRanges(kafka, topic);
  const chosen = all.filter((range) => partition === undefined || range.partition === partition);
  const narrowed = chosen.map(async (range) => {
    const first = since === undefined ? range.begin : await offsetOf(kafka, range, since);
    const begin = first < 0 ? range.end : Math.max(first, offset, range.begin);
    return { ...range, begin: Math.min(begin, range.end) };
  });
  return Promise.all(narrowed);
}

function recordsIn(batch: RecordBatch, { partition, begin, end }: PartitionRange): TopicRecord[] {
  const bytes = decompress(batch.compression, batch.payload, MAX_BATCH_BYTES);
  const records: TopicRecord[] = [];
  for (const cursor = new RecordCursor(batch, bytes); cursor.next();) {
    const { index, keyStart, keyLength, valueStart, valueLength, timestamp } = cursor;
    const offset = batch.baseOffset + cursor.offsetDelta;
    if (offset < begin || offset >= end) continue;
    const decoded: readonly Header[] = cursor.headerCount === 0 ? [] : cursor.headers();
    const headers = (): readonly Header[] => decoded;
    const view = { bytes, keyStart, keyLength, valueStart, valueLength, timestamp, headers };
    records.push({ place: { partition, offset }, view, batch, index });
  }
  return records;
}
