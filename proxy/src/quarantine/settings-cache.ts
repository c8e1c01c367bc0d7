import { setTimeout as delay } from 'node:timers/promises';
import {
  describeTopics,
  hasCode,
  isRetriable,
  type KafkaClient,
  type TopicSettings,
} from '@kafka-gatekeeper/kafka';
import { ErrorCode, messageOf } from '@kafka-gatekeeper/wire';
import { LRUCache } from 'lru-cache';

/** Kafka's default `max.message.bytes`. */
const DEFAULT_MAX_BATCH_BYTES = 1_048_588;
/** However many topics clients name, the cluster is asked no more often than this. */
const GAP_MS = 100;
const MAX_TOPICS = 100_000;
const FORGET_MS = 3_600_000;

export interface KnownSettings {
  /**
   * The last settings that the cluster gave. They are kept in an outage, but not once the cluster
   * denies access or says that the topic does not exist.
   */
  readonly settings?: TopicSettings;
  /** Why the last request for the settings failed. */
  readonly failure?: string;
  /** True if the cluster answered that it has no such topic. */
  readonly missing?: boolean;
  /** True if the last request failed in a way that a retry may fix. */
  readonly isRetriable?: boolean;
  /** A size limit below the stated one, learned when a broker refused a batch as too large. */
  readonly refusedAbove?: number;
  /** When the entry was last updated, on the clock of `performance.now()`. */
  readonly askedAt: number;
}

/** The cleanup policy and size limit of the topics on which rules act. */
export class SettingsCache {
  readonly #kafka: KafkaClient;
  // With `max` in place of `maxSize`, the cache would allocate room for all its entries at once.
  readonly #known = new LRUCache<string, KnownSettings>({
    maxSize: MAX_TOPICS,
    sizeCalculation: () => 1,
    ttl: FORGET_MS,
    ttlResolution: 0,
  });
  #queued: { topics: Set<string>; done: Promise<void> } | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(kafka: KafkaClient) {
    this.#kafka = kafka;
  }

  get topics(): Iterable<string> {
    this.#known.purgeStale();
    return [...this.#known.rkeys()];
  }

  of(topic: string): KnownSettings | undefined {
    return this.#known.peek(topic);
  }

  /** The size to which marks may grow a batch. */
  maxBatchBytes(topic: string): number {
    const known = this.#known.peek(topic);
    const stated = known?.settings?.maxBatchBytes ?? DEFAULT_MAX_BATCH_BYTES;
    return Math.min(stated, known?.refusedAbove ?? Infinity);
  }

  /** Stops marks from growing a batch past `bytes`, until the topic states another limit. */
  lowerLimit(topic: string, bytes: number): void {
    const refusedAbove = Math.min(bytes, this.maxBatchBytes(topic));
    this.#set(topic, { ...this.#known.peek(topic), refusedAbove });
  }

  /** Reads the topics' settings, in a request that begins after this call. It never rejects. */
  refresh(topics: Iterable<string>): Promise<void> {
    if (this.#queued === undefined) {
      const gathered = new Set<string>();
      const done = this.#last.then(() => {
        this.#queued = undefined;
        return this.#ask([...gathered]);
      });
      this.#last = done.then(() => delay(GAP_MS, undefined, { ref: false }));
      this.#queued = { topics: gathered, done };
    }
    for (const topic of topics) this.#queued.topics.add(topic);
    return this.#queued.done;
  }

  async #ask(topics: string[]): Promise<void> {
    if (topics.length === 0) return;
    try {
      for (const [topic, answer] of await describeTopics(this.#kafka, topics)) {
        if (answer instanceof Error) this.#failed(topic, answer);
        else this.#learn(topic, answer);
      }
    } catch (error) {
      for (const topic of topics) this.#failed(topic, error);
    }
  }

  #learn(topic: string, settings: TopicSettings): void {
    const before = this.#known.peek(topic);
    const sameLimit = before?.settings?.maxBatchBytes === settings.maxBatchBytes;
    this.#set(topic, { settings, refusedAbove: sameLimit ? before.refusedAbove : undefined });
  }

  #failed(topic: string, error: unknown): void {
    const before = this.#known.peek(topic);
    const missing = hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
    const outage = isRetriable(error) && !missing;
    this.#set(topic, {
      settings: outage ? before?.settings : undefined,
      failure: messageOf(error),
      missing,
      isRetriable: isRetriable(error),
      refusedAbove: before?.refusedAbove,
    });
  }

  #set(topic: string, known: Omit<KnownSettings, 'askedAt'>): void {
    this.#known.set(topic, { ...known, askedAt: performance.now() });
  }
}
