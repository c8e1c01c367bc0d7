import type { Verdict } from '@kafka-gatekeeper/rules';
import { LimitError, RecordCursor, VIOLATIONS_HEADER, type Header } from '@kafka-gatekeeper/wire';
import { breathe, sliceIsSpent, type Work } from '../relay/work.ts';
import { checkKey, type BadRecord, type CheckCount, type Finding } from './finding.ts';
import type { OpenBatch } from './open-batch.ts';

const BYTES_PER_VIOLATION = 200;
/** Past this share of the allowance, violations that only need counting are no longer kept. */
const SHARE_FOR_DETAIL = 1 / 8;
/** Reading the clock costs about as much as a tenth of a small record. */
const BYTES_PER_CLOCK_READ = 32 << 10;

/** The memory that a request may keep for violations, and what its earlier batches took of it. */
export interface Allowance {
  readonly total: number;
  readonly used: number;
}

/** Adds the verdict of every record to the finding. */
export function* inspect(
  finding: Finding,
  { batch, records }: OpenBatch,
  allowance: Allowance,
): Work<void> {
  const cursor = new RecordCursor(batch, records);
  finding.skipped = new Map();
  while (inspectSome(finding, cursor, allowance)) yield breathe;
}

/** A plain function, because V8 optimises loops in generators less well. True if more remain. */
function inspectSome(finding: Finding, cursor: RecordCursor, allowance: Allowance): boolean {
  const { validator, valid, skipped } = finding;
  let clockRead = cursor.end;
  while (cursor.next()) {
    const verdict = validator.validate(cursor, skipped);
    const isValid = verdict.violations.length === 0;
    if (isValid) valid.set(verdict.owner, (valid.get(verdict.owner) ?? 0) + 1);
    else addBad(finding, cursor, verdict, allowance);
    if (isValid && !validator.costly && cursor.end - clockRead < BYTES_PER_CLOCK_READ) continue;
    clockRead = cursor.end;
    if (cursor.end < cursor.bytes.length && sliceIsSpent()) return true;
  }
  return false;
}

function addBad(
  finding: Finding,
  cursor: RecordCursor,
  full: Verdict,
  { total, used }: Allowance,
): void {
  const frugal = used + finding.bytes > total * SHARE_FOR_DETAIL;
  const verdict = frugal ? shedViolations(finding, full) : full;
  const wanted = verdict.violations.some(
    ({ source: { spec } }) => spec.deadLetter || (spec.samples && !frugal),
  );
  finding.bad.push({ index: cursor.index, verdict, copy: wanted ? copyOf(cursor) : undefined });
  finding.bytes +=
    verdict.violations.length * BYTES_PER_VIOLATION + (wanted ? cursor.end - cursor.start : 0);
  if (used + finding.bytes > total)
    throw new LimitError('has more violations than one request may');
}

/**
 * Keeps the first violation and those that are acted on, and counts the rest. Otherwise a rule that
 * may only observe could use up the allowance, and get batches refused under another team's rule.
 */
function shedViolations(finding: Finding, verdict: Verdict): Verdict {
  const shed = (finding.shed ??= new Map<string, CheckCount>());
  const violations = verdict.violations.filter((violation, index) => {
    const { rule, check, reason, source } = violation;
    if (index === 0 || source.spec.action !== 'Observe' || source.spec.deadLetter) return true;
    const key = checkKey(violation);
    const tally = shed.get(key);
    if (tally) tally.count++;
    else shed.set(key, { rule, check, reason, count: 1 });
    return false;
  });
  return { ...verdict, violations };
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
