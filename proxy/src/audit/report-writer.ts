/**
 * Gives this process's audit reports their sequence numbers, and writes them until Kafka has them.
 */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import {
  encodeReport,
  reportTopic,
  ReportSequencer,
  type TopicSpec,
} from '@kafka-gatekeeper/audit';
import {
  backoffMs,
  ensureTopic,
  packBatches,
  TopicWriter,
  withRetries,
  type ExistingTopic,
  type KafkaClient,
  type RetryPolicy,
} from '@kafka-gatekeeper/kafka';
import { ThrottledLog } from '@kafka-gatekeeper/service';
import { messageOf, type NewRecord } from '@kafka-gatekeeper/wire';
import type { ExtensionContext } from '../extension.ts';
import { SLICE_MS } from '../relay/work.ts';
import type { Routed } from './core/cut.ts';

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 2000;
/**
 * Reports are compressed in batches of about this size, which blocks the event loop for only a few
 * milliseconds.
 */
const BATCH_BYTES = 256 << 10;

/** The report topic's partition count has changed since the reports were assigned to partitions. */
export class ResizedError extends Error {
  override readonly name = 'ResizedError';
}

export class ReportWriter {
  /** How many reports Kafka has acknowledged. */
  sent = 0;
  closed = false;
  readonly #kafka: KafkaClient;
  readonly #log: ExtensionContext['log'];
  readonly #outageLog: ThrottledLog;
  readonly #topic: TopicSpec;
  readonly #sequencer: ReportSequencer;
  readonly #onReplaced: () => void;
  #found: ExistingTopic | undefined;

  constructor({ config, log }: ExtensionContext, kafka: KafkaClient, onReplaced: () => void) {
    this.#kafka = kafka;
    this.#log = log;
    this.#outageLog = new ThrottledLog(log);
    this.#topic = reportTopic(config.topicPrefix);
    // Reports use the empty string for an unknown facility.
    this.#sequencer = new ReportSequencer({
      facility: config.facility === 'unknown' ? '' : config.facility,
    });
    this.#onReplaced = onReplaced;
  }

  /**
   * The report topic's partition count. It is looked up for each flush, because a write does not
   * reveal that the topic was deleted and created again.
   */
  partitions(): Promise<number> {
    return this.untilDone(() => this.#findTopic());
  }

  /** Resolves when Kafka has acknowledged all the reports. */
  async write(partitions: number, reports: Iterable<Routed | undefined>): Promise<void> {
    const writer = new TopicWriter(this.#kafka, this.#topic.name, {
      retry: this.#retry,
      beforeAttempt: async (isRetry) => {
        if (isRetry && (await this.#findTopic()) !== partitions) throw new ResizedError();
      },
    });
    const encoded = await this.#encode(partitions, reports);
    const writes = encoded.map(async ({ batches, count }, partition) => {
      for (const batch of batches) await writer.writeBatch(batch, partition);
      this.sent += count;
    });
    // No write may still be under way when the next begins, so a failure waits for the others.
    for (const write of await Promise.allSettled(writes)) {
      if (write.status === 'rejected') throw write.reason;
    }
  }

  /**
   * Skips a sequence number in every report partition, which tells the auditor that reports were
   * lost.
   */
  declareLoss(): void {
    this.#sequencer.skip();
  }

  /**
   * Retries `attempt` for as long as the proxy runs. Meanwhile the tap keeps collecting traffic,
   * within its memory limits.
   */
  untilDone<T>(attempt: () => Promise<T>): Promise<T> {
    return withRetries(this.#retry, attempt);
  }

  readonly #retry: RetryPolicy = async ({ error, failures, elapsedMs }) => {
    if (this.closed || error instanceof ResizedError) return false;
    if (elapsedMs > LONGEST_RETRY_MS)
      this.#outageLog.write('warn', { cause: messageOf(error) }, 'cannot write audit reports yet');
    await delay(backoffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), undefined, { ref: false });
    return true;
  };

  /**
   * Numbers the reports and packs them into batches. It pauses now and then, so that clients are
   * served during a large flush.
   */
  async #encode(
    partitions: number,
    reports: Iterable<Routed | undefined>,
  ): Promise<{ batches: Buffer[]; count: number }[]> {
    const outputs = Array.from({ length: partitions }, () => {
      return { batches: [] as Buffer[], count: 0, records: [] as NewRecord[], bytes: 0 };
    });
    let sliceEnd = performance.now() + SLICE_MS;
    for (const routed of reports) {
      if (performance.now() > sliceEnd) {
        await setImmediate();
        sliceEnd = performance.now() + SLICE_MS;
      }
      if (!routed) continue;
      const output = outputs[routed.reportPartition]!;
      const record = encodeReport(this.#sequencer.stamp(routed.fact, routed.reportPartition));
      output.count++;
      output.records.push(record);
      output.bytes += record.value.length;
      if (output.bytes < BATCH_BYTES && routed.fact.kind === 'traffic') continue;
      output.batches.push(...packBatches(output.records.splice(0), 'zstd'));
      output.bytes = 0;
    }
    return outputs;
  }

  /**
   * Returns the report topic's partition count, and creates the topic if it is missing. If it was
   * recreated with the same count, the sequence numbers continue, so their gap shows exactly which
   * reports the auditor has missed.
   */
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
