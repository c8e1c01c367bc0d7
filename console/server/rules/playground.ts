/**
 * Runs the rules that a user pastes into the playground page. Any viewer may do so, so each request
 * gets its own thread, with limited time and memory.
 */
import { Worker } from 'node:worker_threads';
import type { SchemaQuery } from '@kafka-gatekeeper/serde';
import { HttpError } from '../http/http-error.ts';
import type { Lender } from './borrowed-schemas.ts';
import type { TrialResult } from './schemas.ts';
import type { TrialInput, TrialOutcome } from './try-rules.ts';

const MAX_RUNNING = 2;
const HEAP_MB = 96;
// In the built command the worker is a separate file, which console/scripts/build.ts makes.
const WORKER = new URL(
  import.meta.url.endsWith('.ts') ? 'worker.ts' : 'playground-worker.js',
  import.meta.url,
);

export interface WorkerInput {
  readonly trial: TrialInput;
  readonly hasRegistry: boolean;
}

export type FromWorker =
  | { kind: 'loaded' }
  | { kind: 'schemas'; topic: string; queries: readonly SchemaQuery[] }
  | { kind: 'latest'; subject: string }
  | { kind: 'outcome'; outcome: TrialOutcome };

export class Playground {
  readonly #timeLimitMs: number;
  #running = 0;

  constructor(timeLimitMs = 5000) {
    this.#timeLimitMs = timeLimitMs;
  }

  async run(trial: TrialInput, lender?: Lender): Promise<TrialResult> {
    if (this.#running >= MAX_RUNNING)
      throw new HttpError(429, 'the playground is busy. Try again in a moment');
    this.#running++;
    const worker = new Worker(WORKER, {
      workerData: { trial, hasRegistry: lender !== undefined } satisfies WorkerInput,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    let timer: NodeJS.Timeout | undefined;
    try {
      const outcome = await new Promise<TrialOutcome>((resolve, reject) => {
        const tooCostly = (limit: string): void =>
          reject(
            new HttpError(
              422,
              `the trial took more than ${limit}. Use fewer records or simpler rules`,
            ),
          );
        worker.on('error', (error: NodeJS.ErrnoException) =>
          error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? tooCostly(`${HEAP_MB} MiB`) : reject(error),
        );
        const answer = (asked: Promise<unknown>): void =>
          void asked.then((lent) => worker.postMessage(lent), reject);
        worker.on('message', (message: FromWorker) => {
          if (message.kind === 'outcome') return resolve(message.outcome);
          if (message.kind === 'latest') return answer(lender!.latest(message.subject));
          if (message.kind === 'schemas')
            return answer(lender!.schemas(message.topic, message.queries));
          timer = setTimeout(() => tooCostly(`${this.#timeLimitMs / 1000} s`), this.#timeLimitMs);
        });
      });
      if ('refusal' in outcome) throw new HttpError(400, outcome.refusal, outcome.field);
      return outcome.result;
    } finally {
      clearTimeout(timer);
      await worker.terminate();
      this.#running--;
    }
  }
}
