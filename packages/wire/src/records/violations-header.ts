import type { RecordCursor } from './cursor.ts';

/** The gateway's own header. The proxy writes it, and the audit must look past it. */
export const VIOLATIONS_HEADER = 'kafka-gatekeeper-violations';

/**
 * A bit of a record's attributes byte, which Kafka stores and does not use. It marks a record as
 * quarantined where the batch has no room for a header.
 */
export const QUARANTINE_FLAG = 0x40;

/** Every version of the header's JSON starts with its action, so no reader has to parse it. */
const QUARANTINED = Buffer.from('{"action":"Quarantine"');

export function hasQuarantineFlag({ bytes, bodyStart }: RecordCursor): boolean {
  return (bytes[bodyStart]! & QUARANTINE_FLAG) !== 0;
}

export function isQuarantined(record: RecordCursor): boolean {
  if (hasQuarantineFlag(record)) return true;
  if (record.end - record.headersStart < VIOLATIONS_HEADER.length) return false;
  return record
    .headers()
    .some(({ key, value }) => key === VIOLATIONS_HEADER && value?.indexOf(QUARANTINED) === 0);
}

/** The rules that a record's mark names. None, if the mark is not as the gateway writes it. */
export function rulesInMark(record: RecordCursor): string[] {
  const header = record.headers().find(({ key }) => key === VIOLATIONS_HEADER);
  try {
    const { violations } = JSON.parse(String(header?.value)) as { violations: { rule: string }[] };
    return violations.map(({ rule }) => rule);
  } catch {
    return [];
  }
}
