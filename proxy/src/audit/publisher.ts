/**
 * Sends the tap's reports, and a flush to every report partition. The auditor's reasoning rests on
 * one promise: a flush is cut only after Kafka has acknowledged the one before it.
 */
import { setTimeout as delay } from 'node:timers/promises';
import {
  encodeReport,
  reportTopic,
  Signer,
  type Fact,
  type Observation,
} from '@kafka-gatekeeper/audit';
import { waitAtMost } from '@kafka-gatekeeper/service';
import { ensureTopic, messageOf, packBatches } from '@kafka-gatekeeper/wire';
import { Counter } from 'prom-client';
import type { ExtensionContext } from '../extension.ts';
import type { Notebook } from './notebook.ts';
import type { FirstLookups } from './topic-ids.ts';

/** The longest that the proxy's start, or its exit, waits for the report topic. */
const PATIENCE_MS = 5000;
const EARLY_GAP_MS = 500;
const LONGEST_RETRY_MS = 2000;
const WARN_EVERY_MS = 30_000;

export class Publisher {
  readonly #context: ExtensionContext;
  readonly #notebook: Notebook;
  readonly #sent: Counter;
  readonly #dropped: Counter;
  readonly #signer: Signer;
  readonly #registered = Promise.withResolvers<void>();
  #wake = Promise.withResolvers<void>();
  #running: Promise<void> | undefined;
  #partitions: number | undefined;
  #stopping = false;
  #closed = false;
  #warnedAt = -Infinity;

  constructor(context: ExtensionContext, notebook: Notebook) {
    this.#context = context;
    this.#notebook = notebook;
    const { facility } = context.config;
    // The report format's word for no facility is the empty string.
    this.#signer = new Signer({ facility: facility === 'unknown' ? '' : facility });
    const counter = (name: string, help: string): Counter =>
      new Counter({ name: `kafka_gatekeeper_audit_${name}`, help, registers: [context.registry] });
    this.#sent = counter('reports_sent_total', 'Reports that Kafka has acknowledged.');
    this.#dropped = counter('reports_dropped_total', 'Observations given up for a blind window.');
  }

  /** A proxy should be known to the auditor before it serves anything. */
  async start(): Promise<void> {
    this.#running = this.#run().catch((error: unknown) => {
      if (!this.#closed) throw error;
    });
    if (this.#notebook.watched.any) await waitAtMost(PATIENCE_MS, this.#registered.promise);
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.hurry();
    await waitAtMost(PATIENCE_MS, this.#running);
    this.#closed = true;
    this.#notebook.kafka.close();
  }

  hurry(): void {
    this.#wake.resolve();
  }

  async #run(): Promise<void> {
    let announced: readonly string[] | undefined;
    let due = 0;
    for (;;) {
      this.#wake = Promise.withResolvers();
      const { watched, recorder, topicIds } = this.#notebook;
      if (this.#stopping) return announced && this.#flush(true);
      // Once known, it keeps flushing without a policy too: other replicas may still have theirs.
      if (!announced && !watched.any) {
        await this.#wake.promise;
        continue;
      }
      if (performance.now() >= due || announced !== watched.patterns) {
        due = performance.now() + watched.intervalMs;
        announced = watched.patterns;
        await this.#flush(false);
        this.#registered.resolve();
      } else {
        await this.#publish(recorder.drainClosed(), topicIds.firstLookups(false));
      }
      const left = Math.max(0, due - performance.now());
      const timer = setTimeout(() => this.hurry(), Math.ceil(left) + 1);
      if (!this.#stopping) await delay(Math.min(EARLY_GAP_MS, left));
      await this.#wake.promise;
      clearTimeout(timer);
    }
  }

  async #flush(final: boolean): Promise<void> {
    const { recorder, topicIds, watched } = this.#notebook;
    const { observations, dropped } = recorder.drain();
    this.#giveUp(dropped, 'too many were waiting');
    const interval_ms = watched.intervalMs;
    const flush = {
      kind: 'flush',
      interval_ms,
      topics: watched.patterns,
      final: final || undefined,
    } as const;
    await this.#publish(observations, topicIds.firstLookups(true), flush);
  }

  async #publish(
    observations: Observation[],
    first: FirstLookups,
    flush?: Fact<'flush'>,
  ): Promise<void> {
    const notebook = this.#notebook;
    const { name } = reportTopic(this.#context.config.topicPrefix);
    const partitions = await this.#insist(() => this.#reportPartitions());
    const { stamped, nameless } = await this.#insist(() =>
      notebook.topicIds.stamp(observations, first),
    );
    this.#giveUp(nameless, 'the cluster does not name their topic to the proxy');
    const facts: Fact[] = stamped.filter(({ topic }) => notebook.watched.of(topic));
    if (flush) {
      facts.push({ ...flush, blind: notebook.blind || undefined });
      notebook.blind = false;
    }
    const writes = this.#signer.route(facts, partitions).map(async (reports, partition) => {
      for (const batch of packBatches(reports.values().map(encodeReport))) {
        await this.#insist(async () => {
          await this.#reportPartitions();
          await notebook.kafka.produce(name, partition, batch);
        });
      }
      this.#sent.inc(reports.length);
    });
    await Promise.all(writes);
  }

  async #reportPartitions(): Promise<number> {
    const spec = reportTopic(this.#context.config.topicPrefix);
    return (this.#partitions ??= (await ensureTopic(this.#notebook.kafka, spec)).partitions);
  }

  /** Meanwhile the recorder goes on merging runs, within its bound. */
  async #insist<T>(attempt: () => Promise<T>): Promise<T> {
    const began = performance.now();
    for (let pause = 50; ; pause = Math.min(2 * pause, LONGEST_RETRY_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (this.#closed) throw error;
        this.#partitions = undefined;
        const now = performance.now();
        // In an outage this long, another proxy may have come, served and gone unheard.
        if (now - began > PATIENCE_MS && this.#notebook.sawTraffic) this.#notebook.declareBlind();
        if (now - began > LONGEST_RETRY_MS && now - this.#warnedAt > WARN_EVERY_MS) {
          this.#warnedAt = now;
          this.#context.log.warn({ cause: messageOf(error) }, 'cannot write audit reports yet');
        }
        await delay(pause, undefined, { ref: false });
      }
    }
  }

  #giveUp(observations: number, cause: string): void {
    if (observations === 0) return;
    this.#notebook.declareBlind();
    this.#dropped.inc(observations);
    this.#context.log.warn(
      { observations, cause },
      'dropped audit reports, and declared a blind window',
    );
  }
}
