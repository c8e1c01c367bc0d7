/** Reads a partition's log without joining a group. */
import {
  ErrorCode,
  KafkaError,
  WireError,
  Fetch,
  ListOffsets,
  splitBatches,
  recordsOf,
  type RecordBatch,
  type StoredRecord,
} from '@kafka-gatekeeper/wire';
import type { KafkaClient } from './client.ts';
import { hasCode, retrying } from './retry.ts';

const TIMESTAMPS = { earliest: -2n, latest: -1n };
const FETCH_BYTES = 4 << 20;
const PATIENCE_MS = 30_000;
/** A broker aborts a transaction after one minute, unless its producer asked for longer. */
const OPEN_TRANSACTION_MS = 90_000;

export interface Partition {
  readonly topic: string;
  readonly partition: number;
}

/** The offsets from `begin` up to, and not including, `end`. */
export interface Span extends Partition {
  readonly begin: number;
  readonly end: number;
}

export interface FetchOptions {
  /** Also the records of transactions that are open or aborted. */
  readonly uncommitted?: boolean;
  /** A broker returns one batch, however small this is. */
  readonly maxBytes?: number;
}

export interface Fetched {
  /** All that came, transaction markers included. The first may start before the offset asked for. */
  readonly batches: readonly RecordBatch[];
  readonly aborted: ReadonlySet<RecordBatch>;
  /** The offset to ask for next. */
  readonly next: number;
  readonly highWatermark: number;
}

/** Given a time, it finds the first record at or after that, or -1 if there is none. */
export async function offsetOf(
  kafka: KafkaClient,
  { topic, partition }: Partition,
  which: keyof typeof TIMESTAMPS | number,
): Promise<number> {
  const timestamp = typeof which === 'number' ? BigInt(Math.floor(which)) : TIMESTAMPS[which];
  const partitions = [{ partitionIndex: partition, timestamp }];
  const request = { replicaId: -1, topics: [{ name: topic, partitions }] };
  return kafka.atLeader(topic, partition, async (nodeId) => {
    const response = await kafka.request(ListOffsets, request, { nodeId });
    const { errorCode, offset } = response.topics[0]!.partitions[0]!;
    if (errorCode !== 0) throw new KafkaError(errorCode, `reading ${topic}-${partition}`);
    return Number(offset);
  });
}

/** What each partition holds now. Throws at once if there is no such topic. */
export async function spansOf(kafka: KafkaClient, topic: string): Promise<Span[]> {
  const leaders = await kafka.leaders(topic);
  const spans = leaders.map((_, partition) =>
    retrying(PATIENCE_MS, async () => ({
      topic,
      partition,
      begin: await offsetOf(kafka, { topic, partition }, 'earliest'),
      end: await offsetOf(kafka, { topic, partition }, 'latest'),
    })),
  );
  return Promise.all(spans);
}

/** One request, which waits for half a second if there is nothing to read. */
export function fetchFrom(
  kafka: KafkaClient,
  { topic, partition }: Partition,
  offset: number,
  { uncommitted = false, maxBytes = FETCH_BYTES }: FetchOptions = {},
): Promise<Fetched> {
  const partitions = [{ partition, fetchOffset: BigInt(offset), partitionMaxBytes: maxBytes }];
  const request = {
    maxWaitMs: 500,
    minBytes: 1,
    isolationLevel: uncommitted ? 0 : 1,
    topics: [{ topic, partitions }],
  };
  return kafka.atLeader(topic, partition, async (nodeId) => {
    const { responses } = await kafka.request(Fetch, request, { nodeId, maxVersion: 12 });
    const { errorCode, records, abortedTransactions, highWatermark } = responses[0]!.partitions[0]!;
    if (errorCode !== 0) throw new KafkaError(errorCode, `reading ${topic}-${partition}`);
    const { batches } = splitBatches(records ?? Buffer.alloc(0));
    if (batches.some(({ magic }) => magic !== 2))
      throw new WireError(`${topic}-${partition} holds the message format of Kafka 0.10`);
    const aborts = (abortedTransactions ?? []).map(({ producerId, firstOffset }) => ({
      producerId: Number(producerId),
      firstOffset: Number(firstOffset),
    }));
    const last = batches.at(-1);
    return {
      batches,
      aborted: abortedBatches(batches, aborts),
      next: last ? last.lastOffset + 1 : offset,
      highWatermark: Number(highWatermark),
    };
  });
}

/** An aborted transaction runs from its first offset to its producer's next marker. */
export function abortedBatches(
  batches: readonly RecordBatch[],
  aborts: readonly { producerId: number; firstOffset: number }[],
): Set<RecordBatch> {
  const upcoming = aborts.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number>();
  const found = new Set<RecordBatch>();
  for (const batch of batches) {
    while (upcoming.length > 0 && upcoming.at(-1)!.firstOffset <= batch.lastOffset) {
      aborting.add(upcoming.pop()!.producerId);
    }
    if (batch.isControl) aborting.delete(batch.producerId);
    else if (batch.isTransactional && aborting.has(batch.producerId)) found.add(batch);
  }
  return found;
}

/** Fetches until the span is covered. It waits for a leader that moves and a transaction that is open. */
export async function* fetchSpan(
  kafka: KafkaClient,
  span: Span,
  options?: FetchOptions,
): AsyncGenerator<Fetched> {
  let movedAt = performance.now();
  for (let position = span.begin; position < span.end;) {
    let fetched: Fetched;
    try {
      fetched = await retrying(PATIENCE_MS, () => fetchFrom(kafka, span, position, options));
    } catch (error) {
      if (!hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE)) throw error;
      // Retention has deleted what was next.
      const earliest = await offsetOf(kafka, span, 'earliest');
      if (earliest <= position) throw error;
      position = earliest;
      continue;
    }
    if (fetched.next > position) {
      position = fetched.next;
      yield fetched;
      movedAt = performance.now();
    } else if (performance.now() - movedAt > OPEN_TRANSACTION_MS) {
      throw new Error(
        `${span.topic}-${span.partition} has an open transaction at offset ${position}`,
      );
    }
  }
}

/** The records of the spans, one fetch at a time, without those that were aborted. */
export async function* readSpans(
  kafka: KafkaClient,
  spans: readonly Span[],
  options?: FetchOptions,
): AsyncGenerator<StoredRecord[]> {
  for (const span of spans) {
    for await (const { batches, aborted } of fetchSpan(kafka, span, options)) {
      yield batches
        .filter((batch) => !batch.isControl && !aborted.has(batch))
        .flatMap((batch) => [...recordsOf(batch)])
        .filter(({ offset }) => offset >= span.begin && offset < span.end);
    }
  }
}

/** The latest value of each key of a compacted topic. A topic that does not exist has none. */
export async function readTable(kafka: KafkaClient, topic: string): Promise<Map<string, string>> {
  const table = new Map<string, string>();
  const spans = await spansOf(kafka, topic).catch((error: unknown) => {
    if (hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)) return [];
    throw error;
  });
  for await (const records of readSpans(kafka, spans)) {
    for (const { key, value } of records) {
      if (value === null) table.delete(String(key));
      else table.set(String(key), value.toString());
    }
  }
  return table;
}
