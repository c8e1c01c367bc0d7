import type { StoredRecord } from '@kafka-gatekeeper/wire';

/**
 * Parses the value of a record or a header. Returns undefined, which no schema accepts, if the
 * value is not JSON.
 */
export function jsonOf({ value }: Pick<StoredRecord, 'value'>): unknown {
  try {
    return JSON.parse(String(value));
  } catch {
    return undefined;
  }
}

/** Says why a record failed its schema: its version is above `readable`, or it is damaged. */
export function whyUnreadable(record: StoredRecord, readable: number): string {
  const { version } = Object(jsonOf(record)) as { version?: unknown };
  if (typeof version === 'number' && version > readable)
    return `it has version ${version}, and this auditor reads up to ${readable}`;
  return 'it is damaged, or of a kind that this auditor does not know';
}
