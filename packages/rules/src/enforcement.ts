/** Says which rules withhold records from consumers, and which rules act on bad records at all. */
import { hash } from 'node:crypto';
import { qualifiedName, type Action, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RuleSet } from './load/rule-set.ts';

/** A Reject rule withholds too, because it may have been a Quarantine rule that marked records. */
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
  /** Proxies store the digest, and `replay` compares it, so it must not change between releases. */
  readonly digest: string;
}

/** The rules that act on bad records, as a proxy announces them. */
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
 * The fields that do not affect which records fail. Any other field, even a new one, is in the
 * digest.
 */
const NOT_IN_VERDICTS = new Set(['gateway', 'topics', 'owner', 'action', 'deadLetter', 'samples']);

function digestOf(rule: GatekeeperRule): string {
  const fields = Object.entries(rule.spec).filter(([name]) => !NOT_IN_VERDICTS.has(name));
  return hash('sha256', JSON.stringify([withholds(rule), fields]), 'base64url').slice(0, 22);
}
