/** One life of the monitors' worker thread, as the main thread sees it. */
import { Worker, type ResourceLimits } from 'node:worker_threads';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { FromWorker, MonitorOptions, Question, Report, ToWorker } from './messages.ts';

// In the built command the worker is a separate file, which scripts/build.ts makes.
const WORKER = new URL(
  import.meta.url.endsWith('.ts') ? 'worker.ts' : 'monitors-worker.js',
  import.meta.url,
);
/** What the thread's heap may hold beside the monitors' budget: code, rules and reports. */
const SPARE_HEAP_MB = 192;
/** V8 would let the space for short-lived objects grow to 192 MiB, all of it resident. */
const YOUNG_HEAP_MB = 24;
const WATCH_EVERY_MS = 1000;
/** A worker that sends no report for this long is taken to hang. */
const HANG_MS = 60_000;

export function heapLimits(budgetBytes: number): ResourceLimits {
  return {
    maxOldGenerationSizeMb: budgetBytes / 2 ** 20 + SPARE_HEAP_MB,
    maxYoungGenerationSizeMb: YOUNG_HEAP_MB,
  };
}

export class MonitorThread {
  /** Resolves to the cause, once the thread has ended. */
  readonly ended: Promise<string>;
  readonly #worker: Worker;
  readonly #asked = new Map<number, PromiseWithResolvers<unknown>>();
  #nextId = 0;
  #cause: string | undefined;

  constructor(options: MonitorOptions, onReport: (report: Report) => void, file = WORKER) {
    this.#worker = new Worker(file, {
      workerData: options,
      resourceLimits: heapLimits(options.monitorMemoryBytes),
    });
    // Ticks are counted, and not time, so that a pause of the whole process is not taken for a hang.
    let silentMs = 0;
    const watchdog = setInterval(() => {
      silentMs += WATCH_EVERY_MS;
      if (silentMs > HANG_MS) void this.end(`it has not answered for ${HANG_MS / 1000} s`);
    }, WATCH_EVERY_MS).unref();

    this.#worker.on('message', (message: FromWorker) => {
      silentMs = 0;
      if (message.kind === 'report') return onReport(message.report);
      const asked = this.#asked.get(message.id);
      this.#asked.delete(message.id);
      if (message.kind === 'answer') asked?.resolve(message.answer);
      else asked?.reject(new Error(message.cause));
    });
    this.#worker.on('error', (error) => (this.#cause ??= messageOf(error)));
    this.ended = new Promise((resolve) => {
      this.#worker.once('exit', (code) => {
        clearInterval(watchdog);
        this.#cause ??= `it exited with code ${code}`;
        for (const { reject } of this.#asked.values()) reject(this.#stoppedError());
        resolve(this.#cause);
      });
    });
  }

  async ask(question: Question): Promise<unknown> {
    if (this.#cause !== undefined) throw this.#stoppedError();
    const asked = Promise.withResolvers<unknown>();
    const id = this.#nextId++;
    this.#asked.set(id, asked);
    this.#worker.postMessage({ id, question } satisfies ToWorker);
    return asked.promise;
  }

  async end(cause: string): Promise<void> {
    this.#cause ??= cause;
    await this.#worker.terminate();
  }

  #stoppedError(): Error {
    return new Error(`the monitors have stopped: ${this.#cause}`);
  }
}
