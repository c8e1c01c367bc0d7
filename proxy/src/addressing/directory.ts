import { setTimeout as delay } from 'node:timers/promises';
import { formatAddress, parseAddress, type Address } from '@kafka-gatekeeper/kafka';
import { ZERO_UUID, type MetadataResponse } from '@kafka-gatekeeper/wire';
import { LRUCache } from 'lru-cache';

/** However many clients run into a dead broker, the cluster is asked no more often than this. */
const MIN_REFRESH_GAP_MS = 250;
const UNREACHABLE_MS = 30_000;
const MAX_UNREACHABLE = 2048;
const MAX_TOPIC_IDS = 200_000;

export interface DirectoryOptions {
  readonly seeds: readonly Address[];
  readonly template?: string;
  /** Requests Metadata with the proxy's own login. Undefined if that fails or is not allowed. */
  ask(withTopics: boolean): Promise<MetadataResponse | undefined>;
  brokersChanged(): void;
}

/**
 * The brokers' real addresses, and the topic name for each topic id. The directory learns them from
 * the proxy's own requests, and from the responses that it relays to clients.
 */
export class Directory {
  readonly #options: DirectoryOptions;
  readonly #brokers = new Map<number, Address>();
  // With `max` in place of `maxSize`, the cache would allocate room for all its entries at once.
  readonly #topicNames = new LRUCache<string, string>({
    maxSize: MAX_TOPIC_IDS,
    sizeCalculation: () => 1,
  });
  readonly #unreachable = new LRUCache<string, true>({
    max: MAX_UNREACHABLE,
    ttl: UNREACHABLE_MS,
    ttlResolution: 0,
  });
  #brokerIds: readonly number[] = [];
  #lastRefresh: Promise<void> = Promise.resolve();
  #queued: { withTopics: boolean; done: Promise<void> } | undefined;
  #askedAt = 0;
  #turn = 0;

  constructor(options: DirectoryOptions) {
    this.#options = options;
  }

  /** The live brokers, as last seen. */
  get brokerIds(): readonly number[] {
    return this.#brokerIds;
  }

  addressOf(brokerId: number): Address | undefined {
    const { template } = this.#options;
    if (template) return parseAddress(template.replaceAll('{id}', String(brokerId)));
    return this.#brokers.get(brokerId);
  }

  /**
   * The addresses to try for a bootstrap connection: the configured ones in rotation, then the
   * known brokers. Addresses that have failed recently go last.
   */
  bootstrapAddresses(): Address[] {
    const { seeds } = this.#options;
    const first = this.#turn++ % seeds.length;
    const brokers = this.#brokerIds.map((id) => this.addressOf(id)!);
    const all = [...seeds.slice(first), ...seeds.slice(0, first), ...brokers];
    const { healthy = [], failed = [] } = Object.groupBy(all, (address) =>
      this.#unreachable.has(formatAddress(address)) ? 'failed' : 'healthy',
    );
    return [...healthy, ...failed];
  }

  markUnreachable(address: Address): void {
    this.#unreachable.set(formatAddress(address), true);
  }

  topicName(topicId: string): string | undefined {
    return this.#topicNames.peek(topicId);
  }

  learnBroker(brokerId: number, { host, port }: Address): void {
    this.#brokers.set(brokerId, { host, port });
  }

  learn({ brokers, topics }: MetadataResponse): void {
    for (const broker of brokers) this.learnBroker(broker.nodeId, broker);
    for (const { topicId, name } of topics) {
      if (topicId !== ZERO_UUID && name) this.#topicNames.set(topicId, name);
    }
    const ids = brokers.map(({ nodeId }) => nodeId).sort((a, b) => a - b);
    if (ids.length === 0 || ids.join() === this.#brokerIds.join()) return;
    this.#brokerIds = ids;
    this.#options.brokersChanged();
  }

  /** Resolves after a Metadata request that began after this call. It never rejects. */
  refresh(withTopics = false): Promise<void> {
    if (this.#queued === undefined) {
      this.#lastRefresh = this.#lastRefresh.then(() => this.#runQueuedRefresh());
      this.#queued = { withTopics, done: this.#lastRefresh };
    }
    this.#queued.withTopics ||= withTopics;
    return this.#queued.done;
  }

  async #runQueuedRefresh(): Promise<void> {
    await delay(Math.max(0, this.#askedAt + MIN_REFRESH_GAP_MS - Date.now()));
    const { withTopics } = this.#queued!;
    this.#queued = undefined;
    this.#askedAt = Date.now();
    const metadata = await this.#options.ask(withTopics);
    if (metadata) this.learn(metadata);
  }
}
