/** Telling apart the committers that are not members. */
import { sameClient } from './clients.ts';
import { before } from './order.ts';
import type { Advance, Group, Hold, Partition } from './state.ts';

const MOST_RESETS = 3;
/** How long a reader may take to show, by a commit, that it reads for a group. */
export const FIRST_COMMIT_MS = 600_000;

export function groupOf({ groups }: Partition, hold: Hold): Group | undefined {
  return groups.find(({ name }) => name === hold.group);
}

/** An admin tool commits a few times at most, and has never been seen to read for the group. */
export function isTool(partition: Partition, hold: Hold): boolean {
  if (hold.member !== null || hold.commits > MOST_RESETS) return false;
  const assignee = groupOf(partition, hold)?.assignee;
  return !assignee || !sameClient(hold.client, assignee);
}

/** A group that has had members does not assign itself partitions, so a tool has no stream there. */
export function isReset(partition: Partition, hold: Hold): boolean {
  return isTool(partition, hold) && groupOf(partition, hold)?.joined === true;
}

/** Whether another connection of the same client id has spoken for the group, with no member, before. */
export function hasPredecessor(partition: Partition, hold: Hold): boolean {
  if (hold.member !== null) return false;
  const holds = partition.holds.filter(
    (it) => it !== hold && it.group === hold.group && it.member === null,
  );
  const earlier = [
    ...holds.filter(({ since }) => !before(hold.since, since)),
    ...(groupOf(partition, hold)?.lookups ?? []).filter(({ stamp }) => !before(hold.since, stamp)),
  ];
  return earlier.some(({ client }) => client !== null && sameClient(hold.client, client));
}

export function holdOf({ holds }: Partition, advance: Advance): Hold | undefined {
  return holds.find(({ id }) => id === advance.hold);
}
