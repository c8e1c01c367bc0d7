/**
 * A map by topic and partition. A key such as `orders-3` would be simpler, but V8 must join and
 * hash a new string for each lookup, which shows in the profile of every Produce request.
 */
export class PartitionMap<Value> {
  readonly #topics = new Map<string, Map<number, Value>>();

  has(topic: string, partition: number): boolean {
    return this.#topics.get(topic)?.has(partition) ?? false;
  }

  get(topic: string, partition: number): Value | undefined {
    return this.#topics.get(topic)?.get(partition);
  }

  set(topic: string, partition: number, value: Value): void {
    let partitions = this.#topics.get(topic);
    if (partitions === undefined) {
      partitions = new Map();
      this.#topics.set(topic, partitions);
    }
    partitions.set(partition, value);
  }
}
