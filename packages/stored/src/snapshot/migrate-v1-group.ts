/**
 * Migrates a group of version 1. Its verdicts become frozen verdicts. Each move of its offset that
 * had no verdict yet becomes a commit, which is judged like one that a version 1 proxy reports.
 */
import {
  BEFORE_AUDIT,
  droppedClientsGap,
  LONG_AGO,
  newAssignment,
  newGroup,
  type Assignment,
  type Block,
  type ClientIdentity,
  type Commit,
  type Group,
  type IntervalReader,
  type LedgerHead,
  type Moment,
  type Partition,
} from '@kafka-gatekeeper/ledger';
import { between, size, subtract, union } from '@kafka-gatekeeper/ledger/ranges';
import type * as v1 from './v1.ts';

export function clientOf({
  client: id,
  principal,
  software,
  host,
  facility,
}: v1.Source): ClientIdentity {
  return { id, principal, software, address: '', host, facility, advertised: '' };
}

export function blockOf(old: v1.Reader['pieces'][number]): Block {
  const { begin, end, count, summary, at, waited } = old;
  return { begin, end, count, summary, at, roundsWaited: waited };
}

export function intervalReaderOf({
  via,
  served,
  pieces,
  checks,
  since,
}: v1.Reader): IntervalReader {
  return {
    client: clientOf(via[0]),
    received: served,
    unchecked: pieces.map(blockOf),
    matched: union(checks.filter(({ result }) => result === 'matched')),
    differs: union(checks.filter(({ result }) => result === 'corrupt')),
    seenMs: since,
  };
}

function fetchesAs({ group, via: [own] }: v1.Reader, source: v1.Source): boolean {
  return group === null && own.client === source.client && own.principal === source.principal;
}

export function addGroup(
  partition: Partition,
  old: v1.Group,
  history: v1.History,
  head: LedgerHead,
): void {
  const fetchers = history.readers.filter((reader) =>
    old.ties.some((source) => fetchesAs(reader, source)),
  );
  const application = history.readers.find(({ group }) => group === old.name);
  const served = fetchers.flatMap((reader) => reader.served);
  const start = old.start ?? startOf(old, union(served));
  const acrossMembers = size(served) - size(union(served));
  const { behind } = old;
  const group: Group = {
    ...newGroup(old.name, { clock: old.since }),
    start,
    requiredFrom: history.policy?.groups.includes(old.name) ? (start ?? history.origin) : null,
    committedOffset: old.retired ? null : (old.polled ?? old.committed),
    // Version 1 did not keep whether a group has members. The log reader's next round corrects
    // this.
    hasMembers: true,
    application: application
      ? { ...intervalReaderOf(application), jumps: union(application.jumps) }
      : null,
    frozenVerdicts: old.verdicts.map((range) => {
      const isReceived = range.verdict === 'complete' || range.verdict === 'delivered';
      return isReceived ? { ...range, reason: 'earlier-method' } : range;
    }),
    finalOffset: old.start === null ? null : Math.min(old.committed ?? old.reached, old.reached),
    highestOffset: old.reached,
    bypassBelow: old.bypassBelow,
    redelivered: fetchers.reduce((sum, reader) => sum + reader.redelivered, acrossMembers),
    lag: behind && {
      end: behind.end,
      sinceMs: behind.since,
      position: behind.position,
      movedMs: behind.stillSince,
    },
    stalled: old.stalled,
  };
  partition.groups = [...partition.groups, group];

  // Version 1 did not keep who made each commit, so all go to the latest client that also fetched.
  const fetching = old.ties.findLast((source) =>
    fetchers.some((reader) => fetchesAs(reader, source)),
  );
  const committer = fetching ?? old.ties.at(-1);
  const member = committer && addAssignment(partition, group, committer, committer.client, head);
  addCommits(partition, group, old, member, head);
  if (!member) return;

  const others = fetchers.filter((reader) => !fetchesAs(reader, committer));
  const doubtBelow = Math.max(
    old.watchedFrom ?? history.highWatermark,
    ...fetchers.map(({ unseenBelow }) => unseenBelow),
    ...others.map((reader) => reader.served.at(-1)?.end ?? 0),
  );
  const unjudged = subtract(between(start ?? 0, doubtBelow), group.frozenVerdicts);
  if (unjudged.length === 0) return;
  // The group may have fetched offsets unwatched, or under another client id. A gap keeps those
  // offsets from being called skipped.
  const gap = droppedClientsGap(null, BEFORE_AUDIT, head.next - 1);
  partition.gaps = [...partition.gaps, { ...gap, clients: [member.client!], doubtBelow }];
}

/**
 * The start of a group for which version 1 had not fixed one: its first known offset or, if it was
 * served records up to that offset, the first of those records.
 */
function startOf(
  { first, freshTime }: v1.Group,
  served: IntervalReader['received'],
): number | null {
  if (!first) return freshTime === null ? null : (served[0]?.begin ?? null);
  const run = served.find(({ begin, end }) => begin < first.offset && first.offset <= end);
  return run?.begin ?? first.offset;
}

function momentAt(at: number): Moment {
  return { ...LONG_AGO, tick: at, at };
}

function addAssignment(
  partition: Partition,
  group: Group,
  source: v1.Source,
  memberId: string | null,
  head: LedgerHead,
): Assignment {
  const assignment = newAssignment(group, {
    id: ++partition.lastAssignmentId,
    memberId,
    connection: 0,
    client: clientOf(source),
    fromV1Proxy: true,
    began: LONG_AGO,
    lastEvent: momentAt(head.reporting.finalBefore),
  });
  partition.assignments = [...partition.assignments, assignment];
  return assignment;
}

function addCommits(
  partition: Partition,
  group: Group,
  old: v1.Group,
  member: Assignment | undefined,
  head: LedgerHead,
): void {
  const commits: Commit[] = [];
  const add = (by: Assignment | undefined, from: number, to: number, at: number): Commit => {
    const isReset = by !== undefined && old.resets.includes(to);
    const assignment = isReset ? addAssignment(partition, group, old.ties.at(-1)!, null, head) : by;
    const commit: Commit = {
      assignmentId: assignment?.id ?? null,
      from: assignment ? from : null,
      to,
      readingSince: LONG_AGO,
      ordinal: assignment ? ++assignment.commitCount : 0,
      isFirstSinceLookup: false,
      when: momentAt(at),
      earlierOmitted: true,
      committer: 'known',
      logBounds: [],
      final: null,
    };
    commits.push(commit);
    return commit;
  };

  // A passed range with no verdict was final, and awaited a comparison of hashes or a probe.
  const passed = between(old.start ?? old.reached, old.reached);
  const log = { begin: partition.start, end: partition.highWatermark };
  for (const { begin, end } of subtract(subtract(passed, old.verdicts), partition.logFaults)) {
    const commit = add(member, begin, end, head.reporting.finalBefore - 1);
    commit.final = {
      log,
      previousOffset: begin,
      maybePassed: [],
      bypassBelow: Math.max(old.bypassBelow, ...old.sightings.map(({ offset }) => offset)),
      seenMs: head.reporting.clock,
    };
  }

  let position = Math.max(old.reached, group.start ?? 0);
  let committed = old.marks.length > 0 ? position : (group.finalOffset ?? group.start);
  for (const { offset, at } of old.marks.filter((mark) => mark.offset > position)) {
    // An offset that no proxy saw committed becomes an inferred commit, which has no committer.
    const wasCommitted = old.commits.some((commit) => commit.offset === offset);
    add(wasCommitted ? member : undefined, position, offset, at);
    position = offset;
    if (wasCommitted) committed = offset;
  }
  if (member) member.position = committed;
  group.commits = commits;
}
