/** Turns the checks that a record failed into its verdict. */
import { strictest } from '@kafka-gatekeeper/crds';
import type { RecordVerdict, RuleOwner, UncheckedRules, Violation } from '../verdict.ts';
import type { FailedCheck, RuleChecker } from './rule-checker.ts';

export function toViolations(
  failed: readonly FailedCheck[],
  { rule, consequences }: RuleChecker,
  owner: string,
): Violation[] {
  const { name, source } = rule;
  const hasThreshold = source.spec.alert !== undefined;
  return failed.map((each) => {
    const { check, reason, message } = each;
    const action = consequences.action(each, owner);
    const exemptUntil = consequences.exemptUntil(each, owner);
    return { rule: name, check, reason, message, owner, source, action, exemptUntil, hasThreshold };
  });
}

const isExempt = ({ exemptUntil }: Violation): boolean => exemptUntil !== undefined;

/** The verdict on a record that failed a check. The record is valid if each failure is exempt. */
export function invalidVerdict(
  failures: readonly Violation[],
  ruleOwners: readonly RuleOwner[] | undefined,
  leftOut?: readonly string[],
  unchecked?: UncheckedRules,
): RecordVerdict {
  const exempt = failures.some(isExempt) ? failures.filter(isExempt) : undefined;
  const violations = exempt ? failures.filter((each) => !isExempt(each)) : failures;
  const { owner } = violations[0] ?? failures[0]!;
  const action =
    violations.length === 1
      ? violations[0]!.action
      : strictest(violations.map((each) => each.action));
  return { owner, ruleOwners, leftOut, unchecked, violations, exempt, action };
}
