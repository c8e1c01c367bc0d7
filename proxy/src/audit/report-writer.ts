/** Numbers one incarnation's reports and writes them, however long the report topic takes. */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import { encodeReport, reportTopic, Signer, type TopicSpec } from '@kafka-gatekeeper/audit';
import { ensureTopic, packBatches, type KafkaClient } from '@kafka-gatekeeper/kafka';
import { messageOf, type NewRecord } from '@kafka-gatekeeper/wire';
import type { ExtensionContext } from '../extension.ts';
import { SLICE_MS } from '../relay/work.ts';
import type { Routed } from './core/cut.ts';

const LONGEST_RETRY_MS = 2000;
const WARN_EVERY_MS = 30_000;
/** So much is compressed in one go, which takes a few milliseconds. */
const BATCH_BYTES = 256 << 10;

/** The reports that were being written are routed for another number of partitions. */
export class ResizedError extends Error {
  override readonly name = 'ResizedError';
}

export class ReportWriter {
  /** The reports that Kafka has acknowledged. */
  sent = 0;
  closed = false;
  readonly #kafka: KafkaClient;
  readonly #log: ExtensionContext['log'];
  readonly #topic: TopicSpec;
  readonly #signer: Signer;
  readonly #onReplaced: () => void;
  #found: { topicId: string; partitions: number } | undefined;
  #warnedAt = -Infinity;

  constructor({ config, log }: ExtensionContext, kafka: KafkaClient, onReplaced: () => void) {
    this.#kafka = kafka;
    this.#log = log;
    this.#topic = reportTopic(config.topicPrefix);
    // The report format's word for no facility is the empty string.
    this.#signer = new Signer({ facility: config.facility === 'unknown' ? '' : config.facility });
    this.#onReplaced = onReplaced;
  }

  /** Asked anew for each flush, because a write to a topic that was made again does not fail. */
  partitions(): Promise<number> {
    return this.insist(() => this.#findTopic());
  }

  /** Resolves when Kafka has acknowledged all of them. */
  async write(partitions: number, reports: Iterable<Routed | undefined>): Promise<void> {
    const encoded = await this.#encode(partitions, reports);
    const writes = encoded.map(async ({ batches, count }, home) => {
      for (const batch of batches) await this.#produce(partitions, home, batch);
      this.sent += count;
    });
    // No write may still be under way when the next begins.
    const failure = (await Promise.allSettled(writes)).find(({ status }) => status === 'rejected');
    if (failure) throw (failure as PromiseRejectedResult).reason;
  }

  /** Leaves a gap in the numbers of every report partition, which tells the auditor of a loss. */
  declareLoss(): void {
    this.#signer.skip();
  }

  /** Meanwhile the core goes on merging what it sees, within its limits. */
  async insist<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
    const began = performance.now();
    for (let failures = 0; ; failures++) {
      try {
        return await attempt(failures > 0);
      } catch (error) {
        if (this.closed || error instanceof ResizedError) throw error;
        const now = performance.now();
        if (now - began > LONGEST_RETRY_MS && now - this.#warnedAt > WARN_EVERY_MS) {
          this.#warnedAt = now;
          this.#log.warn({ cause: messageOf(error) }, 'cannot write audit reports yet');
        }
        await delay(Math.min(50 * 2 ** failures, LONGEST_RETRY_MS), undefined, { ref: false });
      }
    }
  }

  /** A large flush takes many turns of the event loop, so that clients are served meanwhile. */
  async #encode(
    partitions: number,
    reports: Iterable<Routed | undefined>,
  ): Promise<{ batches: Buffer[]; count: number }[]> {
    const homes = Array.from({ length: partitions }, () => {
      return { batches: [] as Buffer[], count: 0, records: [] as NewRecord[], bytes: 0 };
    });
    let sliceEnd = performance.now() + SLICE_MS;
    for (const routed of reports) {
      if (performance.now() > sliceEnd) {
        await setImmediate();
        sliceEnd = performance.now() + SLICE_MS;
      }
      if (!routed) continue;
      const home = homes[routed.home]!;
      const record = encodeReport(this.#signer.sign(routed.fact, routed.home));
      home.count++;
      home.records.push(record);
      home.bytes += record.value.length;
      if (home.bytes < BATCH_BYTES && routed.fact.kind === 'traffic') continue;
      home.batches.push(...packBatches(home.records.splice(0), 'zstd'));
      home.bytes = 0;
    }
    return homes;
  }

  #produce(partitions: number, home: number, batch: Buffer): Promise<unknown> {
    return this.insist(async (isRetry) => {
      if (isRetry && (await this.#findTopic()) !== partitions) throw new ResizedError();
      return this.#kafka.produce(this.#topic.name, home, batch);
    });
  }

  /** With as many partitions as before, the numbers go on, and show just what the auditor missed. */
  async #findTopic(): Promise<number> {
    const found = await ensureTopic(this.#kafka, this.#topic);
    const before = this.#found ?? found;
    this.#found = found;
    const isResized = found.partitions !== before.partitions;
    if (isResized) this.declareLoss();
    if (isResized || found.topicId !== before.topicId) {
      const fields = { topic: this.#topic.name, partitions: found.partitions };
      this.#log.warn(fields, 'the report topic was made again or resized, so reports may be lost');
      this.#onReplaced();
    }
    return found.partitions;
  }
}
