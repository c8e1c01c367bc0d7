/**
 * Marks a batch in the fullest form that fits the topic's size limit, so that marks do not make the
 * broker refuse it. If no form fits, the smallest is used.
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
 * The codecs to try in turn: the producer's, gzip, which every consumer can read, and none, which
 * is smallest for random bytes. A topic with its own codec gets only that one, because a broker
 * that converts a batch clears the quarantine flag.
 */
function codecsToTry(producers: Compression, { compression }: MarkLimits): Set<Compression> {
  return new Set(compression ? [compression] : [producers, 'gzip', 'none']);
}
