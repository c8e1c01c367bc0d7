/**
 * Writes dead letters at least once.
 *
 * A dead-letter topic that is down must not take the source topic with it. So letters queue up to a
 * bound, and each one that is given up is counted and logged with its source position. The original
 * is then still in the source topic, or with its producer.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { waitAtMost, type ThrottledLog } from '@kafka-gatekeeper/service';
import { backoffMs, TopicWriter, WriteQueue, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { buildBatch, ErrorCode, KafkaError, messageOf } from '@kafka-gatekeeper/wire';
import type { Metrics } from '../metrics/metrics.ts';
import type { DeadLetter } from './format.ts';

const WAIT_MS = 5000;
const RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const MAX_QUEUED_BYTES = 32 << 20;
const MAX_BATCH_BYTES = 512 << 10;
const PERMANENT_REFUSALS = new Set<number>([
  ErrorCode.MESSAGE_TOO_LARGE,
  ErrorCode.RECORD_LIST_TOO_LARGE,
  ErrorCode.INVALID_RECORD,
]);

interface QueuedLetter {
  readonly letter: DeadLetter;
  /** Called when the letter has been written or given up. */
  readonly done: () => void;
}

/** The letters that wait for one dead-letter topic. */
interface Backlog {
  readonly queue: WriteQueue<QueuedLetter>;
  /** When the backlog began, or a write last succeeded. */
  progressAt: number;
}

export class DeadLetterWriter {
  readonly #kafka: KafkaClient;
  readonly #metrics: Metrics;
  readonly #log: ThrottledLog;
  readonly #backlogs = new Map<string, Backlog>();
  readonly #flushes = new Set<Promise<void>>();
  readonly #stop = new AbortController();
  #turn = 0;

  constructor(kafka: KafkaClient, metrics: Metrics, log: ThrottledLog) {
    this.#kafka = kafka;
    this.#metrics = metrics;
    this.#log = log;
  }

  get queuedBytes(): number {
    return this.#backlogs.values().reduce((sum, { queue }) => sum + queue.bytes, 0);
  }

  /** Resolves when the letters are written or given up, or have taken too long. */
  async write(letters: readonly DeadLetter[]): Promise<void> {
    const waits = [...Map.groupBy(letters, ({ destination }) => destination)].map(
      ([topic, forTopic]) => this.#enqueue(topic, forTopic),
    );
    await waitAtMost(WAIT_MS, Promise.all(waits));
  }

  giveUp(letters: readonly DeadLetter[], cause: string): void {
    for (const [topic, forTopic] of Map.groupBy(letters, ({ destination }) => destination)) {
      this.#metrics.deadLetters.inc({ topic, result: 'failed' }, forTopic.length);
      const fields = {
        topic,
        cause,
        count: forTopic.length,
        first: forTopic[0]!.source,
        last: forTopic.at(-1)!.source,
      };
      this.#log.write('error', fields, 'gave up on dead letters');
    }
  }

  async close(): Promise<void> {
    await waitAtMost(WAIT_MS, Promise.all(this.#flushes));
    this.#stop.abort();
    for (const { queue } of this.#backlogs.values()) {
      this.giveUp(finish(queue, queue.length), 'the proxy is stopping');
    }
  }

  async #enqueue(topic: string, letters: readonly DeadLetter[]): Promise<void> {
    const existing = this.#backlogs.get(topic);
    const backlog = existing ?? {
      queue: new WriteQueue<QueuedLetter>(({ letter }) => letter.bytes),
      progressAt: Date.now(),
    };
    const stuck = Date.now() - backlog.progressAt > WAIT_MS;
    // A dead-letter topic that accepts writes gets more room, so one that is down cannot crowd it
    // out.
    if (this.queuedBytes > MAX_QUEUED_BYTES * (stuck ? 1 : 2))
      return this.giveUp(letters, 'the queue is full');
    const { promise, resolve } = Promise.withResolvers<void>();
    for (const letter of letters) {
      backlog.queue.add({ letter, done: letter === letters.at(-1) ? resolve : () => {} });
    }
    if (!existing) {
      this.#backlogs.set(topic, backlog);
      const flush = this.#flush(topic, backlog).finally(() => this.#flushes.delete(flush));
      this.#flushes.add(flush);
    }
    if (!stuck) await promise;
  }

  async #flush(topic: string, backlog: Backlog): Promise<void> {
    const { queue } = backlog;
    const { signal } = this.#stop;
    let maxBytes = MAX_BATCH_BYTES;
    let failures = 0;
    while (queue.length > 0 && !signal.aborted) {
      const letters = queue.peek(maxBytes).map(({ letter }) => letter);
      try {
        await this.#send(topic, letters);
        const written = finish(queue, letters.length);
        this.#metrics.deadLetters.inc({ topic, result: 'written' }, written.length);
        backlog.progressAt = Date.now();
        failures = 0;
      } catch (error) {
        if (error instanceof KafkaError && PERMANENT_REFUSALS.has(error.code)) {
          // Smaller batches single out the letter that the topic will never take.
          if (letters.length > 1) {
            maxBytes /= 2;
          } else {
            this.giveUp(finish(queue, 1), error.message);
            maxBytes = MAX_BATCH_BYTES;
          }
          continue;
        }
        failures++;
        // One failure is routine: a leader has moved, or the topic is being created.
        if (failures > 1) this.#reportOutage(topic, error);
        const pauseMs = backoffMs(failures, RETRY_MS, MAX_RETRY_MS);
        await delay(pauseMs, undefined, { signal }).catch(() => {});
      }
    }
    this.#backlogs.delete(topic);
  }

  #reportOutage(topic: string, error: unknown): void {
    this.#metrics.upstreamErrors.inc({ reason: 'dead_letter' });
    const fields = { topic, cause: messageOf(error) };
    this.#log.write('error', fields, 'cannot write dead letters, and will try again');
  }

  /** Each attempt goes to the next partition that has a leader, so a dead broker is avoided. */
  async #send(topic: string, letters: readonly DeadLetter[]): Promise<void> {
    const allowAutoTopicCreation = true;
    const leaders = await this.#kafka.leaders(topic, allowAutoTopicCreation);
    const online = [...leaders.keys()].filter((partition) => leaders[partition]! >= 0);
    const partition = online[this.#turn++ % online.length] ?? 0;
    const records = letters.map(({ record }) => record);
    // The source batch may have fitted the broker's size limit only because it was compressed.
    const batch = buildBatch(records, { compression: 'lz4' });
    await new TopicWriter(this.#kafka, topic).writeBatch(batch, partition);
  }
}

/** Removes the oldest letters from the queue, and releases the producers that wait for them. */
function finish(queue: WriteQueue<QueuedLetter>, count: number): DeadLetter[] {
  const removed = queue.remove(count);
  for (const { done } of removed) done();
  return removed.map(({ letter }) => letter);
}
