/** Which streams can be a committer's. */
import { sameClient } from '../clients.ts';
import { hasPredecessor, isReset } from '../holds.ts';
import { before, type Stamp } from '../order.ts';
import type { Advance, Hold, Listing, Partition, Stream } from '../state.ts';
import {
  areBeside,
  belongsOnlyTo,
  fetchedAfter,
  hasOneOwner,
  lookAlikes,
  ownersOf,
  reaches,
  sameConnection,
} from '../streams.ts';

export interface Candidates {
  readonly streams: readonly Stream[];
  /** Those among them that it is not traced to. */
  readonly inherited: readonly Stream[];
}

/** Streams of the hold's client id that it can have read from since `since`. */
export function streamsSince(partition: Partition, hold: Hold, since: Stamp): Stream[] {
  const ofClient = lookAlikes(partition, hold);
  // What a client has fetched outlasts the connection, as long as another stream carries it on.
  const isCurrent = (stream: Stream): boolean =>
    !before(stream.ended, since) ||
    (!hold.lookedUp &&
      ofClient.some((it) => it.begin > stream.begin && reaches(stream, it.begin) && isCurrent(it)));
  return ofClient.filter(isCurrent);
}

/** Those that its look-up leads to. With no look-up, or no member, those that nobody's does. */
export function streamsOf(partition: Partition, hold: Hold, since = hold.since): Stream[] {
  if (isReset(partition, hold)) return [];
  const takesStrays = hold.member === null || !hold.lookedUp;
  const own = streamsSince(partition, hold, since).filter(
    ({ owners, stray }) => owners.includes(hold.id) || (stray && takesStrays),
  );
  const certain = own.filter((it) => hasOneOwner(it) || belongsOnlyTo(partition, it, hold));
  if (certain.length === 0 || certain.length === own.length) return own;
  const known = own.filter((stream) => certain.some((it) => sameConnection(it, stream)));
  return own.filter(
    (stream) => known.includes(stream) || !known.some((it) => areBeside(it, stream)),
  );
}

/** A client that joins again under a new member id can carry on with the stream that it has. */
export function inheritedBy(partition: Partition, hold: Hold, since: Stamp): Stream[] {
  if (hold.member === null) return [];
  return streamsSince(partition, hold, since).filter((stream) => {
    if (stream.owners.includes(hold.id) || !fetchedAfter(stream, since)) return false;
    const owners = ownersOf(partition, stream);
    const isOlder = before(stream.first, since);
    if (isOlder && owners.some(({ group }) => group !== hold.group)) return false;
    if (stream.stray && !(hold.lookedUp && hold.perhapsIdle)) return false;
    return owners.every(({ ended }) => fetchedAfter(stream, ended));
  });
}

export function candidatesFor(partition: Partition, hold: Hold, advance: Advance): Candidates {
  const { since, commit, to } = advance;
  // kafkajs commits the target of a seek before it fetches there.
  const isSeek = ({ begin, jumpedFrom, first }: Stream): boolean => {
    const isStillMember = hold.member !== null && !before(hold.ended, first);
    return begin === to && (isStillMember || jumpedFrom !== null);
  };
  const inTime = (stream: Stream): boolean => !before(commit, stream.first) || isSeek(stream);
  let own = streamsOf(partition, hold, since).filter(inTime);
  if (hasPredecessor(partition, hold))
    own = own.filter((it) => outlastsPredecessor(partition, it, since));
  if (own.some((stream) => reaches(stream, to))) return { streams: own, inherited: [] };
  const inherited = inheritedBy(partition, hold, since).filter(inTime);
  return { streams: [...own, ...inherited], inherited };
}

/**
 * With no member id, a client that has lost its connections looks like the next client of its group.
 * So a connection counts only if it was in use after the earlier one, or if it was not its client that closed it.
 */
function outlastsPredecessor({ streams }: Partition, stream: Stream, since: Stamp): boolean {
  const isInUse = (it: Stream): boolean =>
    fetchedAfter(it, since) ||
    before(since, it.ended) ||
    (it.state === 'closed' && it.ended === null && it.continued);
  return streams.some((it) => sameConnection(it, stream) && isInUse(it));
}

/** Where `auto.offset.reset` may have sent a committer that had no offset. */
export function listedStarts({ listings }: Partition, hold: Hold, advance: Advance): Listing[] {
  const { isFirst, from, commit } = advance;
  const hadNoOffset = (from ?? -1) < 0 || hold.lookups.some(({ offset }) => offset < 0);
  if (!isFirst || !hadNoOffset) return [];
  const since = hold.lookedUp && !hold.lookups[0]?.thinned ? hold.began : null;
  return listings
    .filter(({ client }) => sameClient(hold.client, client))
    .filter(({ stamp }) => !before(stamp, since) && !before(commit, stamp));
}
