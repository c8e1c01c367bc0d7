/**
 * Flushes the tap's reports in three steps. First it writes a mark to every report partition. Then
 * it takes a cut: all that the tap has collected so far. Last it writes the cut's reports, and a
 * flush report after them. Each step waits until Kafka has acknowledged the one before.
 *
 * So a flush covers everything that happened before its mark. The auditor relies on that to order
 * the reports of two proxies without comparing their clocks.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { waitAtMost, type ThrottledLog } from '@kafka-gatekeeper/service';
import type { Cut, Routed } from './core/cut.ts';
import type { TapCore } from './core/tap-core.ts';
import { ResizedError, type ReportWriter } from './report-writer.ts';
import type { TopicLookups } from './topic-lookups.ts';

/** The longest that the proxy's start, or its exit, waits for the report topic. */
const MAX_WAIT_MS = 5000;
/**
 * The shortest time from one flush to an early one. Every flush reports each busy stream again, so
 * the gap is longer after a large flush.
 */
const EARLY_GAP_MS = 500;
const EARLY_GAP_MS_PER_NOTE = 0.2;
const MOST_CLIENTS_LOGGED = 5;

export class Publisher {
  readonly #core: TapCore;
  readonly #writer: ReportWriter;
  readonly #lookups: TopicLookups;
  readonly #log: ThrottledLog;
  readonly #registered = Promise.withResolvers<void>();
  /** Resolving this promise starts the next flush at once. */
  #urgent = Promise.withResolvers<void>();
  /** Resolving this promise starts the next flush as soon as the minimum gap has passed. */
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

  /**
   * Starts flushing. If a policy is loaded, waits a few seconds at most for the first flush, so
   * that the auditor knows of this proxy before it serves a client.
   */
  async start(): Promise<void> {
    this.#running = this.#run();
    if (this.#core.watched.any) await waitAtMost(MAX_WAIT_MS, this.#registered.promise);
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.flushNow();
    await waitAtMost(MAX_WAIT_MS, this.#running);
    this.#writer.closed = true;
  }

  flushNow(): void {
    this.#urgent.resolve();
  }

  flushEarly(): void {
    this.#early.resolve();
  }

  async #run(): Promise<void> {
    // Nothing is flushed before the first policy. After it, flushes go on even with no policy,
    // because other proxies may still have one, and the auditor would wait for this proxy.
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
      Array.from({ length: partitions }, (_, index): Routed => ({ reportPartition: index, fact })),
    );

    const final = this.#stopping;
    const cut = this.#core.cut({ final });
    this.#early = Promise.withResolvers();
    this.#lastSize = cut.size;
    const lookUp = await writer.untilDone(() => this.#lookups.lookUpAll(cut.topicsInUse));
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
