/** A partition's audit, as users are shown it. */
import { sameClient } from './clients.ts';
import { isRequired } from './policy.ts';
import { intersect, size, subtract, union, type Range } from './ranges.ts';
import { redelivered, streamsOfGroup } from './redelivery.ts';
import { hasOpenDoubt, hasOpenFinding } from './settle/findings.ts';
import type { Finding, Group, Partition } from './state.ts';
import { isReceived, type JudgedRange } from './verdicts.ts';

export interface ShownRange extends JudgedRange {
  withheld?: number;
  acknowledged?: true;
}

export interface GroupView {
  group: string;
  required: boolean;
  start: number;
  committed: number | null;
  stalled: boolean;
  redelivered: number;
  withheld: number;
  clients: string[];
  served: Range[];
  ranges: ShownRange[];
}

export interface PartitionView {
  topic: string;
  topicId: string;
  partition: number;
  deleted: boolean;
  policy: string;
  owner: string;
  maxUnverifiablePercent?: number;
  produced: Range[];
  log: Range;
  faults: JudgedRange[];
  blindBelow: number;
  groups: GroupView[];
}

/** A partition shows while its topic exists, and after that while it has something to answer for. */
export function isShown(partition: Partition): boolean {
  const { state, groups } = partition;
  if (state === 'deleted') return hasOpenFinding(partition) || groups.some(hasOpenDoubt);
  return state === 'online' || state === 'offline';
}

export function viewOf(partition: Partition): PartitionView {
  const { topic, topicId, policy, outages } = partition;
  const groups = partition.groups.filter((it) => it.verdicts.length > 0 || startOf(it) !== null);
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
    faults: [...partition.faults],
    blindBelow: Math.max(
      0,
      ...outages.map(({ at, below }) => (at < 0 ? 0 : (below ?? partition.end))),
    ),
    groups: groups
      .map((it) => groupView(partition, it))
      .sort((a, b) => (a.group < b.group ? -1 : 1)),
  };
}

/** With today's owner, so that a change of the policy re-routes the alerts. */
export function findingsOf({ findings, policy }: Partition): Finding[] {
  return findings.map((finding) => ({ ...finding, policy: policy!.name, owner: policy!.owner }));
}

function startOf({ start, requiredFrom, verdicts, polled }: Group): number | null {
  const first = verdicts[0]?.begin ?? start ?? requiredFrom ?? polled;
  return first === null ? null : Math.min(first, start ?? first);
}

function groupView(partition: Partition, group: Group): GroupView {
  const streams = streamsOfGroup(partition, group);
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  const receipts = partition.receipts.filter(({ client }) =>
    holds.some((hold) => hold.earlier && sameClient(hold.client, client)),
  );
  const clients = [...holds, group.application].flatMap((it) => it?.client?.id ?? []);
  const ranges = group.verdicts.flatMap((range) => shown(partition, group, range));
  return {
    group: group.name,
    required: isRequired(partition, group.name),
    start: startOf(group)!,
    committed: group.polled ?? group.advances.at(-1)?.to ?? group.position,
    stalled: group.stalled,
    redelivered: group.redelivered + redelivered(partition, group),
    withheld: ranges.reduce((sum, { withheld = 0 }) => sum + withheld, 0),
    clients: [...new Set(clients)],
    served: union([
      ...streams,
      ...receipts.flatMap(({ received }) => received),
      ...group.verdicts.filter(isReceived),
      ...(group.application?.received ?? []),
    ]),
    ranges,
  };
}

function shown(partition: Partition, group: Group, range: JudgedRange): ShownRange[] {
  const noted = range.verdict === 'unverifiable' ? intersect([range], group.acknowledged) : [];
  const parts: ShownRange[] = [
    ...subtract([range], noted),
    ...noted.map((it) => ({ ...it, acknowledged: true as const })),
  ];
  return parts
    .sort((a, b) => a.begin - b.begin)
    .map((part) => {
      // Where counts have been joined, each part gets its share.
      const shares = partition.withheld.map(
        (it) => (it.count * size(intersect([it], [part]))) / size([it]),
      );
      const withheld = Math.round(shares.reduce((sum, share) => sum + share, 0));
      return withheld > 0 ? { ...part, withheld } : part;
    });
}
