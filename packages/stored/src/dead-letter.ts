/** A dead letter is the original record with one more header, whose JSON this module defines. */
import { z } from 'zod';
import type { StoredRecord } from '@kafka-gatekeeper/wire';
import { jsonOf } from './stored-json.ts';

export const DEAD_LETTER_HEADER = 'kafka-gatekeeper-dead-letter';
export const DEAD_LETTER_VERSION = 1;

export const deadLetterHeader = z.object({
  version: z.literal(DEAD_LETTER_VERSION),
  /** The same for every copy of one source record. */
  id: z.string(),
  topic: z.string(),
  partition: z.int(),
  /** Null if the record was refused, or the broker did not confirm it. */
  offset: z.int().nullable(),
  /** For a record refused on a compacted topic: the partition's end offset at that moment. */
  endOffset: z.int().optional(),
  timestamp: z.number(),
  /** What became of the original record. */
  fate: z.enum(['delivered', 'withheld', 'refused']),
  /** True if the original was part of a transaction, which may have been aborted afterwards. */
  transactional: z.boolean(),
  clientId: z.string().nullable(),
  owner: z.string(),
  violations: z.array(
    z.object({ rule: z.string(), check: z.string(), reason: z.string(), message: z.string() }),
  ),
  omitted: z.int().optional(),
});

export type DeadLetterHeader = z.infer<typeof deadLetterHeader>;

type RecordContents = Pick<StoredRecord, 'key' | 'value' | 'headers'>;

export function encodeDeadLetter(
  { key, value, headers }: RecordContents,
  header: DeadLetterHeader,
): RecordContents {
  const own = { key: DEAD_LETTER_HEADER, value: Buffer.from(JSON.stringify(header)) };
  return { key, value, headers: [...headers, own] };
}

/** Undefined if the record is no dead letter, or has a newer format. */
export function decodeDeadLetter({
  key,
  value,
  headers,
}: RecordContents): { header: DeadLetterHeader; original: RecordContents } | undefined {
  // The gateway's header is the last. An earlier header of that name came from the producer.
  const last = headers.at(-1);
  if (last?.key !== DEAD_LETTER_HEADER) return undefined;
  const header = deadLetterHeader.safeParse(jsonOf(last)).data;
  return header && { header, original: { key, value, headers: headers.slice(0, -1) } };
}
