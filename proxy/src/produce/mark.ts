import type { RecordVerdict } from '@kafka-gatekeeper/rules';
import {
  hasQuarantineFlag,
  QUARANTINE_FLAG,
  VIOLATIONS_HEADER,
  shortViolationsHeader,
  violationsHeader,
} from '@kafka-gatekeeper/stored';
import { Reader, RecordCursor, Writer } from '@kafka-gatekeeper/wire';
import { yieldToOthers, sliceIsSpent, type Work } from '../relay/work.ts';
import type { BadRecord } from './batch-result.ts';
import type { OpenBatch } from './open-batch.ts';

const NAME = Buffer.from(VIOLATIONS_HEADER);

/**
 * `full` is a header that lists the violations, and `short` is a header with only the action.
 * `flag` adds no bytes: a quarantined record gets one attribute bit, and any other gets nothing.
 */
export type MarkForm = 'full' | 'short' | 'flag';

/** Whether a produced record may already have a mark, forged or copied from another topic. */
export function hasMarks({ batch, records }: OpenBatch): boolean {
  const cursor = new RecordCursor(batch, records);
  while (cursor.next()) if (mayBeMarked(cursor)) return true;
  return false;
}

/**
 * Returns the uncompressed records, with the gateway's mark on those in `toMark` and on no others.
 * No record is removed, because the broker allows no gap in a producer's sequence numbers.
 */
export function* markRecords(
  { batch, records }: OpenBatch,
  toMark: readonly BadRecord[],
  form: MarkForm,
): Work<Buffer> {
  const cursor = new RecordCursor(batch, records);
  const output = new Writer(records.length + toMark.length * 256);
  let next = 0;
  while (cursor.next()) {
    const verdict = toMark[next]?.index === cursor.index ? toMark[next]!.verdict : undefined;
    if (verdict) next++;
    if (verdict || mayBeMarked(cursor)) output.varbytes(rewriteRecord(cursor, verdict, form));
    else output.raw(records.subarray(cursor.start, cursor.end));
    if (sliceIsSpent()) yield yieldToOthers;
  }
  return output.finish();
}

function mayBeMarked(cursor: RecordCursor): boolean {
  const { bytes, headersStart, end } = cursor;
  if (hasQuarantineFlag(cursor)) return true;
  return end - headersStart > NAME.length && bytes.subarray(headersStart, end).includes(NAME);
}

function headerValue(verdict: RecordVerdict, form: MarkForm): Buffer | undefined {
  if (form === 'full') return violationsHeader(verdict);
  if (form === 'short') return shortViolationsHeader(verdict.action);
  return undefined;
}

/** Replaces a record's mark. The rest is copied as bytes, so even invalid UTF-8 stays as it was. */
function rewriteRecord(
  cursor: RecordCursor,
  verdict: RecordVerdict | undefined,
  form: MarkForm,
): Buffer {
  const reader = new Reader(cursor.bytes, cursor.headersStart);
  const kept: Buffer[] = [];
  for (let left = reader.varint(); left > 0; left--) {
    const start = reader.position;
    const name = reader.slice(reader.varint());
    reader.skip(Math.max(reader.varint(), 0));
    if (!name.equals(NAME)) kept.push(cursor.bytes.subarray(start, reader.position));
  }
  const value = verdict && headerValue(verdict, form);
  const flag = form === 'flag' && verdict?.action === 'Quarantine' ? QUARANTINE_FLAG : 0;
  const attributes = cursor.bytes.readInt8(cursor.bodyStart);

  const body = new Writer(cursor.end - cursor.start + 256);
  body.int8((attributes & ~QUARANTINE_FLAG) | flag);
  body.raw(cursor.bytes.subarray(cursor.bodyStart + 1, cursor.headersStart));
  body.varint(kept.length + (value ? 1 : 0));
  for (const header of kept) body.raw(header);
  if (value) body.varbytes(NAME).varbytes(value);
  return body.finish();
}
