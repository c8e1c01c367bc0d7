/**
 * OffsetFetch answers on a connection whose group member is not known yet. Most come from tools
 * that only watch offsets, and are never reported, so the oldest are forgotten when room runs out.
 */
import type { Account } from './memory-budget.ts';
import { entriesFor } from './names.ts';
import type { TopicRef } from './topics.ts';

/**
 * The most groups for which a connection's lookups are held. A monitoring tool may ask about every
 * group in turn, but a consumer asks about very few.
 */
const MAX_GROUPS = 64;
const ENTRIES_PER_TOPIC = 2;

export interface WaitingLookup {
  readonly topic: TopicRef;
  readonly partition: number;
  readonly tick: number;
  readonly offset: number;
  /** Set if this lookup has replaced an earlier lookup of the same partition. */
  readonly thinned?: true;
  /** True if the lookup has already been reported, with no member id. */
  readonly reported: boolean;
}

interface GroupLookups {
  readonly byTopic: Map<string, Map<number, WaitingLookup>>;
  entries: number;
}

export class WaitingLookups {
  /** True if some lookups were forgotten for lack of room. They may have been for any group. */
  hasForgotten = false;
  readonly #account: Account;
  readonly #limit: number;
  readonly #byGroup = new Map<string, GroupLookups>();

  constructor(account: Account, limit: number) {
    this.#account = account;
    this.#limit = limit;
  }

  /**
   * Keeps a lookup until its group member is known. It replaces an earlier one of the partition.
   */
  hold(group: string, lookup: WaitingLookup): void {
    const known = this.#byGroup.get(group);
    const knownPartitions = known?.byTopic.get(lookup.topic.key);
    let entries = knownPartitions?.has(lookup.partition) ? 0 : 1;
    if (!knownPartitions) entries += ENTRIES_PER_TOPIC;
    if (!known) entries += entriesFor(group);
    this.#makeWay(group, entries);
    if (entries > 0 && !this.#account.take(entries)) {
      this.hasForgotten = true;
      return;
    }
    const held = known ?? { byTopic: new Map(), entries: 0 };
    const partitions = knownPartitions ?? new Map<number, WaitingLookup>();
    const isRepeated = partitions.has(lookup.partition);
    partitions.set(lookup.partition, isRepeated ? { ...lookup, thinned: true } : lookup);
    held.byTopic.set(lookup.topic.key, partitions);
    held.entries += entries;
    this.#byGroup.set(group, held);
  }

  release(group: string): WaitingLookup[] {
    const held = this.#remove(group);
    if (!held) return [];
    return [...held.byTopic.values()].flatMap((partitions) => [...partitions.values()]);
  }

  /** Discards all the waiting lookups. The caller releases their memory budget. */
  forgetAll(): void {
    this.hasForgotten ||= this.#byGroup.size > 0;
    this.#byGroup.clear();
  }

  #makeWay(group: string, entries: number): void {
    const mostGroups = this.#byGroup.has(group) ? MAX_GROUPS : MAX_GROUPS - 1;
    for (const oldest of this.#byGroup.keys()) {
      if (this.#byGroup.size <= mostGroups && this.#account.used + entries <= this.#limit) return;
      if (oldest === group) continue;
      this.#remove(oldest);
      this.hasForgotten = true;
    }
  }

  #remove(group: string): GroupLookups | undefined {
    const held = this.#byGroup.get(group);
    if (!held) return undefined;
    this.#byGroup.delete(group);
    this.#account.release(held.entries);
    return held;
  }
}
