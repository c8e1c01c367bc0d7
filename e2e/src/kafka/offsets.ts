import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { KafkaError, ListOffsets, OffsetFetch } from '@kafka-gatekeeper/wire';
import { waitFor } from '../wait.ts';

/** What the coordinator holds for a group, or -1. */
export async function committedOffset(
  client: KafkaClient,
  { group, topic, partition }: { group: string; topic: string; partition: number },
): Promise<number> {
  const request = { groupId: group, topics: [{ name: topic, partitionIndexes: [partition] }] };
  const found = await waitFor(`the offset of ${group}`, async () => {
    const route = { nodeId: await client.coordinator(group), maxVersion: 7 };
    const { errorCode, topics } = await client.request(OffsetFetch, request, route);
    const answer = topics[0]?.partitions[0];
    const error = errorCode || answer?.errorCode;
    if (error) throw new KafkaError(error, `asking for the offset of ${group}`);
    return answer;
  });
  return Number(found.committedOffset);
}

/** The high watermark. */
export async function logEnd(
  client: KafkaClient,
  topic: string,
  partition: number,
): Promise<number> {
  const request = {
    replicaId: -1,
    topics: [{ name: topic, partitions: [{ partitionIndex: partition, timestamp: -1n }] }],
  };
  const ask = async (nodeId: number) => {
    const { topics } = await client.request(ListOffsets, request, { nodeId });
    const answer = topics[0]!.partitions[0]!;
    if (answer.errorCode) throw new KafkaError(answer.errorCode, `asking for the end of ${topic}`);
    return answer;
  };
  const found = await waitFor(`the end of ${topic}`, () => client.atLeader(topic, partition, ask));
  return Number(found.offset);
}
