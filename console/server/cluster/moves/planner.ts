/** Works out which partitions to reassign to reach a goal. It changes nothing in Kafka. */
import { partitionKey } from '@kafka-gatekeeper/kafka';
import { HttpError } from '../../http/http-error.ts';
import type { PartitionInfo } from '../schemas.ts';
import { balance } from './balance.ts';
import { Placement, type PlacementBroker } from './placement.ts';
import {
  MAX_MOVED_PARTITIONS,
  type MoveGoal,
  type MovePlan,
  type MoveStep,
  type ReplicaTarget,
} from './schemas.ts';

export interface PlanningInput {
  readonly brokers: readonly PlacementBroker[];
  readonly partitions: ReadonlyMap<string, PartitionInfo>;
}

export function sameOrder(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((id, index) => id === b[index]);
}

export function totalToCopy(steps: readonly MoveStep[]): number | null {
  if (steps.some(({ bytesToCopy }) => bytesToCopy === null)) return null;
  return steps.reduce((sum, { bytesToCopy }) => sum + bytesToCopy!, 0);
}

const isMoving = ({ adding, removing }: PartitionInfo): boolean =>
  adding.length + removing.length > 0;

/** Returns one warning that names the first few partitions, or no warning if there are none. */
function warning(partitions: readonly PartitionInfo[], text: string): string[] {
  if (partitions.length === 0) return [];
  const more = partitions.length > 3 ? ` and ${partitions.length - 3} more` : '';
  return [`${text}: ${partitions.slice(0, 3).map(partitionKey).join(', ')}${more}.`];
}

export function planMove(cluster: PlanningInput, goal: MoveGoal): MovePlan {
  const all = [...cluster.partitions.values()];
  const before = new Placement(cluster.brokers, all);
  const after = new Placement(cluster.brokers, all);
  const warnings: string[] = [];
  if (goal.kind === 'manual') assignByHand(after, cluster, goal.partitions);
  else warnings.push(...applyGoal(after, cluster, goal));

  const changed = all.filter((each) => !sameOrder(each.replicas, after.replicas(each)));
  const postponed = changed.splice(MAX_MOVED_PARTITIONS);
  for (const partition of postponed) after.assign(partition, partition.replicas);
  if (postponed.length > 0)
    warnings.unshift(
      `A move takes ${MAX_MOVED_PARTITIONS} partitions at most. Plan again after this one.`,
    );
  const fewer = (count: (ids: number[]) => number): PartitionInfo[] =>
    changed.filter((each) => count(after.replicas(each)) < count(each.replicas));
  warnings.push(
    ...warning(
      fewer((ids) => after.rackCount(ids)),
      'These will be in fewer racks than now',
    ),
    ...warning(
      fewer((ids) => ids.length),
      'These will have fewer replicas than now',
    ),
  );
  const partitions = changed.map((each): MoveStep => {
    const { topic, partition, replicas: from, bytes } = each;
    const to = after.replicas(each);
    const copies = to.filter((id) => !from.includes(id)).length;
    return {
      topic,
      partition,
      from,
      to,
      bytesToCopy: copies > 0 && bytes === null ? null : copies * (bytes ?? 0),
    };
  });
  const brokers = cluster.brokers.map(({ id, rack }) => ({
    id,
    rack,
    before: before.load(id),
    after: after.load(id),
  }));
  return { partitions, bytesToCopy: totalToCopy(partitions), brokers, warnings };
}

function applyGoal(
  placement: Placement,
  cluster: PlanningInput,
  goal: Exclude<MoveGoal, { kind: 'manual' }>,
): string[] {
  const all = [...cluster.partitions.values()];
  const topics = new Set(goal.topics ?? all.map(({ topic }) => topic));
  const unknown = [...topics].find(
    (topic) => !cluster.partitions.has(partitionKey({ topic, partition: 0 })),
  );
  if (unknown !== undefined)
    throw new HttpError(400, `there is no topic ${JSON.stringify(unknown)}`, 'topics');
  const online = cluster.brokers.filter((each) => each.online).map(({ id }) => id);
  const chosen = all.filter(({ topic }) => topics.has(topic));

  if (goal.kind === 'balance') {
    const healthy = chosen.filter(({ health }) => health === 'healthy');
    const movable = healthy.filter(({ replicas }) => replicas.every((id) => online.includes(id)));
    balance(placement, movable, online, goal.by);
    return warning(
      chosen.filter(({ health }) => health !== 'healthy'),
      'Left out, because they are moving or not in sync',
    );
  }

  const absent = goal.brokers.find((id) => !cluster.brokers.some((each) => each.id === id));
  if (absent !== undefined) throw new HttpError(400, `there is no broker ${absent}`, 'brokers');
  const onDrainedBrokers = chosen.filter(({ replicas }) =>
    replicas.some((id) => goal.brokers.includes(id)),
  );
  const movable = onDrainedBrokers.filter((each) => each.leader !== null && !isMoving(each));
  drain(
    placement,
    movable,
    goal.brokers,
    online.filter((id) => !goal.brokers.includes(id)),
  );
  return [
    ...warning(
      onDrainedBrokers.filter(({ leader }) => leader === null),
      'Left behind, because they have no leader to copy from',
    ),
    ...warning(onDrainedBrokers.filter(isMoving), 'Left out, because they are already moving'),
  ];
}

function drain(
  placement: Placement,
  partitions: PartitionInfo[],
  drained: number[],
  rest: number[],
): void {
  for (const partition of partitions.toSorted((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0))) {
    for (const [slot, id] of partition.replicas.entries()) {
      if (!drained.includes(id)) continue;
      const to = placement.bestBroker(partition, slot, rest, 'replicas');
      if (to === undefined) {
        const cause = `${partitionKey(partition)} has ${partition.replicas.length} replicas, and no other running broker is left to take one`;
        throw new HttpError(
          400,
          `${cause}. Add a broker, choose other topics, or move it by hand to fewer replicas`,
          'brokers',
        );
      }
      placement.assign(partition, placement.replicas(partition).with(slot, to));
    }
  }
}

function assignByHand(
  placement: Placement,
  cluster: PlanningInput,
  targets: readonly ReplicaTarget[],
): void {
  const seen = new Set<string>();
  for (const [index, target] of targets.entries()) {
    const key = partitionKey(target);
    const obstacle = seen.has(key) ? 'it is named twice' : whyNotMovable(cluster, target);
    if (obstacle) throw new HttpError(400, `${key}: ${obstacle}`, `partitions.${index}`);
    seen.add(key);
    placement.assign(cluster.partitions.get(key)!, target.to);
  }
}

function whyNotMovable(
  { brokers, partitions }: PlanningInput,
  target: ReplicaTarget,
): string | undefined {
  const partition = partitions.get(partitionKey(target));
  if (!partition) return 'there is no such partition';
  if (isMoving(partition)) return 'it is already moving';
  if (partition.leader === null) return 'it has no leader to copy from';
  if (new Set(target.to).size < target.to.length)
    return 'a broker can hold only one of its replicas';
  for (const id of target.to) {
    const broker = brokers.find((each) => each.id === id);
    if (!broker) return `there is no broker ${id}`;
    if (!broker.online && !partition.replicas.includes(id)) return `broker ${id} is down`;
  }
  return undefined;
}
