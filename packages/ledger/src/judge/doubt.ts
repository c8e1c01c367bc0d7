/** What is not proved is missed, unless the committer may have got it in one of these ways. */
import { sameClient, sameSoftware } from '../clients.ts';
import { hasPredecessor, holdOf, isReset, isTool } from '../holds.ts';
import { before, LONG_AGO, type Stamp } from '../order.ts';
import { clientsOf, outagesBetween, outagesOf, outagesOfAny } from '../outages.ts';
import { below, between, covers, subtract, union, type Ranges } from '../ranges.ts';
import type { Advance, Hold, Lookup, Outage, Partition, Stream, Transaction } from '../state.ts';
import {
  areBeside,
  fetchedAfter,
  hasOneOwner,
  ownersOf,
  remainingOwnersOf,
  sameConnection,
  withConnections,
} from '../streams.ts';
import { streamsOf, streamsSince } from './candidates.ts';
import type { Case } from './proof.ts';

/** Every stream that the committer may have had, even if it has not behaved as tracing assumes. */
export function conceivableStreams({ partition, hold, advance, streams, rivals }: Case): Stream[] {
  const tool = isTool(partition, hold);
  // With no look-up, nothing says since when a client that is not a member has been reading.
  const isNew = hold.lookedUp || (isReset(partition, hold) && !hasPredecessor(partition, hold));
  const since = hold.member !== null ? beganOf(hold, advance) : isNew ? advance.since : LONG_AGO;
  const recent = streamsSince(partition, hold, since);
  const hasBegun = hold.lookedUp && streams.some(({ begin }) => begin === advance.from);

  function isAnothers(stream: Stream): boolean {
    if (isReset(partition, hold))
      return !stream.stray || !before(since, stream.first) || rivals.mayOwn(stream);
    const hadStopped = before(stream.last, since) && stream.state !== 'fetching';
    if (hadStopped && (hasBegun || !stream.stray)) return true;
    if (!before(stream.first, since)) return false;
    if (stream.stray) return tool && hold.lookedUp && rivals.mayOwn(stream);
    const remaining = remainingOwnersOf(partition, stream);
    const owners = remaining.length > 0 ? remaining : ownersOf(partition, stream);
    const isOtherGroups = owners.every(({ group }) => group !== hold.group);
    return hold.lookedUp ? tool || isOtherGroups : tool && hasOneOwner(stream);
  }
  const possible = recent.filter(
    (stream) => !before(advance.commit, stream.first) && !isAnothers(stream),
  );
  const all = withConnections(partition, [...streams, ...possible]);
  return all.filter((it) => streams.includes(it) || !before(advance.commit, it.first));
}

/** A look-up can be missing from the reports, where a later one has taken its place. */
function beganOf({ began, lookups }: Hold, { since }: Advance): Stamp {
  if (lookups[0]?.thinned) return LONG_AGO;
  return before(since, began) ? since : began;
}

/** A transaction that names no member may be that of any client of the group. */
export function sentToFellows({ partition, group, hold, advance }: Case): Ranges {
  const { committer, since, commit } = advance;
  if (committer === 'known') return [];
  const clients = clientsOf(partition, group);
  const isRuledOut = ({ client, first }: Stream): boolean =>
    committer === 'likely' && (sameClient(hold.client, client) || before(first, since));
  const isFellows = (stream: Stream): boolean =>
    clients.some((it) => sameClient(it, stream.client)) &&
    !before(commit, stream.first) &&
    !isRuledOut(stream);
  return union(partition.streams.filter(isFellows));
}

/** What the committer may have been sent. */
export function perhapsSent(it: Case, conceivable: readonly Stream[]): Ranges {
  const { hold, streams } = it;
  const certain = streams.filter(hasOneOwner);
  const mayBeOwn = (stream: Stream): boolean =>
    streams.some((it) => sameConnection(it, stream)) ||
    (stream.owners.includes(hold.id) && !certain.some((it) => it.forced && areBeside(it, stream)));
  return union([
    ...subtract(union(conceivable), jumpedOver(it, certain)),
    ...conceivable.filter(mayBeOwn),
  ]);
}

/** Gaps that a client has passed on one connection, so that no other can have filled them. */
function jumpedOver(
  { partition, hold, advance, rivals }: Case,
  streams: readonly Stream[],
): Ranges {
  if (advance.committer !== 'known' && rivals.holds.length > 0) return [];
  const lookAlikes = partition.streams.filter(({ client }) => sameClient(hold.client, client));
  const beganAfresh = ({ highest, begin, stray }: Stream, jump: Stream): boolean =>
    highest === 0 || (jump.forced && !stray && highest === begin);
  // Tracing can mix readers up wherever one carries on from another connection.
  const isSure = (jump: Stream): boolean =>
    beganAfresh(
      lookAlikes.find((it) => sameConnection(it, jump))!,
      jump,
    ) &&
    !lookAlikes.some(
      (it) =>
        !sameConnection(it, jump) &&
        it.asked <= jump.begin &&
        jump.begin <= it.end &&
        it.begin < jump.begin &&
        !fetchedAfter(it, jump.first) &&
        !before(it.last, hold.began),
    );
  const isShared = rivals.holds.length > 0;
  const jumps = streams.filter((it) => it.start === 'unexplained' && (!isShared || isSure(it)));
  return union(jumps.flatMap(({ jumpedFrom, begin }) => between(jumpedFrom ?? begin, begin)));
}

/** What the committer, or an earlier one whose commit was lost, may have been sent unreported. */
export function unreported(it: Case): Ranges {
  const { partition, hold, advance, streams } = it;
  const { since, commit } = advance;
  const began = hold.member !== null ? beganOf(hold, advance) : hold.lookedUp ? since : LONG_AGO;
  const reset = isReset(partition, hold);
  const outages = reset ? [] : outagesOf(partition, hold, began.after, commit.at);
  outages.push(...lostCommits(it));
  const doubted = union(outages.flatMap((outage) => below(outage.below ?? Infinity)));
  // A client comes back to an old connection when the leader does, having read on elsewhere.
  const followsLost = ({ jumpedFrom, begin }: Stream): boolean =>
    streams.some((it) => it.state === 'lost' && (jumpedFrom ?? begin) < it.end && it.begin < begin);
  const isWhole = (stream: Stream): boolean =>
    !followsLost(stream) &&
    (stream.jumpedFrom ?? 0) >= stream.highest &&
    !partition.elections.some(
      ({ after, at }) => outages.some((it) => it.after < at) && after < stream.first.at,
    ) &&
    it.rivals.holds.length === 0 &&
    !outages.some(({ proxy }) => proxy === null || proxy === stream.first.proxy);
  const unwatched = streams
    .filter(({ midstream }) => midstream)
    .flatMap(({ begin }) => below(begin));
  // A proxy that is silent may still be serving.
  const newest = streams.at(-1);
  const beyond = newest?.state === 'lost' && !reset ? between(newest.end, Infinity) : [];
  // It may be a commit for a topic that had this name before.
  const isAdrift = outagesBetween(partition, commit.after, commit.at).some(
    ({ proxy }) => proxy === null,
  );
  return union([
    ...below(isAdrift ? advance.to : 0),
    ...subtract(doubted, jumpedOver(it, streams.filter(isWhole))),
    ...unwatched,
    ...beyond,
  ]);
}

/** Another client of the group may have committed past the records unreported, and then gone back. */
function lostCommits({ partition, group, hold, advance }: Case): Outage[] {
  const { commit, committer, from } = advance;
  const holds = partition.holds.filter((it) => it.group === group.name);
  // Kafka takes a reset only from an empty group, so a member that shows later was not there before.
  const joinedLater = ({ member, began }: Hold): boolean =>
    isReset(partition, hold) && Boolean(member) && before(commit, began);
  const others = holds.filter((it) => it !== hold && !isReset(partition, it) && !joinedLater(it));
  // With no member id or no look-up, nothing says who came before.
  const hasPrevious = others.some((it) => !isTool(partition, it) && before(it.began, commit));
  const mayBeAnyones = committer !== 'known' || (from === null && !hasPrevious);
  return mayBeAnyones
    ? outagesBetween(partition, -1, commit.at)
    : others.flatMap((other) =>
        outagesOfAny(partition, [other], commit.at).map((outage) => untilArrival(other, outage)),
      );
}

/** A member that moved to another proxy, and left there, cannot have committed later records unreported. */
function untilArrival({ arrival, hasLeft, last }: Hold, outage: Outage): Outage {
  const stayed = hasLeft && arrival?.proxy === last.proxy;
  if (!stayed || outage.proxy === null || outage.proxy === last.proxy) return outage;
  return { ...outage, below: Math.min(outage.below ?? Infinity, arrival.logEnd) };
}

/** A commit around the gateway may have come first, though it was seen to be one only afterwards. */
export function bypassedBelow({ group, advance }: Case): number {
  const mayBeEarlier = ({ hold, final, commit }: Advance): boolean =>
    hold === null && final !== null && !before(advance.commit, commit);
  return group.advances.some(mayBeEarlier) ? group.bypassBelow : advance.final!.bypassBelow;
}

/** A transaction may have been committed, and overwritten before anybody saw it. */
export function unsighted({ partition, group, hold, advance }: Case): Ranges {
  if (advance.from !== null) return [];
  // A member that looked the new offset up came afterwards.
  const later = partition.holds.filter(({ lookups }) =>
    lookups.some(({ offset }) => offset === advance.to),
  );
  const isEarlier = ({ hold: id, stamp }: Transaction): boolean =>
    !before(advance.commit, stamp) && ![hold, ...later].some((it) => it.id === id);
  return below(Math.max(0, ...group.transactions.filter(isEarlier).map(({ offset }) => offset)));
}

/** The committer may have begun at a higher offset, by a look-up that is not known to be its own. */
export function perhapsResumed({ partition, group, hold, advance, streams }: Case): Ranges {
  const { since, commit, from, to } = advance;
  const holds = partition.holds.filter((it) => it.group === group.name);
  if (from === null && hold.lookups.some(({ thinned }) => thinned)) return below(to);
  const lookups = [...group.lookups, ...holds.flatMap((it) => it.lookups)].filter(
    ({ stamp }) => !before(commit, stamp) && !before(stamp, since),
  );
  // A transaction can repeat the offset that its client has just looked up.
  const hasFetched = streams.some(({ begin, end }) => begin < end && begin < to);
  const hasGotThere = streams.some(({ begin, end }) => begin < to && to <= end);
  const mayRepeat = (it: Lookup): boolean =>
    hold.lookups.includes(it) && (from === null || !(it.offset === to ? hasGotThere : hasFetched));
  const mayGoBack = (it: Lookup): boolean =>
    it.offset > to &&
    hold.lookups.includes(it) &&
    streams.some(({ begin, first }) => begin <= to && !before(first, it.stamp));
  const resumed = lookups.filter((it) => it.offset < to || mayRepeat(it) || mayGoBack(it));
  return below(Math.max(0, ...resumed.map(({ offset }) => offset)));
}

/** With no look-up, a commit that seems to move the group on may have taken it back from a higher one. */
export function perhapsRewound({ partition, group, advance }: Case): Ranges {
  const { from, to, commit } = advance;
  const isHigher = (it: Advance): boolean =>
    it !== advance &&
    to < it.to &&
    !before(commit, it.commit) &&
    it.hold !== null &&
    it.from === null;
  const higher = from === null ? group.advances.filter(isHigher) : [];
  // A tool that was sent nothing has not vouched for what it passed.
  const mayHaveRead = (it: Advance): boolean =>
    streamsSince(partition, holdOf(partition, it)!, LONG_AGO).length > 0;
  return higher.some(mayHaveRead) ? below(to) : [];
}

/** A commit of an offset that a stream has yet to reach may be followed by a seek back. */
export function perhapsUnderWay({ advance, streams }: Case): Ranges {
  const isReading = ({ state, ended, first }: Stream): boolean =>
    state === 'fetching' && ended === null && !before(first, advance.commit);
  return streams.filter(isReading).flatMap(({ begin }) => between(begin, Infinity));
}

/** A new group owes nothing below where its client began, and that may be the commit's offset. */
export function perhapsNotOwed(it: Case): Ranges {
  const { partition, group, hold, advance, streams } = it;
  // Kafka takes a commit with no member only once the group's members have gone.
  const hadJoined = (other: Hold | undefined): boolean =>
    Boolean(other?.member) && other!.lookedUp && before(other!.began, advance.commit);
  const isEarliest = !group.advances.some(
    (other) =>
      before(other.commit, advance.commit) ||
      (hold.member === null && hadJoined(holdOf(partition, other))),
  );
  const mayBeFirst = advance.from === null && group.start === null && isEarliest;
  if ((advance.final!.previous ?? -1) >= 0 && !mayBeFirst) return [];
  if (group.requiredFrom !== null) return below(group.requiredFrom);
  if (it.rivals.holds.length > 0 || streams.some(({ stray }) => stray)) return below(advance.to);
  return subtract(
    below(advance.to),
    jumpedOver(
      it,
      streams.filter(({ begin }) => begin <= advance.to),
    ),
  );
}

/** A member that never fetches may be a driver, whose executors read with no group. */
export function sentToStrangers(partition: Partition, hold: Hold, advance: Advance): Ranges {
  if (hold.member === null) return [];
  const own = streamsOf(partition, hold, advance.since);
  const from = Math.max(advance.from ?? 0, 0);
  const isReading = ({ begin, end, jumpedFrom }: Stream): boolean =>
    begin < advance.to ? end > Math.max(begin, from) : jumpedFrom !== null;
  const last = { begin: advance.to - 1, end: advance.to };
  const wasServed = partition.receipts.some(
    ({ client, received }) => sameClient(hold.client, client) && covers(received, last),
  );
  if (own.some(isReading) || wasServed) return [];
  const readers = partition.holds.filter((it) => !isTool(partition, it));
  const isStrangers = (stream: Stream): boolean =>
    stream.stray &&
    // Executors use their driver's library.
    sameSoftware(hold.client, stream.client) &&
    !before(stream.ended, advance.since) &&
    // A driver that has no offset yet has not started any executor.
    !(advance.from === -1 && before(stream.first, hold.began)) &&
    !before(advance.commit, stream.first) &&
    !readers.some((reader) => streamsOf(partition, reader).includes(stream));
  const unclaimed = partition.receipts.filter(
    ({ client }) => !readers.some((it) => sameClient(it.client, client)),
  );
  const sent = union([
    ...partition.streams.filter(isStrangers),
    ...unclaimed.flatMap(({ received }) => received),
  ]);
  return covers(sent, last) ? sent : [];
}
