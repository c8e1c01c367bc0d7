/**
 * Lookups whose member is not known yet. Most come from tools that only watch offsets, and are
 * never reported. So the oldest make way without a word.
 */
import type { Account } from './allowance.ts';
import { entriesFor } from './names.ts';
import type { Topic } from './topics.ts';

/** A tool may ask about every group in turn. A consumer's connection has very few. */
const MOST_GROUPS = 64;
const ENTRIES_PER_TOPIC = 2;

export interface Lookup {
  readonly topic: Topic;
  readonly partition: number;
  readonly tick: number;
  readonly offset: number;
  /** It has replaced an earlier one. */
  readonly thinned?: true;
  /** It has been reported with no member. */
  readonly reported: boolean;
}

interface Held {
  readonly byTopic: Map<string, Map<number, Lookup>>;
  entries: number;
}

export class HeldLookups {
  /** Some had to make way, and nothing says of which groups. */
  hasForgotten = false;
  readonly #account: Account;
  readonly #limit: number;
  readonly #byGroup = new Map<string, Held>();

  constructor(account: Account, limit: number) {
    this.#account = account;
    this.#limit = limit;
  }

  /** A later lookup of a partition replaces the earlier one. */
  hold(group: string, lookup: Lookup): void {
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
    const partitions = knownPartitions ?? new Map<number, Lookup>();
    const isRepeated = partitions.has(lookup.partition);
    partitions.set(lookup.partition, isRepeated ? { ...lookup, thinned: true } : lookup);
    held.byTopic.set(lookup.topic.key, partitions);
    held.entries += entries;
    this.#byGroup.set(group, held);
  }

  release(group: string): Lookup[] {
    const held = this.#remove(group);
    if (!held) return [];
    return [...held.byTopic.values()].flatMap((partitions) => [...partitions.values()]);
  }

  /** Their entries are given back by the account. */
  forgetAll(): void {
    this.hasForgotten ||= this.#byGroup.size > 0;
    this.#byGroup.clear();
  }

  #makeWay(group: string, entries: number): void {
    const mostGroups = this.#byGroup.has(group) ? MOST_GROUPS : MOST_GROUPS - 1;
    for (const oldest of this.#byGroup.keys()) {
      if (this.#byGroup.size <= mostGroups && this.#account.used + entries <= this.#limit) return;
      if (oldest === group) continue;
      this.#remove(oldest);
      this.hasForgotten = true;
    }
  }

  #remove(group: string): Held | undefined {
    const held = this.#byGroup.get(group);
    if (!held) return undefined;
    this.#byGroup.delete(group);
    this.#account.give(held.entries);
    return held;
  }
}
