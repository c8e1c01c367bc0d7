import {
  OTHER_LABEL,
  type RecordVerdict,
  type UncheckedRules,
  type Violation,
} from '@kafka-gatekeeper/rules';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import { LimitError, RecordCursor, type Header } from '@kafka-gatekeeper/wire';
import { yieldToOthers, sliceIsSpent, type Work } from '../relay/work.ts';
import type { BadRecord, BatchResult } from './batch-result.ts';
import type { OpenBatch } from './open-batch.ts';

const BYTES_PER_VIOLATION = 200;
/**
 * Past this share of the memory budget, a violation that needs no action or dead letter is counted
 * but not kept, unless it is its record's first.
 */
const SHARE_FOR_DETAIL = 1 / 8;
/**
 * Past this share of the memory budget, a violation that is not kept counts under the owner
 * `_other`, unless its own owner already has a count for that failure.
 */
const SHARE_FOR_OWNERS = 1 / 4;
/**
 * The clock is read once for this many bytes of valid records, because reading it costs a tenth as
 * much as validating a small record.
 */
const BYTES_PER_CLOCK_READ = 32 << 10;

/** A compressed request can name a new owner in each of millions of valid records. */
const MAX_OWNERS_PER_REQUEST = 50_000;

/** The memory that a request may keep for verdicts, and what its earlier batches took of it. */
export class VerdictBudget {
  readonly total: number;
  bytes = 0;
  countOnlyBytes = 0;
  ownersLeft = MAX_OWNERS_PER_REQUEST;

  constructor(total: number) {
    this.total = total;
  }

  charge({ bytes, countOnlyBytes, counts }: BatchResult): void {
    this.bytes += bytes;
    this.countOnlyBytes += countOnlyBytes;
    this.ownersLeft -= counts.owners.size;
  }
}

/** Validates every record of the batch, and adds the counts and the bad records to `result`. */
export function* inspect(
  result: BatchResult,
  { batch, records }: OpenBatch,
  budget: VerdictBudget,
): Work<void> {
  const cursor = new RecordCursor(batch, records);
  while (inspectSome(result, cursor, budget)) yield yieldToOthers;
}

/**
 * Validates records until the time slice ends, and returns true if more remain. This is a plain
 * function because V8 optimises loops in generators less well.
 */
function inspectSome(result: BatchResult, cursor: RecordCursor, budget: VerdictBudget): boolean {
  const { validator, counts } = result;
  const { skipped } = counts;
  let clockRead = cursor.end;
  while (cursor.next()) {
    const verdict = validator.validate(cursor, skipped);
    const isValid = verdict.violations.length === 0;
    const ownerFits =
      !isValid || counts.owners.size < budget.ownersLeft || hasCount(result, verdict);
    counts.addRecord(ownerFits ? verdict : withOtherOwner(verdict));
    if (verdict.unchecked) addUnchecked(result, cursor, verdict.unchecked);
    if (!isValid) addBad(result, cursor, verdict, budget);
    const passedAll = isValid && verdict.exempt === undefined;
    if (passedAll && !validator.costly && cursor.end - clockRead < BYTES_PER_CLOCK_READ) continue;
    clockRead = cursor.end;
    if (cursor.end < cursor.bytes.length && sliceIsSpent()) return true;
  }
  return false;
}

/** Whether the batch already has a count for the record's only owner. */
function hasCount({ counts }: BatchResult, { owner, ruleOwners }: RecordVerdict): boolean {
  return ruleOwners === undefined && counts.owners.has(owner);
}

function withOtherOwner(verdict: RecordVerdict): RecordVerdict {
  return { ...verdict, owner: OTHER_LABEL, ruleOwners: undefined };
}

function addUnchecked(
  result: BatchResult,
  cursor: RecordCursor,
  { action, cause }: UncheckedRules,
): void {
  result.uninspected ??= { reason: 'schema_unavailable', cause };
  if (action === 'Observe') return;
  result.lacking ??= { cause, queries: result.validator.schemaQueries(cursor), indexes: [] };
  result.lacking.indexes.push(cursor.index);
}

function addBad(
  result: BatchResult,
  cursor: RecordCursor,
  verdict: RecordVerdict,
  budget: VerdictBudget,
): void {
  const lowOnMemory = shareUsed(result, budget) > SHARE_FOR_DETAIL;
  const kept: Violation[] = [];
  for (const violation of verdict.violations) {
    if (!lowOnMemory || kept.length === 0 || isActedOn(violation)) {
      kept.push(violation);
      result.counts.addViolation(violation);
    } else {
      countWithoutKeeping(result, violation, budget);
    }
  }
  const needsCopy = kept.some(
    ({ source: { spec } }) => spec.deadLetter || (spec.samples && !lowOnMemory),
  );
  result.bad.push({
    index: cursor.index,
    verdict: { owner: verdict.owner, violations: kept, action: verdict.action },
    copy: needsCopy ? copyOf(cursor) : undefined,
  });
  result.bytes += kept.length * BYTES_PER_VIOLATION;
  if (needsCopy) result.bytes += cursor.end - cursor.start;
  if (shareUsed(result, budget) > 1)
    throw new LimitError('has more violations than one request may');
}

function shareUsed(result: BatchResult, budget: VerdictBudget): number {
  return (budget.bytes + result.bytes) / budget.total;
}

function isActedOn({ action, source }: Violation): boolean {
  return action !== 'Observe' || source.spec.deadLetter !== undefined;
}

/**
 * Counts a violation in little or no memory. Otherwise an Observe rule could use up the budget, and
 * get batches refused under another team's rule.
 */
function countWithoutKeeping(
  result: BatchResult,
  violation: Violation,
  budget: VerdictBudget,
): void {
  const { counts } = result;
  const countOnlyShare = (budget.countOnlyBytes + result.countOnlyBytes) / budget.total;
  if (counts.hasCountFor(violation)) {
    counts.addViolation(violation);
  } else if (shareUsed(result, budget) + countOnlyShare < SHARE_FOR_OWNERS) {
    counts.addViolation(violation);
    result.countOnlyBytes += BYTES_PER_VIOLATION;
  } else {
    counts.addViolation(violation, OTHER_LABEL);
  }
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
