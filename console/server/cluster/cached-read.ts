/** Caches the result of a costly read from Kafka, and serves it as stale during an outage. */
import { setTimeout as sleep } from 'node:timers/promises';
import { waitAtMost } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import { HttpError } from '../http/http-error.ts';
import type { Staleness } from '../http/schemas.ts';

/** A result is reused for `factor` times the read's duration, to limit the load on big clusters. */
const REUSE = { factor: 4, minMs: 1000, maxMs: 10_000 };
/** Up to this age, a result is not called stale while a slow read is replacing it. */
const RECENT_MS = 30_000;
const SHORT_WAIT_MS = 150;
const LONG_WAIT_MS = 3000;

export class CachedRead<Value> {
  readonly #read: () => Promise<Value>;
  #last: { value: Value; at: number } | undefined;
  #tookMs = 0;
  #failure: string | undefined;
  #pending: Promise<void> | undefined;

  constructor(read: () => Promise<Value>) {
    this.#read = read;
  }

  async get(): Promise<{ value: Value; staleness: Staleness }> {
    const reuseMs = Math.min(REUSE.maxMs, Math.max(REUSE.minMs, REUSE.factor * this.#tookMs));
    if (this.#age() > reuseMs || this.#failure) await waitAtMost(this.#maxWaitMs(), this.refresh());
    const staleCause =
      this.#failure ?? (this.#age() > RECENT_MS ? 'it is slow to answer' : undefined);
    if (!this.#last) throw new HttpError(503, `cannot reach Kafka: ${staleCause}`);
    const staleness = { updatedAt: this.#last.at, stale: staleCause !== undefined, staleCause };
    return { value: this.#last.value, staleness };
  }

  /**
   * Returns the result of a read that started after this call. Changes are based on such a read.
   */
  async fresh(): Promise<Value> {
    await this.#pending;
    await this.refresh();
    if (this.#failure) throw new HttpError(503, `cannot reach Kafka: ${this.#failure}`);
    return this.#last!.value;
  }

  /**
   * Reads again until `shows` is true of the result, because brokers learn of a change a moment
   * after the controller. Gives up without an error after five seconds, or if a read fails.
   */
  async until(shows: (value: Value) => boolean): Promise<void> {
    const deadline = Date.now() + 5000;
    while (Date.now() < deadline) {
      const done = await this.fresh().then(shows, () => true);
      if (done) return;
      await sleep(100);
    }
  }

  /** Starts a read, or joins the one in flight. It never rejects. */
  refresh(): Promise<void> {
    this.#pending ??= this.#readAndStore().finally(() => (this.#pending = undefined));
    return this.#pending;
  }

  async #readAndStore(): Promise<void> {
    const start = Date.now();
    try {
      const value = await this.#read();
      this.#last = { value, at: Date.now() };
      this.#tookMs = Date.now() - start;
      this.#failure = undefined;
    } catch (error) {
      this.#failure = messageOf(error);
    }
  }

  /**
   * How long `get` waits for a new read. It does not wait if the cached result is recent and the
   * last read succeeded but was slow.
   */
  #maxWaitMs(): number {
    if (this.#failure) return SHORT_WAIT_MS;
    if (this.#age() > RECENT_MS) return LONG_WAIT_MS;
    return this.#tookMs > SHORT_WAIT_MS ? 0 : SHORT_WAIT_MS;
  }

  #age(): number {
    return Date.now() - (this.#last?.at ?? 0);
  }
}
