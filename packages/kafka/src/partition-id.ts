export interface PartitionId {
  readonly topic: string;
  readonly partition: number;
}

/** As Kafka prints it. The number has no dash, so no two partitions share a key. */
export function partitionKey({ topic, partition }: PartitionId): string {
  return `${topic}-${partition}`;
}

/** Kafka's requests nest partitions under their topic. */
export function byTopic<Item extends PartitionId>(items: readonly Item[]): [string, Item[]][] {
  return [...Map.groupBy(items, ({ topic }) => topic)];
}
