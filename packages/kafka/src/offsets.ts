import { ListOffsets } from '@kafka-gatekeeper/wire';
import type { KafkaClient } from './client.ts';
import { byTopic, partitionKey, type PartitionId } from './partition-id.ts';

const TIMESTAMPS = { earliest: -2n, latest: -1n };

/** In the order asked, with null where no leader answered. A time finds the first record from then on. */
export async function listOffsets(
  kafka: KafkaClient,
  wanted: readonly (PartitionId & { leader: number | null })[],
  which: keyof typeof TIMESTAMPS | number,
): Promise<(number | null)[]> {
  const timestamp = typeof which === 'number' ? BigInt(which) : TIMESTAMPS[which];
  const offsets = new Map<string, number>();
  const ask = async ([nodeId, led]: [number | null, PartitionId[]]): Promise<void> => {
    if (nodeId === null) return;
    const topics = byTopic(led).map(([name, partitions]) => ({
      name,
      partitions: partitions.map(({ partition }) => {
        return { partitionIndex: partition, timestamp };
      }),
    }));
    const reply = await kafka.request(
      ListOffsets,
      { replicaId: -1, topics },
      { nodeId, minVersion: 1 },
    );
    for (const { name: topic, partitions } of reply.topics) {
      for (const { partitionIndex: partition, errorCode, offset } of partitions) {
        if (errorCode === 0) offsets.set(partitionKey({ topic, partition }), Number(offset));
      }
    }
  };
  await Promise.allSettled([...Map.groupBy(wanted, ({ leader }) => leader)].map(ask));
  return wanted.map((each) => offsets.get(partitionKey(each)) ?? null);
}
