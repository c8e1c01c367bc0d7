import { durationMs, qualifiedName, topicMatches, type AuditPolicy } from '@kafka-gatekeeper/crds';
import type { Policy } from '@kafka-gatekeeper/ledger';

const SHORTEST_ROUND_MS = 100;
const LONGEST_ROUND_MS = 2500;

/**
 * Merges the policies that match a topic, taking the strictest value of each setting. The name and
 * the owner come from the policy with the most specific pattern.
 */
export function policyFor(policies: readonly AuditPolicy[], topic: string): Policy | undefined {
  const matches = policies
    .map(({ metadata, spec }) => {
      const lengths = spec.topics
        .filter((pattern) => topicMatches(pattern, topic))
        .map((pattern) => (pattern === topic ? 1000 : pattern.length));
      return { metadata, spec, name: qualifiedName(metadata), closeness: Math.max(0, ...lengths) };
    })
    .filter(({ closeness }) => closeness > 0)
    .sort((a, b) => b.closeness - a.closeness || (a.name < b.name ? -1 : 1));
  const [closest] = matches;
  return (
    closest && {
      name: closest.name,
      owner: closest.spec.owner ?? closest.metadata.namespace ?? 'unknown',
      groups: [...new Set(matches.flatMap(({ spec }) => spec.consumerGroups))],
      deadline_ms: Math.min(...matches.map(({ spec }) => durationMs(spec.deadline))),
      full: matches.some(({ spec }) => spec.brokerTier === 'Full'),
      ignored_groups: ignoredByAll(matches.map(({ spec }) => spec.ignoreGroups)),
      fetched_by: matches.flatMap(({ spec }) => spec.fetchedBy),
      max_unverifiable_percent: Math.min(...matches.map(({ spec }) => spec.maxUnverifiablePercent)),
    }
  );
}

/**
 * The group patterns that all of the lists ignore. Every policy on a topic must ignore a group, so
 * that one team cannot hide the group from another.
 */
function ignoredByAll(lists: readonly (readonly string[])[]): string[] {
  const isWithin = (pattern: string, list: readonly string[]): boolean =>
    list.some((other) => topicMatches(other, pattern));
  return [...new Set(lists.flat())].filter((it) => lists.every((list) => isWithin(it, list)));
}

/** The log reader's interval: half the shortest `reportEvery.interval`, within fixed limits. */
export function roundIntervalMs(policies: readonly AuditPolicy[]): number {
  const halves = policies.map(({ spec }) => durationMs(spec.reportEvery.interval) / 2);
  return Math.max(SHORTEST_ROUND_MS, Math.min(LONGEST_ROUND_MS, ...halves));
}
