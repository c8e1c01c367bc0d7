import type { Verdict } from '@kafka-gatekeeper/rules';
import {
  Reader,
  RecordCursor,
  replacePayload,
  VIOLATIONS_HEADER,
  WireError,
  Writer,
} from '@kafka-gatekeeper/wire';
import { breathe, packRecords, sliceIsSpent, type Work } from '../relay/work.ts';
import type { BadRecord } from './finding.ts';
import type { OpenBatch } from './open-batch.ts';

export const MAX_HEADER_BYTES = 1024;
const NAME = Buffer.from(VIOLATIONS_HEADER);

/** The header's JSON. `action` stays first: readers of the log go by that prefix. */
export function violationsHeader({ action, owner, violations }: Verdict): Buffer {
  const listed = violations
    .slice(0, 16)
    .map(({ rule, check, reason }) => ({ rule, check, reason }));
  for (; ; listed.pop()) {
    const omitted = violations.length - listed.length || undefined;
    const header = { action, version: 1, owner: owner.slice(0, 128), violations: listed, omitted };
    const bytes = Buffer.from(JSON.stringify(header));
    if (bytes.length <= MAX_HEADER_BYTES || listed.length === 0) return bytes;
  }
}

/**
 * The batch with our header on its bad records and on no others, or undefined if it is so already.
 * No record is ever removed: the broker demands that sequence numbers have no gaps.
 */
export function* mark(
  { batch, records }: OpenBatch,
  bad: readonly BadRecord[],
): Work<Buffer | undefined> {
  const toMark = bad.filter(({ verdict }) => verdict.action !== 'Observe');
  if (toMark.length === 0 && !hasOurHeader(new RecordCursor(batch, records))) return undefined;
  // A new checksum must not hide damage that the old one would have shown to the broker.
  if (!batch.hasValidCrc()) throw new WireError('does not match its checksum');

  const cursor = new RecordCursor(batch, records);
  const output = new Writer(records.length + toMark.length * 256);
  for (let next = 0; cursor.next();) {
    const verdict = toMark[next]?.index === cursor.index ? toMark[next++]!.verdict : undefined;
    if (verdict || mentionsOurHeader(cursor)) output.varbytes(rewriteRecord(cursor, verdict));
    else output.raw(records.subarray(cursor.start, cursor.end));
    if (sliceIsSpent()) yield breathe;
  }
  return replacePayload(batch, yield* packRecords(batch.compression, output.finish()));
}

function hasOurHeader(cursor: RecordCursor): boolean {
  while (cursor.next()) if (mentionsOurHeader(cursor)) return true;
  return false;
}

function mentionsOurHeader({ bytes, headersStart, end }: RecordCursor): boolean {
  return end - headersStart > NAME.length && bytes.subarray(headersStart, end).includes(NAME);
}

/** Copies all else as bytes, so that even a header name that is not UTF-8 survives. */
function rewriteRecord(cursor: RecordCursor, verdict: Verdict | undefined): Buffer {
  const reader = new Reader(cursor.bytes, cursor.headersStart);
  const kept: Buffer[] = [];
  for (let left = reader.varint(); left > 0; left--) {
    const start = reader.position;
    const name = reader.slice(reader.varint());
    reader.skip(Math.max(reader.varint(), 0));
    if (!name.equals(NAME)) kept.push(cursor.bytes.subarray(start, reader.position));
  }
  const body = new Writer(cursor.end - cursor.start + 256);
  body.raw(cursor.bytes.subarray(cursor.bodyStart, cursor.headersStart));
  body.varint(kept.length + (verdict ? 1 : 0));
  for (const header of kept) body.raw(header);
  if (verdict) body.varbytes(NAME).varbytes(violationsHeader(verdict));
  return body.finish();
}
