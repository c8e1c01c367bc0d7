import type { PartitionerArgs } from 'kafkajs';
import { reportPartition } from '../format.ts';

/** Chooses a partition as kafkajs 2 does by default. This library loads no code from kafkajs. */
export function defaultPartitioner(): (args: PartitionerArgs) => number {
  const turns = new Map<string, number>();
  return ({ topic, partitionMetadata, message: { partition, key } }) => {
    if (partition !== undefined && partition !== null) return partition;
    if (key !== undefined && key !== null) return reportPartition(key, partitionMetadata.length);
    const led = partitionMetadata.filter(({ leader }) => leader >= 0);
    const choices = led.length > 0 ? led : partitionMetadata;
    const turn = turns.get(topic) ?? Math.floor(Math.random() * choices.length);
    turns.set(topic, turn + 1);
    return choices[turn % choices.length]!.partitionId;
  };
}
