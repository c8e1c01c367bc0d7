/**
 * Remembers which dead letters were replayed, in a compacted topic. A record and its entry commit
 * in one transaction, so a run that is killed neither repeats a record nor forgets one.
 */
import { setTimeout as delay } from 'node:timers/promises';
import kafkajs, { type Message, type Producer } from 'kafkajs';
import {
  ensureTopic,
  ErrorCode,
  KafkaError,
  type ConnectionOptions,
  type KafkaClient,
} from '@kafka-gatekeeper/wire';
import { createKafkaJs } from '@kafka-gatekeeper/wire/kafkajs';
import { readCommitted, spansOf } from './read-committed.ts';
import type { Revived } from './triage.ts';

export const REPLAY_HEADER = 'kafka-gatekeeper-replay';
const ENTRY_VERSION = 1;
const CREATE_ATTEMPTS = 100;
const CREATE_RETRY_MS = 200;
const NOT_YET = new Set<number>([
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.LEADER_NOT_AVAILABLE,
  ErrorCode.NOT_LEADER_OR_FOLLOWER,
]);

export class Journal {
  readonly #kafka: KafkaClient;
  readonly #topic: string;
  readonly #deadLetterTopic: string;
  readonly #producer: Producer;

  constructor(
    kafka: KafkaClient,
    options: ConnectionOptions,
    topicPrefix: string,
    deadLetterTopic: string,
  ) {
    this.#kafka = kafka;
    this.#topic = `${topicPrefix}.replays`;
    this.#deadLetterTopic = deadLetterTopic;
    this.#producer = createKafkaJs(options).producer({
      transactionalId: `${topicPrefix}.replay.${deadLetterTopic}`,
      maxInFlightRequests: 1,
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      retry: { initialRetryTime: 100, maxRetryTime: 2000, retries: 20 },
    });
  }

  /** Fences any other run on this dead-letter topic, and settles what it left open. */
  async takeOver(): Promise<void> {
    const topic = { name: this.#topic, partitions: 1, config: { 'cleanup.policy': 'compact' } };
    for (let attemptsLeft = CREATE_ATTEMPTS; ; await delay(CREATE_RETRY_MS)) {
      try {
        await ensureTopic(this.#kafka, topic);
        await spansOf(this.#kafka, this.#topic);
        break;
      } catch (error) {
        // A new topic takes a moment to reach every broker.
        if (!(error instanceof KafkaError && NOT_YET.has(error.code)) || --attemptsLeft === 0)
          throw error;
      }
    }
    await this.#producer.connect();
    await (await this.#producer.transaction()).abort();
  }

  async replayedIds(): Promise<Set<string>> {
    const prefix = `${this.#deadLetterTopic}/`;
    const ids = new Set<string>();
    const spans = await spansOf(this.#kafka, this.#topic).catch((error: unknown) => {
      // A dry run may come before any real one, and creates nothing.
      if (error instanceof KafkaError && error.code === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
        return [];
      throw error;
    });
    for await (const entries of readCommitted(this.#kafka, spans)) {
      const keys = entries.map(({ key }) => String(key));
      for (const key of keys) if (key.startsWith(prefix)) ids.add(key.slice(prefix.length));
    }
    return ids;
  }

  async commit(records: readonly Revived[]): Promise<void> {
    const value = JSON.stringify({ version: ENTRY_VERSION, time: Date.now() });
    const entries = records.map(({ source }) => ({
      key: `${this.#deadLetterTopic}/${source.id}`,
      value,
    }));
    const transaction = await this.#producer.transaction();
    try {
      for (const [topic, share] of Map.groupBy(records, ({ source }) => source.topic)) {
        await transaction.send({
          topic,
          messages: share.map(messageOf),
          compression: kafkajs.CompressionTypes.GZIP,
        });
      }
      await transaction.send({ topic: this.#topic, messages: entries });
      await transaction.commit();
    } catch (error) {
      // If this fails too, the next run or the broker's time-out aborts it.
      await transaction.abort().catch(() => {});
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#producer.disconnect();
  }
}

function messageOf({ source, key, value, headers, timestamp }: Revived): Message {
  const own = { key: REPLAY_HEADER, value: Buffer.from(source.id) };
  const byName = Map.groupBy([...headers, own], (header) => header.key);
  return {
    partition: source.partition,
    key,
    value,
    timestamp: timestamp < 0 ? undefined : String(timestamp),
    // kafkajs writes a null value as null, though its types do not say so.
    headers: Object.fromEntries(
      [...byName].map(([name, all]) => [name, all.map((header) => header.value!)]),
    ),
  };
}
