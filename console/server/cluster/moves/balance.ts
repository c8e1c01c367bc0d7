/**
 * Evens out the load of the brokers. The loops end because each step either spreads a partition
 * over more racks, or narrows the gap between two brokers and keeps the spread over racks.
 */
import type { PartitionInfo } from '../schemas.ts';
import type { Placement } from './placement.ts';

/** If two brokers' bytes differ by less than this share of the mean, no data is copied for that. */
const BYTES_TOLERANCE = 0.1;

export function balance(
  placement: Placement,
  partitions: readonly PartitionInfo[],
  brokers: readonly number[],
  by: 'replicas' | 'bytes',
): void {
  // Small partitions even out replica counts most cheaply. Large ones even out bytes in fewest
  // steps.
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
        const evensLoad = rackGain === 0 && narrows && wanted(from, to, weight);
        if (rackGain <= 0 && !evensLoad) continue;
        placement.assign(partition, placement.replicas(partition).with(slot, to));
        moved = true;
      }
    }
    return moved;
  };

  // The first pass moves replicas only from brokers above the mean to brokers below it, which
  // avoids needless copies to a third broker.
  moveReplicas((from, to, weight) => load(from) > mean && load(to) + weight <= Math.ceil(mean));
  repeatWhileChanging(() => moveReplicas(() => true));
  repeatWhileChanging(() => shiftLeaders(placement, order));
}

function repeatWhileChanging(step: () => boolean): void {
  let changed = true;
  while (changed) changed = step();
}

/**
 * Evens out the preferred leaders, and returns whether any changed. The first replica is the
 * preferred leader, so reordering the replicas is enough, and no data is copied.
 */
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
