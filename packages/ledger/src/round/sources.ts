/**
 * Finds what each fetch stream can have started from. A Fetch names no group, so a stream is known
 * by where it begins: at the offset that a committer has looked up, or where an earlier stream
 * stopped. Such a lookup or earlier stream is called a source, and leads to one stream at most.
 */
import { isMember, isOffsetReset } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { isSameMoment, maybeBefore, surelyBefore } from '../order.ts';
import type { Assignment, FetchStream, OffsetLookup, Partition } from '../state.ts';
import {
  fetchedAfter,
  followsOnConnection,
  ownersOf,
  sameConnection,
  wentBack,
} from '../streams.ts';
import { pairUp, type Pairings } from './matching.ts';

export type Source = OwnedLookup | FetchStream;
type OwnedLookup = OffsetLookup & { readonly assignment: Assignment };
export type StreamSources = Pairings<FetchStream, Source>;

/** For each stream, the one before it on its connection. */
export function previousStreams(streams: readonly FetchStream[]): Map<FetchStream, FetchStream> {
  const previousOf = new Map<FetchStream, FetchStream>();
  for (const [index, stream] of streams.entries()) {
    if (stream.jumpedFrom === null) continue;
    const previous = streams.findLast(
      (other, otherIndex) => otherIndex < index && sameConnection(other, stream),
    );
    if (previous) previousOf.set(stream, previous);
  }
  return previousOf;
}

/** Pairs streams with their sources, and notes on each source whether a stream surely follows it. */
export function pairWithSources(
  partition: Partition,
  previousOf: Map<FetchStream, FetchStream>,
): StreamSources {
  const { streams, assignments } = partition;
  const lookups = lookupsOf(assignments.filter((each) => !isOffsetReset(partition, each)));
  const unusedLookups = lookups.filter((lookup) => !isUsedByRefetch(partition, lookup));
  const stopped = streams.filter(({ state }) => state !== 'fetching');
  const needSource = streams.filter(
    (stream) => !wentBack(stream) && !stream.afterOutOfRange && !stream.startUnseen,
  );
  const pairings = pairUp<FetchStream, Source>(
    needSource,
    [...unusedLookups, ...stopped],
    (stream, source) =>
      isLookup(source)
        ? mayFollowLookup(partition, stream, source)
        : mayFollowStream(partition, stream, source, previousOf.get(stream)),
  );
  for (const lookup of lookups) {
    const { assignment } = lookup;
    assignment.mayHaveNoStream = isMember(assignment) && pairings.singleSources.has(lookup);
  }
  for (const stream of stopped) stream.hasSuccessor = !pairings.singleSources.has(stream);
  for (const stream of previousOf.values()) stream.hasSuccessor = true;
  return pairings;
}

export function lookupsOf(assignments: readonly Assignment[]): OwnedLookup[] {
  return assignments.flatMap((assignment) =>
    assignment.lookups.map((lookup) => ({ ...lookup, assignment })),
  );
}

export function isLookup(source: Source): source is OwnedLookup {
  return 'assignment' in source;
}

/**
 * Whether this OffsetFetch answer made the member fetch again from an earlier offset, over a
 * connection that it already had. If so, no other run of fetches can have started from that answer.
 */
function isUsedByRefetch(partition: Partition, lookup: OwnedLookup): boolean {
  const { id, group } = lookup.assignment;
  return partition.streams.some(
    (stream) =>
      wentBack(stream) &&
      stream.ownerIds.includes(id) &&
      ownersOf(partition, stream).every((owner) => owner.group === group) &&
      isRefetch(partition, stream, lookup) &&
      !ledToConnection(partition, stream, lookup),
  );
}

/**
 * Whether the lookup can explain why the stream went back. A member that gets the partition again
 * in a rebalance fetches anew on the connection that it has.
 */
export function isRefetch(partition: Partition, stream: FetchStream, lookup: OwnedLookup): boolean {
  const isFirstLookup = isSameMoment(lookup.assignment.lookups[0]!.when, lookup.when);
  const isNewGroup = isFirstLookup && lookup.offset < 0;
  return !isNewGroup && mayFollowLookup(partition, stream, lookup);
}

/**
 * Whether the lookup explains the first stream on this stream's connection. A later stream at the
 * same offset then follows from a repeat of the lookup, which the ledger does not keep.
 */
function ledToConnection(partition: Partition, stream: FetchStream, lookup: OwnedLookup): boolean {
  const first = partition.streams.find((other) => sameConnection(other, stream))!;
  return surelyBefore(lookup.when, first.firstFetch) && mayFollowLookup(partition, first, lookup);
}

function mayFollowLookup(partition: Partition, stream: FetchStream, lookup: OwnedLookup): boolean {
  const { offset, superseded } = lookup;
  const beginsThere = offset < 0 ? isAutoResetStart(partition, stream) : offset === stream.begin;
  return beginsThere && maybeBefore(stream.firstFetch, superseded) && mayComeAfter(stream, lookup);
}

/**
 * Whether the stream begins where a client with no committed offset would: at the log's start, or
 * at an offset that ListOffsets has told it.
 */
function isAutoResetStart({ start, listedOffsets }: Partition, stream: FetchStream): boolean {
  const { begin, firstFetch, jumpedFrom } = stream;
  if (jumpedFrom !== null && !wentBack(stream)) return false;
  const listed = listedOffsets.filter(
    ({ client, when }) => maybeSameClient(client, stream.client) && maybeBefore(when, firstFetch),
  );
  // Retention may have moved the log's start since the client began there.
  if (listed.length === 0) return begin <= start;
  return begin === start || listed.some(({ offset }) => offset === begin);
}

/**
 * Whether `stream` can carry on `source` over another connection, as after a reconnect or a change
 * of leader. `previous` is the stream before `stream` on its own connection.
 */
function mayFollowStream(
  partition: Partition,
  stream: FetchStream,
  source: FetchStream,
  previous: FetchStream | undefined,
): boolean {
  const { begin, firstFetch } = stream;
  const beginsInLastResponse = source.fetchOffset <= begin && begin <= source.end;
  if (!beginsInLastResponse || sameConnection(stream, source)) return false;
  const sourceHadGoneBack = partition.streams.some(
    (later) =>
      wentBack(later) &&
      followsOnConnection(later, source) &&
      maybeBefore(later.firstFetch, firstFetch),
  );
  if (sourceHadGoneBack) return false;
  // Two streams that begin at one offset must not each be taken for the other's source.
  if (source.begin === begin && source.firstFetch.at > firstFetch.at) return false;
  if (previous && !mayLieBetween(partition, previous, source, stream)) return false;
  return mayComeAfter(stream, source) && hasOwnerToCarryOn(partition, source, stream);
}

/**
 * Whether the client can have read `source` between `previous` and `stream`. When leadership moves
 * away and back, a client reads on at the other broker and then returns to its old connection.
 */
function mayLieBetween(
  { elections }: Partition,
  previous: FetchStream,
  source: FetchStream,
  stream: FetchStream,
): boolean {
  const { fetchOffset, lastFetch } = previous;
  if (source.begin < fetchOffset || surelyBefore(source.firstFetch, lastFetch)) return false;
  const isInOrder =
    surelyBefore(lastFetch, source.firstFetch) &&
    surelyBefore(source.firstFetch, stream.firstFetch);
  if (isInOrder) return true;
  return elections.some(({ after, at }) => lastFetch.after < at && after < stream.firstFetch.at);
}

/** Whether the source's client can have begun the stream after the source, at whatever offset. */
export function mayComeAfter(stream: FetchStream, source: Source): boolean {
  const { client, firstFetch, lastFetch, fetchingAfter } = stream;
  if (!maybeSameClient(source.client, client)) return false;
  if (!isLookup(source)) return !fetchedAfter(source, firstFetch);
  const { ended, commitCount } = source.assignment;
  if (surelyBefore(firstFetch, source.when) || surelyBefore(ended, firstFetch)) return false;
  // A member that lost the partition before its first commit does not own a stream that was still
  // fetching a whole flush later.
  const outlivesMember = ended !== null && ended.at <= Math.max(lastFetch.after, fetchingAfter);
  return commitCount > 0 || !outlivesMember;
}

/**
 * Whether an owner of `source` can have carried on with `stream`. None can if all have lost the
 * partition, or their groups have committed further on.
 */
function hasOwnerToCarryOn(
  partition: Partition,
  source: FetchStream,
  stream: FetchStream,
): boolean {
  if (source.ownerUnknown || source.ownerIds.length === 0) return true;
  return ownersOf(partition, source).some(
    ({ ended, group }) =>
      maybeBefore(stream.firstFetch, ended) && !stream.groupsAhead.includes(group),
  );
}
