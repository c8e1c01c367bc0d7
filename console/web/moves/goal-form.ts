/** Turns the values of the planning form into a move's goal and title. */
import type { MoveGoal } from '../../server/cluster/moves/schemas.ts';
import { RequestError } from '../api/client.ts';
import { formatNames, plural } from '../ui/format.ts';

export interface GoalForm {
  kind: MoveGoal['kind'];
  brokers: string[];
  by: 'replicas' | 'bytes';
  topics: string[];
  topic: string;
  /** The replica lists that were typed, by partition. */
  placements: Record<number, string>;
}

export function goalOf({ kind, brokers, by, topic, placements, ...form }: GoalForm): MoveGoal {
  const topics = form.topics.length > 0 ? form.topics : undefined;
  if (kind === 'balance') return { kind, by, topics };
  if (kind === 'drain') {
    if (brokers.length === 0)
      throw new RequestError(400, { error: 'Choose a broker to drain', field: 'brokers' });
    return { kind, brokers: brokers.map(Number), topics };
  }
  const partitions = Object.entries(placements).map(([partition, text], index) => {
    const ids = text.split(/[\s,]+/).filter(Boolean);
    if (ids.length === 0 || ids.some((id) => !/^\d{1,9}$/.test(id))) {
      throw new RequestError(400, {
        error: 'List broker ids, such as 1, 2, 3',
        field: `partitions.${index}`,
      });
    }
    return { topic, partition: Number(partition), to: ids.map(Number) };
  });
  if (partitions.length === 0)
    throw new RequestError(400, {
      error: 'Choose a topic, and change the replicas of a partition',
    });
  return { kind, partitions };
}

function describe(goal: MoveGoal): string {
  if (goal.kind === 'manual')
    return `Move ${plural(goal.partitions.length, 'partition')} of ${goal.partitions[0]!.topic}`;
  const topics = goal.topics && formatNames(goal.topics);
  if (goal.kind === 'balance') return `Even out the ${goal.by}${topics ? ` of ${topics}` : ''}`;
  const brokers = `broker${goal.brokers.length > 1 ? 's' : ''} ${goal.brokers.join(', ')}`;
  // The title says "Drain" only if all topics leave, because a reader may then shut the broker
  // down.
  return topics ? `Move ${topics} off ${brokers}` : `Drain ${brokers}`;
}

export const titleOf = (goal: MoveGoal): string => describe(goal).slice(0, 200);
