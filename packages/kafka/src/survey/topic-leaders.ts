/** A topic as a whole, for a reader that needs every partition and fails if one is missing. */
import { ErrorCode, KafkaError } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from '../client.ts';
import { partitionKey, type PartitionId } from '../partition-id.ts';
import { offsetsAtBroker, type OffsetSpec } from './offsets.ts';

export interface LedPartition extends PartitionId {
  readonly leaderId: number;
  readonly leaderEpoch: number;
}

export interface LedTopic {
  readonly topic: string;
  readonly topicId: string;
  /** Indexed by partition. */
  readonly partitions: readonly LedPartition[];
}

/** Asks for the topic's present leaders. Throws if a partition has none. */
export async function leadersOf(kafka: KafkaClient, topic: string): Promise<LedTopic> {
  const found = (await kafka.metadata([topic])).topics[0]!;
  if (found.errorCode !== 0) throw new KafkaError(found.errorCode, `looking up ${topic}`);
  const partitions: LedPartition[] = [];
  for (const { partitionIndex: partition, leaderId, leaderEpoch } of found.partitions) {
    if (leaderId < 0)
      throw new KafkaError(ErrorCode.LEADER_NOT_AVAILABLE, `reaching ${topic}-${partition}`);
    partitions[partition] = { topic, partition, leaderId, leaderEpoch };
  }
  return { topic, topicId: found.topicId, partitions };
}

/** An offset of each partition, indexed by partition. Throws if a leader gives none. */
export async function offsetsOfTopic(
  kafka: KafkaClient,
  { partitions }: LedTopic,
  spec: OffsetSpec,
): Promise<number[]> {
  const offsets: number[] = [];
  const byLeader = Map.groupBy(partitions, ({ leaderId }) => leaderId);
  const requests = [...byLeader].map(async ([leaderId, led]) => {
    const answers = await offsetsAtBroker(kafka, leaderId, led, spec);
    for (const each of led) {
      const answer = answers.get(partitionKey(each));
      if (typeof answer !== 'number')
        throw answer ?? new Error(`the broker gave no offset for ${partitionKey(each)}`);
      offsets[each.partition] = answer;
    }
  });
  await Promise.all(requests);
  return offsets;
}
