/**
 * The one way in which the console reads a topic's records: it checks the grant, logs the read, and
 * runs it in a thread of its own. A read lives as long as its request, so any replica can serve it.
 */
import { randomUUID } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import type { Logger } from '@kafka-gatekeeper/service';
import type { LoggedRead } from '@kafka-gatekeeper/stored/console-journal';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Context } from 'hono';
import { stream } from 'hono/streaming';
import type { Reader } from '../access/record-grants.ts';
import type { ClusterSource } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { RequestEnv } from '../http/router.ts';
import type { ConsoleJournal } from '../journal/journal.ts';
import type { ReadLine, ReadProgress } from './read-stream.ts';
import { packRules } from './rules-in-force.ts';
import type { TaskData } from './task.ts';
import { whyClosed } from './topic-access.ts';

const LIMITS = {
  running: 3,
  runningPerCaller: 2,
  heapMb: 192,
  timeMs: 60_000,
  /** How long a task has after its time limit, to hand in what it has found. */
  graceMs: 10_000,
};
/** Progress is sent even if there is none, since a load balancer closes a silent connection. */
const PROGRESS_EVERY_MS = 250;
const MAX_LOGGED_CHARACTERS = 4000;

type Outcome = Exclude<ReadLine<unknown>, { progress: unknown }>;
/** The type that Hono's OpenAPI routes give to a response of JSON lines. It is really a `Response`. */
type Streamed = never;
type ReadSource = Pick<ClusterSource, 'connection' | 'topicPrefix' | 'rules' | 'schemaRegistry'>;

export interface ReadRequest<Result = unknown> {
  /** From `taskFile`. */
  readonly task: URL;
  readonly topic: string;
  /** Given to the task. It must be plain data. */
  readonly input: unknown;
  /** For the log of reads, as in "Search", "the newest records" and the CEL. */
  readonly purpose: string;
  readonly range: string;
  readonly filter?: string;
  /** Adds to the task's result what only the main thread knows, such as the audit's verdicts. */
  readonly finish?: (result: Result) => unknown;
}

/** Locates `NAME.task.ts` beside a module. scripts/build.ts makes a file of each such task. */
export function taskFile(name: string, moduleUrl: string): URL {
  return new URL(`${name}.task.${moduleUrl.endsWith('.ts') ? 'ts' : 'js'}`, moduleUrl);
}

function shorten(text: string): string {
  return text.length > MAX_LOGGED_CHARACTERS ? `${text.slice(0, MAX_LOGGED_CHARACTERS)}…` : text;
}

export class RecordReads {
  readonly #source: ReadSource;
  readonly #journal: Pick<ConsoleJournal, 'addRead'>;
  readonly #log: Logger;
  readonly #limits: typeof LIMITS;
  readonly #running = new Set<{ by: string }>();

  constructor(
    source: ReadSource,
    journal: Pick<ConsoleJournal, 'addRead'>,
    log: Logger,
    limits: Partial<typeof LIMITS> = {},
  ) {
    this.#source = source;
    this.#journal = journal;
    // A read is logged whatever --log-level says.
    this.#log = log.child({}, { level: 'info' });
    this.#limits = { ...LIMITS, ...limits };
  }

  /** Answers a `read-records` route whose responses are `readResponses`. */
  async stream<Result>(
    context: Context<RequestEnv>,
    request: ReadRequest<Result>,
  ): Promise<Streamed> {
    const reader = context.get('reader');
    const data = this.#admit(reader, request);
    const slot = this.#takeSlot(reader.name);
    await this.#logRead(reader, request).catch((error: unknown) => {
      this.#running.delete(slot);
      throw error;
    });

    context.header('Content-Type', 'application/x-ndjson');
    // Without this header, nginx holds the progress back until the response ends.
    context.header('X-Accel-Buffering', 'no');
    const response = stream(context, async (output) => {
      const gone = new AbortController();
      output.onAbort(() => gone.abort());
      const cancelled = AbortSignal.any([gone.signal, context.req.raw.signal]);
      let progress: ReadProgress = { done: 0 };
      const write = (line: ReadLine<unknown>): Promise<unknown> =>
        output.writeln(JSON.stringify(line));
      const ticker = setInterval(() => void write({ progress }), PROGRESS_EVERY_MS);
      const outcome = await this.#run(request, data, cancelled, (latest) => (progress = latest))
        .catch((error: unknown) => ({ error: messageOf(error) }))
        .finally(() => {
          clearInterval(ticker);
          this.#running.delete(slot);
        });
      await write(outcome);
    });
    return response as Streamed;
  }

  #admit(reader: Reader, { topic, input }: Omit<ReadRequest, 'finish'>): TaskData {
    const { connection, topicPrefix, schemaRegistry } = this.#source;
    const inForce = this.#source.rules.current;
    const refusal = whyClosed(reader, topic, inForce?.rules ?? [], topicPrefix);
    if (refusal) {
      this.#log.warn({ by: reader.name, topic }, 'refused to read records');
      throw new HttpError(403, refusal);
    }
    const rules = packRules(inForce, topic, reader);
    const timeLimitMs = this.#limits.timeMs;
    return { input, topic, reader, connection, topicPrefix, schemaRegistry, rules, timeLimitMs };
  }

  #takeSlot(by: string): { by: string } {
    const own = [...this.#running].filter((slot) => slot.by === by).length;
    if (own >= this.#limits.runningPerCaller)
      throw new HttpError(429, `you have ${own} reads running. Cancel one, or wait for it`);
    if (this.#running.size >= this.#limits.running)
      throw new HttpError(429, 'the auditor is busy with other reads. Try again in a moment');
    const slot = { by };
    this.#running.add(slot);
    return slot;
  }

  async #logRead({ name }: Reader, request: Omit<ReadRequest, 'finish'>): Promise<void> {
    const { topic, purpose } = request;
    const range = shorten(request.range);
    const filter = request.filter && shorten(request.filter);
    const facts = { by: name, topic, purpose, range, filter };
    this.#log.info(facts, 'read records');
    const read: LoggedRead = { id: randomUUID(), at: Date.now(), ...facts };
    await this.#journal.addRead(read).catch((error: unknown) => {
      const cause = messageOf(error);
      throw new HttpError(503, `nothing was read, because the read cannot be logged: ${cause}`);
    });
  }

  async #run<Result>(
    { task, finish }: ReadRequest<Result>,
    data: TaskData,
    cancelled: AbortSignal,
    onProgress: (progress: ReadProgress) => void,
  ): Promise<Outcome> {
    cancelled.throwIfAborted();
    const { heapMb, timeMs, graceMs } = this.#limits;
    const { promise, resolve, reject } = Promise.withResolvers<Outcome>();
    const tooCostly = (limit: string): void =>
      resolve({ error: `the read took more than ${limit}. Choose a shorter range` });

    const resourceLimits = { maxOldGenerationSizeMb: heapMb, maxYoungGenerationSizeMb: 24 };
    const worker = new Worker(task, { workerData: data, resourceLimits });
    worker.on('message', (line: ReadLine<unknown>) =>
      'progress' in line ? onProgress(line.progress) : resolve(line),
    );
    worker.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? tooCostly(`${heapMb} MiB`) : reject(error),
    );
    worker.on('exit', () => reject(new Error('the read ended with no result')));
    cancelled.addEventListener('abort', () => reject(cancelled.reason));
    const timer = setTimeout(() => tooCostly(`${timeMs / 1000} s`), timeMs + graceMs);

    const outcome = await promise.finally(() => {
      clearTimeout(timer);
      return worker.terminate();
    });
    if (!finish || 'error' in outcome) return outcome;
    return { result: await finish(outcome.result as Result) };
  }
}
