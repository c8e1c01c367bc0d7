/** Evens out the brokers. Every step narrows a gap, so it ends, and none crowds a rack. */
import type { PartitionInfo } from '../schemas.ts';
import type { Placement } from './placement.ts';

/** Copying data to close a smaller gap than this share of the mean is not worth it. */
const BYTES_TOLERANCE = 0.1;

export function balance(
  placement: Placement,
  partitions: readonly PartitionInfo[],
  brokers: readonly number[],
  by: 'replicas' | 'bytes',
): void {
  // Counts even out cheapest with small partitions, and bytes in the fewest steps with large ones.
  const order = partitions.toSorted(
    (a, b) => ((a.bytes ?? 0) - (b.bytes ?? 0)) * (by === 'bytes' ? -1 : 1),
  );
  const load = (id: number): number => placement.load(id)[by];
  const mean = brokers.reduce((sum, id) => sum + load(id), 0) / brokers.length;
  const tolerance = by === 'bytes' ? mean * BYTES_TOLERANCE : 0;

  const moveReplicas = (wanted: (from: number, to: number, weight: number) => boolean): boolean => {
    let moved = false;
    for (const partition of order) {
      const weight = by === 'bytes' ? (partition.bytes ?? 0) : 1;
      for (const [slot, from] of placement.replicas(partition).entries()) {
        const to = placement.bestBroker(partition, slot, brokers, by);
        if (to === undefined) continue;
        const rackGain =
          placement.replicasInRack(partition, slot, from) -
          placement.replicasInRack(partition, slot, to);
        const narrows = weight > 0 && load(from) - load(to) > Math.max(weight, tolerance);
        if (rackGain < 0 || (rackGain === 0 && !(narrows && wanted(from, to, weight)))) continue;
        placement.assign(partition, placement.replicas(partition).with(slot, to));
        moved = true;
      }
    }
    return moved;
  };

  // First straight from above the mean to below it, which spares copies by way of a third broker.
  moveReplicas((from, to, weight) => load(from) > mean && load(to) + weight <= Math.ceil(mean));
  while (moveReplicas(() => true));
  while (shiftLeaders(placement, order));
}

/** A new order of the same replicas changes the preferred leader, and copies nothing. */
function shiftLeaders(placement: Placement, partitions: readonly PartitionInfo[]): boolean {
  const leaders = (id: number): number => placement.load(id).leaders;
  let shifted = false;
  for (const partition of partitions) {
    const replicas = placement.replicas(partition);
    const fewestLeaders = replicas.reduce((best, id) => (leaders(id) < leaders(best) ? id : best));
    if (leaders(replicas[0]!) - leaders(fewestLeaders) < 2) continue;
    placement.assign(partition, [fewestLeaders, ...replicas.filter((id) => id !== fewestLeaders)]);
    shifted = true;
  }
  return shifted;
}
