/** Says which rules withhold records from consumers, and which rules act on bad records at all. */
import { hash } from 'node:crypto';
import { qualifiedName, type Action, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RuleSet } from './load/rule-set.ts';

/**
 * Whether consumers are denied the records that this rule has marked. That holds for Reject as well
 * as Quarantine, because a Reject rule may have been a Quarantine rule before.
 */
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

/** Whether any rule withholds records. The answer is cached, because every fetch needs it. */
export function withholdsAnywhere(rules: RuleSet): boolean {
  if (!ANYWHERE.has(rules)) ANYWHERE.set(rules, rules.rules.some(withholds));
  return ANYWHERE.get(rules)!;
}

export interface EnforcedRule {
  readonly name: string;
  readonly action: Action;
  readonly topics: string[];
  /**
   * A hash of what decides which records the rule fails, and whether it withholds them. Proxies
   * store it and `replay` compares it, so the way to compute it must stay the same in every
   * version.
   */
  readonly digest: string;
}

/**
 * Describes the rules whose action is not Observe, as a proxy records them in the quarantine log.
 */
export function enforcedRules(rules: readonly GatekeeperRule[]): EnforcedRule[] {
  const enforced = rules.filter(({ spec }) => spec.action !== 'Observe');
  return enforced.map((rule) => ({
    name: qualifiedName(rule.metadata),
    action: rule.spec.action,
    topics: rule.spec.topics,
    digest: digestOf(rule),
  }));
}

/**
 * The keys of a rule's spec that do not affect which records fail. Every other key, even one that
 * is added later, is hashed into the rule's digest.
 */
const NOT_IN_VERDICTS = new Set(['gateway', 'topics', 'owner', 'action', 'deadLetter', 'samples']);

function digestOf(rule: GatekeeperRule): string {
  const fields = Object.entries(rule.spec).filter(([name]) => !NOT_IN_VERDICTS.has(name));
  return hash('sha256', JSON.stringify([withholds(rule), fields]), 'base64url').slice(0, 22);
}
