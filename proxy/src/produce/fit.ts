/**
 * Marks a batch in the fullest form that fits the topic's size limit, so that the broker never
 * refuses a batch because of its marks.
 */
import { At, replacePayload, type Compression } from '@kafka-gatekeeper/wire';
import { packRecords, type Work } from '../relay/work.ts';
import type { BadRecord } from './batch-result.ts';
import { markRecords, type MarkForm } from './mark.ts';
import type { OpenBatch } from './open-batch.ts';

export interface MarkLimits {
  readonly maxBatchBytes: number;
  /** The topic's own codec. The broker converts batches to it, and then checks their size again. */
  readonly compression?: Compression;
  /** False if the broker will rebuild the records, which clears the quarantine flag in them. */
  readonly keepsFlag: boolean;
}

export interface MarkedBatch {
  readonly bytes: Buffer;
  readonly form: MarkForm;
}

export function* fitMarks(
  open: OpenBatch,
  toMark: readonly BadRecord[],
  limits: MarkLimits,
): Work<MarkedBatch> {
  const { batch } = open;
  const maxPayload = limits.maxBatchBytes - At.records;
  const forms: MarkForm[] = limits.keepsFlag ? ['full', 'short', 'flag'] : ['full', 'short'];
  let smallest: { payload: Buffer; compression: Compression; form: MarkForm } | undefined;
  search: for (const form of forms) {
    const records = yield* markRecords(open, toMark, form);
    for (const compression of codecsToTry(batch.compression, limits)) {
      const payload = yield* packRecords(compression, records);
      if (!smallest || payload.length < smallest.payload.length)
        smallest = { payload, compression, form };
      if (payload.length <= maxPayload) break search;
    }
  }
  const { payload, compression, form } = smallest!;
  return { bytes: replacePayload(batch, payload, batch.count, compression), form };
}

/**
 * Every consumer can read gzip, and random bytes are smallest with no codec at all. But a broker
 * that converts a batch clears the quarantine flag, so a topic with its own codec gets only that.
 */
function codecsToTry(producers: Compression, { compression }: MarkLimits): Set<Compression> {
  return new Set(compression ? [compression] : [producers, 'gzip', 'none']);
}
