export interface PartitionId {
  readonly topic: string;
  readonly partition: number;
}

/** A partition's name as Kafka prints it, such as `orders-3`. No two partitions have the same. */
export function partitionKey({ topic, partition }: PartitionId): string {
  return `${topic}-${partition}`;
}

/** Kafka's requests nest partitions under their topic. */
export function byTopic<Item extends PartitionId>(items: readonly Item[]): [string, Item[]][] {
  return [...Map.groupBy(items, ({ topic }) => topic)];
}
