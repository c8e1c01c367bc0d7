/** Sends the console its summaries. Traffic never waits for it, and never fails with it. */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import {
  QUALITY_HEARTBEAT_MS,
  QUALITY_VERSION,
  qualityTopic,
  type QualitySummary,
} from '@kafka-gatekeeper/stored';
import { waitAtMost } from '@kafka-gatekeeper/service';
import { ensureTopic, KafkaClient } from '@kafka-gatekeeper/kafka';
import { buildBatch, ErrorCode, KafkaError, messageOf } from '@kafka-gatekeeper/wire';
import type { Extension, ExtensionContext, ProduceOutcome } from '../extension.ts';
import type { Finding } from '../produce/finding.ts';
import { Tally } from './tally.ts';

const INTERVAL_MS = 5000;
const RETRY_MS = 2000;
/** For a proxy that was not asked to publish, and whose own requests the cluster may refuse. */
const UNASKED_RETRY_MS = 60_000;
const MAX_UNSENT_BYTES = 2 ** 21;
const SIGN_OFF_MS = 3000;

export function publishQuality(context: ExtensionContext): Extension | undefined {
  return context.config.publishQuality === false ? undefined : new QualityPublisher(context);
}

class QualityPublisher implements Extension {
  readonly #context: ExtensionContext;
  /** Its own, because a write may wait for replicas, and discovery must not wait behind it. */
  readonly #kafka: KafkaClient;
  readonly #incarnation = randomUUID();
  /** In order. A write that failed is repeated as it was, and the auditor drops the double. */
  readonly #unsent: Buffer[] = [];
  #tally = new Tally();
  #sequence = 0;
  #sealedAt = 0;
  #retryAt = 0;
  #state: 'waiting' | 'publishing' | 'failing' = 'waiting';
  #sending: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: ExtensionContext) {
    this.#context = context;
    this.#kafka = new KafkaClient(context.config.upstream);
  }

  async start(): Promise<void> {
    this.#timer = setInterval(() => this.#tick(), 1000).unref();
    this.#tick();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#seal(true);
    const sent = Promise.resolve(this.#sending).then(() => this.#send());
    await waitAtMost(SIGN_OFF_MS, sent);
    this.#kafka.close();
  }

  counted(finding: Finding, outcome: ProduceOutcome, clientId: string | null): void {
    this.#tally.add(finding, outcome, clientId);
  }

  #tick(): void {
    const age = performance.now() - this.#sealedAt;
    const due = this.#tally.empty
      ? this.#unsent.length === 0 && (this.#sequence === 0 || age >= QUALITY_HEARTBEAT_MS)
      : age >= INTERVAL_MS;
    if (due && this.#makeRoom()) this.#seal(false);
    if (this.#sending || performance.now() < this.#retryAt) return;
    this.#sending = this.#send().finally(() => (this.#sending = undefined));
  }

  /** With no console yet, the oldest go. In an outage nothing does: the tally goes on counting. */
  #makeRoom(): boolean {
    let bytes = this.#unsent.reduce((sum, batch) => sum + batch.length, 0);
    while (bytes >= MAX_UNSENT_BYTES && this.#state === 'waiting' && !this.#sending) {
      bytes -= this.#unsent.shift()!.length;
    }
    return bytes < MAX_UNSENT_BYTES;
  }

  #seal(final: boolean): void {
    const summary: QualitySummary = {
      version: QUALITY_VERSION,
      incarnation: this.#incarnation,
      sequence: this.#sequence++,
      final,
      time: Date.now(),
      host: hostname(),
      facility: this.#context.config.facility,
      revision: this.#context.rules().revision,
      ...this.#tally.contents(),
    };
    const record = {
      key: Buffer.from(this.#incarnation),
      value: Buffer.from(JSON.stringify(summary)),
    };
    // A copy of its own, so that a small batch does not hold on to a pooled buffer.
    const batch = new Uint8Array(buildBatch([record], { compression: 'gzip' }));
    this.#unsent.push(Buffer.from(batch.buffer));
    this.#tally = new Tally();
    this.#sealedAt = performance.now();
  }

  async #send(): Promise<void> {
    const { config, log } = this.#context;
    const topic = qualityTopic(config.topicPrefix);
    try {
      if (config.publishQuality && this.#state !== 'publishing')
        await ensureTopic(this.#kafka, topic);
      while (this.#unsent.length > 0) {
        await this.#kafka.produce(topic.name, 0, this.#unsent[0]!);
        this.#unsent.shift();
        if (this.#state !== 'publishing')
          log.info({ topic: topic.name }, 'publishing data quality');
        this.#state = 'publishing';
      }
    } catch (error) {
      const unasked = !config.publishQuality && this.#state === 'waiting';
      const refused = !(error instanceof KafkaError) || !isTransient(error.code);
      this.#retryAt = performance.now() + (unasked && refused ? this.#backOff() : RETRY_MS);
      if (unasked || this.#state === 'failing') return;
      this.#state = 'failing';
      log.warn({ topic: topic.name, cause: messageOf(error) }, 'cannot publish data quality');
    }
  }

  /** Grows with the age of the process, since Kafka may only be starting later than the proxy. */
  #backOff(): number {
    return Math.min(UNASKED_RETRY_MS, RETRY_MS + performance.now() / 4);
  }
}

function isTransient(code: number): boolean {
  return (
    code === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ||
    code === ErrorCode.LEADER_NOT_AVAILABLE ||
    code === ErrorCode.NOT_LEADER_OR_FOLLOWER
  );
}
