import { sameClient } from './clients.ts';
import type { Hold, Partition } from './state.ts';

const MOST_RESETS = 3;

/** An admin tool commits a few times at most, and has never been seen to read for the group. */
export function isTool({ groups }: Partition, { member, commits, group, client }: Hold): boolean {
  if (member !== null || commits > MOST_RESETS) return false;
  const assignee = groups.find(({ name }) => name === group)?.assignee;
  return !assignee || !sameClient(client, assignee);
}
