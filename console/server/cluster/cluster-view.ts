import { KafkaClient, listOffsets, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { HttpError } from '../http/http-error.ts';
import { CachedRead } from './cached-read.ts';
import { buildLayout, type ClusterLayout } from './layout.ts';
import { readGroups, type GroupListing } from './read-groups.ts';
import { queryBrokers } from './read-layout.ts';
import type { BrokerInfo, TopicDetail } from './schemas.ts';

/**
 * How often brokers and topics are read in the background, so an outage has recent data to show.
 */
const IDLE_REFRESH_MS = 25_000;

/** Reads the cluster's brokers, topics and consumer groups, and caches them for the pages. */
export class ClusterView {
  readonly topicPrefix: string;
  readonly layout: CachedRead<ClusterLayout>;
  readonly groups: CachedRead<GroupListing>;
  /**
   * A broker answers a connection's requests in order. Each kind of read has its own client, so a
   * slow DescribeLogDirs does not hold up the others.
   */
  readonly #clients: Record<'layout' | 'groups' | 'offsets', KafkaClient>;
  #seen: BrokerInfo[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(connection: ConnectionOptions, topicPrefix: string) {
    this.topicPrefix = topicPrefix;
    const client = (requestTimeoutMs: number): KafkaClient =>
      new KafkaClient({ ...connection, connectTimeoutMs: 3000, requestTimeoutMs });
    this.#clients = { layout: client(10_000), groups: client(10_000), offsets: client(3000) };
    this.groups = new CachedRead(() => readGroups(this.#clients.groups));
    this.layout = new CachedRead(async () => {
      const layout = buildLayout(await queryBrokers(this.#clients.layout, this.#seen), topicPrefix);
      this.#seen = layout.brokers;
      return layout;
    });
  }

  start(): void {
    void this.layout.refresh();
    this.#timer = setInterval(() => void this.layout.refresh(), IDLE_REFRESH_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    for (const client of Object.values(this.#clients)) client.close();
  }

  async topic(name: string): Promise<TopicDetail> {
    const { value: layout, staleness } = await this.layout.get();
    const topic = layout.topics.find((each) => each.name === name);
    if (!topic)
      throw new HttpError(staleness.stale ? 503 : 404, `no topic ${JSON.stringify(name)} is known`);
    const own = [...layout.partitions.values()].filter((each) => each.topic === name);
    const asked = staleness.stale ? [] : own;
    const [starts, ends] = await Promise.all([
      listOffsets(this.#clients.offsets, asked, 'earliest'),
      listOffsets(this.#clients.offsets, asked, 'latest'),
    ]);
    const partitions = own.map((each, index) => {
      return { ...each, startOffset: starts[index] ?? null, endOffset: ends[index] ?? null };
    });
    return { ...staleness, topic, partitions };
  }
}
