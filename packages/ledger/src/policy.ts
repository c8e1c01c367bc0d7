/** What the partition's policy says of a group. */
import { topicMatches } from '@kafka-gatekeeper/crds';
import type { Group, Partition } from './state.ts';

export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => topicMatches(pattern, name));
}

export function isRequired({ policy }: Pick<Partition, 'policy'>, name: string): boolean {
  return policy?.groups.includes(name) ?? false;
}

export function isIgnored(partition: Pick<Partition, 'policy'>, name: string): boolean {
  return matchesAny(partition.policy?.ignored_groups ?? [], name) && !isRequired(partition, name);
}

/**
 * Whether the group is expected to read new records. A group with no committed offset has not begun
 * or was deleted, so it is active only if the policy requires it.
 */
export function isActive(partition: Partition, group: Group): boolean {
  return group.committedOffset !== null || isRequired(partition, group.name);
}

/** The client id patterns in the group's `fetchedBy`. Undefined if the group fetches for itself. */
export function fetchersOf({ policy }: Partition, { name }: Group): string[] | undefined {
  const entries = policy?.fetched_by?.filter(({ group }) => topicMatches(group, name));
  return entries?.length ? entries.flatMap(({ clients }) => clients) : undefined;
}
