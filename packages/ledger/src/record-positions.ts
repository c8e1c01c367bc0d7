/** Takes in look-ups, commits and leaves, as holds and their advances. */
import type { PositionFact } from '@kafka-gatekeeper/audit';
import { sameClient } from './clients.ts';
import { newGroup } from './create.ts';
import { append, keep, NONE } from './lists.ts';
import { before, LONG_AGO, type Now, type Stamp } from './order.ts';
import { isIgnored, isRequired } from './policy.ts';
import type { Advance, Client, Group, Hold, Lookup, Partition } from './state.ts';

export const MOST_GROUPS = 1000;
const MOST_LOOKUPS = 4;
const THINNED_FROM = 32;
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
  partition.groups = append(partition.groups, newGroup(name, now));
  return partition.groups.at(-1);
}

/** False if there was no room for its group. */
export function addPosition(partition: Partition, position: Position, now: Now): boolean {
  const { event, offset, stamp, client, connection } = position;
  const group = groupNamed(partition, position.group, now);
  if (!group) return isIgnored(partition, position.group);
  const lookup = { client, connection, offset, stamp };
  let hold = holdOf(partition, group, position);
  if (event === 'leave') {
    if (hold && !before(stamp, hold.last)) hold.ended = stamp;
    return true;
  }
  if (!hold && event === 'lookup' && position.member === undefined) {
    const others = keep(group.lookups, (it) => !isOwn(it, position));
    group.lookups = append(others, lookup, MOST_LOOKUPS);
    return true;
  }

  hold ??= addHold(partition, group, position);
  // Whoever took the partition over may have moved the offset.
  if (hold.ended !== null && event !== 'lookup') hold.position = hold.from = null;
  noteEvent(partition, hold, position, now);
  group.seen = now.clock;
  if (event === 'lookup') addLookup(partition, group, hold, lookup);
  else if (event === 'commit') addAdvance(group, hold, offset, stamp);
  else hold.transactions = append(hold.transactions, { offset, stamp }, MOST_TRANSACTIONS);
  return true;
}

function isOwn({ connection, stamp, client }: Lookup, position: Position): boolean {
  const sameConnection = connection === position.connection && stamp.proxy === position.stamp.proxy;
  return (sameConnection || position.earlier === true) && client.id === position.client.id;
}

function holdOf(partition: Partition, group: Group, position: Position): Hold | undefined {
  const { member, event, connection, stamp } = position;
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  if (member !== undefined) return holds.find((hold) => hold.member === member);
  // A transaction that names no member is that of the client that last looked the partition up.
  if (event === 'transaction') return holds.findLast(({ ended }) => ended === null);
  return holds.find((hold) => {
    const sameConnection = hold.connection === connection && hold.last.proxy === stamp.proxy;
    return hold.member === null && sameConnection && hold.client?.id === position.client.id;
  });
}

function addHold(partition: Partition, group: Group, position: Position): Hold {
  const { event, member = null, connection, stamp } = position;
  const isAnonymous = event === 'transaction' && member === null;
  const lookup = group.lookups.findLast((it) =>
    isAnonymous
      ? partition.streams.some(({ client }) => sameClient(client, it.client)) || position.earlier
      : isOwn(it, position),
  );
  const earlier = partition.holds.filter((it) => it.group === group.name && it.commits > 0);
  const predecessor = earlier.findLast(({ last }) => before(last, stamp));
  const hold: Hold = {
    id: ++partition.lastHoldId,
    group: group.name,
    member,
    connection,
    client:
      event === 'transaction' ? (lookup?.client ?? clientOfMember(position)) : position.client,
    earlier: position.earlier === true,
    lookedUp: false,
    lookup: null,
    perhapsIdle: false,
    since: member === null ? stamp : (predecessor?.last ?? LONG_AGO),
    last: stamp,
    ended: null,
    from: null,
    position: null,
    commits: 0,
    transactions: NONE,
    seen: 0,
  };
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
  if (!before(stamp, hold.ended)) hold.ended = null;
  if (event === 'lookup' && hold.member === null) return;
  for (const other of partition.holds) {
    if (other.group === hold.group && before(other.last, stamp)) other.ended ??= stamp;
  }
}

/** A look-up that only repeats the hold's own position changes nothing. */
function addLookup(partition: Partition, group: Group, hold: Hold, lookup: Lookup): void {
  const { offset, stamp } = lookup;
  // kafkajs clears the offset in order to reset it, and then looks it up.
  const repeats = offset < 0 ? (hold.position ?? -1) >= 0 : offset === hold.position;
  if (repeats) return;
  if (hold.transactions.some((sent) => sent.offset === offset))
    return addSighting(group, offset, stamp);
  const wasPassed = partition.holds.some(({ group: name, from, position }) => {
    return name === group.name && from !== null && from <= offset && offset < position!;
  });
  if (offset >= 0 && !wasPassed) addSighting(group, offset, stamp);
  Object.assign(hold, { lookup, lookedUp: true, perhapsIdle: hold.member !== null, since: stamp });
  hold.from = hold.position = offset;
}

function addAdvance(group: Group, hold: Hold, to: number, commit: Stamp): void {
  if (to === hold.position) return;
  const [from, isFirst] = [hold.position, hold.position === hold.from];
  [hold.position, hold.commits] = [to, hold.commits + 1];
  hold.from = Math.min(hold.from ?? -1, to);
  const { since, commits: number } = hold;
  const advance = { hold: hold.id, from, to, since, number, isFirst, commit, final: null };

  const last = group.advances.at(-1);
  const isRising =
    last?.hold === hold.id && !isFirst && (last.from ?? Infinity) < last.to && last.to < to;
  const isCrowded = group.advances.length >= MOST_ADVANCES && last?.final === null;
  group.advances =
    isRising && isCrowded
      ? group.advances.with(-1, { ...advance, from: last.from, isFirst: last.isFirst })
      : append(group.advances, advance);
}

/** Somebody has seen the group's offset. If no commit explains it, the group moved unseen. */
export function addSighting(group: Group, to: number, commit: Stamp): void {
  const sighting = {
    hold: null,
    from: null,
    to,
    since: commit,
    number: 0,
    isFirst: false,
    commit,
    final: null,
  };
  const isKnown = group.advances.some((it) => it.hold === null && it.to === to && !it.final);
  if (!isKnown && !isExplained(group, sighting)) group.advances = append(group.advances, sighting);
}

function isExplained(group: Group, { to, commit }: Advance): boolean {
  // The tap leaves out some of a member's commits that lie between two others.
  const shows = (it: Advance): boolean =>
    it.to === to ? !before(commit, it.commit) : it.from !== null && it.from < to && to < it.to;
  return group.position === to || group.advances.some((it) => it.hold !== null && shows(it));
}

/** A transaction's offset becomes an advance once it is sighted, which it never is if it aborts. */
export function explainSightings(partition: Partition, group: Group, now: Now): void {
  for (const sighting of group.advances.filter(({ hold, final }) => hold === null && !final)) {
    if (sighting.commit.at < now.horizon) {
      for (const hold of partition.holds) {
        if (hold.group === group.name) confirmTransaction(group, hold, sighting);
      }
    }
    if (isExplained(group, sighting))
      group.advances = keep(group.advances, (it) => it !== sighting);
  }
}

function confirmTransaction(group: Group, hold: Hold, { to, commit }: Advance): void {
  const earlier = hold.transactions.filter(({ stamp }) => !before(commit, stamp));
  // Of very many in one flush, the tap reports only some.
  const spans = ({ offset, stamp }: Hold['transactions'][number], index: number): boolean =>
    offset > to &&
    (earlier[index - 1]?.offset ?? to) < to &&
    earlier.filter((it) => it.stamp.at === stamp.at).length >= THINNED_FROM;
  const sent = earlier.find(({ offset }) => offset === to) ?? earlier.find(spans);
  if (!sent) return;
  // Its own look-up of the new offset may have been reported first.
  if (hold.from === to && !before(hold.since, sent.stamp)) hold.position = hold.from = null;
  addAdvance(group, hold, to, sent.stamp);
  hold.transactions = keep(hold.transactions, (it) => it.offset > to || !earlier.includes(it));
}
