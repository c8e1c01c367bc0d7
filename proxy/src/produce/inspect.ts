import type { Verdict } from '@kafka-gatekeeper/rules';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import { LimitError, RecordCursor, type Header } from '@kafka-gatekeeper/wire';
import { yieldToOthers, sliceIsSpent, type Work } from '../relay/work.ts';
import { checkKey, type BadRecord, type CheckCount, type BatchResult } from './batch-result.ts';
import type { OpenBatch } from './open-batch.ts';

const BYTES_PER_VIOLATION = 200;
/** Once this share of the budget is used, violations that only need counting are no longer kept. */
const SHARE_FOR_DETAIL = 1 / 8;
/** Reading the clock costs a tenth as much as validating a small record, so it is done rarely. */
const BYTES_PER_CLOCK_READ = 32 << 10;

/** The memory that a request may keep for violations, and what its earlier batches took of it. */
export interface ViolationBudget {
  readonly total: number;
  readonly used: number;
}

/** Adds the verdict of every record to the result. */
export function* inspect(
  result: BatchResult,
  { batch, records }: OpenBatch,
  budget: ViolationBudget,
): Work<void> {
  const cursor = new RecordCursor(batch, records);
  result.skipped = new Map();
  while (inspectSome(result, cursor, budget)) yield yieldToOthers;
}

/**
 * Validates records until the time slice ends, and returns true if more remain. This is a plain
 * function because V8 optimises loops in generators less well.
 */
function inspectSome(result: BatchResult, cursor: RecordCursor, budget: ViolationBudget): boolean {
  const { validator, valid, skipped } = result;
  let clockRead = cursor.end;
  while (cursor.next()) {
    const verdict = validator.validate(cursor, skipped);
    const isValid = verdict.violations.length === 0;
    if (isValid) valid.set(verdict.owner, (valid.get(verdict.owner) ?? 0) + 1);
    else addBad(result, cursor, verdict, budget);
    if (isValid && !validator.costly && cursor.end - clockRead < BYTES_PER_CLOCK_READ) continue;
    clockRead = cursor.end;
    if (cursor.end < cursor.bytes.length && sliceIsSpent()) return true;
  }
  return false;
}

function addBad(
  result: BatchResult,
  cursor: RecordCursor,
  full: Verdict,
  { total, used }: ViolationBudget,
): void {
  const lowOnMemory = used + result.bytes > total * SHARE_FOR_DETAIL;
  const verdict = lowOnMemory ? dropObservedViolations(result, full) : full;
  const wanted = verdict.violations.some(
    ({ source: { spec } }) => spec.deadLetter || (spec.samples && !lowOnMemory),
  );
  result.bad.push({ index: cursor.index, verdict, copy: wanted ? copyOf(cursor) : undefined });
  result.bytes +=
    verdict.violations.length * BYTES_PER_VIOLATION + (wanted ? cursor.end - cursor.start : 0);
  if (used + result.bytes > total) throw new LimitError('has more violations than one request may');
}

/**
 * Keeps the first violation and those that are acted on, and only counts the rest. Otherwise an
 * Observe rule could use up the budget, and get batches refused under another team's rule.
 */
function dropObservedViolations(result: BatchResult, verdict: Verdict): Verdict {
  const droppedViolations = (result.droppedViolations ??= new Map<string, CheckCount>());
  const violations = verdict.violations.filter((violation, index) => {
    const { rule, check, reason, source } = violation;
    if (index === 0 || source.spec.action !== 'Observe' || source.spec.deadLetter) return true;
    const key = checkKey(violation);
    const tally = droppedViolations.get(key);
    if (tally) tally.count++;
    else droppedViolations.set(key, { rule, check, reason, count: 1 });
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
