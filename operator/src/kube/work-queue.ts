import { retryDelayMs } from './backoff.ts';

export interface WorkQueueOptions {
  /**
   * Reconciles one key. If it returns a number, the key is requeued after that many milliseconds.
   */
  work(key: string): Promise<number | void>;
  onError(key: string, error: Error): void;
  concurrency: number;
  signal: AbortSignal;
}

/**
 * A work queue like client-go's. It holds a key once however often the key is added, never runs one
 * key twice at the same time, and retries a failed key with backoff.
 */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  readonly #waiting = new Set<string>();
  readonly #running = new Set<string>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #started = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
    options.signal.addEventListener('abort', () => this.#timers.forEach(clearTimeout));
  }

  /** Starts processing keys, including those that were added before this call. */
  start(): void {
    this.#started = true;
    this.#drain();
  }

  add(key: string): void {
    if (this.#waiting.has(key)) return;
    this.#waiting.add(key);
    // The work starts on the next turn of the event loop, so that a burst of events causes one
    // reconcile.
    setImmediate(() => this.#drain());
  }

  #drain(): void {
    const { concurrency, signal } = this.#options;
    if (!this.#started || signal.aborted) return;
    for (const key of this.#waiting) {
      if (this.#running.size >= concurrency) return;
      if (!this.#running.has(key)) void this.#run(key);
    }
  }

  async #run(key: string): Promise<void> {
    this.#waiting.delete(key);
    this.#running.add(key);
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    let againInMs: number | void;
    try {
      againInMs = await this.#options.work(key);
      this.#failures.delete(key);
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      againInMs = retryDelayMs(failures);
      if (!this.#options.signal.aborted) this.#options.onError(key, error as Error);
    }
    this.#running.delete(key);
    if (typeof againInMs === 'number' && !this.#options.signal.aborted) {
      const timer = setTimeout(() => this.add(key), againInMs);
      this.#timers.set(key, timer);
    }
    this.#drain();
  }
}
