/** A cluster on paper, where replicas can be moved while the brokers' loads are kept up to date. */
import type { Broker, Partition } from '../cluster/schemas.ts';
import type { Load } from './schemas.ts';

export type Site = Pick<Broker, 'id' | 'rack' | 'online'>;

export class Placement {
  readonly #racks: Map<number, string>;
  readonly #loads: Map<number, Load>;
  readonly #changed = new Map<Partition, number[]>();

  constructor(brokers: readonly Site[], partitions: Iterable<Partition>) {
    // A broker with no rack is a rack of its own.
    this.#racks = new Map(brokers.map(({ id, rack }) => [id, rack ?? `\0${id}`]));
    this.#loads = new Map(brokers.map(({ id }) => [id, { replicas: 0, leaders: 0, bytes: 0 }]));
    for (const partition of partitions) this.#count(partition, 1);
  }

  load(broker: number): Readonly<Load> {
    return this.#loads.get(broker)!;
  }

  replicas(partition: Partition): number[] {
    return this.#changed.get(partition) ?? partition.replicas;
  }

  rackCount(brokers: readonly number[]): number {
    return new Set(brokers.map((id) => this.#racks.get(id))).size;
  }

  /** How many of a partition's other replicas `broker` would share a rack with, in this slot. */
  crowding(partition: Partition, slot: number, broker: number): number {
    const rack = this.#racks.get(broker);
    return this.replicas(partition).filter((id, at) => at !== slot && this.#racks.get(id) === rack)
      .length;
  }

  /** The broker for one slot: first by the spread over racks, then by the lightest load. */
  bestBroker(
    partition: Partition,
    slot: number,
    candidates: readonly number[],
    by: keyof Load,
  ): number | undefined {
    let best: { id: number; crowding: number; load: number } | undefined;
    for (const id of candidates) {
      if (this.replicas(partition).includes(id)) continue;
      const crowding = this.crowding(partition, slot, id);
      const load = this.load(id)[by];
      if (!best || (crowding - best.crowding || load - best.load) < 0)
        best = { id, crowding, load };
    }
    return best?.id;
  }

  assign(partition: Partition, replicas: number[]): void {
    this.#count(partition, -1);
    this.#changed.set(partition, replicas);
    this.#count(partition, 1);
  }

  #count(partition: Partition, sign: number): void {
    for (const [slot, id] of this.replicas(partition).entries()) {
      const load = this.#loads.get(id)!;
      load.replicas += sign;
      load.bytes += sign * (partition.bytes ?? 0);
      if (slot === 0) load.leaders += sign;
    }
  }
}
