/** Takes in look-ups, commits and leaves, as holds and their advances. */
import type { PositionFact } from '@kafka-gatekeeper/audit';
import { newGroup } from '../create.ts';
import { append, keep, NONE } from '../lists.ts';
import { before, LONG_AGO, type Now, type Stamp } from '../order.ts';
import { isIgnored, isRequired } from '../policy.ts';
import { between, covers, union } from '../ranges.ts';
import type { Advance, Client, Group, Hold, Lookup, Partition, Transaction } from '../state.ts';

export const MOST_GROUPS = 1000;
const MOST_LOOKUPS = 4;
const MOST_OWN_LOOKUPS = 16;
const MOST_TRANSACTIONS = 256;
/** Past this many that are not final, as in a backlog, a member's advances are joined. */
const MOST_ADVANCES = 24;
/** A member of a classic group is named after its client id. */
const CLASSIC_MEMBER_ID = /^(.*)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/s;

export interface Position extends Omit<PositionFact, 'client' | 'tick'> {
  readonly client: Client;
  readonly stamp: Stamp;
  /** From a proxy of version 1. */
  readonly earlier?: true;
}

/** Undefined for a group that the policy leaves out, or that there is no room for. */
export function groupNamed(partition: Partition, name: string, now: Now): Group | undefined {
  const known = partition.groups.find((group) => group.name === name);
  if (known || isIgnored(partition, name)) return known;
  if (partition.groups.length >= MOST_GROUPS && !isRequired(partition, name)) return undefined;
  const newFrom = partition.hasAllGroups ? (partition.formerStart?.offset ?? 0) : null;
  partition.groups = append(partition.groups, { ...newGroup(name, now), newFrom });
  return partition.groups.at(-1);
}

/** False if there was no room for its group. */
export function addPosition(partition: Partition, position: Position, now: Now): boolean {
  const { event, offset, stamp, client, connection } = position;
  const thinned = position.thinned === true || position.earlier === true;
  const group = groupNamed(partition, position.group, now);
  if (!group) return isIgnored(partition, position.group);
  const lookup = {
    client,
    connection,
    offset,
    stamp,
    thinned: position.thinned === true,
    until: null,
    seen: now.clock,
  };
  let hold = holdOf(partition, group, position);
  if (event === 'leave') {
    if (hold && !before(stamp, hold.last)) [hold.ended, hold.hasLeft] = [stamp, true];
    return true;
  }
  if (event === 'transaction') {
    if (position.member !== undefined) hold ??= addHold(partition, group, position);
    if (hold) noteEvent(partition, hold, position, now);
    const transaction = { hold: hold?.id ?? null, offset, stamp, thinned };
    noteRewind(partition, group, transaction);
    group.transactions = append(group.transactions, transaction, MOST_TRANSACTIONS);
    return true;
  }
  if (!hold && event === 'lookup' && position.member === undefined) {
    // Version 1 takes all clients with one id for one, and a higher offset may be the later.
    const isAhead = (it: Lookup): boolean =>
      isOwn(it, position) && it.offset > offset && !before(it.stamp, stamp);
    if (position.earlier && group.lookups.some(isAhead)) return true;
    const others = keep(group.lookups, (it) => !isOwn(it, position));
    lookup.thinned ||= others.length < group.lookups.length;
    group.lookups = append(others, lookup, MOST_LOOKUPS);
    return true;
  }

  hold ??= addHold(partition, group, position);
  // Whoever took the partition over may have moved the offset.
  if (hold.ended !== null && event === 'commit' && !before(stamp, hold.ended)) {
    Object.assign(hold, { position: null, hasMoved: false });
    if (hold.member === null) Object.assign(hold, { since: stamp, lookedUp: false });
  }
  noteEvent(partition, hold, position, now);
  group.seen = now.clock;
  if (event === 'lookup') addLookup(partition, group, hold, lookup);
  else if (offset !== hold.position) {
    addAdvance(group, hold, {
      from: hold.position,
      to: offset,
      since: hold.since,
      commit: stamp,
      isFirst: !hold.hasMoved,
      thinned,
      committer: 'known',
    });
    hold.position = offset;
  } else addStandstill(group, hold, offset, stamp);
  return true;
}

/** After an abort a client looks its offset up. With no look-up, the higher one may have been committed. */
function noteRewind({ holds }: Partition, group: Group, { hold, offset }: Transaction): void {
  const last = group.transactions.findLast((it) => it.hold === hold);
  if (!last || last.offset <= offset) return;
  const senders = holds.filter((it) => it.group === group.name && (hold ?? it.id) === it.id);
  if (!senders.some(({ lastLookup }) => before(last.stamp, lastLookup)))
    addPerhapsPassed(group, offset, last.offset);
}

/** A member can go back for what its group has missed, and end up where it began. */
function addStandstill(group: Group, hold: Hold, offset: number, commit: Stamp): void {
  const hasMissed = group.verdicts.some((it) => it.verdict === 'skipped' && it.begin < offset);
  if (!hasMissed || !hold.member || group.advances.some((it) => it.hold === hold.id)) return;
  group.advances = append(group.advances, {
    hold: hold.id,
    from: offset,
    to: offset,
    since: hold.since,
    number: hold.commits,
    isFirst: !hold.hasMoved,
    commit,
    thinned: false,
    committer: 'known',
    logs: NONE,
    final: null,
  });
}

function isOwn({ connection, stamp, client }: Lookup, position: Position): boolean {
  const sameConnection = connection === position.connection && stamp.proxy === position.stamp.proxy;
  return (sameConnection || position.earlier === true) && client.id === position.client.id;
}

function holdOf(partition: Partition, group: Group, position: Position): Hold | undefined {
  const { member, event, connection, stamp } = position;
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  if (member !== undefined) {
    // A look-up is reported again once its member is known.
    const unnamed = holds.find(
      (it) => it.member === '' && it.lookups.some((each) => isOwn(each, position)),
    );
    const named = holds.find((hold) => hold.member === member);
    if (unnamed && !named) unnamed.member = member;
    return named ?? unnamed;
  }
  if (event === 'transaction') return undefined;
  return holds.find((hold) => {
    const sameConnection = hold.connection === connection && hold.last.proxy === stamp.proxy;
    return !hold.member && sameConnection && hold.client?.id === position.client.id;
  });
}

export function addHold(partition: Partition, group: Group, position: Position): Hold {
  const { event, member = null, connection, stamp } = position;
  const lookup = group.lookups.findLast((it) => isOwn(it, position));
  const earlier = partition.holds.filter((it) => it.group === group.name && it.commits > 0);
  const predecessor = earlier.findLast(({ last }) => before(last, stamp));
  const since =
    lookup?.stamp ??
    (member === null || event === 'lookup' ? stamp : (predecessor?.last ?? LONG_AGO));
  const hold: Hold = {
    id: ++partition.lastHoldId,
    group: group.name,
    member,
    connection,
    client: event === 'transaction' ? clientOfMember(position) : position.client,
    earlier: position.earlier === true,
    lookedUp: false,
    lookups: NONE,
    lastLookup: null,
    perhapsIdle: false,
    began: since,
    since,
    last: stamp,
    ended: null,
    hasLeft: false,
    arrival: null,
    passed: NONE,
    position: null,
    commits: 0,
    hasMoved: false,
    finalCommits: 0,
    seen: group.seen,
  };
  group.joined ||= Boolean(member);
  partition.holds = append(partition.holds, hold);
  group.lookups = keep(group.lookups, (it) => it !== lookup);
  if (lookup && event !== 'lookup') addLookup(partition, group, hold, lookup);
  return hold;
}

function clientOfMember({ member = '', client }: Position): Client | null {
  const id = CLASSIC_MEMBER_ID.exec(member)?.[1];
  return id === undefined ? null : { ...client, id, software: '' };
}

/** A hold ends when a later member takes the partition, or somebody with no member commits. */
function noteEvent(partition: Partition, hold: Hold, position: Position, now: Now): void {
  const { event, stamp, client, connection } = position;
  hold.seen = now.clock;
  if (event !== 'transaction') [hold.client, hold.connection] = [client, connection];
  if (before(stamp, hold.last)) return;
  hold.last = stamp;
  if (!before(stamp, hold.ended)) [hold.ended, hold.hasLeft] = [null, false];
  if (event === 'lookup' && hold.member === null) return;
  for (const other of partition.holds) {
    if (other.group === hold.group && before(other.last, stamp)) other.ended ??= stamp;
  }
}

/** A look-up that only repeats the hold's own position changes nothing. */
function addLookup(partition: Partition, group: Group, hold: Hold, lookup: Lookup): void {
  const { offset, stamp } = lookup;
  if (!before(stamp, hold.lastLookup)) hold.lastLookup = stamp;
  // kafkajs clears the offset in order to reset it, and then looks it up.
  const repeats = offset < 0 ? hold.hasMoved : offset === hold.position;
  if (
    repeats ||
    hold.lookups.some((it) => it.stamp.tick === stamp.tick && it.stamp.proxy === stamp.proxy)
  )
    return;
  const wasPassed = partition.holds.some(
    (it) => it.group === group.name && covers(it.passed, { begin: offset, end: offset + 1 }),
  );
  if (offset >= 0 && !wasPassed) addSighting(group, offset, stamp);
  if (before(stamp, hold.began)) hold.began = stamp;
  endLookups(hold, stamp);
  hold.lookups = append(hold.lookups, lookup, MOST_OWN_LOOKUPS);
  if (hold.lookedUp && before(stamp, hold.since)) return;
  Object.assign(hold, { lookedUp: true, perhapsIdle: hold.member !== null, since: stamp });
  // A group whose offset has been cleared still owes what follows it.
  const earlier =
    group.advances.findLast(({ commit }) => before(commit, stamp))?.to ?? group.position;
  hold.position = offset < 0 ? (earlier ?? -1) : offset;
  hold.hasMoved = false;
}

function endLookups(hold: Hold, stamp: Stamp): void {
  for (const lookup of hold.lookups) if (!before(stamp, lookup.stamp)) lookup.until ??= stamp;
}

export function addPassed(hold: Hold, from: number, to: number): void {
  hold.passed = union([...hold.passed, ...between(Math.max(from, 0), to)]).slice(-MOST_OWN_LOOKUPS);
}

export function addPerhapsPassed(group: Group, from: number, to: number): void {
  group.perhapsPassed = union([...group.perhapsPassed, ...between(from, to)]).slice(
    -MOST_OWN_LOOKUPS,
  );
}

export function addAdvance(
  group: Group,
  hold: Hold,
  move: Omit<Advance, 'hold' | 'number' | 'logs' | 'final'>,
): void {
  const { from, to, since, isFirst, commit, thinned, committer } = move;
  [hold.commits, hold.hasMoved] = [hold.commits + 1, true];
  if (!isFirst) endLookups(hold, move.commit);
  if (move.from !== null) addPassed(hold, move.from, to);
  const advance = {
    hold: hold.id,
    from,
    to,
    since,
    number: hold.commits,
    isFirst,
    commit,
    thinned,
    committer,
    logs: NONE,
    final: null,
  };

  const last = group.advances.at(-1);
  const isRising =
    last?.hold === hold.id && !isFirst && (last.from ?? Infinity) < last.to && last.to < to;
  const isCrowded = group.advances.length >= MOST_ADVANCES && last?.final === null;
  group.advances =
    isRising && isCrowded
      ? group.advances.with(-1, {
          ...advance,
          from: last.from,
          isFirst: last.isFirst,
          thinned: true,
        })
      : append(group.advances, advance);
}

/** Somebody has seen the group's offset. If no commit explains it, the group moved unseen. */
export function addSighting(group: Group, to: number, commit: Stamp): void {
  const sighting: Advance = {
    hold: null,
    from: null,
    to,
    since: commit,
    number: 0,
    isFirst: false,
    commit,
    thinned: false,
    committer: 'unsure',
    logs: NONE,
    final: null,
  };
  const isKnown = group.advances.some((it) => it.hold === null && it.to === to && !it.final);
  if (!isKnown && !isExplained(group, sighting)) group.advances = append(group.advances, sighting);
}

export function isExplained(group: Group, { to, commit }: Advance): boolean {
  const shows = (it: Advance): boolean =>
    it.to === to
      ? !before(commit, it.commit)
      : it.thinned && (it.from ?? Infinity) < to && to < it.to && !before(commit, it.since);
  return group.position === to || group.advances.some((it) => it.hold !== null && shows(it));
}
