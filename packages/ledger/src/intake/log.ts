/** Takes in what the log reader has seen of a partition's bounds, leaders and groups. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { FIRST_COMMIT_MS } from '../assignments.ts';
import { addInferredCommit } from '../commits.ts';
import { addElections, highestEnd, updateElections, type ReportedBounds } from '../elections.ts';
import { addGap, gapForEveryone } from '../gaps.ts';
import { append, keep, NONE } from '../lists.ts';
import { AUDIT_START, BEFORE_AUDIT, type Now } from '../order.ts';
import { isIgnored, isRequired } from '../policy.ts';
import { allProduced, MAX_RANGES, withRanges } from '../produced.ts';
import type { Partition, Policy } from '../state.ts';
import { findOrAddGroup } from './group-offsets.ts';

type LogReport = ReportOf<'log'>;

const MAX_START_MOVES = 32;
/** Long enough for every broker's metadata to catch up with a topic's creation or deletion. */
const METADATA_LAG_MS = 10_000;

export function setState(partition: Partition, state: Partition['state'], now: Now): void {
  if (partition.state === state) return;
  if (partition.state === 'deleted') {
    // A broker with stale metadata had denied the topic, which exists after all.
    partition.startMoves = NONE;
    partition.expiredBelow = Math.min(partition.expiredBelow, partition.start);
  }
  partition.state = state;
  partition.stateAt = now.at;
  partition.seenMs = now.clock;
}

/**
 * Notes the deletion of a topic that lived too briefly for the log reader to see it. The partition
 * counts as deleted once its name belongs to `current` and no proxy mentions the old topic id.
 */
export function noteUnseenDeletion(
  partition: Partition,
  current: Partition | undefined,
  now: Now,
): void {
  const isQuiet =
    partition.stateAt < now.finalBefore && now.clock - partition.seenMs >= METADATA_LAG_MS;
  if (partition.state !== 'unconfirmed' || current?.state !== 'online' || !isQuiet) return;
  applyPolicy(partition, current.policy!, partition.produced[0]?.begin ?? 0, now);
  setState(partition, 'deleted', now);
}

/**
 * Sets the partition's policy. A newly required group is expected to read from `requiredFrom` on.
 */
function applyPolicy(partition: Partition, policy: Policy, requiredFrom: number, now: Now): void {
  // A group that is no longer ignored will appear for the first time, and must not pass for new.
  const ignoredBefore = partition.policy?.ignored_groups ?? [];
  if (ignoredBefore.some((pattern) => !policy.ignored_groups?.includes(pattern)))
    partition.hasAllGroups = false;
  partition.policy = policy;
  partition.groups = keep(partition.groups, ({ name }) => !isIgnored(partition, name));
  for (const name of policy.groups)
    findOrAddGroup(partition, name, now)!.requiredFrom ??= requiredFrom;
  for (const group of partition.groups)
    if (!isRequired(partition, group.name)) group.requiredFrom = null;
}

/** Returns false if a group was left out because the partition has too many. */
export function addLog(partition: Partition, report: LogReport, now: Now): boolean {
  const { bounds, created } = report;
  const isFirstLook = partition.epoch === null;
  if (created) partition.hasAllGroups = true;
  // Members that joined before the audit began have looked up and fetched unwatched.
  if (isFirstLook && bounds && bounds.end > 0 && !created)
    addGap(partition, gapForEveryone(BEFORE_AUDIT, AUDIT_START));
  const requiredFrom = isFirstLook
    ? firstAuditedOffset(partition, report)
    : partition.highWatermark;
  if (bounds) {
    moveBounds(partition, bounds, created === true, now);
    const start = created ? 0 : partition.start;
    partition.formerStart ??= { offset: start, next: start, seenMs: now.clock };
  }
  if (partition.epoch !== null) setState(partition, report.state, now);

  if (report.policy) applyPolicy(partition, report.policy, requiredFrom, now);
  return !bounds || addCommittedOffsets(partition, report, now);
}

function firstAuditedOffset({ produced }: Partition, { bounds, created }: LogReport): number {
  if (created) return 0;
  return Math.min(bounds?.high_watermark ?? 0, produced[0]?.begin ?? Infinity);
}

function addCommittedOffsets(partition: Partition, report: LogReport, now: Now): boolean {
  const committed = new Map(report.committed);
  const when = { proxy: -1, tick: now.at, after: now.finalBefore, at: now.at };
  let hadRoom = true;
  for (const [name, offset] of committed) {
    const group = findOrAddGroup(partition, name, now);
    hadRoom &&= group !== undefined || isIgnored(partition, name);
    if (!group || group.committedOffset === offset) continue;
    group.committedOffset = offset;
    group.seenMs = now.clock;
    addInferredCommit(group, offset, when);
  }
  for (const group of partition.groups) {
    const lostItsOffset =
      report.all_groups && !committed.has(group.name) && group.committedOffset !== null;
    if (lostItsOffset) {
      // The report says nothing about the members of a group that has no offset.
      group.committedOffset = null;
      group.seenMs = now.clock;
    } else {
      group.hasMembers = !report.without_members?.includes(group.name);
    }
  }
  partition.hasAllGroups ||= report.all_groups === true;
  return hadRoom;
}

/**
 * Takes on the reported bounds. They only rise under one leader, but a new leader's may be lower.
 */
function moveBounds(
  partition: Partition,
  bounds: ReportedBounds,
  isNewTopic: boolean,
  now: Now,
): void {
  const hasNewLeader = bounds.leader_epoch !== partition.epoch;
  if (hasNewLeader) addElections(partition, bounds, isNewTopic, now);
  partition.epoch = bounds.leader_epoch;
  partition.inSync = bounds.in_sync ?? NONE;
  partition.highWatermark = Math.max(partition.highWatermark, bounds.high_watermark);
  partition.end = hasNewLeader ? bounds.end : Math.max(partition.end, bounds.end);
  if (bounds.start > partition.start) {
    const kept = partition.startMoves.slice(0, MAX_START_MOVES - 1);
    partition.startMoves = append(kept, { offset: bounds.start, at: now.at });
  }
  partition.start = hasNewLeader ? bounds.start : Math.max(partition.start, bounds.start);
}

export function addProbe(partition: Partition, report: ReportOf<'probe'>): void {
  const { offset_begin: begin, offset_end: end, found } = report;
  partition.emptyRanges = withRanges(partition.emptyRanges, [{ begin, end }]);
  if (found && !partition.knownRecords.includes(end))
    partition.knownRecords = append(partition.knownRecords, end, MAX_RANGES);
}

/**
 * Applies moves of the log start offset, a topic's deletion and leader elections, once every proxy
 * has reported all that came before them.
 */
export function updateLog(partition: Partition, now: Now): void {
  for (const { offset, at } of partition.startMoves) {
    if (at < now.finalBefore) partition.expiredBelow = Math.max(partition.expiredBelow, offset);
  }
  partition.startMoves = keep(partition.startMoves, ({ at }) => at >= now.finalBefore);
  const { formerStart, start } = partition;
  if (formerStart && now.clock - formerStart.seenMs >= FIRST_COMMIT_MS)
    partition.formerStart = { offset: formerStart.next, next: start, seenMs: now.clock };
  if (partition.state === 'deleted') expireDeletedLog(partition);
  updateElections(partition, now);
}

function expireDeletedLog(partition: Partition): void {
  // The deletion also took the records produced or fetched since the log reader's last look.
  const fetched = partition.streams.filter(({ begin, end }) => begin < end);
  const reportedEnd = highestEnd([...allProduced(partition), ...fetched]);
  partition.highWatermark = Math.max(partition.highWatermark, reportedEnd);
  partition.expiredBelow = partition.highWatermark;
  // Kafka deletes the groups' offsets with the topic, and they can vanish just before the topic
  // does. Such a group gets its last offset back, so that it does not look like a deleted group.
  for (const group of partition.groups) {
    const vanishedWithTopic = partition.seenMs - group.seenMs < METADATA_LAG_MS;
    group.committedOffset ??=
      group.commits.at(-1)?.to ?? (vanishedWithTopic ? group.finalOffset : null);
  }
}
