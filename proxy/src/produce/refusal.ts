/** What a producer is told when the gateway refuses its batch. */
import { strictestFirst } from '@kafka-gatekeeper/crds';
import type { RecordVerdict } from '@kafka-gatekeeper/rules';
import { ErrorCode, type ProduceResponse } from '@kafka-gatekeeper/wire';
import type { BadRecord } from './batch-result.ts';

export type PartitionResponse = ProduceResponse['responses'][number]['partitionResponses'][number];

const MAX_RECORD_ERRORS = 1000;
const MAX_MESSAGE_CHARACTERS = 1000;

/** A refused record. `because` says why, if its rule asks for a milder action than Reject. */
export interface RefusedRecord extends BadRecord {
  readonly because?: string;
}

export function describeRecord({ index, verdict, because }: RefusedRecord): string {
  const record = `record ${index} of the batch, owner ${describe(verdict)}`;
  return (because ? `${because}, and ${record}` : record).slice(0, MAX_MESSAGE_CHARACTERS);
}

/** The message may be cut short, so the checks that got the record refused come first. */
function describe({ owner, violations }: RecordVerdict): string {
  const checks = violations
    .toSorted(strictestFirst)
    .slice(0, 10)
    .map(({ rule, check, message }) => `${check} of ${rule} (${message})`);
  return `${JSON.stringify(owner.slice(0, 128))}, fails ${checks.join('; ')}`;
}

export function rejectedRecords(bad: readonly BadRecord[]): BadRecord[] {
  return bad.filter(({ verdict }) => verdict.action === 'Reject');
}

export function writeRefusal(
  response: PartitionResponse,
  why: string,
  bad: readonly BadRecord[],
): void {
  response.errorCode = ErrorCode.INVALID_RECORD;
  response.baseOffset = -1n;
  response.errorMessage = `kafka-gatekeeper refused the batch: ${why}`;
  response.recordErrors = rejectedRecords(bad)
    .slice(0, MAX_RECORD_ERRORS)
    .map((record) => ({
      batchIndex: record.index,
      batchIndexErrorMessage: `kafka-gatekeeper: ${describeRecord(record)}`,
    }));
}
