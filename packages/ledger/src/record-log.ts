/** Takes in what the log reader has seen of a partition's bounds, leaders and groups. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { addElections, ageElections, endOf, type Bounds } from './elections.ts';
import { append, keep, NONE } from './lists.ts';
import type { Now } from './order.ts';
import { addOutage, totalGap } from './outages.ts';
import { isIgnored, isRequired } from './policy.ts';
import { blocksIn, MOST_RANGES, withRanges } from './produced.ts';
import { addSighting, groupNamed } from './record-positions.ts';
import type { Partition } from './state.ts';

type Log = ReportOf<'log'>;

const MOST_EXPIRIES = 32;

export function setState(partition: Partition, state: Partition['state'], now: Now): void {
  if (partition.state === state) return;
  if (partition.state === 'deleted') {
    // A broker with stale metadata had denied the topic, which is there after all.
    [partition.expiries, partition.expired] = [NONE, Math.min(partition.expired, partition.start)];
  }
  [partition.state, partition.at, partition.seen] = [state, now.at, now.clock];
}

/** False if there was no room for a group. */
export function addLog(partition: Partition, report: Log, now: Now): boolean {
  const { bounds, created } = report;
  const isFirst = partition.epoch === null;
  // Members that joined before the audit began have made no look-up since.
  if (isFirst && bounds && bounds.end > 0 && !created) addOutage(partition, totalGap(-2, -1));
  const firstEnd = Math.min(bounds?.high_watermark ?? 0, partition.produced[0]?.begin ?? Infinity);
  const end = isFirst ? (created ? 0 : firstEnd) : partition.highWatermark;
  if (bounds) moveBounds(partition, bounds, now);
  if (partition.epoch !== null) setState(partition, report.state, now);

  if (report.policy) {
    partition.policy = report.policy;
    partition.groups = keep(partition.groups, ({ name }) => !isIgnored(partition, name));
    for (const name of report.policy.groups) groupNamed(partition, name, now)!.requiredFrom ??= end;
    for (const group of partition.groups)
      if (!isRequired(partition, group.name)) group.requiredFrom = null;
  }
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
    if (report.all_groups && !committed.has(group.name)) group.polled = null;
    group.hasMembers = !report.without_members?.includes(group.name);
  }
  return hadRoom;
}

function moveBounds(partition: Partition, bounds: Bounds, now: Now): void {
  const elected = bounds.leader_epoch !== partition.epoch;
  if (elected) addElections(partition, bounds, now);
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
  if (partition.state === 'deleted') {
    // What was acknowledged or sent after the last look at the log went with it too.
    const sent = partition.streams.filter(({ begin, end }) => begin < end);
    const end = Math.max(partition.highWatermark, endOf([...blocksIn(partition), ...sent]));
    partition.expired = partition.highWatermark = end;
    // So did an offset that a group first committed after that look.
    for (const group of partition.groups) group.polled ??= group.advances.at(-1)?.to ?? null;
  }
  ageElections(partition, now);
}
