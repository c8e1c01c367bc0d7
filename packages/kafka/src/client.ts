import {
  ErrorCode,
  KafkaError,
  messageOf,
  FindCoordinator,
  Metadata,
  Produce,
  type Api,
  type Draft,
  type MetadataResponse,
} from '@kafka-gatekeeper/wire';
import { Certificates } from './certificates.ts';
import { BrokerConnection, type RequestOptions } from './connection.ts';
import { formatAddress, type Address, type ConnectionOptions } from './options.ts';

export interface ClientRequestOptions extends RequestOptions {
  /** The broker to ask. By default it is any broker that answers. */
  readonly nodeId?: number;
}

/**
 * The product's Kafka client. It connects on demand and never retries a request, so each caller
 * decides what a failure means.
 */
export class KafkaClient {
  readonly #options: ConnectionOptions;
  readonly #certificates: Certificates | undefined;
  readonly #connections = new Map<string, Promise<BrokerConnection>>();
  readonly #brokers = new Map<number, Address>();
  readonly #leaders = new Map<string, number[]>();
  #lastGood: Address | undefined;
  #closed = false;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.#certificates = options.tls && new Certificates(options.tls);
  }

  async request<Request, Response>(
    api: Api<Request, Response>,
    body: Draft<Request>,
    options: ClientRequestOptions = {},
  ): Promise<Response> {
    return (await this.connection(options.nodeId)).request(api, body, options);
  }

  /** Asks about all topics if none are named. The caller must check each topic's error code. */
  async metadata(
    topics?: readonly string[],
    allowAutoTopicCreation = false,
  ): Promise<MetadataResponse> {
    const named = topics?.map((name) => ({ name })) ?? null;
    const response = await this.request(Metadata, { topics: named, allowAutoTopicCreation });
    if (response.brokers.length > 0) this.#brokers.clear();
    for (const { nodeId, host, port } of response.brokers)
      this.#brokers.set(nodeId, { host, port });
    return response;
  }

  /** The id of the broker that coordinates a consumer group. */
  async coordinator(group: string): Promise<number> {
    const reply = await this.request(FindCoordinator, { key: group }, { maxVersion: 3 });
    if (reply.errorCode !== 0) throw new KafkaError(reply.errorCode, `finding group ${group}`);
    this.#brokers.set(reply.nodeId, { host: reply.host, port: reply.port });
    return reply.nodeId;
  }

  /** Each partition's leader id, or -1 if it has none. Cached until a request to a leader fails. */
  async leaders(topic: string, allowAutoTopicCreation = false): Promise<readonly number[]> {
    const cached = this.#leaders.get(topic);
    if (cached) return cached;
    const [found] = (await this.metadata([topic], allowAutoTopicCreation)).topics;
    const errorCode = found?.errorCode ?? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
    if (errorCode !== 0) throw new KafkaError(errorCode, `looking up ${topic}`);
    const leaders: number[] = [];
    for (const { partitionIndex, leaderId } of found!.partitions)
      leaders[partitionIndex] = leaderId;
    this.#leaders.set(topic, leaders);
    return leaders;
  }

  /**
   * Calls `ask` with the id of the partition's leader. Any failure drops the topic's cached
   * leaders.
   */
  async atLeader<T>(
    topic: string,
    partition: number,
    ask: (nodeId: number) => Promise<T>,
  ): Promise<T> {
    try {
      const nodeId = (await this.leaders(topic))[partition] ?? -1;
      if (nodeId < 0)
        throw new KafkaError(ErrorCode.LEADER_NOT_AVAILABLE, `reaching ${topic}-${partition}`);
      return await ask(nodeId);
    } catch (error) {
      this.#leaders.delete(topic);
      throw error;
    }
  }

  /** Writes one batch to all in-sync replicas, and returns its first offset. */
  produce(topic: string, partition: number, batch: Buffer): Promise<number> {
    const topicData = [{ name: topic, partitionData: [{ index: partition, records: batch }] }];
    const body = { acks: -1, timeoutMs: 15_000, topicData };
    return this.atLeader(topic, partition, async (nodeId) => {
      const { responses } = await this.request(Produce, body, { nodeId, maxVersion: 12 });
      const { errorCode, errorMessage, baseOffset } = responses[0]!.partitionResponses[0]!;
      if (errorCode !== 0)
        throw new KafkaError(errorCode, `writing to ${topic}-${partition}`, errorMessage);
      return Number(baseOffset);
    });
  }

  async connection(nodeId?: number): Promise<BrokerConnection> {
    if (nodeId === undefined) return this.#anyConnection();
    if (!this.#brokers.has(nodeId)) await this.metadata([]);
    const address = this.#brokers.get(nodeId);
    if (!address) throw new KafkaError(ErrorCode.BROKER_NOT_AVAILABLE, `reaching broker ${nodeId}`);
    return this.#connect(address).catch((error: unknown) => {
      // The broker may have a new address, so the next call looks the address up again.
      this.#brokers.delete(nodeId);
      throw error;
    });
  }

  close(): void {
    this.#closed = true;
    for (const pending of this.#connections.values()) {
      pending.then((connection) => connection.close()).catch(() => {});
    }
    this.#connections.clear();
  }

  async #anyConnection(): Promise<BrokerConnection> {
    const known = [...this.#options.bootstrap, ...this.#brokers.values()];
    if (this.#lastGood) known.unshift(this.#lastGood);
    const distinct = new Map(known.map((address) => [formatAddress(address), address]));
    const causes: string[] = [];
    for (const address of distinct.values()) {
      try {
        const connection = await this.#connect(address);
        this.#lastGood = address;
        return connection;
      } catch (error) {
        // A broker that answered with an error, such as a refused login, ends the search, because
        // the other brokers would answer the same.
        if (error instanceof KafkaError) throw error;
        causes.push(messageOf(error));
      }
    }
    throw new Error(`no broker answered: ${causes.join('; ')}`);
  }

  async #connect(address: Address): Promise<BrokerConnection> {
    if (this.#closed) throw new Error('the client is closed');
    const key = formatAddress(address);
    const existing = this.#connections.get(key);
    if (existing) {
      const connection = await existing;
      if (connection.usable) return connection;
      connection.retire();
      if (this.#connections.get(key) === existing) this.#connections.delete(key);
      return this.#connect(address);
    }
    const opening = BrokerConnection.open(
      address,
      this.#options,
      this.#certificates?.latest().context,
    );
    this.#connections.set(key, opening);
    opening.catch(() => this.#connections.delete(key));
    return opening;
  }
}
