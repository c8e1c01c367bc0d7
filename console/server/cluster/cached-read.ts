/** The last answer to a costly question. Pages share it, and it outlives an outage, marked stale. */
import { setTimeout as sleep } from 'node:timers/promises';
import { waitAtMost } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Staleness } from '../http/schemas.ts';
import { HttpError } from '../http/http-error.ts';

/** An answer is reused for a few times as long as it took, to spare a large cluster. */
const REUSE = { factor: 4, minMs: 1000, maxMs: 10_000 };
/** An answer this young is shown if the next one takes longer than a page should wait. */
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

  /** An answer that was asked for after this call, to base a change on. */
  async fresh(): Promise<Value> {
    await this.#pending;
    await this.refresh();
    if (this.#failure) throw new HttpError(503, `cannot reach Kafka: ${this.#failure}`);
    return this.#last!.value;
  }

  /** Brokers learn of a change a moment after the controller. Gives up quietly. */
  async until(shows: (value: Value) => boolean): Promise<void> {
    const deadline = Date.now() + 5000;
    while (Date.now() < deadline && !(await this.fresh().then(shows, () => true))) await sleep(100);
  }

  refresh(): Promise<void> {
    const start = Date.now();
    return (this.#pending ??= this.#read()
      .then((value) => {
        this.#last = { value, at: Date.now() };
        this.#tookMs = Date.now() - start;
        this.#failure = undefined;
      })
      .catch((error: unknown) => void (this.#failure = messageOf(error)))
      .finally(() => (this.#pending = undefined)));
  }

  /** A large cluster never answers within the short wait, so its pages are spared that too. */
  #maxWaitMs(): number {
    if (this.#failure) return SHORT_WAIT_MS;
    if (this.#age() > RECENT_MS) return LONG_WAIT_MS;
    return this.#tookMs > SHORT_WAIT_MS ? 0 : SHORT_WAIT_MS;
  }

  #age(): number {
    return Date.now() - (this.#last?.at ?? 0);
  }
}
