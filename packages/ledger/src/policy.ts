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

/** A group with no offset has not begun, or was deleted. Nothing new is asked of it, unless it is required. */
export function isActive(partition: Partition, group: Group): boolean {
  return group.polled !== null || isRequired(partition, group.name);
}

/** The patterns of the client ids that fetch for the group. Undefined if it fetches for itself. */
export function fetchersOf({ policy }: Partition, { name }: Group): string[] | undefined {
  const entries = policy?.fetched_by?.filter(({ group }) => topicMatches(group, name));
  return entries?.length ? entries.flatMap(({ clients }) => clients) : undefined;
}
