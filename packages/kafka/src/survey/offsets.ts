/** The one place that builds a ListOffsets request. */
import { KafkaError, ListOffsets } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { byTopic, partitionKey, type PartitionId } from '../partition-id.ts';

const SPECIAL_TIMESTAMPS = { earliest: -2n, latest: -1n, stable: -1n };
const READ_COMMITTED = 1;

/**
 * `earliest` is the log start offset, and `latest` is the high watermark. A time in milliseconds
 * asks for the first record at or after that time, and gives -1 if there is no such record.
 * `stable` is the last stable offset, at which the oldest open transaction begins.
 */
export type OffsetSpec = keyof typeof SPECIAL_TIMESTAMPS | number;

/**
 * Asks one broker about partitions that it leads, and returns an offset or an error for each
 * `partitionKey`. The broker refuses a partition whose `leaderEpoch`, if given, is out of date.
 */
export async function offsetsAtBroker(
  kafka: KafkaClient,
  nodeId: number,
  wanted: readonly (PartitionId & { leaderEpoch?: number })[],
  spec: OffsetSpec,
): Promise<Map<string, number | KafkaError>> {
  const timestamp = typeof spec === 'number' ? BigInt(Math.floor(spec)) : SPECIAL_TIMESTAMPS[spec];
  const topics = byTopic(wanted).map(([name, partitions]) => ({
    name,
    partitions: partitions.map(({ partition, leaderEpoch = -1 }) => ({
      partitionIndex: partition,
      currentLeaderEpoch: leaderEpoch,
      timestamp,
    })),
  }));
  const isolationLevel = spec === 'stable' ? READ_COMMITTED : 0;
  const request = { replicaId: -1, isolationLevel, timeoutMs: 15_000, topics };
  const response = await kafka.request(ListOffsets, request, { nodeId, minVersion: 1 });

  const answers = new Map<string, number | KafkaError>();
  for (const { name: topic, partitions } of response.topics) {
    for (const { partitionIndex: partition, errorCode, offset } of partitions) {
      const key = partitionKey({ topic, partition });
      if (errorCode === 0) answers.set(key, Number(offset));
      else answers.set(key, new KafkaError(errorCode, `reading ${key}`));
    }
  }
  return answers;
}

/** Asks the leader of one partition, and throws if the leader gives no offset. */
export function offsetOf(
  kafka: KafkaClient,
  { topic, partition }: PartitionId,
  spec: OffsetSpec,
): Promise<number> {
  const wanted = { topic, partition };
  return kafka.atLeader(topic, partition, async (nodeId) => {
    const answers = await offsetsAtBroker(kafka, nodeId, [wanted], spec);
    const answer = answers.get(partitionKey(wanted));
    if (typeof answer === 'number') return answer;
    throw answer ?? new Error(`the broker gave no offset for ${partitionKey(wanted)}`);
  });
}

/** Asks all the leaders at once. The offsets are in the order of `wanted`, and null on a failure. */
export async function listOffsets(
  kafka: KafkaClient,
  wanted: readonly (PartitionId & { leader: number | null })[],
  spec: OffsetSpec,
): Promise<(number | null)[]> {
  const offsets = new Map<string, number>();
  const byLeader = Map.groupBy(wanted, ({ leader }) => leader);
  const requests = [...byLeader].map(async ([leader, led]) => {
    if (leader === null) return;
    const partitions = led.map(({ topic, partition }) => ({ topic, partition }));
    for (const [key, answer] of await offsetsAtBroker(kafka, leader, partitions, spec)) {
      if (typeof answer === 'number') offsets.set(key, answer);
    }
  });
  await Promise.allSettled(requests);
  return wanted.map((each) => offsets.get(partitionKey(each)) ?? null);
}
