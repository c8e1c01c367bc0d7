/**
 * Finds the topics that a rule's patterns select. This module has a package export of its own, so
 * that a command without rules does not load the resources' schemas.
 */
import { topicMatches } from '@kafka-gatekeeper/crds';
import type { KafkaClient } from '../client.ts';

/**
 * The patterns that have no wildcard, and so name one topic each. The cluster is not asked whether
 * those topics exist.
 */
export function namedTopics(patterns: readonly string[]): string[] {
  return [...new Set(patterns.filter((pattern) => !pattern.endsWith('*')))];
}

/**
 * The topics that the patterns select. A wildcard never selects Kafka's internal topics, or those
 * under `topicPrefix`.
 */
export async function topicsMatching(
  kafka: KafkaClient,
  patterns: readonly string[],
  topicPrefix: string,
): Promise<string[]> {
  const topics = new Set(namedTopics(patterns));
  const prefixes = [...new Set(patterns.filter((pattern) => pattern.endsWith('*')))];
  if (prefixes.length === 0) return [...topics];
  for (const { name, isInternal } of (await kafka.metadata()).topics) {
    if (!name || isInternal || name.startsWith(`${topicPrefix}.`)) continue;
    if (prefixes.some((pattern) => topicMatches(pattern, name))) topics.add(name);
  }
  return [...topics];
}
