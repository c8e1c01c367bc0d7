import type { RecordCursor } from './cursor.ts';

/** The header that the proxy adds to a bad record. The audit leaves it out of the record's hash. */
export const VIOLATIONS_HEADER = 'kafka-gatekeeper-violations';

/**
 * A bit of a record's attributes byte, which Kafka stores and does not use. It marks a record as
 * quarantined where the batch has no room for a header.
 */
export const QUARANTINE_FLAG = 0x40;

/**
 * The header's JSON always starts with the action, so a prefix match finds a quarantined record.
 */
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

/**
 * The rules that a record's violations header names. Empty if the header is missing or malformed.
 */
export function rulesInMark(record: RecordCursor): string[] {
  const header = record.headers().find(({ key }) => key === VIOLATIONS_HEADER);
  try {
    const { violations } = JSON.parse(String(header?.value)) as { violations: { rule: string }[] };
    return violations.map(({ rule }) => rule);
  } catch {
    return [];
  }
}
