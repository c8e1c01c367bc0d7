import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { AlterPartitionReassignments, ElectLeaders } from '@kafka-gatekeeper/wire';
import { waitFor } from '../wait.ts';

/** Makes one of a partition's replicas its leader, as an administrator would. */
export async function moveLeader(
  client: KafkaClient,
  topic: string,
  partition: number,
  leader: number,
): Promise<void> {
  await waitFor(`broker ${leader} to lead ${topic}-${partition}`, async () => {
    const { topics } = await client.metadata([topic]);
    const state = topics[0]!.partitions.find((p) => p.partitionIndex === partition)!;
    if (state.leaderId === leader) return true;

    const replicas = [leader, ...state.replicaNodes.filter((id) => id !== leader)];
    await client.request(AlterPartitionReassignments, {
      topics: [{ name: topic, partitions: [{ partitionIndex: partition, replicas }] }],
    });
    await client.request(ElectLeaders, { topicPartitions: [{ topic, partitions: [partition] }] });
    return false;
  });
}
