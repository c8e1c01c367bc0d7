import { setTimeout as delay } from 'node:timers/promises';
import { formatAddress, parseAddress, type Address } from '@kafka-gatekeeper/kafka';
import { ZERO_UUID, type MetadataResponse } from '@kafka-gatekeeper/wire';

/** However many clients run into a dead broker, the cluster is asked no more often than this. */
const MIN_REFRESH_GAP_MS = 250;
const UNREACHABLE_MS = 30_000;
const MAX_TOPIC_IDS = 200_000;

export interface DirectoryOptions {
  readonly seeds: readonly Address[];
  readonly template?: string;
  /** Asks the cluster with the product's own credentials. Undefined if that failed. */
  ask(withTopics: boolean): Promise<MetadataResponse | undefined>;
  brokersChanged(): void;
}

/** The real addresses of the brokers, and the names of topic ids. Relayed responses feed it too. */
export class Directory {
  readonly #options: DirectoryOptions;
  readonly #brokers = new Map<number, Address>();
  readonly #topicNames = new Map<string, string>();
  readonly #unreachable = new Map<string, number>();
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

  /** Seeds in rotation, then brokers, and those that failed of late at the very end. */
  bootstrapAddresses(): Address[] {
    const { seeds } = this.#options;
    const first = this.#turn++ % seeds.length;
    const brokers = this.#brokerIds.map((id) => this.addressOf(id)!);
    const failedOfLate = (address: Address): number =>
      Number((this.#unreachable.get(formatAddress(address)) ?? 0) > Date.now());
    return [...seeds.slice(first), ...seeds.slice(0, first), ...brokers].sort(
      (a, b) => failedOfLate(a) - failedOfLate(b),
    );
  }

  markUnreachable(address: Address): void {
    const now = Date.now();
    for (const [key, until] of this.#unreachable) if (until < now) this.#unreachable.delete(key);
    this.#unreachable.set(formatAddress(address), now + UNREACHABLE_MS);
  }

  topicName(topicId: string): string | undefined {
    return this.#topicNames.get(topicId);
  }

  learnBroker(brokerId: number, { host, port }: Address): void {
    this.#brokers.set(brokerId, { host, port });
  }

  learn({ brokers, topics }: MetadataResponse): void {
    for (const broker of brokers) this.learnBroker(broker.nodeId, broker);
    for (const { topicId, name } of topics) {
      if (topicId === ZERO_UUID || !name) continue;
      this.#topicNames.set(topicId, name);
      if (this.#topicNames.size > MAX_TOPIC_IDS)
        this.#topicNames.delete(this.#topicNames.keys().next().value!);
    }
    const ids = brokers.map(({ nodeId }) => nodeId).sort((a, b) => a - b);
    if (ids.length === 0 || ids.join() === this.#brokerIds.join()) return;
    this.#brokerIds = ids;
    this.#options.brokersChanged();
  }

  /** Resolves, and never rejects, after a look at the cluster that started after this call. */
  refresh(withTopics = false): Promise<void> {
    if (this.#queued === undefined) {
      const queued = { withTopics, done: this.#lastRefresh };
      queued.done = this.#lastRefresh = this.#lastRefresh.then(async () => {
        await delay(Math.max(0, this.#askedAt + MIN_REFRESH_GAP_MS - Date.now()));
        this.#queued = undefined;
        this.#askedAt = Date.now();
        const metadata = await this.#options.ask(queued.withTopics);
        if (metadata) this.learn(metadata);
      });
      this.#queued = queued;
    }
    this.#queued.withTopics ||= withTopics;
    return this.#queued.done;
  }
}
