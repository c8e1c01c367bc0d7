export interface PartitionId {
  readonly topic: string;
  readonly partition: number;
}

/**
 * A partition's name as Kafka prints it, such as `orders-3`. It is unique, so it suits map keys.
 */
export function partitionKey({ topic, partition }: PartitionId): string {
  return `${topic}-${partition}`;
}

/** Groups partitions by topic, as Kafka's requests nest them. */
export function byTopic<Item extends PartitionId>(items: readonly Item[]): [string, Item[]][] {
  return [...Map.groupBy(items, ({ topic }) => topic)];
}
