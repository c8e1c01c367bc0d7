/** The one place that builds a Fetch request. Every reader of a partition goes through it. */
import {
  Fetch,
  KafkaError,
  splitBatches,
  WireError,
  ZERO_UUID,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { partitionKey, type PartitionId } from '../partition-id.ts';

const DEFAULT_MAX_BYTES = 4 << 20;
const DEFAULT_MAX_WAIT_MS = 500;
/** Later versions of Fetch identify a topic by its id alone. */
const LAST_VERSION_BY_NAME = 12;
const READ_UNCOMMITTED = 0;
const READ_COMMITTED = 1;

export interface FetchOptions {
  /** Whether to fetch as read_uncommitted, which includes open and aborted transactions. */
  readonly uncommitted?: boolean;
  /**
   * The most bytes to fetch. A broker always returns the first batch whole, even if it is larger.
   */
  readonly maxBytes?: number;
  /** How long the broker waits if there is nothing to read. */
  readonly maxWaitMs?: number;
  /** Makes the fetch fail if the topic was deleted and another one now has its name. */
  readonly topicId?: string;
  /** The broker to ask. By default the client looks up the partition's leader. */
  readonly leaderId?: number;
  /** Makes the fetch fail if the partition's leader epoch has changed. */
  readonly leaderEpoch?: number;
}

/** One partition of a Fetch response, as the broker sent it. */
export interface FetchedBytes {
  readonly records: Buffer;
  /** The aborted transactions that overlap the records. */
  readonly aborted: readonly { producerId: number; firstOffset: number }[];
}

export interface FetchedBatches {
  /**
   * The batches, including transaction markers. The first may start before the requested offset.
   */
  readonly batches: readonly RecordBatch[];
  /** The batches that belong to an aborted transaction. */
  readonly aborted: ReadonlySet<RecordBatch>;
}

export interface FetchResult extends FetchedBatches {
  /** The offset to fetch next. */
  readonly next: number;
  readonly highWatermark: number;
}

export interface PartitionFetch {
  readonly partition: number;
  readonly offset: number;
  /** The most bytes of this partition. By default, those of the whole request. */
  readonly maxBytes?: number;
}

/**
 * Sends one Fetch request for partitions of a topic that have the same leader, and never retries
 * it. The answers are in the order of `wanted`. Throws if any of the partitions fails.
 */
export async function fetchAtLeader(
  kafka: KafkaClient,
  nodeId: number,
  topic: string,
  wanted: readonly PartitionFetch[],
  options: FetchOptions = {},
): Promise<(FetchedBytes & { highWatermark: number })[]> {
  const { maxBytes = DEFAULT_MAX_BYTES, topicId = ZERO_UUID } = options;
  const partitions = wanted.map((each) => ({
    partition: each.partition,
    currentLeaderEpoch: options.leaderEpoch ?? -1,
    fetchOffset: BigInt(each.offset),
    partitionMaxBytes: each.maxBytes ?? maxBytes,
  }));
  const request = {
    maxWaitMs: options.maxWaitMs ?? DEFAULT_MAX_WAIT_MS,
    minBytes: 1,
    maxBytes,
    isolationLevel: options.uncommitted ? READ_UNCOMMITTED : READ_COMMITTED,
    topics: [{ topic, topicId, partitions }],
  };
  const maxVersion = topicId === ZERO_UUID ? LAST_VERSION_BY_NAME : undefined;
  const response = await kafka.request(Fetch, request, { nodeId, maxVersion });

  const answered = response.responses.flatMap((each) => each.partitions);
  const answers = new Map(answered.map((answer) => [answer.partitionIndex, answer]));
  return wanted.map(({ partition }) => {
    const answer = answers.get(partition);
    const errorCode = response.errorCode || (answer?.errorCode ?? 0);
    if (!answer || errorCode !== 0)
      throw new KafkaError(errorCode, `reading ${topic}-${partition}`);
    const aborted = (answer.abortedTransactions ?? []).map(({ producerId, firstOffset }) => ({
      producerId: Number(producerId),
      firstOffset: Number(firstOffset),
    }));
    const records = answer.records ?? Buffer.alloc(0);
    return { records, aborted, highWatermark: Number(answer.highWatermark) };
  });
}

/** Sends one Fetch request for one partition, and never retries it. */
export function fetchBytes(
  kafka: KafkaClient,
  { topic, partition }: PartitionId,
  offset: number,
  options: FetchOptions = {},
): Promise<FetchedBytes & { highWatermark: number }> {
  async function fetchAt(nodeId: number): ReturnType<typeof fetchBytes> {
    const [answer] = await fetchAtLeader(kafka, nodeId, topic, [{ partition, offset }], options);
    return answer!;
  }
  const { leaderId } = options;
  return leaderId === undefined ? kafka.atLeader(topic, partition, fetchAt) : fetchAt(leaderId);
}

/** Sends one Fetch request, and splits the answer into batches. */
export async function fetchBatches(
  kafka: KafkaClient,
  partition: PartitionId,
  offset: number,
  options?: FetchOptions,
): Promise<FetchResult> {
  const fetched = await fetchBytes(kafka, partition, offset, options);
  const { batches, aborted } = splitFetched(partition, fetched);
  const last = batches.at(-1);
  const next = last ? last.lastOffset + 1 : offset;
  return { batches, aborted, next, highWatermark: fetched.highWatermark };
}

/**
 * Splits fetched bytes into batches, and finds the aborted ones. An aborted transaction runs from
 * its first offset to the next transaction marker of the same producer.
 */
export function splitFetched(partition: PartitionId, fetched: FetchedBytes): FetchedBatches {
  const { batches } = splitBatches(fetched.records);
  if (batches.some(({ magic }) => magic !== 2))
    throw new WireError(`${partitionKey(partition)} holds the message format of Kafka 0.10`);

  const notBegun = fetched.aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const abortingProducers = new Set<number>();
  const aborted = new Set<RecordBatch>();
  for (const batch of batches) {
    while (notBegun.length > 0 && notBegun.at(-1)!.firstOffset <= batch.lastOffset) {
      abortingProducers.add(notBegun.pop()!.producerId);
    }
    if (batch.isControl) abortingProducers.delete(batch.producerId);
    else if (batch.isTransactional && abortingProducers.has(batch.producerId)) aborted.add(batch);
  }
  return { batches, aborted };
}
