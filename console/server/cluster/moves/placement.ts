/** A model of the cluster, in which the planner reassigns replicas and sees each broker's load. */
import type { BrokerInfo, PartitionInfo } from '../schemas.ts';
import type { BrokerLoad } from './schemas.ts';

export type PlacementBroker = Pick<BrokerInfo, 'id' | 'rack' | 'online'>;

export class Placement {
  readonly #racks: Map<number, string>;
  readonly #loads: Map<number, BrokerLoad>;
  readonly #changed = new Map<PartitionInfo, number[]>();

  constructor(brokers: readonly PlacementBroker[], partitions: Iterable<PartitionInfo>) {
    // A broker without a rack counts as being alone in a rack.
    this.#racks = new Map(brokers.map(({ id, rack }) => [id, rack ?? `\0${id}`]));
    this.#loads = new Map(brokers.map(({ id }) => [id, { replicas: 0, leaders: 0, bytes: 0 }]));
    for (const partition of partitions) this.#count(partition, 1);
  }

  load(broker: number): Readonly<BrokerLoad> {
    return this.#loads.get(broker)!;
  }

  replicas(partition: PartitionInfo): number[] {
    return this.#changed.get(partition) ?? partition.replicas;
  }

  rackCount(brokers: readonly number[]): number {
    return new Set(brokers.map((id) => this.#racks.get(id))).size;
  }

  /**
   * Counts the partition's replicas in the rack of `broker`, except the one at the index `slot`.
   */
  replicasInRack(partition: PartitionInfo, slot: number, broker: number): number {
    const rack = this.#racks.get(broker);
    return this.replicas(partition).filter((id, at) => at !== slot && this.#racks.get(id) === rack)
      .length;
  }

  /**
   * Picks a new broker for the replica at the index `slot`. It prefers the rack with the fewest of
   * the partition's other replicas, and then the broker with the least load.
   */
  bestBroker(
    partition: PartitionInfo,
    slot: number,
    candidates: readonly number[],
    by: keyof BrokerLoad,
  ): number | undefined {
    let best: { id: number; replicasInRack: number; load: number } | undefined;
    for (const id of candidates) {
      if (this.replicas(partition).includes(id)) continue;
      const replicasInRack = this.replicasInRack(partition, slot, id);
      const load = this.load(id)[by];
      const isBetter =
        !best ||
        replicasInRack < best.replicasInRack ||
        (replicasInRack === best.replicasInRack && load < best.load);
      if (isBetter) best = { id, replicasInRack, load };
    }
    return best?.id;
  }

  assign(partition: PartitionInfo, replicas: number[]): void {
    this.#count(partition, -1);
    this.#changed.set(partition, replicas);
    this.#count(partition, 1);
  }

  #count(partition: PartitionInfo, sign: number): void {
    for (const [slot, id] of this.replicas(partition).entries()) {
      const load = this.#loads.get(id)!;
      load.replicas += sign;
      load.bytes += sign * (partition.bytes ?? 0);
      if (slot === 0) load.leaders += sign;
    }
  }
}
