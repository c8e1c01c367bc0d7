/** Asks one leader where its partitions start and end, and where their earlier leader epochs end. */
import { OffsetForLeaderEpoch } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { byTopic, partitionKey, type PartitionId } from '../partition-id.ts';
import { offsetsAtBroker } from './offsets.ts';

export interface LogBoundsQuery extends PartitionId {
  readonly leaderEpoch: number;
  /** The earlier leader epochs whose end offsets are wanted. */
  readonly earlierEpochs: readonly number[];
}

export interface LogBounds {
  readonly start: number;
  readonly highWatermark: number;
  /** The leader's log end offset, which may lie past the high watermark. */
  readonly end: number;
  /**
   * Where each requested earlier epoch ends. An epoch that the leader does not know is left out.
   */
  readonly epochEnds: [epoch: number, end: number][];
}

/**
 * Returns the bounds by `partitionKey`. Every request names the current leader epoch, so all of a
 * partition's answers come from one leader. A partition that lacks any answer is left out.
 */
export async function readLogBounds(
  kafka: KafkaClient,
  nodeId: number,
  queries: readonly LogBoundsQuery[],
): Promise<Map<string, LogBounds>> {
  const starts = await offsetsAtBroker(kafka, nodeId, queries, 'earliest');
  const highWatermarks = await offsetsAtBroker(kafka, nodeId, queries, 'latest');
  // The current epoch ends at the log end offset, which ListOffsets does not tell a client.
  const logEnds = await epochEnds(kafka, nodeId, queries, ({ leaderEpoch }) => leaderEpoch);
  // A request can ask about only one epoch of each partition.
  const earlierEnds: Map<string, number>[] = [];
  for (let index = 0; ; index++) {
    const asked = queries.filter(({ earlierEpochs }) => index < earlierEpochs.length);
    if (asked.length === 0) break;
    earlierEnds.push(await epochEnds(kafka, nodeId, asked, (it) => it.earlierEpochs[index]!));
  }

  const bounds = new Map<string, LogBounds>();
  for (const query of queries) {
    const key = partitionKey(query);
    const start = starts.get(key);
    const highWatermark = highWatermarks.get(key);
    const logEnd = logEnds.get(key);
    if (!isOffset(start) || !isOffset(highWatermark) || logEnd === undefined) continue;
    if (!query.earlierEpochs.every((_, index) => earlierEnds[index]!.has(key))) continue;
    const ends = query.earlierEpochs.map((epoch, index): [number, number] => [
      epoch,
      earlierEnds[index]!.get(key)!,
    ]);
    bounds.set(key, {
      start,
      highWatermark,
      end: Math.max(highWatermark, logEnd),
      epochEnds: ends.filter(([, end]) => isOffset(end)),
    });
  }
  return bounds;
}

function isOffset(answer: unknown): answer is number {
  return typeof answer === 'number' && answer >= 0;
}

async function epochEnds(
  kafka: KafkaClient,
  nodeId: number,
  queries: readonly LogBoundsQuery[],
  epochOf: (query: LogBoundsQuery) => number,
): Promise<Map<string, number>> {
  const topics = byTopic(queries).map(([topic, partitions]) => ({
    topic,
    partitions: partitions.map((query) => ({
      partition: query.partition,
      currentLeaderEpoch: query.leaderEpoch,
      leaderEpoch: epochOf(query),
    })),
  }));
  const response = await kafka.request(OffsetForLeaderEpoch, { replicaId: -1, topics }, { nodeId });
  const ends = new Map<string, number>();
  for (const { topic, partitions } of response.topics) {
    for (const { partition, errorCode, endOffset } of partitions) {
      if (errorCode === 0) ends.set(partitionKey({ topic, partition }), Number(endOffset));
    }
  }
  return ends;
}
