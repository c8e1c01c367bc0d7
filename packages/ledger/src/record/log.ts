/** Takes in what the log reader has seen of a partition's bounds, leaders and groups. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { addElections, ageElections, endOf, type Bounds } from '../elections.ts';
import { append, keep, NONE } from '../lists.ts';
import type { Now } from '../order.ts';
import { addOutage, totalGap } from '../outages.ts';
import { FIRST_COMMIT_MS } from '../holds.ts';
import { isIgnored, isRequired } from '../policy.ts';
import { blocksIn, MOST_RANGES, withRanges } from '../produced.ts';
import type { Partition, Policy } from '../state.ts';
import { addSighting, groupNamed } from './positions.ts';

type Log = ReportOf<'log'>;

const MOST_EXPIRIES = 32;
/** Long enough for a broker's stale metadata to catch up with a topic that is new. */
const QUIET_MS = 10_000;

export function setState(partition: Partition, state: Partition['state'], now: Now): void {
  if (partition.state === state) return;
  if (partition.state === 'deleted') {
    // A broker with stale metadata had denied the topic, which is there after all.
    [partition.expiries, partition.expired] = [NONE, Math.min(partition.expired, partition.start)];
  }
  [partition.state, partition.at, partition.seen] = [state, now.at, now.clock];
}

/**
 * A topic can be made and deleted between two looks. Its name then belongs to `current`, and the
 * proxies have stopped reporting on it.
 */
export function noteUnseenDeletion(
  partition: Partition,
  current: Partition | undefined,
  now: Now,
): void {
  const isQuiet = partition.at < now.horizon && now.clock - partition.seen >= QUIET_MS;
  if (partition.state !== 'unconfirmed' || current?.state !== 'online' || !isQuiet) return;
  applyPolicy(partition, current.policy!, partition.produced[0]?.begin ?? 0, now);
  setState(partition, 'deleted', now);
}

/** A group that the policy begins to require owes the records from `end` on. */
function applyPolicy(partition: Partition, policy: Policy, end: number, now: Now): void {
  // A group that is no longer ignored is not a new one.
  const ignored = partition.policy?.ignored_groups ?? [];
  if (ignored.some((it) => !policy.ignored_groups?.includes(it))) partition.hasAllGroups = false;
  partition.policy = policy;
  partition.groups = keep(partition.groups, ({ name }) => !isIgnored(partition, name));
  for (const name of policy.groups) groupNamed(partition, name, now)!.requiredFrom ??= end;
  for (const group of partition.groups)
    if (!isRequired(partition, group.name)) group.requiredFrom = null;
}

/** False if there was no room for a group. */
export function addLog(partition: Partition, report: Log, now: Now): boolean {
  const { bounds, created } = report;
  const isFirst = partition.epoch === null;
  if (created) partition.hasAllGroups = true;
  // Members that joined before the audit began have made no look-up since.
  if (isFirst && bounds && bounds.end > 0 && !created) addOutage(partition, totalGap(-2, -1));
  const firstEnd = Math.min(bounds?.high_watermark ?? 0, partition.produced[0]?.begin ?? Infinity);
  const end = isFirst ? (created ? 0 : firstEnd) : partition.highWatermark;
  if (bounds) moveBounds(partition, bounds, created === true, now);
  const start = created ? 0 : partition.start;
  if (bounds) partition.formerStart ??= { offset: start, next: start, seen: now.clock };
  if (partition.epoch !== null) setState(partition, report.state, now);

  if (report.policy) applyPolicy(partition, report.policy, end, now);
  return !bounds || addOffsets(partition, report, now);
}

function addOffsets(partition: Partition, report: Log, now: Now): boolean {
  const committed = new Map(report.committed);
  const stamp = { proxy: -1, tick: now.at, after: now.horizon, at: now.at };
  let hadRoom = true;
  for (const [name, offset] of committed) {
    const group = groupNamed(partition, name, now);
    hadRoom &&= group !== undefined || isIgnored(partition, name);
    if (!group || group.polled === offset) continue;
    [group.polled, group.seen] = [offset, now.clock];
    addSighting(group, offset, stamp);
  }
  for (const group of partition.groups) {
    const hasVanished = report.all_groups && !committed.has(group.name) && group.polled !== null;
    // The report says nothing of the members of a group that has no offset.
    if (hasVanished) [group.polled, group.seen] = [null, now.clock];
    else group.hasMembers = !report.without_members?.includes(group.name);
  }
  partition.hasAllGroups ||= report.all_groups === true;
  return hadRoom;
}

function moveBounds(partition: Partition, bounds: Bounds, isNew: boolean, now: Now): void {
  const elected = bounds.leader_epoch !== partition.epoch;
  if (elected) addElections(partition, bounds, isNew, now);
  partition.epoch = bounds.leader_epoch;
  partition.inSync = bounds.in_sync ?? NONE;
  partition.highWatermark = Math.max(partition.highWatermark, bounds.high_watermark);
  partition.end = elected ? bounds.end : Math.max(partition.end, bounds.end);
  if (bounds.start > partition.start) {
    const kept = partition.expiries.slice(0, MOST_EXPIRIES - 1);
    partition.expiries = append(kept, { offset: bounds.start, at: now.at });
  }
  partition.start = elected ? bounds.start : Math.max(partition.start, bounds.start);
}

export function addProbe(partition: Partition, report: ReportOf<'probe'>): void {
  const { offset_begin: begin, offset_end: end, found } = report;
  partition.empty = withRanges(partition.empty, [{ begin, end }]);
  if (found && !partition.records.includes(end))
    partition.records = append(partition.records, end, MOST_RANGES);
}

/** Once a round: takes up the changes of the log that have become final. */
export function ageLog(partition: Partition, now: Now): void {
  for (const { offset, at } of partition.expiries) {
    if (at < now.horizon) partition.expired = Math.max(partition.expired, offset);
  }
  partition.expiries = keep(partition.expiries, ({ at }) => at >= now.horizon);
  const { formerStart, start } = partition;
  if (formerStart && now.clock - formerStart.seen >= FIRST_COMMIT_MS)
    partition.formerStart = { offset: formerStart.next, next: start, seen: now.clock };
  if (partition.state === 'deleted') {
    // What was acknowledged or sent after the last look at the log went with it too.
    const sent = partition.streams.filter(({ begin, end }) => begin < end);
    const end = Math.max(partition.highWatermark, endOf([...blocksIn(partition), ...sent]));
    partition.expired = partition.highWatermark = end;
    // So did the groups' offsets, which can vanish a moment before every broker denies the topic.
    for (const group of partition.groups) {
      const vanished = partition.seen - group.seen < QUIET_MS ? group.position : null;
      group.polled ??= group.advances.at(-1)?.to ?? vanished;
    }
  }
  ageElections(partition, now);
}
