/** Real record batches. Histories share their contents, which saves much time. */
import { digestRecords, type Digests } from '@kafka-gatekeeper/audit';
import {
  Attribute,
  buildBatch,
  RecordBatch,
  RecordCursor,
  replacePayload,
} from '@kafka-gatekeeper/wire';
import type { Entry } from '../oracle/truth.ts';

/** One producer writes all transactions, each of one batch and its marker. */
export const PRODUCER_ID = 1;

const ATTRIBUTES = {
  plain: 0,
  transactional: Attribute.transactional,
  marker: Attribute.transactional | Attribute.control,
};

/** A batch as a producer sends it, with no offsets yet. */
export interface Content {
  readonly form: keyof typeof ATTRIBUTES;
  readonly size: number;
  readonly bytes: Buffer;
  readonly digests: Digests;
}

export interface Batch {
  readonly baseOffset: number;
  readonly leaderEpoch: number;
  readonly entries: readonly Entry[];
  readonly content: Content;
  /** As the log holds it. */
  encoded: RecordBatch;
}

const CONTENTS = new Map<string, Content>();

/** Different serial numbers give different records. */
export function contentOf(serial: number, size: number, form: Content['form']): Content {
  const key = `${serial} ${size} ${form}`;
  let content = CONTENTS.get(key);
  if (content) return content;
  const records = Array.from({ length: size }, (_, index) => {
    return { value: Buffer.from(`${serial}.${index}`), timestamp: 0 };
  });
  const producerId = BigInt(form === 'plain' ? -1 : PRODUCER_ID);
  const bytes = buildBatch(records, { attributes: ATTRIBUTES[form], producerId });
  content = { form, size, bytes, digests: digestRecords(new RecordBatch(bytes).payload, size)! };
  CONTENTS.set(key, content);
  return content;
}

/** As a broker does it: the checksum covers neither of the two fields. */
export function place({ bytes }: Content, baseOffset: number, leaderEpoch: number): RecordBatch {
  const placed = Buffer.from(bytes);
  placed.writeUInt32BE(baseOffset, 4);
  placed.writeInt32BE(leaderEpoch, 12);
  return new RecordBatch(placed);
}

export function withoutFirstRecord(batch: RecordBatch): RecordBatch {
  const cursor = new RecordCursor(batch, batch.payload);
  cursor.next();
  return new RecordBatch(
    replacePayload(batch, batch.payload.subarray(cursor.end), batch.count - 1),
  );
}
