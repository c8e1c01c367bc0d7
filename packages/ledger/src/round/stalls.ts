/** Notices a group that leaves a record uncommitted for longer than the policy's deadline. */
import { emptyFrom, hasKnownRecord } from '../judge/records.ts';
import type { Now } from '../order.ts';
import { isActive, isRequired } from '../policy.ts';
import type { Group, Partition } from '../state.ts';
import { raise, resolve, type PublishFinding } from './findings.ts';

/** Any group can be stalled, but only a required one raises a finding. Others may stop at will. */
export function watchDeadline(
  partition: Partition,
  group: Group,
  now: Now,
  publish: PublishFinding,
): void {
  const shouldRead = partition.state === 'online' && isActive(partition, group);
  const position = shouldRead ? firstUnread(partition, group) : Infinity;
  const unread = { begin: position, end: partition.highWatermark };
  updateLag(group, position, unread.end, now);

  const isOverdue =
    group.lag !== null && now.clock - group.lag.sinceMs > partition.policy!.deadline_ms;
  // Consumers do not commit past a tail of markers or aborted records, so a stall needs a record.
  group.stalled = isOverdue && (group.stalled || hasKnownRecord(partition, unread));

  const finding = partition.findings.find(
    (candidate) => candidate.group === group.name && candidate.verdict === 'stalled',
  );
  if (!group.stalled || !isRequired(partition, group.name)) {
    if (finding) resolve(partition, finding, now, publish);
  } else if (finding) {
    finding.begin = unread.begin;
    finding.end = unread.end;
  } else {
    raise(partition, group, { ...unread, verdict: 'stalled', reason: 'deadline' }, now, publish);
  }
}

/** The first offset that the group has not committed past, and that may hold a record for it. */
function firstUnread(partition: Partition, group: Group): number {
  const committed = Math.max(group.highestOffset, ...group.commits.map(({ to }) => to));
  const position = Math.max(committed, group.start ?? group.requiredFrom ?? 0, partition.start);
  return emptyFrom(partition, position)[0]?.end ?? position;
}

/** The deadline starts anew when the group passes the end that it was behind, or that end is gone. */
function updateLag(group: Group, position: number, end: number, { clock }: Now): void {
  const { lag } = group;
  if (position >= end) {
    group.lag = null;
  } else if (lag === null || position >= lag.end || lag.end > end) {
    group.lag = { end, sinceMs: clock, position, movedMs: clock };
  } else if (position !== lag.position) {
    lag.position = position;
    lag.movedMs = clock;
  }
}
