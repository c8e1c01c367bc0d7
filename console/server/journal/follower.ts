/** Creates one of the console's topics if it is missing, consumes it, and reports staleness. */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ensureTopic,
  KafkaClient,
  follow,
  type ConnectionOptions,
  type OwnTopic,
} from '@kafka-gatekeeper/kafka';
import type { Logger } from '@kafka-gatekeeper/service';
import { ErrorCode, KafkaError, messageOf, type StoredRecord } from '@kafka-gatekeeper/wire';
import type { Staleness } from '../http/schemas.ts';

/** Data is stale at this age if reads are failing. That is long enough for a leader election. */
const TROUBLE_MS = 7000;
/** Data is stale at this age even if no read has failed. */
const SILENCE_MS = 15_000;

export class Follower {
  readonly #connection: ConnectionOptions;
  readonly #topic: OwnTopic;
  readonly #log: Logger;
  readonly #apply: (record: StoredRecord) => void;
  readonly #stopped = new AbortController();
  readonly #firstRead = Promise.withResolvers<void>();
  /** Resolves when the topic has been read to its end for the first time. */
  readonly loaded = this.#firstRead.promise;
  #next = 0;
  #caughtUpAt: number | null = null;
  #failure: string | undefined;

  constructor(
    connection: ConnectionOptions,
    topic: OwnTopic,
    log: Logger,
    apply: (record: StoredRecord) => void,
  ) {
    this.#connection = { ...connection, connectTimeoutMs: 5000 };
    this.#topic = topic;
    this.#log = log;
    this.#apply = apply;
  }

  start(): void {
    void this.#run();
  }

  stop(): void {
    this.#stopped.abort();
  }

  staleness(): Staleness {
    const updatedAt = this.#caughtUpAt;
    const age = Date.now() - (updatedAt ?? 0);
    if (age < (this.#failure ? TROUBLE_MS : SILENCE_MS)) return { updatedAt, stale: false };
    return {
      updatedAt,
      stale: true,
      staleCause: this.#failure ?? `still reading ${this.#topic.name}`,
    };
  }

  /** Resolves once the record at this offset has been applied. */
  async reach(offset: number): Promise<void> {
    const deadline = Date.now() + SILENCE_MS;
    while (this.#next <= offset) {
      if (Date.now() > deadline)
        throw new Error(this.#failure ?? `${this.#topic.name} is slow to read`);
      await sleep(10);
    }
  }

  /** Reads the topic until `stop`. If the topic is deleted, it is created and read again. */
  async #run(): Promise<void> {
    while (!this.#stopped.signal.aborted) {
      const kafka = new KafkaClient(this.#connection);
      try {
        await ensureTopic(kafka, this.#topic).finally(() => kafka.close());
        await this.#readUntilGone();
      } catch (error) {
        this.#note(error);
        await sleep(500, undefined, { ref: false });
      }
    }
  }

  async #readUntilGone(): Promise<void> {
    const gone = new AbortController();
    this.#next = 0;
    await follow({
      connection: this.#connection,
      topic: this.#topic.name,
      partition: 0,
      from: 0,
      signal: AbortSignal.any([this.#stopped.signal, gone.signal]),
      onRecord: (record) => {
        this.#apply(record);
        this.#next = record.offset + 1;
      },
      onCaughtUp: (end) => {
        // Retention may have deleted the last records, and `reach` must not wait for those offsets.
        this.#next = end;
        this.#firstRead.resolve();
        this.#caughtUpAt = Date.now();
        this.#failure = undefined;
      },
      onTrouble: (error) => {
        this.#note(error);
        if (error instanceof KafkaError && error.code === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
          gone.abort();
      },
    });
  }

  #note(error: unknown): void {
    const cause = messageOf(error);
    // A new topic has no leader for a moment, so the first Kafka error in a row is not a warning.
    const passing = error instanceof KafkaError && this.#failure === undefined;
    const level = passing || cause === this.#failure ? 'debug' : 'warn';
    this.#log[level]({ topic: this.#topic.name, cause }, 'cannot read a topic of the console');
    this.#failure = cause;
  }
}
