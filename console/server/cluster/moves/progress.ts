/** Works out the progress of a move from where its replicas are now. */
import { partitionKey } from '@kafka-gatekeeper/kafka';
import type { StoredMove } from '@kafka-gatekeeper/stored/console-journal';
import type { ClusterLayout } from '../layout.ts';
import { sameOrder, totalToCopy } from './planner.ts';
import type { MoveDetail, MoveSummary, MoveStep } from './schemas.ts';

export function isMoveActive({ state }: Pick<StoredMove, 'state'>): boolean {
  return state === 'starting' || state === 'running' || state === 'cancelling';
}

export function hasArrived(step: MoveStep, layout: ClusterLayout): boolean {
  const now = layout.partitions.get(partitionKey(step));
  if (!now || !sameOrder(now.replicas, step.to)) return false;
  // Kafka removes old replicas only once the new ones are in sync, so a step that removes one is
  // done when the list matches. A step that only adds replicas matches at once, so the ISR decides.
  if (step.from.some((id) => !step.to.includes(id))) return true;
  return step.to.every((id) => step.from.includes(id) || now.inSync.includes(id));
}

function copiedSoFar(step: MoveStep, layout: ClusterLayout): number {
  const copied = step.to
    .filter((id) => !step.from.includes(id))
    .reduce((sum, id) => sum + (layout.storage.get(id)?.sizes.get(partitionKey(step)) ?? 0), 0);
  return Math.min(copied, step.bytesToCopy ?? copied);
}

/** Why nothing of a partition can be copied. New replicas fetch from the leader alone. */
function whyBlocked(step: MoveStep, layout: ClusterLayout): string | undefined {
  if (layout.partitions.get(partitionKey(step))?.leader !== null) return undefined;
  const down = step.from.filter(
    (id) => !layout.brokers.some((each) => each.id === id && each.online),
  );
  if (down.length === 0) return 'It has no leader to copy from.';
  const brokers = down.length === 1 ? `broker ${down[0]} is` : `brokers ${down.join(', ')} are`;
  return `It has no leader to copy from, because ${brokers} down.`;
}

export function progressOf(
  move: StoredMove,
  layout: ClusterLayout,
): MoveSummary & Pick<MoveDetail, 'partitions'> {
  const { restore, arrived, partitions: steps, ...facts } = move;
  const ended = new Set(arrived);
  const partitions = steps.map((step, index) => {
    const done = isMoveActive(move) ? hasArrived(step, layout) : ended.has(index);
    const partly = isMoveActive(move) ? copiedSoFar(step, layout) : 0;
    const blocked = isMoveActive(move) && !done ? whyBlocked(step, layout) : undefined;
    return { ...step, done, blocked, bytesCopied: done ? (step.bytesToCopy ?? 0) : partly };
  });
  return {
    ...facts,
    partitionCount: partitions.length,
    partitionsDone: partitions.filter(({ done }) => done).length,
    partitionsBlocked: partitions.filter(({ blocked }) => blocked).length,
    bytesToCopy: totalToCopy(steps),
    bytesCopied: partitions.reduce((sum, { bytesCopied }) => sum + bytesCopied, 0),
    throttledResources: restore.map(({ kind, name }) => `${kind} ${name}`),
    partitions,
  };
}
