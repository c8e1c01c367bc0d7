import type { StoredRecord } from '@kafka-gatekeeper/wire';

/** Undefined for what is not JSON, which no schema accepts. */
export function jsonOf({ value }: StoredRecord): unknown {
  try {
    return JSON.parse(String(value));
  } catch {
    return undefined;
  }
}

/** For a record that its schema has refused: whether a later release wrote it, or it is damaged. */
export function whyUnreadable(record: StoredRecord, readable: number): string {
  const { version } = Object(jsonOf(record)) as { version?: unknown };
  if (typeof version === 'number' && version > readable)
    return `it has version ${version}, and this auditor reads up to ${readable}`;
  return 'it is damaged, or of a kind that this auditor does not know';
}
