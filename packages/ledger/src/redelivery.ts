/** Counts the records that a group was sent more than once. */
import { maybeSameClient } from './clients.ts';
import { size, union } from './ranges.ts';
import type { Assignment, FetchStream, Group, Partition } from './state.ts';

/** The streams that can be this group's, and no other group's. */
export function streamsOfGroup({ streams, assignments }: Partition, group: Group): FetchStream[] {
  return streams.filter((stream) => {
    const owners = assignments.filter((assignment) => mayOwn(assignment, stream));
    return owners.length > 0 && owners.every((owner) => owner.group === group.name);
  });
}

function mayOwn({ id, hasLookup, client }: Assignment, stream: FetchStream): boolean {
  if (stream.ownerIds.includes(id)) return true;
  return stream.ownerUnknown && !hasLookup && maybeSameClient(client, stream.client);
}

/**
 * How many offsets the group was sent again, on the streams that are still kept.
 * `Group.redelivered` has the count for the streams that were removed.
 */
export function redelivered(partition: Partition, group: Group): number {
  const streams = streamsOfGroup(partition, group);
  return size(streams) - size(union(streams));
}
