/** Decides whether a caller may open a topic at all. `record-filter.ts` then judges each record. */
import { topicMatches, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { isInternalTopic, scopeOf, type Reader } from '../access/record-grants.ts';

/** The patterns of the topics whose bad records the rules copy to `topic`. */
export function letterSources(rules: readonly GatekeeperRule[], topic: string): string[] {
  return rules.flatMap(({ spec }) => (spec.deadLetter?.topic === topic ? spec.topics : []));
}

/**
 * `samples` needs a grant of its own. If any rule could name owners, then a team that may only observe
 * a topic could make itself the owner of every record.
 */
export function showsRecordsToOwners({ spec }: GatekeeperRule): boolean {
  return spec.samples !== undefined;
}

/** Whether some topic matches both patterns. */
export function overlap(a: string, b: string): boolean {
  return topicMatches(a, b.replace('*', '')) || topicMatches(b, a.replace('*', ''));
}

/** Whether the reader's grants leave out some of the topic's records. */
export function isNarrowed(
  { grants }: Reader,
  topic: string,
  rules: readonly GatekeeperRule[],
  topicPrefix: string,
): boolean {
  const sources = letterSources(rules, topic);
  const needed = sources.length > 0 ? sources : [topic];
  return needed.some((each) => scopeOf(grants, each, topicPrefix) !== 'all');
}

/** Returns undefined if the reader may open the topic. */
export function whyClosed(
  { name, grants }: Reader,
  topic: string,
  rules: readonly GatekeeperRule[],
  topicPrefix: string,
): string | undefined {
  if (isInternalTopic(topic, topicPrefix))
    return `${topic} is an internal topic, and the console shows its records to nobody`;

  const sources = letterSources(rules, topic);
  if (sources.length > 0) {
    if (sources.some((source) => grants.some(({ topics }) => overlap(topics, source)))) return;
    return `${topic} holds dead letters, and ${name} has no grant on a topic that they come from. The auditor's --read-records gives one`;
  }

  const scope = scopeOf(grants, topic, topicPrefix);
  if (scope === 'none')
    return `${name} has no grant to read the records of ${topic}. The auditor's --read-records gives one`;
  const hasRule = rules
    .filter(showsRecordsToOwners)
    .some(({ spec }) => spec.topics.some((each) => topicMatches(each, topic)));
  if (scope === 'own' && !hasRule)
    return `${name} may read only their own records of ${topic}, and no rule in force says who owns them. Only a rule with samples counts`;
  return undefined;
}
