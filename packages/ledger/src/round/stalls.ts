/** Notices a group that leaves a record uncommitted for longer than the policy's deadline. */
import { emptyFrom, hasKnownRecord } from '../judge/records.ts';
import type { Now } from '../order.ts';
import { isActive, isRequired } from '../policy.ts';
import type { Group, Partition } from '../state.ts';
import { raise, resolve, type PublishFinding } from './findings.ts';

/**
 * Updates whether the group is stalled. Only a required group raises a finding, since others may
 * stop at will.
 */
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
  // Consumers do not commit past a tail of transaction markers or aborted records, so a group
  // stalls only if a record is known to be unread.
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

/**
 * Updates the group's lag. The deadline starts anew when the group reaches `lag.end`, or the log is
 * truncated below that offset.
 */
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
