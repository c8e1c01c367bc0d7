/** The findings topic holds the latest state of each finding, keyed by the finding's id. */
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import { finding, type Finding } from '@kafka-gatekeeper/ledger/view';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import { jsonOf } from './stored-json.ts';

export const FINDING_VERSION = 1;

export function findingsTopic(prefix: string): TopicSpec {
  const config = { 'cleanup.policy': 'compact,delete', 'retention.ms': String(90 * 86_400_000) };
  return { name: `${prefix}.findings`, partitions: 1, config };
}

const storedFinding = finding.extend({ version: z.literal(FINDING_VERSION) });

export function encodeFinding(changed: Finding): NewRecord {
  const stored = { version: FINDING_VERSION, ...changed };
  return { key: Buffer.from(changed.id), value: Buffer.from(JSON.stringify(stored)) };
}

/** Undefined if the record is damaged, or has another version. */
export function decodeFinding(record: StoredRecord): Finding | undefined {
  const { data } = storedFinding.safeParse(jsonOf(record));
  // The second parse drops the version field.
  return data && finding.parse(data);
}
