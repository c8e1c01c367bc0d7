import type { RecordCursor } from './cursor.ts';

/** The gateway's own header. The proxy writes it, and the audit must look past it. */
export const VIOLATIONS_HEADER = 'kafka-gatekeeper-violations';

/** Every version of the header's JSON starts with its action, so no reader has to parse it. */
const QUARANTINED = Buffer.from('{"action":"Quarantine"');

export function isQuarantined(record: RecordCursor): boolean {
  if (record.end - record.headersStart < VIOLATIONS_HEADER.length) return false;
  return record
    .headers()
    .some(({ key, value }) => key === VIOLATIONS_HEADER && value?.indexOf(QUARANTINED) === 0);
}
