import type { StoredRecord } from '@kafka-gatekeeper/wire';
import {
  DEAD_LETTER_HEADER,
  deadLetterHeader,
  type DeadLetterHeader,
} from '@kafka-gatekeeper/stored';
import { recordId } from '../dead-letters/record-id.ts';
import type { Candidate } from './candidate.ts';

export interface Letter extends Candidate {
  readonly source: DeadLetterHeader;
}

/**
 * Extracts the original record. Undefined if the record is no dead letter, or has a newer format.
 */
export function openLetter(foundIn: string, record: StoredRecord): Letter | undefined {
  const source = parseHeader(record);
  if (source === undefined) return undefined;
  const { key, value } = record;
  return {
    source,
    id: source.id,
    partition: source.partition,
    key,
    value,
    headers: record.headers.slice(0, -1),
    timestamp: source.timestamp,
    foundIn,
    laterFrom: source.offset === null ? source.endOffset : source.offset + 1,
    arrivedAt: record.timestamp,
    content: source.fate === 'refused' ? contentOf(source.topic, record) : undefined,
  };
}

/** A hash of a key and a value. It leaves out the partition, which a retry may choose anew. */
export function contentOf(topic: string, record: StoredRecord): string {
  return recordId({ topic, partition: -1 }, [], record);
}

/** The gateway's header is the last, whatever the producer put before it. */
function parseHeader({ headers }: StoredRecord): DeadLetterHeader | undefined {
  const last = headers.at(-1);
  if (last?.key !== DEAD_LETTER_HEADER) return undefined;
  try {
    return deadLetterHeader.parse(JSON.parse(String(last.value)));
  } catch {
    return undefined;
  }
}
