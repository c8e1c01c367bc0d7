import { sameVerdict } from '../ledger/findings.ts';
import { readersOf } from '../ledger/identity.ts';
import { startOf } from '../ledger/positions.ts';
import { intersect, paint, size, subtract, union, type Span } from '../ledger/spans.ts';
import { isRequired } from '../ledger/stalls.ts';
import type { Group, History } from '../ledger/state.ts';
import type { Finding, GroupView, JudgedRange, PartitionView } from './schemas.ts';

/** A history shows while its topic exists, and after that while it has an open finding. */
export function isShown({ state, findings }: History): boolean {
  if (state === 'deleted') return findings.some((finding) => finding.state === 'open');
  return state === 'online' || state === 'offline';
}

export function viewOf(history: History, clock: number): PartitionView {
  const { topic, topicId, partition, policy } = history;
  return {
    topic,
    topicId,
    partition,
    deleted: history.state === 'deleted',
    policy: policy!.name,
    owner: policy!.owner,
    maxUnverifiablePercent: policy!.max_unverifiable_percent,
    produced: union(history.produced),
    log: { begin: history.start, end: history.highWatermark },
    faults: [...history.faults],
    blindBelow: history.blindBelow,
    groups: history.groups
      .flatMap((group) => groupView(history, group, clock) ?? [])
      .sort((a, b) => (a.group < b.group ? -1 : 1)),
  };
}

/** With today's owner, so that a change of the policy re-routes the alerts. */
export function findingsOf({ findings, policy }: History): Finding[] {
  return findings.map((each) => ({
    ...publicFinding(each),
    policy: policy!.name,
    owner: policy!.owner,
  }));
}

export function publicFinding(stored: Finding & { at?: number }): Finding {
  const { at: _, ...finding } = stored;
  return finding;
}

function groupView(history: History, group: Group, clock: number): GroupView | undefined {
  const required = isRequired(history, group);
  const start = startOf(history, group, clock) ?? (required ? history.origin : undefined);
  if (start === undefined) return undefined;
  const readers = readersOf(history, group);
  const fetchers = readers.filter((reader) => reader.group === null);
  const fetched = fetchers.flatMap(({ served }) => served);
  const acrossMembers = size(fetched) - size(union(fetched));
  return {
    group: group.name,
    required,
    start,
    committed: group.committed,
    stalled: group.stalled,
    redelivered: fetchers.reduce((sum, reader) => sum + reader.redelivered, acrossMembers),
    withheld: readers.reduce((sum, reader) => sum + reader.withheld, 0),
    clients: [...new Set(readers.flatMap(({ via }) => via.map(({ client }) => client)))],
    served:
      readers.length === 1
        ? (readers[0]!.served as Span[])
        : union(readers.flatMap(({ served }) => served)),
    ranges: rangesOf(history, group, start),
  };
}

/** No evidence can come for a group that had no position when its topic was deleted. */
function undecided(history: History, group: Group): Pick<JudgedRange, 'verdict' | 'reason'> {
  const hopeless = history.state === 'deleted' && group.start === null && group.marks.length === 0;
  return hopeless ? { verdict: 'unverifiable', reason: 'log-gone' } : { verdict: 'pending' };
}

function rangesOf(history: History, group: Group, start: number): JudgedRange[] {
  const end = group.retired ? group.reached : history.highWatermark;
  let ranges = group.verdicts as JudgedRange[];
  for (const open of subtract(start < end ? [{ begin: start, end }] : [], ranges)) {
    ranges = paint(ranges, { ...open, ...undecided(history, group) }, sameVerdict);
    // Nothing is owed in a tail of markers, so no commit will ever cross it.
    const [idle] = intersect([open], history.hollow);
    if (idle?.begin === open.begin && open.begin >= group.reached && group.start !== null) {
      ranges = paint(ranges, { ...idle, verdict: 'complete' }, sameVerdict);
    }
  }
  const good = ranges.filter(({ verdict }) => verdict === 'complete' || verdict === 'delivered');
  for (const span of intersect(history.unproven, good)) {
    ranges = paint(
      ranges,
      { ...span, verdict: 'unverifiable', reason: 'leader-change' },
      sameVerdict,
    );
  }
  for (const fault of intersect(history.faults, [{ begin: start, end: Infinity }])) {
    ranges = paint(ranges, fault, sameVerdict);
  }
  return ranges;
}
