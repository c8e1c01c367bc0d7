import type { Verdict } from '@kafka-gatekeeper/rules';
import { LimitError, RecordCursor, VIOLATIONS_HEADER, type Header } from '@kafka-gatekeeper/wire';
import { breathe, sliceIsSpent, type Work } from '../relay/work.ts';
import type { BadRecord, Finding } from './finding.ts';
import type { OpenBatch } from './open-batch.ts';

const BYTES_PER_VIOLATION = 200;
/** Reading the clock costs about as much as a tenth of a small record. */
const RECORDS_PER_CLOCK_READ = 8;

/** Adds the verdict of every record to the finding, which may grow to `maxBytes`. */
export function* inspect(
  finding: Finding,
  { batch, records }: OpenBatch,
  maxBytes: number,
): Work<void> {
  const cursor = new RecordCursor(batch, records);
  while (inspectSome(finding, cursor, maxBytes)) yield breathe;
}

/** A plain function, because V8 optimises loops in generators less well. True if more remain. */
function inspectSome(finding: Finding, cursor: RecordCursor, maxBytes: number): boolean {
  const { validator, valid } = finding;
  while (cursor.next()) {
    const verdict = validator.validate(cursor);
    if (verdict.violations.length === 0)
      valid.set(verdict.owner, (valid.get(verdict.owner) ?? 0) + 1);
    else addBad(finding, cursor, verdict);
    if (finding.bytes > maxBytes) throw new LimitError('has more violations than one request may');
    if ((cursor.index + 1) % RECORDS_PER_CLOCK_READ === 0 && sliceIsSpent()) return true;
  }
  return false;
}

function addBad(finding: Finding, cursor: RecordCursor, verdict: Verdict): void {
  const wanted = verdict.violations.some(({ source: { spec } }) => spec.deadLetter ?? spec.samples);
  finding.bad.push({ index: cursor.index, verdict, copy: wanted ? copyOf(cursor) : undefined });
  finding.bytes +=
    verdict.violations.length * BYTES_PER_VIOLATION + (wanted ? cursor.end - cursor.start : 0);
}

function copyOf(cursor: RecordCursor): BadRecord['copy'] {
  const copy = (bytes: Buffer | null): Buffer | null => bytes && Buffer.from(bytes);
  return {
    timestamp: cursor.timestamp,
    key: copy(cursor.key()),
    value: copy(cursor.value()),
    headers: clientHeaders(cursor).map(({ key, value }) => ({ key, value: copy(value) })),
  };
}

function clientHeaders(cursor: RecordCursor): Header[] {
  return cursor.headers().filter(({ key }) => key !== VIOLATIONS_HEADER);
}
