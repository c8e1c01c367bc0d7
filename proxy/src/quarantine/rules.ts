/** What a rule set means for quarantine. */
import { hash } from 'node:crypto';
import type { ProxyRules } from '@kafka-gatekeeper/stored';
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';

/** Reject counts, because its rule may have been tightened from Quarantine. */
function withholds({ spec }: GatekeeperRule): boolean {
  return spec.action === 'Quarantine' || spec.action === 'Reject';
}

export function withholdingRules(rules: RuleSet, topic: string): GatekeeperRule[] {
  return rules.forTopic(topic)?.rules.filter(withholds) ?? [];
}

export function quarantines(rules: RuleSet, topic: string): boolean {
  return rules.forTopic(topic)?.rules.some(({ spec }) => spec.action === 'Quarantine') ?? false;
}

const ANYWHERE = new WeakMap<RuleSet, boolean>();

/** Cached, because every fetch asks. */
export function withholdsAnywhere(rules: RuleSet): boolean {
  if (!ANYWHERE.has(rules)) ANYWHERE.set(rules, rules.rules.some(withholds));
  return ANYWHERE.get(rules)!;
}

/** The rules that act on bad records, as a proxy announces them. */
export function enforcedRules(rules: readonly GatekeeperRule[]): ProxyRules['rules'] {
  const enforced = rules.filter(({ spec }) => spec.action !== 'Observe');
  return enforced.map((rule) => ({
    name: qualifiedName(rule.metadata),
    action: rule.spec.action,
    topics: rule.spec.topics,
    digest: digestOf(rule),
  }));
}

/** A field that is added to rules counts, unless it is listed here. */
const NOT_IN_VERDICTS = new Set(['gateway', 'topics', 'owner', 'action', 'deadLetter', 'samples']);

function digestOf(rule: GatekeeperRule): string {
  const fields = Object.entries(rule.spec).filter(([name]) => !NOT_IN_VERDICTS.has(name));
  return hash('sha256', JSON.stringify([withholds(rule), fields]), 'base64url').slice(0, 22);
}
