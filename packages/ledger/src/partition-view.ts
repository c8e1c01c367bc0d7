/** Turns the ledger's state of a partition into what the API shows. */
import { assignmentsOf } from './assignments.ts';
import { maybeSameClient } from './clients.ts';
import { isRequired } from './policy.ts';
import { byBegin, intersect, size, subtract, union, type Range } from './ranges.ts';
import { redelivered, streamsOfGroup } from './redelivery.ts';
import { hasOpenDoubt, hasOpenFinding } from './round/findings.ts';
import type { Group, Partition } from './state.ts';
import { isReceived, type VerdictRange } from './verdicts.ts';
import type { Finding, GroupView, JudgedRange, PartitionView } from './view/schemas.ts';

/**
 * Whether the API shows the partition: while it is audited and its topic exists, and after the
 * topic's deletion while a finding or an unverifiable range is not acknowledged.
 */
export function isShown(partition: Partition): boolean {
  const { state, groups } = partition;
  if (state === 'deleted') return hasOpenFinding(partition) || groups.some(hasOpenDoubt);
  return state === 'online' || state === 'offline';
}

export function viewOf(partition: Partition): PartitionView {
  const { topic, topicId, policy } = partition;
  const started = partition.groups.filter((group) => shownStart(group) !== null);
  const groups = started.map((group) => viewOfGroup(partition, group));
  // The gap for the time before the audit has a negative offset, and is not shown.
  const gaps = partition.gaps.filter(({ at }) => at >= 0);
  return {
    topic,
    topicId,
    partition: partition.partition,
    deleted: partition.state === 'deleted',
    policy: policy!.name,
    owner: policy!.owner,
    maxUnverifiablePercent: policy!.max_unverifiable_percent,
    produced: union(partition.produced),
    log: { begin: partition.start, end: partition.highWatermark },
    faults: [...partition.logFaults],
    blindBelow: Math.max(0, ...gaps.map(({ doubtBelow }) => doubtBelow ?? partition.end)),
    groups: groups.sort((a, b) => (a.group < b.group ? -1 : 1)),
  };
}

/** Each finding gets the policy's present owner, so that a change of owner re-routes the alerts. */
export function findingsOf({ findings, policy }: Partition): Finding[] {
  return findings.map((finding) => ({ ...finding, policy: policy!.name, owner: policy!.owner }));
}

function shownStart({ start, requiredFrom, verdicts, committedOffset }: Group): number | null {
  const first = verdicts[0]?.begin ?? start ?? requiredFrom ?? committedOffset;
  return first === null ? null : Math.min(first, start ?? first);
}

function viewOfGroup(partition: Partition, group: Group): GroupView {
  const assignments = assignmentsOf(partition, group);
  const v1Readers = partition.v1Readers.filter((reader) =>
    assignments.some(
      ({ fromV1Proxy, client }) => fromV1Proxy && maybeSameClient(client, reader.client),
    ),
  );
  const clients = [...assignments, group.application].flatMap((reader) => reader?.client?.id ?? []);
  const ranges = group.verdicts
    .flatMap((range) => splitByAcknowledgement(group, range))
    .map((range) => withWithheldCount(partition, range));
  return {
    group: group.name,
    required: isRequired(partition, group.name),
    start: shownStart(group)!,
    committed: group.committedOffset ?? group.commits.at(-1)?.to ?? group.finalOffset,
    stalled: group.stalled,
    redelivered: group.redelivered + redelivered(partition, group),
    withheld: ranges.reduce((sum, { withheld = 0 }) => sum + withheld, 0),
    clients: [...new Set(clients)],
    served: union([
      ...streamsOfGroup(partition, group),
      ...v1Readers.flatMap(({ received }) => received),
      ...group.verdicts.filter(isReceived),
      ...(group.application?.received ?? []),
    ]),
    ranges,
  };
}

function splitByAcknowledgement(group: Group, range: VerdictRange): JudgedRange[] {
  const isDoubt = range.verdict === 'unverifiable';
  const acknowledged = isDoubt ? intersect([range], group.acknowledgedDoubts) : [];
  const parts: JudgedRange[] = [
    ...subtract([range], acknowledged),
    ...acknowledged.map((part) => ({ ...part, acknowledged: true as const })),
  ];
  return parts.sort(byBegin);
}

/**
 * Adds the range's count of withheld records. Old counts are merged into wider ranges, so a range
 * that overlaps part of one gets a proportional share.
 */
function withWithheldCount(partition: Partition, range: JudgedRange): JudgedRange {
  const shareOf = (counted: Range & { count: number }): number =>
    (counted.count * size(intersect([counted], [range]))) / size([counted]);
  const withheld = Math.round(partition.withheld.reduce((sum, each) => sum + shareOf(each), 0));
  return withheld > 0 ? { ...range, withheld } : range;
}
