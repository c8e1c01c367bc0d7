import { emptyFrom, knownRecordIn } from '../judge/group.ts';
import type { Now } from '../order.ts';
import { isActive, isRequired } from '../policy.ts';
import type { Group, Partition } from '../state.ts';
import { raise, resolve, type Publish } from './findings.ts';

/** The first offset that the group may still be owed. */
function nextOwed(partition: Partition, group: Group): number {
  const committed = Math.max(group.reached, ...group.advances.map(({ to }) => to));
  const position = Math.max(committed, group.start ?? group.requiredFrom ?? 0, partition.start);
  return emptyFrom(partition, position)[0]?.end ?? position;
}

/** Any group can be stalled, but only a required one makes a finding: others may stop at will. */
export function watchDeadline(
  partition: Partition,
  group: Group,
  now: Now,
  publish: Publish,
): void {
  const owes = partition.state === 'online' && isActive(partition, group);
  const position = owes ? nextOwed(partition, group) : Infinity;
  const end = partition.highWatermark;

  if (position >= end) group.behind = null;
  else if (group.behind === null || position >= group.behind.end || group.behind.end > end) {
    group.behind = { end, seen: now.clock, position, moved: now.clock };
  } else if (position !== group.behind.position) {
    [group.behind.position, group.behind.moved] = [position, now.clock];
  }

  const isOverdue =
    group.behind !== null && now.clock - group.behind.seen > partition.policy!.deadline_ms;
  // A tail of markers or aborted records is never committed past, and must not look like a stall.
  group.stalled =
    isOverdue && (group.stalled || knownRecordIn(partition, { begin: position, end }));

  const finding = partition.findings.find(
    (it) => it.group === group.name && it.verdict === 'stalled',
  );
  if (!group.stalled || !isRequired(partition, group.name)) {
    if (finding) resolve(partition, finding, now, publish);
  } else if (finding) {
    [finding.begin, finding.end] = [position, end];
  } else {
    raise(
      partition,
      group,
      { begin: position, end, verdict: 'stalled', reason: 'deadline' },
      now,
      publish,
    );
  }
}
