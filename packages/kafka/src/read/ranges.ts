/** Reads fixed ranges of offsets, without joining a consumer group. */
import { ErrorCode, recordsOf, type StoredRecord } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { partitionKey, type PartitionId } from '../partition-id.ts';
import { hasCode, retrying } from '../retry.ts';
import { offsetOf } from '../survey/offsets.ts';
import { fetchBatches, type FetchOptions, type FetchResult } from './fetch.ts';

const RETRY_FOR_MS = 30_000;
/**
 * How long a read waits for an open transaction to end. A broker aborts a transaction after one
 * minute, unless its producer asked for longer.
 */
const OPEN_TRANSACTION_MS = 90_000;

/** A partition's offsets from `begin` up to, and not including, `end`. */
export interface PartitionRange extends PartitionId {
  readonly begin: number;
  readonly end: number;
}

/**
 * Each partition's range from its log start offset to its high watermark. Throws at once if there
 * is no such topic.
 */
export async function partitionRanges(
  kafka: KafkaClient,
  topic: string,
): Promise<PartitionRange[]> {
  const leaders = await kafka.leaders(topic);
  const ranges = leaders.map((_, partition) =>
    retrying(RETRY_FOR_MS, async () => ({
      topic,
      partition,
      begin: await offsetOf(kafka, { topic, partition }, 'earliest'),
      end: await offsetOf(kafka, { topic, partition }, 'latest'),
    })),
  );
  return Promise.all(ranges);
}

/** Fetches until the range is covered. Waits for leader elections and for open transactions. */
export async function* fetchRange(
  kafka: KafkaClient,
  range: PartitionRange,
  options?: FetchOptions,
): AsyncGenerator<FetchResult> {
  let position = range.begin;
  let advancedAt = performance.now();
  while (position < range.end) {
    let fetched: FetchResult;
    try {
      fetched = await retrying(RETRY_FOR_MS, () => fetchBatches(kafka, range, position, options));
    } catch (error) {
      if (!hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE)) throw error;
      // If retention has deleted the next records, reading goes on from the new log start offset.
      const earliest = await offsetOf(kafka, range, 'earliest');
      if (earliest <= position) throw error;
      position = earliest;
      continue;
    }
    if (fetched.next > position) {
      position = fetched.next;
      yield fetched;
      advancedAt = performance.now();
    } else if (performance.now() - advancedAt > OPEN_TRANSACTION_MS) {
      throw new Error(`${partitionKey(range)} has an open transaction at offset ${position}`);
    }
  }
}

/** Yields the records of each fetch. Transaction markers and aborted records are left out. */
export async function* readRanges(
  kafka: KafkaClient,
  ranges: readonly PartitionRange[],
  options?: FetchOptions,
): AsyncGenerator<StoredRecord[]> {
  for (const range of ranges) {
    for await (const { batches, aborted } of fetchRange(kafka, range, options)) {
      yield batches
        .filter((batch) => !batch.isControl && !aborted.has(batch))
        .flatMap((batch) => [...recordsOf(batch)])
        .filter(({ offset }) => offset >= range.begin && offset < range.end);
    }
  }
}

/** The latest value of each key of a compacted topic. A topic that does not exist reads as empty. */
export async function readTable(kafka: KafkaClient, topic: string): Promise<Map<string, string>> {
  const table = new Map<string, string>();
  const ranges = await partitionRanges(kafka, topic).catch((error: unknown) => {
    if (hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)) return [];
    throw error;
  });
  for await (const records of readRanges(kafka, ranges)) {
    for (const { key, value } of records) {
      if (value === null) table.delete(String(key));
      else table.set(String(key), value.toString());
    }
  }
  return table;
}
