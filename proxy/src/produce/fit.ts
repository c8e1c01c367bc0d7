/** Marks a batch in the fullest form that its topic has room for, so that marks never get it refused. */
import { At, replacePayload, type Compression } from '@kafka-gatekeeper/wire';
import { packRecords, type Work } from '../relay/work.ts';
import type { BadRecord } from './finding.ts';
import { markRecords, type MarkForm } from './mark.ts';
import type { OpenBatch } from './open-batch.ts';

export interface Room {
  readonly maxBatchBytes: number;
  /** The codec that the broker converts batches to. It checks their size again after that. */
  readonly compression?: Compression;
  /** False where the broker will rebuild the records, which resets their attributes. */
  readonly keepsFlag: boolean;
}

export interface Fitted {
  readonly bytes: Buffer;
  readonly form: MarkForm;
}

export function* fitMarks(open: OpenBatch, toMark: readonly BadRecord[], room: Room): Work<Fitted> {
  const { batch } = open;
  const maxPayload = room.maxBatchBytes - At.records;
  const forms: MarkForm[] = room.keepsFlag ? ['full', 'short', 'flag'] : ['full', 'short'];
  let smallest: { payload: Buffer; compression: Compression; form: MarkForm } | undefined;
  search: for (const form of forms) {
    const records = yield* markRecords(open, toMark, form);
    for (const compression of codecsToTry(batch.compression, room)) {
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
 * Every consumer reads gzip, and random bytes are smallest with no codec at all. A broker that
 * converts a batch also drops the flag, so a topic with a codec of its own gets that one.
 */
function codecsToTry(producers: Compression, { compression }: Room): Set<Compression> {
  return new Set(compression ? [compression] : [producers, 'gzip', 'none']);
}
