/** The reasons for which Quarantine acts as Reject on a topic, in the words of a rule's status. */
import { topicMatches, type RuleNotice } from '@kafka-gatekeeper/crds';
import { mayQuarantine, type RuleSet } from '@kafka-gatekeeper/rules';

export const OBSTACLE_REASONS = [
  'CompactedTopic',
  'CleanupPolicyUnknown',
  'QuarantineLogUnavailable',
] as const;

const NAMED_TOPICS = 5;

export interface Obstacle {
  readonly reason: (typeof OBSTACLE_REASONS)[number];
  /** Completes "Quarantine acts as Reject, because ...". */
  readonly cause: string;
}

export const COMPACTED: Obstacle = {
  reason: 'CompactedTopic',
  cause: "on a compacted topic a stored bad record would replace its key's last good value",
};

export function policyUnknown(failure = 'no answer'): Obstacle {
  return {
    reason: 'CleanupPolicyUnknown',
    cause: `the gateway cannot learn the cleanup policy (${failure}); its own login needs DescribeConfigs on the topic`,
  };
}

export function logUnavailable(logTopic: string, failure = 'no answer'): Obstacle {
  return {
    reason: 'QuarantineLogUnavailable',
    cause: `the gateway cannot record what it withholds (${failure}); its own login needs Create, Read and Write on ${logTopic}`,
  };
}

/** One notice for each rule that quarantines, and each reason. */
export function noticesOf(
  ruleSet: RuleSet,
  obstacles: ReadonlyMap<string, Obstacle>,
): RuleNotice[] {
  const notices: RuleNotice[] = [];
  for (const { metadata, spec } of ruleSet.rules.filter(mayQuarantine)) {
    const own = [...obstacles].filter(([topic]) =>
      spec.topics.some((pattern) => topicMatches(pattern, topic)),
    );
    for (const [reason, some] of Map.groupBy(own, ([, obstacle]) => obstacle.reason)) {
      const topics = listOf(some.map(([topic]) => topic).sort());
      const message = `Quarantine acts as Reject on ${topics}, because ${some[0]![1].cause}.`;
      notices.push({ namespace: metadata.namespace, name: metadata.name, reason, message });
    }
  }
  return notices;
}

function listOf(topics: readonly string[]): string {
  const named = topics.slice(0, NAMED_TOPICS).join(', ');
  return topics.length > NAMED_TOPICS ? `${named} and ${topics.length - NAMED_TOPICS} more` : named;
}
