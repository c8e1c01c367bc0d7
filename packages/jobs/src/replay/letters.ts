import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { contentId, decodeDeadLetter, type DeadLetterHeader } from '@kafka-gatekeeper/stored';
import type { Candidate } from './candidate.ts';

export interface Letter extends Candidate {
  readonly source: DeadLetterHeader;
}

/**
 * Extracts the original record from a dead letter. Undefined if `record` is not a dead letter, or
 * has a newer format.
 */
export function openLetter(foundIn: string, record: StoredRecord): Letter | undefined {
  const decoded = decodeDeadLetter(record);
  if (decoded === undefined) return undefined;
  const { header: source, original: contents } = decoded;
  const { topic, partition, offset, timestamp, fate: state } = source;
  return {
    source,
    id: source.id,
    partition,
    original: { topic, partition, offset, timestamp, state },
    owner: source.owner,
    ...contents,
    timestamp,
    foundIn,
    violations: source.violations,
    laterFrom: source.offset === null ? source.endOffset : source.offset + 1,
    arrivedAt: record.timestamp,
    content: source.fate === 'refused' ? contentId(source.topic, record) : undefined,
  };
}
