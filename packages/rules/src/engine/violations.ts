/** Turns the checks that a record failed into its verdict. */
import { ACTIONS, type Action } from '@kafka-gatekeeper/crds';
import type { RecordVerdict, RuleOwner, Violation } from '../verdict.ts';
import type { CompiledRule } from './compile-rule.ts';
import type { FailedCheck } from './rule-checker.ts';

export function strictest(actions: readonly Action[]): Action {
  return ACTIONS.findLast((action) => actions.includes(action)) ?? 'Observe';
}

export function toViolations(
  failed: readonly FailedCheck[],
  rule: CompiledRule,
  owner: string,
): Violation[] {
  return failed.map(({ check, reason, message }) => {
    return { rule: rule.name, check, reason, message, owner, source: rule.source };
  });
}

export function invalidVerdict(
  violations: readonly Violation[],
  ruleOwners: readonly RuleOwner[] | undefined,
): RecordVerdict {
  const action = strictest(violations.map(({ source }) => source.spec.action));
  return { owner: violations[0]!.owner, ruleOwners, violations, action };
}
