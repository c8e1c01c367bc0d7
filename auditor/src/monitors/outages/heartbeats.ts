/** Follows the proxies' summaries of data quality, which are also their heartbeats. */
import { setTimeout as delay } from 'node:timers/promises';
import {
  findTopic,
  follow,
  offsetOf,
  type ConnectionOptions,
  type KafkaClient,
} from '@kafka-gatekeeper/kafka';
import { jsonOf, qualitySummary, qualityTopic } from '@kafka-gatekeeper/stored';
import { messageOf, type StoredRecord } from '@kafka-gatekeeper/wire';
import { GatewayUptime } from './gateway-uptime.ts';

const RETRY_MS = 1000;
/** How far back heartbeats are read, before the time from which the monitors go on. */
const LOOK_BACK_MS = 3_600_000;

const heartbeat = qualitySummary.pick({
  incarnation: true,
  final: true,
  sidecar: true,
  carried: true,
  counts: true,
});

export interface HeartbeatSource {
  readonly connection: ConnectionOptions;
  readonly kafka: KafkaClient;
  readonly topicPrefix: string;
  readonly signal: AbortSignal;
}

export class Heartbeats {
  /** Until a first heartbeat, as where there are only sidecars, the gateway is taken to be up. */
  uptime = new GatewayUptime();
  /** Why the heartbeats cannot be read at present. */
  trouble: string | undefined;
  readonly #source: HeartbeatSource;

  constructor(source: HeartbeatSource) {
    this.#source = source;
  }

  /** Runs until the signal aborts. */
  async follow(since: number): Promise<void> {
    while (!this.#source.signal.aborted) {
      await this.#followOneTopic(since - LOOK_BACK_MS).catch(this.#onTrouble);
      await delay(RETRY_MS);
    }
  }

  async #followOneTopic(since: number): Promise<void> {
    const { connection, kafka, topicPrefix, signal } = this.#source;
    const place = { topic: qualityTopic(topicPrefix).name, partition: 0 };
    const found = await findTopic(kafka, place.topic);
    if (!found) return this.#onCaughtUp();

    // If no heartbeat is that recent, the last one tells since when the gateway has been down.
    const first = await offsetOf(kafka, place, since);
    const from = first >= 0 ? first : Math.max(0, (await offsetOf(kafka, place, 'latest')) - 1);
    await follow({
      connection,
      ...place,
      topicId: found.topicId,
      from,
      signal,
      onRecord: (record) => this.#add(record),
      onCaughtUp: () => this.#onCaughtUp(),
      onTrouble: this.#onTrouble,
    });
    // The topic was replaced or truncated, so a gap in its heartbeats proves nothing.
    this.uptime = new GatewayUptime();
  }

  #add(record: StoredRecord): void {
    const { data } = heartbeat.safeParse(jsonOf(record));
    // A sidecar stops with its application. That is a silent source, and no outage of ours.
    if (!data || data.sidecar) return;
    const topics = data.carried ?? data.counts.map(({ topic }) => topic);
    this.uptime.add({ ...data, time: record.timestamp, topics });
  }

  #onCaughtUp(): void {
    this.trouble = undefined;
    this.uptime.settle(Date.now());
  }

  readonly #onTrouble = (error: unknown): void => {
    this.trouble = messageOf(error);
  };
}
