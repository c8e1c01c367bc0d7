import { topicMatches } from '@kafka-gatekeeper/crds';
import { LRUCache } from 'lru-cache';
import { isLegalTopicName } from '../../metrics/labels.ts';

const MAX_CACHED = 10_000;
const IDLE_INTERVAL_MS = 5000;
const MIN_INTERVAL_MS = 100;
const MAX_INTERVAL_MS = 3_600_000;

/** What the tap needs of an AuditPolicy. */
export interface TapPolicy {
  readonly topics: readonly string[];
  readonly grid: number;
  readonly intervalMs: number;
}

export interface Watch {
  /**
   * The smallest `reportEvery.offsets` of the topic's policies. Hashes are split at its multiples.
   */
  readonly grid: number;
  /** The value of `WatchedTopics.revision` from which the topic has been audited. */
  readonly since: number;
}

/** The topics that the loaded policies name, and since when. */
export class WatchedTopics {
  readonly patterns: string[];
  readonly any: boolean;
  readonly intervalMs: number;
  /** A counter that rises whenever a reload of the policies adds a topic pattern. */
  readonly revision: number;
  readonly #byPattern = new Map<string, Watch>();
  /** False for a topic that no policy names. */
  readonly #byTopic = new LRUCache<string, Watch | false>({
    maxSize: MAX_CACHED,
    sizeCalculation: () => 1,
  });

  constructor(policies: readonly TapPolicy[], before?: WatchedTopics) {
    this.revision = before?.revision ?? 0;
    const next = this.revision + 1;
    for (const policy of policies) {
      for (const pattern of policy.topics) {
        const grid = Math.min(policy.grid, this.#byPattern.get(pattern)?.grid ?? Infinity);
        const since = (before && before.#byPattern.get(pattern)?.since) ?? next;
        this.#byPattern.set(pattern, { grid, since });
        this.revision = Math.max(this.revision, since);
      }
    }
    this.patterns = [...this.#byPattern.keys()];
    this.any = this.patterns.length > 0;
    const intervals = policies.map(({ intervalMs }) => intervalMs);
    const shortest = this.any ? Math.min(...intervals) : IDLE_INTERVAL_MS;
    this.intervalMs = Math.min(Math.max(shortest, MIN_INTERVAL_MS), MAX_INTERVAL_MS);
  }

  of(topic: string): Watch | undefined {
    if (!this.any) return undefined;
    const cached = this.#byTopic.get(topic);
    if (cached !== undefined) return cached || undefined;
    if (!isLegalTopicName(topic)) return undefined;
    const watches = [...this.#byPattern].filter(([pattern]) => topicMatches(pattern, topic));
    const watch = watches[0] && {
      grid: Math.min(...watches.map(([, { grid }]) => grid)),
      since: Math.min(...watches.map(([, { since }]) => since)),
    };
    this.#byTopic.set(topic, watch ?? false);
    return watch;
  }
}
