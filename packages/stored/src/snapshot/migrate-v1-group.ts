/**
 * A group of version 1. Its verdicts are settled. Each move that had no verdict yet becomes an
 * advance, to be judged like one that a proxy of version 1 reports.
 */
import {
  LONG_AGO,
  newGroup,
  type Block,
  type Advance,
  type Client,
  type Group,
  type Hold,
  type LedgerHead,
  type Partition,
  type Receipt,
  type Stamp,
} from '@kafka-gatekeeper/ledger';
import { between, size, subtract, union } from '@kafka-gatekeeper/ledger/ranges';
import type * as v1 from './v1.ts';

export function clientOf({ client: id, principal, software, host, facility }: v1.Source): Client {
  return { id, principal, software, address: '', host, facility, advertised: '' };
}

export function blockOf(old: v1.Reader['pieces'][number]): Block {
  const { begin, end, count, summary, at, waited } = old;
  return { begin, end, count, summary, at, waited };
}

export function receiptOf({ via, served, pieces, checks, since }: v1.Reader): Receipt {
  return {
    client: clientOf(via[0]),
    received: served,
    unchecked: pieces.map(blockOf),
    matched: union(checks.filter(({ result }) => result === 'matched')),
    differs: union(checks.filter(({ result }) => result === 'corrupt')),
    seen: since,
  };
}

function fetchesAs({ group, via: [own] }: v1.Reader, tie: v1.Source): boolean {
  return group === null && own.client === tie.client && own.principal === tie.principal;
}

export function addGroup(
  partition: Partition,
  old: v1.Group,
  history: v1.History,
  head: LedgerHead,
): void {
  const fetchers = history.readers.filter((it) => old.ties.some((tie) => fetchesAs(it, tie)));
  const application = history.readers.find(({ group }) => group === old.name);
  const served = fetchers.flatMap((reader) => reader.served);
  const start = old.start ?? startOf(old, union(served));
  const acrossMembers = size(served) - size(union(served));
  const { behind } = old;
  const group: Group = {
    ...newGroup(old.name, { clock: old.since }),
    start,
    requiredFrom: history.policy?.groups.includes(old.name) ? (start ?? history.origin) : null,
    polled: old.retired ? null : (old.polled ?? old.committed),
    // The log reader corrects this at its next look.
    hasMembers: true,
    application: application
      ? { ...receiptOf(application), jumps: union(application.jumps) }
      : null,
    settled: old.verdicts.map((range) => {
      const isReceived = range.verdict === 'complete' || range.verdict === 'delivered';
      return isReceived ? { ...range, reason: 'earlier-method' } : range;
    }),
    position: old.start === null ? null : Math.min(old.committed ?? old.reached, old.reached),
    reached: old.reached,
    bypassBelow: old.bypassBelow,
    redelivered: fetchers.reduce((sum, reader) => sum + reader.redelivered, acrossMembers),
    behind: behind && {
      end: behind.end,
      seen: behind.since,
      position: behind.position,
      moved: behind.stillSince,
    },
    stalled: old.stalled,
  };
  partition.groups = [...partition.groups, group];

  // Version 1 did not keep who made each commit. The latest client that fetches stands for all.
  const fetching = old.ties.findLast((tie) => fetchers.some((it) => fetchesAs(it, tie)));
  const tie = fetching ?? old.ties.at(-1);
  const member = tie && addHold(partition, old, tie, tie.client, head);
  addAdvances(partition, group, old, member, head);
  if (!member) return;

  const others = fetchers.filter((reader) => !fetchesAs(reader, tie));
  const below = Math.max(
    old.watchedFrom ?? history.highWatermark,
    ...fetchers.map(({ unseenBelow }) => unseenBelow),
    ...others.map((reader) => reader.served.at(-1)?.end ?? 0),
  );
  const unjudged = subtract(between(start ?? 0, below), group.settled);
  if (unjudged.length === 0) return;
  // What it may have got unwatched, or under another client id, must not be called skipped.
  const gap = { proxy: null, after: -2, at: head.next - 1, advertised: null };
  partition.outages = [...partition.outages, { ...gap, clients: [member.client!], below }];
}

/** A start that was not fixed yet: the group's first position, or where it had read from up to that. */
function startOf({ first, freshTime }: v1.Group, served: Receipt['received']): number | null {
  if (!first) return freshTime === null ? null : (served[0]?.begin ?? null);
  const run = served.find(({ begin, end }) => begin < first.offset && first.offset <= end);
  return run?.begin ?? first.offset;
}

function stampAt(at: number): Stamp {
  return { ...LONG_AGO, tick: at, at };
}

function addHold(
  partition: Partition,
  old: v1.Group,
  tie: v1.Source,
  member: string | null,
  head: LedgerHead,
): Hold {
  const hold: Hold = {
    id: ++partition.lastHoldId,
    group: old.name,
    member,
    connection: 0,
    client: clientOf(tie),
    earlier: true,
    lookedUp: false,
    lookups: [],
    lastLookup: null,
    perhapsIdle: false,
    began: LONG_AGO,
    since: LONG_AGO,
    last: stampAt(head.coverage.horizon),
    ended: null,
    hasLeft: false,
    arrival: null,
    passed: [],
    position: null,
    commits: 0,
    hasMoved: false,
    finalCommits: 0,
    seen: old.since,
  };
  partition.holds = [...partition.holds, hold];
  return hold;
}

function addAdvances(
  partition: Partition,
  group: Group,
  old: v1.Group,
  member: Hold | undefined,
  head: LedgerHead,
): void {
  const advances: Advance[] = [];
  const add = (by: Hold | undefined, from: number, to: number, at: number): Advance => {
    const isReset = by !== undefined && old.resets.includes(to);
    const hold = isReset ? addHold(partition, old, old.ties.at(-1)!, null, head) : by;
    const commit = stampAt(at);
    const advance: Advance = {
      hold: hold?.id ?? null,
      from: hold ? from : null,
      to,
      since: LONG_AGO,
      number: hold ? ++hold.commits : 0,
      isFirst: false,
      commit,
      thinned: true,
      committer: 'known',
      logs: [],
      final: null,
    };
    advances.push(advance);
    return advance;
  };

  // These were final, and waited for a comparison of hashes or for a look at the log.
  const passed = between(old.start ?? old.reached, old.reached);
  const log = { begin: partition.start, end: partition.highWatermark };
  for (const { begin, end } of subtract(subtract(passed, old.verdicts), partition.faults)) {
    const advance = add(member, begin, end, head.coverage.horizon - 1);
    advance.final = {
      log,
      previous: begin,
      perhapsPassed: [],
      bypassBelow: Math.max(old.bypassBelow, ...old.sightings.map(({ offset }) => offset)),
      seen: head.coverage.clock,
    };
  }

  let position = Math.max(old.reached, group.start ?? 0);
  let committed = old.marks.length > 0 ? position : (group.position ?? group.start);
  for (const { offset, at } of old.marks.filter((mark) => mark.offset > position)) {
    // A position that was only seen may have been committed around the gateway.
    const wasCommitted = old.commits.some((commit) => commit.offset === offset);
    add(wasCommitted ? member : undefined, position, offset, at);
    position = offset;
    if (wasCommitted) committed = offset;
  }
  if (member) member.position = committed;
  group.advances = advances;
}
