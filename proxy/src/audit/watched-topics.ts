import { durationMs, topicMatches, type AuditPolicy } from '@kafka-gatekeeper/crds';

const MOST_CACHED = 10_000;
const IDLE_INTERVAL_MS = 5000;
const SHORTEST_INTERVAL_MS = 100;
const LONGEST_INTERVAL_MS = 3_600_000;

export interface Watch {
  /** Runs end at multiples of this. */
  readonly grid: number;
  /** On the clock of `performance.now()`. */
  readonly since: number;
}

/** The topics that the loaded policies name, and since when. */
export class WatchedTopics {
  readonly patterns: string[];
  readonly any: boolean;
  readonly intervalMs: number;
  /** When the newest pattern was added. */
  readonly latestChange: number;
  readonly #byPattern = new Map<string, Watch>();
  readonly #byTopic = new Map<string, Watch | undefined>();

  constructor(policies: readonly AuditPolicy[], before?: WatchedTopics) {
    const now = performance.now();
    for (const { spec } of policies) {
      for (const pattern of spec.topics) {
        const grid = Math.min(
          spec.reportEvery.offsets,
          this.#byPattern.get(pattern)?.grid ?? Infinity,
        );
        this.#byPattern.set(pattern, {
          grid,
          since: (before && before.#byPattern.get(pattern)?.since) ?? now,
        });
      }
    }
    this.patterns = [...this.#byPattern.keys()];
    this.latestChange = this.#byPattern.values().reduce((at, { since }) => Math.max(at, since), 0);
    this.any = this.patterns.length > 0;
    const intervals = policies.map(({ spec }) => durationMs(spec.reportEvery.interval));
    const shortest = this.any ? Math.min(...intervals) : IDLE_INTERVAL_MS;
    this.intervalMs = Math.min(Math.max(shortest, SHORTEST_INTERVAL_MS), LONGEST_INTERVAL_MS);
  }

  of(topic: string): Watch | undefined {
    if (!this.any) return undefined;
    if (this.#byTopic.has(topic)) return this.#byTopic.get(topic);
    const watches = [...this.#byPattern].filter(([pattern]) => topicMatches(pattern, topic));
    const watch = watches[0] && {
      grid: Math.min(...watches.map(([, { grid }]) => grid)),
      since: Math.min(...watches.map(([, { since }]) => since)),
    };
    if (this.#byTopic.size >= MOST_CACHED) this.#byTopic.clear();
    this.#byTopic.set(topic, watch);
    return watch;
  }
}
