/** A dead letter is the original record with one more header, which holds this JSON. */
import { z } from 'zod';
import type { NewRecord } from '@kafka-gatekeeper/wire';
import type { ProduceOutcome } from '../extension.ts';
import type { BadRecord, Finding } from '../produce/finding.ts';
import { recordId, storedPosition, type Position } from './record-id.ts';

export const DEAD_LETTER_HEADER = 'kafka-gatekeeper-dead-letter';
export const DEAD_LETTER_VERSION = 1;
const MAX_VIOLATIONS = 32;

export const deadLetterHeader = z.object({
  version: z.literal(DEAD_LETTER_VERSION),
  /** The same for every copy of one source record. */
  id: z.string(),
  topic: z.string(),
  partition: z.int(),
  /** Null if the record was refused, or the broker did not confirm it. */
  offset: z.int().nullable(),
  /** For a record that was refused on a compacted topic: where its partition ended then. */
  endOffset: z.int().optional(),
  timestamp: z.number(),
  /** What became of the original. */
  fate: z.enum(['delivered', 'withheld', 'refused']),
  /** Its transaction may have been aborted afterwards. */
  transactional: z.boolean(),
  clientId: z.string().nullable(),
  owner: z.string(),
  violations: z.array(
    z.object({ rule: z.string(), check: z.string(), reason: z.string(), message: z.string() }),
  ),
  omitted: z.int().optional(),
});

export type DeadLetterHeader = z.infer<typeof deadLetterHeader>;

export interface DeadLetter {
  readonly destination: string;
  readonly source: Pick<DeadLetterHeader, 'topic' | 'partition' | 'offset'>;
  readonly record: NewRecord;
  readonly bytes: number;
}

/** One for each bad record and dead-letter topic, with the violations of the rules that name it. */
export function deadLettersOf(
  finding: Finding,
  outcome: ProduceOutcome,
  { clientId, endOffset }: { clientId: string | null; endOffset?: number },
): DeadLetter[] {
  return finding.bad.flatMap((bad) => {
    if (bad.copy === undefined) return [];
    const byTopic = Map.groupBy(
      bad.verdict.violations,
      ({ source }) => source.spec.deadLetter?.topic,
    );
    byTopic.delete(undefined);
    const { key, value, headers, timestamp } = bad.copy;
    const offset = outcome.baseOffset < 0 ? null : outcome.baseOffset + bad.index;
    const source = { topic: finding.topic, partition: finding.partition, offset };
    return [...byTopic].map(([destination, violations]) => {
      const header: DeadLetterHeader = {
        version: DEAD_LETTER_VERSION,
        id: recordId(finding, positionOf(finding, bad, outcome), { key, value }),
        ...source,
        endOffset: outcome.fate === 'refused' ? endOffset : undefined,
        timestamp,
        fate: fateOf(bad, outcome),
        transactional: finding.producer?.transactional ?? false,
        clientId: clientId?.slice(0, 256) ?? null,
        owner: violations[0]!.owner.slice(0, 128),
        violations: violations
          .slice(0, MAX_VIOLATIONS)
          .map(({ rule, check, reason, message }) => ({ rule, check, reason, message })),
        omitted: Math.max(violations.length - MAX_VIOLATIONS, 0) || undefined,
      };
      const all = [
        ...headers,
        { key: DEAD_LETTER_HEADER, value: Buffer.from(JSON.stringify(header)) },
      ];
      const bytes = [{ key: '', value: key }, { key: '', value }, ...all].reduce(
        (sum, part) => sum + part.key.length + (part.value?.length ?? 0) + 16,
        0,
      );
      return { destination: destination!, source, record: { key, value, headers: all }, bytes };
    });
  });
}

function fateOf({ verdict }: BadRecord, { fate }: ProduceOutcome): DeadLetterHeader['fate'] {
  if (fate === 'refused') return fate;
  return verdict.action === 'Quarantine' ? 'withheld' : 'delivered';
}

/** A retry has the same position, whether or not the first attempt got an offset. */
function positionOf(
  { producer }: Finding,
  { index, copy }: BadRecord,
  { fate, baseOffset }: ProduceOutcome,
): Position {
  if (fate === 'refused' || (baseOffset < 0 && !producer))
    return [producer?.id, copy!.timestamp, index];
  return storedPosition(producer, baseOffset, index);
}
