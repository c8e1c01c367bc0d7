/** Records that a group was sent more than once. */
import { sameClient } from './clients.ts';
import { size, union } from './ranges.ts';
import type { Group, Hold, Partition, Stream } from './state.ts';

/** The streams that can only be this group's. */
export function streamsOfGroup({ streams, holds }: Partition, { name }: Group): Stream[] {
  return streams.filter(({ owners, stray, client }) => {
    const mayOwn = (hold: Hold): boolean =>
      owners.includes(hold.id) || (stray && !hold.lookedUp && sameClient(hold.client, client));
    return holds.some(mayOwn) && !holds.some((hold) => hold.group !== name && mayOwn(hold));
  });
}

/** Offsets that the streams which are still kept have been sent more than once. */
export function redelivered(partition: Partition, group: Group): number {
  const streams = streamsOfGroup(partition, group);
  return size(streams) - size(union(streams));
}
