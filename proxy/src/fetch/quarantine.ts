import type { Action } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';

/** Reject goes on withholding, so that tightening a rule does not release what it quarantined. */
function withholds(action: Action | undefined): boolean {
  return action === 'Quarantine' || action === 'Reject';
}

export function withholdsFrom(rules: RuleSet, topic: string): boolean {
  return withholds(rules.forTopic(topic)?.strictestAction);
}

const ANYWHERE = new WeakMap<RuleSet, boolean>();

export function withholdsAnywhere(rules: RuleSet): boolean {
  if (!ANYWHERE.has(rules))
    ANYWHERE.set(
      rules,
      rules.rules.some(({ spec }) => withholds(spec.action)),
    );
  return ANYWHERE.get(rules)!;
}
