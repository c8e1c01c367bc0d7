/** What is not proved may still have been sent to the committer, on a stream that is not traced to it. */
import { sameClient, sameSoftware } from '../clients.ts';
import { hasPredecessor, isReset, isTool } from '../holds.ts';
import { before, LONG_AGO, type Stamp } from '../order.ts';
import { clientsOf, outagesOf } from '../outages.ts';
import { between, covers, subtract, union, type Ranges } from '../ranges.ts';
import type { Advance, Hold, Partition, Stream } from '../state.ts';
import {
  areBeside,
  fetchedAfter,
  hasOneOwner,
  lookAlikes,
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
  const since =
    hold.member !== null
      ? readingSince(partition, hold, advance)
      : isNew
        ? advance.since
        : LONG_AGO;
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
  // The look-up that such a stream follows from may have been the member's own, and lost.
  const beganUnseen = ({ first, owners }: Stream): boolean =>
    hold.member !== null &&
    owners.length === 0 &&
    outagesOf(partition, hold, Math.max(first.after, -1), first.at).length > 0;
  const orphans = lookAlikes(partition, hold).filter(beganUnseen);
  const all = withConnections(partition, [...streams, ...possible, ...orphans]);
  return all.filter((it) => streams.includes(it) || !before(advance.commit, it.first));
}

/** A member that is known only by its connection may be an earlier one that has reconnected. */
function readingSince({ holds }: Partition, hold: Hold, advance: Advance): Stamp {
  const mayBeSame = ({ group, member, client, hasLeft, began }: Hold): boolean =>
    group === hold.group &&
    member !== null &&
    !hasLeft &&
    client !== null &&
    sameClient(hold.client, client) &&
    before(began, hold.began);
  const earlier = hold.member === '' ? holds.find(mayBeSame) : undefined;
  return beganOf(earlier ?? hold, advance);
}

/** A look-up can be missing from the reports, where a later one has taken its place. */
export function beganOf({ began, lookups }: Hold, { since }: Advance): Stamp {
  if (lookups[0]?.thinned) return LONG_AGO;
  return before(since, began) ? since : began;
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
export function jumpedOver(
  { partition, hold, advance, rivals }: Case,
  streams: readonly Stream[],
): Ranges {
  if (advance.committer !== 'known' && rivals.holds.length > 0) return [];
  const isShared = rivals.holds.length > 0;
  const jumps = streams.filter(
    (it) => it.start === 'unexplained' && isSureJump(partition, hold, it, isShared),
  );
  return union(jumps.flatMap(({ jumpedFrom, begin }) => between(jumpedFrom ?? begin, begin)));
}

/** Tracing can mix readers up wherever one carries on from another connection. */
function isSureJump(partition: Partition, hold: Hold, jump: Stream, isShared: boolean): boolean {
  const all = lookAlikes(partition, hold);
  const opening = all.find((it) => sameConnection(it, jump))!;
  const beganAfresh =
    opening.highest === 0 || (jump.forced && !opening.stray && opening.highest === opening.begin);
  const leadsToJump = (it: Stream): boolean =>
    it.begin < jump.begin &&
    it.asked <= jump.begin &&
    jump.begin <= it.end &&
    !fetchedAfter(it, jump.first);
  const mayHaveGoneBack = (it: Stream): boolean =>
    it.state === 'closed' &&
    it.begin <= opening.begin &&
    opening.begin < it.end &&
    !before(it.first, hold.began) &&
    !fetchedAfter(it, opening.first);
  const others = all.filter((it) => !sameConnection(it, jump) && !before(it.last, hold.began));
  if (others.some(leadsToJump)) return false;
  return !isShared || (beganAfresh && !others.some(mayHaveGoneBack));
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

/** A commit of an offset that a stream has yet to reach may be followed by a seek back. */
export function perhapsUnderWay({ advance, streams }: Case): Ranges {
  const isReading = ({ state, ended, first }: Stream): boolean =>
    state === 'fetching' && ended === null && !before(first, advance.commit);
  return streams.filter(isReading).flatMap(({ begin }) => between(begin, Infinity));
}
