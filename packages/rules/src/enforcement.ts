/** Says which rules withhold records from consumers, and which rules act on bad records at all. */
import { hash } from 'node:crypto';
import {
  actionOverrides,
  actionsOf,
  enforces,
  qualifiedName,
  strictest,
  type Action,
  type GatekeeperRule,
} from '@kafka-gatekeeper/crds';
import { listDigests } from './lists/reference-lists.ts';
import type { RuleSet } from './load/rule-set.ts';

function keepsFromConsumers(action: Action): boolean {
  return action === 'Quarantine' || action === 'Reject';
}

/**
 * Whether consumers are denied the records that this rule has marked. That holds for Reject as well
 * as Quarantine, because a Reject rule or check may have been a Quarantine one before.
 */
function withholds({ spec }: GatekeeperRule): boolean {
  return actionsOf(spec).some(keepsFromConsumers);
}

/** Whether the rule, or one of its checks, has the action Quarantine. */
export function mayQuarantine({ spec }: GatekeeperRule): boolean {
  return actionsOf(spec).includes('Quarantine');
}

export function withholdingRules(rules: RuleSet, topic: string): GatekeeperRule[] {
  return rules.forTopic(topic)?.rules.filter(withholds) ?? [];
}

export function quarantines(rules: RuleSet, topic: string): boolean {
  return rules.forTopic(topic)?.rules.some(mayQuarantine) ?? false;
}

const ANYWHERE = new WeakMap<RuleSet, boolean>();

/** Whether any rule withholds records. The answer is cached, because every fetch needs it. */
export function withholdsAnywhere(rules: RuleSet): boolean {
  if (!ANYWHERE.has(rules)) ANYWHERE.set(rules, rules.rules.some(withholds));
  return ANYWHERE.get(rules)!;
}

export interface EnforcedRule {
  readonly name: string;
  /**
   * Quarantine if any check quarantines, because `release` of every version looks for that.
   * Otherwise the strictest action that the rule can take.
   */
  readonly action: Action;
  readonly topics: string[];
  /**
   * A hash of what decides which records the rule fails, and whether it withholds them. Proxies
   * store it and `replay` compares it, so the way to compute it must stay the same in every
   * version.
   */
  readonly digest: string;
}

/** Describes the rules that do more than observe, as a proxy records them in the quarantine log. */
export function enforcedRules(rules: readonly GatekeeperRule[]): EnforcedRule[] {
  const enforced = rules.filter(({ spec }) => enforces(spec));
  return enforced.map((rule) => ({
    name: qualifiedName(rule.metadata),
    action: mayQuarantine(rule) ? 'Quarantine' : strictest(actionsOf(rule.spec)),
    topics: rule.spec.topics,
    digest: digestOf(rule),
  }));
}

/**
 * The keys of a rule's spec that do not affect which records fail. Every other key, even one that
 * is added later, is hashed into the rule's digest.
 */
const NOT_IN_VERDICTS = new Set([
  'gateway',
  'topics',
  'owner',
  'action',
  'deadLetter',
  'samples',
  'alert',
  'monitors',
]);

function digestOf(rule: GatekeeperRule): string {
  const { spec } = rule;
  // A list's entries decide which records fail, wherever they are kept.
  const resolved = spec.lists ? { ...spec, lists: listDigests(rule) } : spec;
  const fields = Object.entries<unknown>(resolved).filter(([name]) => !NOT_IN_VERDICTS.has(name));
  // Who is exempt depends on how owners are read.
  if (spec.exemptions?.length) fields.push(['owner', spec.owner]);
  // If only its checks enforce, a rule is announced under Observe too, which differs from Mark.
  const hasOverrides = !actionOverrides(spec).next().done;
  if (hasOverrides && spec.action === 'Observe') fields.push(['action', spec.action]);
  const hashed = JSON.stringify([keepsFromConsumers(spec.action), fields]);
  return hash('sha256', hashed, 'base64url').slice(0, 22);
}
