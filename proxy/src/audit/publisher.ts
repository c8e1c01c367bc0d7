/**
 * Writes a mark to every report partition, then cuts, then writes the cut and a flush. Each step
 * waits until Kafka has acknowledged the one before it. That is how the auditor orders the facts of
 * two proxies without a clock: a flush covers all that happened before its mark.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { waitAtMost, type ThrottledLog } from '@kafka-gatekeeper/service';
import type { Cut, Routed } from './core/cut.ts';
import type { TapCore } from './core/tap-core.ts';
import { ResizedError, type ReportWriter } from './report-writer.ts';
import type { TopicLookups } from './topic-lookups.ts';

/** The longest that the proxy's start, or its exit, waits for the report topic. */
const PATIENCE_MS = 5000;
/** An early flush repeats every busy stream, so the larger the last one was, the longer it waits. */
const EARLY_GAP_MS = 500;
const EARLY_GAP_MS_PER_NOTE = 0.2;
const MOST_CLIENTS_LOGGED = 5;

export class Publisher {
  readonly #core: TapCore;
  readonly #writer: ReportWriter;
  readonly #lookups: TopicLookups;
  readonly #log: ThrottledLog;
  readonly #registered = Promise.withResolvers<void>();
  /** Ends the wait at once. */
  #urgent = Promise.withResolvers<void>();
  /** Ends it once the gap between early flushes has passed. */
  #early = Promise.withResolvers<void>();
  #running: Promise<void> | undefined;
  #stopping = false;
  #sentFinal = false;
  #lastSize = 0;

  constructor(core: TapCore, writer: ReportWriter, lookups: TopicLookups, log: ThrottledLog) {
    this.#core = core;
    this.#writer = writer;
    this.#lookups = lookups;
    this.#log = log;
  }

  /** A proxy should be known to the auditor before it serves anything. */
  async start(): Promise<void> {
    this.#running = this.#run();
    if (this.#core.watched.any) await waitAtMost(PATIENCE_MS, this.#registered.promise);
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.flushNow();
    await waitAtMost(PATIENCE_MS, this.#running);
    this.#writer.closed = true;
  }

  flushNow(): void {
    this.#urgent.resolve();
  }

  flushEarly(): void {
    this.#early.resolve();
  }

  async #run(): Promise<void> {
    // Once known, it keeps flushing without a policy too: other replicas may still have theirs.
    while (!this.#core.watched.any) {
      if (this.#stopping) return;
      await this.#urgent.promise;
      this.#urgent = Promise.withResolvers();
    }
    while (!this.#sentFinal && !this.#writer.closed) {
      const began = performance.now();
      this.#urgent = Promise.withResolvers();
      await this.#flush().catch((error: unknown) => this.#failed(error));
      if (!this.#stopping) await this.#waitForNext(began);
    }
  }

  async #waitForNext(lastBegan: number): Promise<void> {
    const timers = new AbortController();
    const after = (ms: number): Promise<void> => {
      const left = Math.max(0, lastBegan + ms - performance.now());
      return delay(left, undefined, { signal: timers.signal }).catch(() => {});
    };
    const gap = Math.max(EARLY_GAP_MS, this.#lastSize * EARLY_GAP_MS_PER_NOTE);
    await Promise.race([
      this.#urgent.promise,
      after(this.#core.watched.intervalMs),
      Promise.all([this.#early.promise, after(gap)]),
    ]);
    timers.abort();
  }

  async #flush(): Promise<void> {
    const writer = this.#writer;
    const partitions = await writer.partitions();
    const fact = this.#core.mark();
    await writer.write(
      partitions,
      Array.from({ length: partitions }, (_, home): Routed => ({ home, fact })),
    );

    const final = this.#stopping;
    const cut = this.#core.cut({ final });
    this.#early = Promise.withResolvers();
    this.#lastSize = cut.size;
    const lookUp = await writer.untilDone(() => this.#lookups.settle(cut.topicsInUse));
    await writer.write(partitions, cut.reports(partitions, lookUp));
    this.#logDropped(cut);
    this.#registered.resolve();
    this.#sentFinal = final;
  }

  #failed(error: unknown): void {
    if (this.#writer.closed) return;
    if (error instanceof ResizedError) return this.flushNow();
    this.#writer.declareLoss();
    this.#sentFinal = this.#stopping;
    this.#log.write('error', { err: error }, 'lost a flush of audit reports to an internal fault');
  }

  #logDropped({ dropped }: Cut): void {
    if (dropped.size === 0) return;
    const clientIds = [...new Set(dropped.values().map(({ id }) => id))];
    this.#log.write(
      'warn',
      { connections: dropped.size, clientIds: clientIds.slice(0, MOST_CLIENTS_LOGGED) },
      "could not report all of some clients' traffic, so their offsets may be unverifiable",
    );
  }
}
