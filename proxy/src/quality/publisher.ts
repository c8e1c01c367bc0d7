/**
 * Publishes summaries of data quality for the console. Client traffic never waits for them. They
 * are also the heartbeats by which monitors tell an outage of the gateway from a silent source, so
 * a proxy that publishes no quality data sends empty ones while a rule has monitors.
 */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { editionOf, hasMonitors, qualifiedName } from '@kafka-gatekeeper/crds';
import {
  QUALITY_HEARTBEAT_MS,
  QUALITY_VERSION,
  qualityTopic,
  type QualitySummary,
} from '@kafka-gatekeeper/stored';
import { waitAtMost } from '@kafka-gatekeeper/service';
import { ensureTopic, KafkaClient, TopicWriter, WriteQueue } from '@kafka-gatekeeper/kafka';
import { buildBatch, ErrorCode, KafkaError, messageOf } from '@kafka-gatekeeper/wire';
import type { Extension, ExtensionContext, ProduceOutcome } from '../extension.ts';
import type { RecentCounts } from '../metrics/recent-counts.ts';
import type { BatchResult } from '../produce/batch-result.ts';
import { SummaryBuilder } from './summary-builder.ts';

const INTERVAL_MS = 5000;
const RETRY_MS = 2000;
/**
 * The longest pause between write attempts without --publish-quality or a monitor, in which case
 * Kafka may never accept one.
 */
const OPTIONAL_RETRY_MS = 60_000;
const MAX_UNSENT_BYTES = 2 ** 21;
const MAX_CARRIED_TOPICS = 2000;
const MAX_EDITIONS = 200;
const LAST_SEND_MS = 3000;

export class QualityPublisher implements Extension {
  readonly #context: ExtensionContext;
  readonly #recent: RecentCounts;
  /**
   * The publisher has a client of its own, because a write waits for the in-sync replicas and must
   * not delay the discovery of brokers.
   */
  readonly #kafka: KafkaClient;
  readonly #writer: TopicWriter;
  readonly #incarnation = randomUUID();
  /**
   * The summaries that Kafka has not acknowledged. A failed write is repeated unchanged, and the
   * console drops a duplicate by its sequence number.
   */
  readonly #unsent = new WriteQueue<Buffer>((batch) => batch.length);
  #nextSummary = new SummaryBuilder();
  /** Undefined unless the summaries are bare heartbeats. */
  readonly #carried: Set<string> | undefined;
  #sequence = 0;
  #queuedAt = 0;
  #reportedRevision: string | undefined;
  #retryAt = 0;
  /** The state is `waiting` until a write succeeds, or until a failure is logged. */
  #state: 'waiting' | 'publishing' | 'failing' = 'waiting';
  #sending: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: ExtensionContext, recent: RecentCounts) {
    this.#context = context;
    this.#recent = recent;
    if (context.config.publishQuality === false) this.#carried = new Set();
    else recent.onFlush((counts) => this.#nextSummary.addCounts(counts));
    this.#kafka = new KafkaClient(context.config.upstream);
    this.#writer = new TopicWriter(this.#kafka, qualityTopic(context.config.topicPrefix).name);
  }

  async start(): Promise<void> {
    this.#timer = setInterval(() => this.#tick(), 1000).unref();
    this.#tick();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    if (this.#isSilent()) return this.#kafka.close();
    this.#recent.flush();
    this.#queueSummary(true);
    const sent = Promise.resolve(this.#sending).then(() => this.#send());
    await waitAtMost(LAST_SEND_MS, sent);
    this.#kafka.close();
  }

  counted(result: BatchResult, outcome: ProduceOutcome, clientId: string | null): void {
    if (!this.#carried) this.#nextSummary.addDetails(result, outcome, clientId);
    else if (outcome.fate === 'stored' && this.#carried.size < MAX_CARRIED_TOPICS)
      this.#carried.add(result.topic);
  }

  #hasMonitors(): boolean {
    return this.#context.rules().rules.some(hasMonitors);
  }

  #isSilent(): boolean {
    return this.#carried !== undefined && !this.#hasMonitors();
  }

  #tick(): void {
    if (this.#isSilent()) return;
    this.#recent.flush();
    if (this.#summaryIsDue() && this.#makeRoom()) this.#queueSummary(false);
    if (this.#sending || performance.now() < this.#retryAt) return;
    this.#sending = this.#send().finally(() => (this.#sending = undefined));
  }

  /**
   * Whether it is time for the next summary. A proxy with nothing to report still sends an empty
   * one now and then, so that the console knows that it is running.
   */
  #summaryIsDue(): boolean {
    const age = performance.now() - this.#queuedAt;
    if (!this.#nextSummary.empty) return age >= INTERVAL_MS;
    if (this.#unsent.length > 0) return false;
    // Until it hears of new rules here, the console warns that this proxy has the old ones.
    if (this.#context.rules().revision !== this.#reportedRevision) return true;
    if (this.#carried?.size) return age >= INTERVAL_MS;
    return age >= QUALITY_HEARTBEAT_MS;
  }

  /**
   * Returns whether the queue has room. Before the first successful write there may be no console,
   * so the oldest summaries are dropped. In a later outage, counts add up in the next summary.
   */
  #makeRoom(): boolean {
    const mayDrop = this.#state === 'waiting' && !this.#sending;
    while (mayDrop && this.#unsent.bytes >= MAX_UNSENT_BYTES) this.#unsent.remove(1);
    return this.#unsent.bytes < MAX_UNSENT_BYTES;
  }

  #editions(): QualitySummary['editions'] {
    const rules = this.#context.rules().rules.slice(0, MAX_EDITIONS);
    return rules.map(({ metadata }) => [qualifiedName(metadata), editionOf(metadata)]);
  }

  #queueSummary(final: boolean): void {
    const summary: QualitySummary = {
      version: QUALITY_VERSION,
      incarnation: this.#incarnation,
      sequence: this.#sequence++,
      final,
      time: Date.now(),
      host: hostname(),
      facility: this.#context.config.facility,
      sidecar: this.#context.config.sidecar,
      revision: this.#context.rules().revision,
      editions: this.#context.config.sidecar ? this.#editions() : undefined,
      carried: this.#carried && [...this.#carried],
      ...this.#nextSummary.contents(),
    };
    this.#reportedRevision = summary.revision;
    this.#carried?.clear();
    const record = {
      key: Buffer.from(this.#incarnation),
      value: Buffer.from(JSON.stringify(summary)),
    };
    // The batch is copied, so that a small one does not keep a large pooled buffer alive.
    const batch = new Uint8Array(buildBatch([record], { compression: 'gzip' }));
    this.#unsent.add(Buffer.from(batch.buffer));
    this.#nextSummary = new SummaryBuilder();
    this.#queuedAt = performance.now();
  }

  async #send(): Promise<void> {
    const { config, log } = this.#context;
    const topic = qualityTopic(config.topicPrefix);
    const required = config.publishQuality || this.#hasMonitors();
    const what = this.#carried ? 'heartbeats' : 'data quality';
    try {
      if (required && this.#state !== 'publishing') await ensureTopic(this.#kafka, topic);
      while (this.#unsent.length > 0) {
        await this.#writer.writeBatch(this.#unsent.oldest!);
        this.#unsent.remove(1);
        if (this.#state !== 'publishing') log.info({ topic: topic.name }, `publishing ${what}`);
        this.#state = 'publishing';
      }
    } catch (error) {
      const optional = !required && this.#state === 'waiting';
      const refused = !(error instanceof KafkaError) || !isTransient(error.code);
      const pauseMs = optional && refused ? this.#backOff() : RETRY_MS;
      this.#retryAt = performance.now() + pauseMs;
      if (optional || this.#state === 'failing') return;
      this.#state = 'failing';
      log.warn({ topic: topic.name, cause: messageOf(error) }, `cannot publish ${what}`);
    }
  }

  /**
   * The pause before the next write attempt. It starts short and grows with the proxy's uptime,
   * because Kafka may be starting just after the proxy.
   */
  #backOff(): number {
    return Math.min(OPTIONAL_RETRY_MS, RETRY_MS + performance.now() / 4);
  }
}

function isTransient(code: number): boolean {
  return (
    code === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ||
    code === ErrorCode.LEADER_NOT_AVAILABLE ||
    code === ErrorCode.NOT_LEADER_OR_FOLLOWER
  );
}
