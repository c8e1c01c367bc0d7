/**
 * A proxy's live copy of the quarantine log.
 *
 * One proxy must not mark a record that another proxy would still serve. So a copy is trusted for
 * only `LEASE_MS` after it was last read to the end, and no record is marked until its topic's
 * entry has been in the log for that long. By then every proxy either has the entry, or knows that
 * its copy is stale.
 */
import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import {
  ENTRY_KEY,
  parseQuarantineEntry,
  QUARANTINE_VERSION,
  quarantineTopic,
  type QuarantineEntry,
} from '@kafka-gatekeeper/stored';
import type { Logger } from '@kafka-gatekeeper/service';
import {
  ensureTopic,
  fetchBatches,
  findTopic,
  hasCode,
  KafkaClient,
  offsetOf,
  retryFor,
  TopicWriter,
} from '@kafka-gatekeeper/kafka';
import { ErrorCode, messageOf, recordsOf, type StoredRecord } from '@kafka-gatekeeper/wire';
import { mayAskCluster, type ProxyConfig } from '../config.ts';

export const LEASE_MS = 2000;
const RETRY_MS = 500;
const DENIED_RETRY_MS = 5000;
const WRITE_TIMEOUT_MS = 5000;

/**
 * Stands in for a quarantine log entry that cannot be parsed. To be safe, it withholds every marked
 * record of the topic.
 */
const EVERY_MARK: QuarantineEntry = {
  version: QUARANTINE_VERSION,
  topicId: '',
  from: [],
  earlierRules: [],
  replayKey: '',
};

/** Emits `read` after every attempt to read, and `erased` with the key of each tombstone. */
export class QuarantineLog extends EventEmitter<{ read: []; erased: [key: string] }> {
  readonly name: string;
  /** Why the last attempt to read failed. */
  failure: string | undefined;
  /** True if this proxy has no right to read the log, so that waiting for it would not help. */
  denied = false;
  /**
   * True if the log did not exist when this proxy started. Undefined until the proxy has looked.
   */
  isNew: boolean | undefined;
  readonly #config: ProxyConfig;
  readonly #log: Logger;
  /**
   * The reader has a client of its own, because a broker answers nothing else on a connection
   * during a long poll.
   */
  readonly #reader: KafkaClient;
  readonly #kafka: KafkaClient;
  readonly #writer: TopicWriter;
  readonly #entries = new Map<string, QuarantineEntry>();
  /** The topics that are not released, with the time from which records may be marked. */
  readonly #withheld = new Map<string, number>();
  #topicId: string | undefined;
  #position = 0;
  #located = false;
  #readToEndAt = -Infinity;
  #closed = false;

  constructor(config: ProxyConfig, kafka: KafkaClient, log: Logger) {
    super();
    this.setMaxListeners(0);
    this.name = quarantineTopic(config.topicPrefix).name;
    this.#config = config;
    this.#log = log;
    this.#reader = new KafkaClient(config.upstream);
    this.#kafka = kafka;
    this.#writer = new TopicWriter(kafka, this.name, {
      retry: retryFor(WRITE_TIMEOUT_MS),
      beforeAttempt: async () => {
        if (!this.#located) await this.#create();
      },
    });
  }

  get isCurrent(): boolean {
    return performance.now() - this.#readToEndAt < LEASE_MS;
  }

  get withholdsAnywhere(): boolean {
    return this.#withheld.size > 0 || this.#entries.values().some(({ settled }) => settled);
  }

  /** The topic's entry, even if the topic has been released. */
  entryOf(topic: string): QuarantineEntry | undefined {
    return this.#entries.get(topic);
  }

  /** From when the topic's records may be marked, on the clock of `performance.now()`. */
  markableFrom(topic: string): number | undefined {
    return this.#withheld.get(topic);
  }

  start(): void {
    void this.#keepCurrent();
  }

  close(): void {
    this.#closed = true;
    this.#reader.close();
  }

  /** Resolves when the condition holds after a read, or when the time is up. */
  async until(condition: () => boolean, timeoutMs: number): Promise<void> {
    const signal = AbortSignal.timeout(timeoutMs);
    while (!condition() && !signal.aborted) await once(this, 'read', { signal }).catch(() => {});
  }

  /** A null value erases the key. */
  async write(values: Iterable<[key: string, value: object | null]>): Promise<void> {
    const records = Array.from(values, ([key, value]) => ({
      key: Buffer.from(key),
      value: value && Buffer.from(JSON.stringify(value)),
    }));
    await this.#writer.write(records);
  }

  async #create(): Promise<void> {
    await ensureTopic(this.#kafka, quarantineTopic(this.#config.topicPrefix));
  }

  async #keepCurrent(): Promise<void> {
    while (!this.#closed) {
      const askedAt = performance.now();
      try {
        if (!this.#located) await this.#locate();
        const atEnd = !this.#located || (await this.#readSome());
        if (atEnd) this.#readToEndAt = askedAt;
        this.failure = undefined;
        this.denied = false;
      } catch (error) {
        this.#failed(error);
      }
      this.emit('read');
      if (this.#located) continue;
      await delay(this.denied ? DENIED_RETRY_MS : RETRY_MS, undefined, { ref: false });
    }
  }

  async #locate(): Promise<void> {
    const found = await findTopic(this.#reader, this.name);
    if (!found) return this.#missing();
    const { topicId } = found;
    this.isNew ??= false;
    const earliest = await offsetOf(this.#reader, { topic: this.name, partition: 0 }, 'earliest');
    if (topicId !== this.#topicId) await this.#restore();
    this.#position = topicId === this.#topicId ? Math.max(this.#position, earliest) : earliest;
    this.#topicId = topicId;
    this.#located = true;
  }

  /**
   * Tries to create the missing log topic, which reads as empty meanwhile. A failure matters only
   * when there is something to write.
   */
  async #missing(): Promise<void> {
    const firstLook = this.isNew === undefined;
    this.isNew ??= true;
    if (firstLook || this.#entries.size > 0) await this.#create().catch(() => {});
  }

  /** Writes this copy's entries back to the log, after the topic was deleted and created again. */
  async #restore(): Promise<void> {
    const known = [...this.#entries].filter(([, entry]) => entry !== EVERY_MARK);
    await this.write(known.map(([topic, entry]) => [ENTRY_KEY + topic, entry]));
  }

  /** Fetches once, and returns whether the end of the log was reached. */
  async #readSome(): Promise<boolean> {
    const partition = { topic: this.name, partition: 0 };
    const { batches, next, highWatermark } = await fetchBatches(
      this.#reader,
      partition,
      this.#position,
    );
    for (const record of batches.flatMap((batch) => [...recordsOf(batch)])) {
      if (record.offset >= this.#position) this.#apply(record);
    }
    this.#position = next;
    return next >= highWatermark;
  }

  #apply(record: StoredRecord): void {
    const key = String(record.key);
    if (record.value === null) return void this.emit('erased', key);
    if (!key.startsWith(ENTRY_KEY)) return;
    const topic = key.slice(ENTRY_KEY.length);
    const entry = this.#parse(topic, record.value);
    this.#entries.set(topic, entry);
    if (entry.releasedAt !== undefined) return void this.#withheld.delete(topic);
    if (this.#withheld.has(topic)) return;
    // An entry that was in the log before the first full read needs no further wait.
    const waitMs = this.#readToEndAt === -Infinity ? 0 : LEASE_MS;
    this.#withheld.set(topic, performance.now() + waitMs);
  }

  #parse(topic: string, value: Buffer): QuarantineEntry {
    try {
      return parseQuarantineEntry(topic, value.toString());
    } catch (error) {
      this.#log.error({ topic, cause: messageOf(error) }, 'withholding every marked record');
      return EVERY_MARK;
    }
  }

  #failed(error: unknown): void {
    this.#located = false;
    // After a truncation the log is read again from its start.
    if (hasCode(error, ErrorCode.OFFSET_OUT_OF_RANGE)) this.#position = 0;
    const hasNoLogin = this.isNew === undefined && !mayAskCluster(this.#config);
    this.denied = hasNoLogin || hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    this.failure = messageOf(error);
  }
}
