/** Compares a record's verdict with the one that a test expects. */
import type { RecordVerdict, Violation } from '@kafka-gatekeeper/rules';
import type { ExpectedViolation } from './test-files.ts';

export type FoundViolation = Pick<Violation, 'rule' | 'check' | 'reason' | 'owner' | 'message'>;

export interface Difference {
  /** The record's line, if it comes from a file. */
  readonly line?: number;
  /** Expected, but not found. */
  readonly missing: readonly ExpectedViolation[];
  /** Found, but not expected. */
  readonly unexpected: readonly FoundViolation[];
  readonly owner?: { readonly expected: string; readonly found: string };
}

function matches(expected: ExpectedViolation, found: Violation): boolean {
  const {
    check = found.check,
    reason = found.reason,
    owner = found.owner,
    rule = found.rule,
  } = expected;
  const isOfRule = rule === found.rule || rule === found.source.metadata.name;
  return isOfRule && check === found.check && reason === found.reason && owner === found.owner;
}

/** Returns undefined if the verdict is the expected one. Each expectation takes one violation. */
export function compare(
  verdict: RecordVerdict,
  expected: readonly ExpectedViolation[],
  owner: string | undefined,
): Difference | undefined {
  const takenBy = new Map<Violation, ExpectedViolation>();

  /** A loose expectation gives way, if another violation suits it as well. */
  function take(wanted: ExpectedViolation, tried: Set<Violation>): boolean {
    for (const found of verdict.violations) {
      if (tried.has(found) || !matches(wanted, found)) continue;
      tried.add(found);
      const holder = takenBy.get(found);
      if (holder && !take(holder, tried)) continue;
      takenBy.set(found, wanted);
      return true;
    }
    return false;
  }

  const missing = expected.filter((wanted) => !take(wanted, new Set()));
  const unexpected = verdict.violations
    .filter((found) => !takenBy.has(found))
    .map((found) => ({
      rule: found.rule,
      check: found.check,
      reason: found.reason,
      owner: found.owner,
      message: found.message,
    }));
  if (owner !== undefined && owner !== verdict.owner)
    return { missing, unexpected, owner: { expected: owner, found: verdict.owner } };
  return missing.length + unexpected.length === 0 ? undefined : { missing, unexpected };
}
