/**
 * Traces each fetch stream to the assignments that can own it. A stream takes its owners from the
 * lookups and earlier streams that it can have started from, which sources.ts finds.
 */
import { isMember } from '../assignments.ts';
import { NONE } from '../lists.ts';
import { maybeBefore, surelyBefore, type Now } from '../order.ts';
import { overlapping } from '../ranges.ts';
import type { FetchStream, Partition } from '../state.ts';
import { followsOnConnection, isBeingTraced, ownersOf, wentBack } from '../streams.ts';
import {
  isLookup,
  isRefetch,
  lookupsOf,
  mayComeAfter,
  pairWithSources,
  previousStreams,
  type Source,
  type StreamSources,
} from './sources.ts';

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
