/** Builds the dead letters for a batch's bad records. */
import { keepStrictest } from '@kafka-gatekeeper/crds';
import {
  DEAD_LETTER_VERSION,
  encodeDeadLetter,
  recordId,
  storedPosition,
  type DeadLetterHeader,
  type RecordPosition,
} from '@kafka-gatekeeper/stored';
import type { NewRecord } from '@kafka-gatekeeper/wire';
import type { ProduceOutcome } from '../extension.ts';
import type { BadRecord, BatchResult } from '../produce/batch-result.ts';

const MAX_VIOLATIONS = 32;
const FIELD_OVERHEAD = 16;

export interface DeadLetter {
  readonly destination: string;
  readonly source: Pick<DeadLetterHeader, 'topic' | 'partition' | 'offset'>;
  readonly record: NewRecord;
  readonly bytes: number;
}

/**
 * Builds one dead letter for each bad record and dead-letter topic. Each lists the violations of
 * the rules that name that dead-letter topic.
 */
export function deadLettersOf(
  result: BatchResult,
  outcome: ProduceOutcome,
  { clientId, endOffset }: { clientId: string | null; endOffset?: number },
): DeadLetter[] {
  const letters: DeadLetter[] = [];
  for (const bad of result.bad) {
    if (bad.copy === undefined) continue;
    const { key, value, timestamp } = bad.copy;
    const offset = outcome.baseOffset < 0 ? null : outcome.baseOffset + bad.index;
    const source = { topic: result.topic, partition: result.partition, offset };
    const byDestination = Map.groupBy(
      bad.verdict.violations,
      (violation) => violation.source.spec.deadLetter?.topic,
    );
    for (const [destination, violations] of byDestination) {
      if (destination === undefined) continue;
      const header: DeadLetterHeader = {
        version: DEAD_LETTER_VERSION,
        id: recordId(result, positionOf(result, bad, outcome), { key, value }),
        ...source,
        endOffset: outcome.fate === 'refused' ? endOffset : undefined,
        timestamp,
        fate: fateOf(bad, outcome),
        transactional: result.producer?.transactional ?? false,
        clientId: clientId?.slice(0, 256) ?? null,
        owner: violations[0]!.owner.slice(0, 128),
        violations: keepStrictest(violations, MAX_VIOLATIONS).map(
          ({ rule, check, reason, message }) => ({ rule, check, reason, message }),
        ),
        omitted: Math.max(violations.length - MAX_VIOLATIONS, 0) || undefined,
      };
      const record = encodeDeadLetter(bad.copy, header);
      letters.push({ destination, source, record, bytes: sizeOf(record) });
    }
  }
  return letters;
}

/** Estimates a record's size, with a few bytes for the lengths of its key, value and headers. */
function sizeOf({ key, value, headers = [] }: NewRecord): number {
  let bytes = (key?.length ?? 0) + (value?.length ?? 0) + 2 * FIELD_OVERHEAD;
  for (const header of headers) {
    bytes += header.key.length + (header.value?.length ?? 0) + FIELD_OVERHEAD;
  }
  return bytes;
}

function fateOf({ verdict }: BadRecord, { fate }: ProduceOutcome): DeadLetterHeader['fate'] {
  if (fate === 'refused') return fate;
  return verdict.action === 'Quarantine' ? 'withheld' : 'delivered';
}

/**
 * The values from which a dead letter's id is derived. A producer's retry gets the same values, and
 * so the same id, as its first attempt.
 */
function positionOf(
  { producer }: BatchResult,
  { index, copy }: BadRecord,
  { fate, baseOffset }: ProduceOutcome,
): RecordPosition {
  if (fate === 'refused' || (baseOffset < 0 && !producer))
    return [producer?.id, copy!.timestamp, index];
  return storedPosition(producer, baseOffset, index);
}
