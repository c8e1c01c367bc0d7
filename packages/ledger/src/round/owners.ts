/**
 * Traces each fetch stream to the assignments that can own it. A Fetch names no group, so a stream
 * is known by where it begins: at the offset that a committer has looked up, or where an earlier
 * stream stopped. Such a lookup or earlier stream is called a source, and leads to one stream at most.
 */
import { isMember, isOffsetReset } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { NONE } from '../lists.ts';
import { isSameMoment, maybeBefore, surelyBefore, type Now } from '../order.ts';
import { overlapping } from '../ranges.ts';
import type { Assignment, FetchStream, OffsetLookup, Partition } from '../state.ts';
import {
  fetchedAfter,
  followsOnConnection,
  isBeingTraced,
  ownersOf,
  sameConnection,
  wentBack,
} from '../streams.ts';
import { pairUp, type Pairings } from './matching.ts';

type Source = OwnedLookup | FetchStream;
type OwnedLookup = OffsetLookup & { readonly assignment: Assignment };
type StreamSources = Pairings<FetchStream, Source>;
type Trace = Pick<FetchStream, 'ownerIds' | 'ownerUnknown' | 'origin' | 'priorEnd'>;

export function traceOwners(partition: Partition, now: Now): void {
  const traced = partition.streams.filter(isBeingTraced);
  if (traced.length === 0) return;
  const previousOf = previousStreams(partition.streams);
  const pairings = pairWithSources(partition, previousOf);

  // Reports come in any order, so a stream can be listed before its source. The passes repeat until
  // the owners have spread along every chain of streams.
  for (const stream of traced)
    Object.assign(stream, { ownerIds: NONE, ownerUnknown: false, priorEnd: 0 });
  let changed = true;
  for (let pass = 0; changed && pass < traced.length; pass++) {
    changed = false;
    for (const stream of traced) {
      const previous = previousOf.get(stream);
      const trace = previous
        ? traceJump(partition, stream, previous, pairings)
        : traceFirstOnConnection(partition, stream, pairings);
      changed ||=
        trace.ownerIds.length !== stream.ownerIds.length ||
        trace.ownerUnknown !== stream.ownerUnknown ||
        trace.priorEnd !== stream.priorEnd;
      Object.assign(stream, trace);
    }
  }
  for (const stream of traced) {
    const isFinal = stream.firstFetch.at < now.finalBefore;
    if (isFinal && stream.traceUntilMs! < now.clock) stream.traceUntilMs = null;
  }
}

/** For each stream, the one before it on its connection. */
function previousStreams(streams: readonly FetchStream[]): Map<FetchStream, FetchStream> {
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
function pairWithSources(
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

function lookupsOf(assignments: readonly Assignment[]): OwnedLookup[] {
  return assignments.flatMap((assignment) =>
    assignment.lookups.map((lookup) => ({ ...lookup, assignment })),
  );
}

function isLookup(source: Source): source is OwnedLookup {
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
function isRefetch(partition: Partition, stream: FetchStream, lookup: OwnedLookup): boolean {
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
function mayComeAfter(stream: FetchStream, source: Source): boolean {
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

/**
 * Whether the stream begins in the middle of the source's last response, and so may be a seek. A
 * client that only reconnects asks for that response again, or for what follows it.
 */
function beginsMidResponse(
  { produced }: Partition,
  { begin }: FetchStream,
  source: Source,
): boolean {
  if (isLookup(source) || begin <= source.fetchOffset || source.end <= begin) return false;
  // kafkajs carries on right after the last record, even if transaction markers followed it.
  const [block, nextBlock] = overlapping(produced, { begin: begin - 1, end: source.end });
  const followsLastRecord = block?.end === begin && nextBlock === undefined;
  return !followsLastRecord;
}

function priorEndOf(sources: readonly Source[]): number {
  const ends = sources.map((source) =>
    isLookup(source) ? 0 : Math.max(source.priorEnd, source.end),
  );
  return Math.max(0, ...ends);
}

/**
 * The ids of the assignments behind the sources. A non-member's lookup gives none, since any client
 * can make one.
 */
function ownerIdsOf(sources: readonly Source[]): readonly number[] {
  const ids = sources.flatMap((source) => {
    if (!isLookup(source)) return source.ownerIds;
    return isMember(source.assignment) ? [source.assignment.id] : [];
  });
  return [...new Set(ids)];
}

function traceFirstOnConnection(
  partition: Partition,
  stream: FetchStream,
  pairings: StreamSources,
): Trace {
  const sources = pairings.sourcesOf.get(stream) ?? [];
  if (sources.length === 0 || pairings.singleStarts.has(stream)) {
    const possible = [...sources, ...possibleSeekers(partition, stream, pairings)];
    return {
      ownerIds: ownerIdsOf(possible),
      ownerUnknown: true,
      origin: 'unexplained',
      priorEnd: priorEndOf(possible),
    };
  }
  const lookups = sources.filter(isLookup);
  const earlierStreams = sources.filter((source): source is FetchStream => !isLookup(source));
  // A group that had already committed further on is not the one that carries on from here.
  const isAhead = (ownerId: number): boolean =>
    partition.assignments.some(
      ({ id, group }) => id === ownerId && stream.groupsAhead.includes(group),
    );
  const carryingOn = ownerIdsOf(earlierStreams).filter((id) => !isAhead(id));
  const ownerIds = new Set([...ownerIdsOf(lookups), ...carryingOn]);
  const mayBeSeek = sources.every((source) => beginsMidResponse(partition, stream, source));
  const origin = lookups.some(({ offset }) => offset < 0) ? 'auto-reset' : 'explained';
  return {
    ownerIds: ownerIds.size > 0 ? [...ownerIds] : ownerIdsOf(sources),
    ownerUnknown:
      lookups.some(({ assignment }) => !isMember(assignment)) ||
      earlierStreams.some(({ ownerUnknown }) => ownerUnknown),
    origin: mayBeSeek ? 'unexplained' : origin,
    priorEnd: priorEndOf(sources),
  };
}

/**
 * The sources whose client may have begun this stream by a seek: those that no stream surely
 * follows.
 */
function possibleSeekers(
  partition: Partition,
  stream: FetchStream,
  { singleSources }: StreamSources,
): Source[] {
  const older = partition.streams.filter(({ firstFetch }) =>
    surelyBefore(firstFetch, stream.firstFetch),
  );
  const isStillUnused = (source: Source): boolean =>
    isLookup(source)
      ? maybeBefore(stream.firstFetch, source.superseded)
      : !older.some((other) => followsOnConnection(other, source));
  return [...singleSources].filter(
    (source) => isStillUnused(source) && mayComeAfter(stream, source),
  );
}

/**
 * Traces a stream that follows another on its connection. A connection stays with its client, and
 * so with its group, though the member id may change.
 */
function traceJump(
  partition: Partition,
  stream: FetchStream,
  previous: FetchStream,
  pairings: StreamSources,
): Trace {
  const { assignments } = partition;
  const { ownerIds, ownerUnknown } = previous;
  const priorEnd = priorEndOf([previous]);
  const groups = ownersOf(partition, previous).map(({ group }) => group);

  if (wentBack(stream)) {
    const rejoined = lookupsOf(assignments).filter(
      (lookup) => groups.includes(lookup.assignment.group) && isRefetch(partition, stream, lookup),
    );
    // Going back below the previous stream does not restore what a seek to that stream discarded.
    const origin = stream.begin < previous.begin ? previous.origin : 'explained';
    const all = new Set([...ownerIds, ...ownerIdsOf(rejoined)]);
    return { ownerIds: [...all], ownerUnknown, origin, priorEnd };
  }

  const sources = pairings.sourcesOf.get(stream) ?? [];
  const mayUseConnection = (ownerId: number): boolean =>
    ownerUnknown || assignments.some(({ id, group }) => id === ownerId && groups.includes(group));
  const sourceOwnerIds = ownerIdsOf(sources).filter(mayUseConnection);
  const isExplained = sourceOwnerIds.length > 0 || (ownerUnknown && sources.length > 0);
  if (isExplained && !pairings.singleStarts.has(stream)) {
    return {
      ownerIds: sourceOwnerIds,
      ownerUnknown,
      origin: 'explained',
      priorEnd: priorEndOf([previous, ...sources]),
    };
  }

  // An owner that has twice committed beyond what this connection was sent is reading on another.
  // One such commit may just be the seek behind this jump, unless Kafka forced the jump.
  const tooMany = stream.afterOutOfRange ? 1 : 2;
  const remaining = ownerIds.filter(
    (ownerId) => previous.overtakenBy.filter((id) => id === ownerId).length < tooMany,
  );
  const all = new Set([...(remaining.length > 0 ? remaining : ownerIds), ...sourceOwnerIds]);
  return { ownerIds: [...all], ownerUnknown, origin: 'unexplained', priorEnd };
}
