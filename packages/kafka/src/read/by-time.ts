/** Reads all the partitions of a topic as one stream of committed batches, oldest first. */
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import type { LedPartition, LedTopic } from '../survey/topic-leaders.ts';
import { fetchAtLeader, splitFetched } from './fetch.ts';

/** The fetched bytes that wait for their turn, over all partitions. */
const BUFFER_BYTES = 4 << 20;
const LEAST_PARTITION_BYTES = 64 << 10;

export interface TopicBatch {
  readonly partition: number;
  /** It may start before the offset that was asked for. */
  readonly batch: RecordBatch;
  /** False for a transaction marker, and for a batch of an aborted transaction. */
  readonly committed: boolean;
}

interface Queue extends LedPartition {
  /** The offset to fetch next. */
  offset: number;
  end: number;
  readonly batches: TopicBatch[];
}

/**
 * Yields the batches from `begins` up to `ends`, which are indexed by partition. Each partition's
 * batches stay in order, and partitions take turns by their batches' timestamps. It never waits:
 * a partition with an open transaction stops short, at its last stable offset.
 */
export async function* readByTime(
  kafka: KafkaClient,
  topic: LedTopic,
  begins: readonly number[],
  ends: readonly number[],
): AsyncGenerator<TopicBatch> {
  const queues = topic.partitions.map((each): Queue => {
    const { partition } = each;
    return { ...each, offset: begins[partition]!, end: ends[partition] ?? 0, batches: [] };
  });
  for (;;) {
    const drained = queues.filter(({ batches, offset, end }) => !batches.length && offset < end);
    if (drained.length > 0) {
      const byLeader = Map.groupBy(drained, ({ leaderId }) => leaderId);
      await Promise.all([...byLeader.values()].map((led) => refill(kafka, topic, led)));
      continue;
    }
    const next = oldestOf(queues)?.batches.shift();
    if (!next) return;
    yield next;
  }
}

function oldestOf(queues: readonly Queue[]): Queue | undefined {
  let oldest: Queue | undefined;
  let oldestTime = Infinity;
  for (const queue of queues) {
    const time = queue.batches[0]?.batch.maxTimestamp ?? Infinity;
    if (time >= oldestTime) continue;
    oldest = queue;
    oldestTime = time;
  }
  return oldest;
}

async function refill(kafka: KafkaClient, led: LedTopic, queues: readonly Queue[]): Promise<void> {
  const { topic, topicId, partitions } = led;
  const maxBytes = Math.max(Math.floor(BUFFER_BYTES / partitions.length), LEAST_PARTITION_BYTES);
  const wanted = queues.map(({ partition, offset }) => ({ partition, offset, maxBytes }));
  const options = { topicId, maxWaitMs: 0, maxBytes: BUFFER_BYTES };
  const answers = await fetchAtLeader(kafka, queues[0]!.leaderId, topic, wanted, options);

  let fetchedAny = false;
  for (const [index, queue] of queues.entries()) {
    const { batches, aborted } = splitFetched(queue, answers[index]!);
    for (const batch of batches) {
      fetchedAny = true;
      queue.offset = batch.lastOffset + 1;
      if (batch.baseOffset >= queue.end) break;
      const committed = !batch.isControl && !aborted.has(batch);
      queue.batches.push({ partition: queue.partition, batch, committed });
    }
  }
  // One partition's empty answer may only mean that the others filled the response. But a broker
  // always returns a batch if it has one, so a response without any ends all its partitions.
  if (!fetchedAny) for (const queue of queues) queue.end = queue.offset;
}
