/**
 * Writes dead letters at least once.
 *
 * A dead-letter topic that is down must not take the source topic with it. So letters queue up to a
 * bound, and each one that is given up is counted and logged with its source position. The original
 * is then still in the source topic, or with its producer.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { waitAtMost } from '@kafka-gatekeeper/service';
import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { buildBatch, ErrorCode, KafkaError, messageOf } from '@kafka-gatekeeper/wire';
import type { ThrottledLog } from '../throttled-log.ts';
import type { Metrics } from '../metrics/metrics.ts';
import type { DeadLetter } from './format.ts';

const WAIT_MS = 5000;
const RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const MAX_QUEUED_BYTES = 32 << 20;
const MAX_BATCH_BYTES = 512 << 10;
const NEVER_FITS = new Set<number>([
  ErrorCode.MESSAGE_TOO_LARGE,
  ErrorCode.RECORD_LIST_TOO_LARGE,
  ErrorCode.INVALID_RECORD,
]);

interface Queue {
  readonly entries: { letter: DeadLetter; done: () => void }[];
  bytes: number;
  /** Since when no write has succeeded. */
  stuckSince: number;
}

export class DeadLetterWriter {
  readonly #kafka: KafkaClient;
  readonly #metrics: Metrics;
  readonly #log: ThrottledLog;
  readonly #queues = new Map<string, Queue>();
  readonly #flushes = new Set<Promise<void>>();
  readonly #stop = new AbortController();
  #turn = 0;

  constructor(kafka: KafkaClient, metrics: Metrics, log: ThrottledLog) {
    this.#kafka = kafka;
    this.#metrics = metrics;
    this.#log = log;
  }

  get queuedBytes(): number {
    return this.#queues.values().reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** Resolves when the letters are written or given up, or have taken too long. */
  async write(letters: readonly DeadLetter[]): Promise<void> {
    const waits = [...Map.groupBy(letters, ({ destination }) => destination)].map(
      ([topic, share]) => this.#enqueue(topic, share),
    );
    await waitAtMost(WAIT_MS, Promise.all(waits));
  }

  giveUp(letters: readonly DeadLetter[], cause: string): void {
    for (const [topic, share] of Map.groupBy(letters, ({ destination }) => destination)) {
      this.#metrics.deadLetters.inc({ topic, result: 'failed' }, share.length);
      const fields = {
        topic,
        cause,
        count: share.length,
        first: share[0]!.source,
        last: share.at(-1)!.source,
      };
      this.#log.write('error', fields, 'gave up on dead letters');
    }
  }

  async close(): Promise<void> {
    await waitAtMost(WAIT_MS, Promise.all(this.#flushes));
    this.#stop.abort();
    for (const queue of this.#queues.values()) {
      this.giveUp(take(queue, queue.entries.length), 'the proxy is stopping');
    }
  }

  async #enqueue(topic: string, letters: readonly DeadLetter[]): Promise<void> {
    const running = this.#queues.get(topic);
    const queue = running ?? { entries: [], bytes: 0, stuckSince: Date.now() };
    const stuck = Date.now() - queue.stuckSince > WAIT_MS;
    // A topic that works gets more room, so that one that is down cannot crowd it out.
    if (this.queuedBytes > MAX_QUEUED_BYTES * (stuck ? 1 : 2))
      return this.giveUp(letters, 'the queue is full');
    const { promise, resolve } = Promise.withResolvers<void>();
    for (const letter of letters) {
      queue.entries.push({ letter, done: letter === letters.at(-1) ? resolve : () => {} });
      queue.bytes += letter.bytes;
    }
    if (!running) {
      this.#queues.set(topic, queue);
      const flush = this.#flush(topic, queue).finally(() => this.#flushes.delete(flush));
      this.#flushes.add(flush);
    }
    if (!stuck) await promise;
  }

  async #flush(topic: string, queue: Queue): Promise<void> {
    const { signal } = this.#stop;
    let maxBytes = MAX_BATCH_BYTES;
    for (let retryMs = RETRY_MS; queue.entries.length > 0 && !signal.aborted;) {
      const letters = nextBatch(queue, maxBytes);
      try {
        await this.#send(topic, letters);
        this.#metrics.deadLetters.inc(
          { topic, result: 'written' },
          take(queue, letters.length).length,
        );
        queue.stuckSince = Date.now();
        retryMs = RETRY_MS;
      } catch (error) {
        if (error instanceof KafkaError && NEVER_FITS.has(error.code)) {
          // Smaller batches single out the letter that the topic will never take.
          if (letters.length > 1) maxBytes /= 2;
          else this.giveUp(take(queue, 1), error.message);
          continue;
        }
        // One failure is routine: a leader moved, or the topic is being created.
        if (retryMs > RETRY_MS) this.#reportOutage(topic, error);
        await delay(retryMs, undefined, { signal }).catch(() => {});
        retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
      }
    }
    this.#queues.delete(topic);
  }

  #reportOutage(topic: string, error: unknown): void {
    this.#metrics.upstreamErrors.inc({ reason: 'dead_letter' });
    const fields = { topic, cause: messageOf(error) };
    this.#log.write('error', fields, 'cannot write dead letters, and will try again');
  }

  async #send(topic: string, letters: readonly DeadLetter[]): Promise<void> {
    const leaders = await this.#kafka.leaders(topic, true);
    const live = [...leaders.keys()].filter((partition) => leaders[partition]! >= 0);
    const records = letters.map(({ record }) => record);
    // Compressed, since the source batch may have fitted the broker's limit only that way.
    const batch = buildBatch(records, { compression: 'lz4' });
    await this.#kafka.produce(topic, live[this.#turn++ % live.length] ?? 0, batch);
  }
}

function nextBatch({ entries }: Queue, maxBytes: number): DeadLetter[] {
  let bytes = 0;
  const over = entries.findIndex(({ letter }) => (bytes += letter.bytes) > maxBytes);
  return entries.slice(0, over < 0 ? undefined : Math.max(over, 1)).map(({ letter }) => letter);
}

function take(queue: Queue, count: number): DeadLetter[] {
  return queue.entries.splice(0, count).map(({ letter, done }) => {
    queue.bytes -= letter.bytes;
    done();
    return letter;
  });
}
