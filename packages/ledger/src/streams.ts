/** Simple questions about fetch streams, which round/owners.ts and judge/ both ask. */
import { maybeSameClient } from './clients.ts';
import { surelyBefore, type Moment } from './order.ts';
import type { Range } from './ranges.ts';
import type { Assignment, FetchStream, Partition } from './state.ts';

/** Whether the offset lies inside the stream or at its end, as a commit of its records would. */
export function reaches({ begin, end }: FetchStream, offset: number): boolean {
  return begin <= offset && offset <= end;
}

export function wasSent(stream: FetchStream, { begin, end }: Range): boolean {
  return stream.begin <= begin && end <= stream.end;
}

export function sameConnection(a: FetchStream, b: FetchStream): boolean {
  return a.connection === b.connection && a.firstFetch.proxy === b.firstFetch.proxy;
}

/** Whether `later` began after `earlier`, on the same connection. */
export function followsOnConnection(later: FetchStream, earlier: FetchStream): boolean {
  return sameConnection(later, earlier) && surelyBefore(earlier.firstFetch, later.firstFetch);
}

/** The streams of every client that cannot be told from the assignment's own. */
export function streamsOfClientId({ streams }: Partition, assignment: Assignment): FetchStream[] {
  return streams.filter(({ client }) => maybeSameClient(assignment.client, client));
}

/** Adds every other stream on the given streams' connections, since a connection has one client. */
export function withConnections(
  partition: Partition,
  streams: readonly FetchStream[],
): FetchStream[] {
  return partition.streams.filter((other) => streams.some((own) => sameConnection(own, other)));
}

/**
 * Whether the stream begins no higher than its connection had already got. Clients fetch again from
 * where their application stands, as librdkafka does after each pause.
 */
export function wentBack({ begin, jumpedFrom }: FetchStream): boolean {
  return jumpedFrom !== null && begin <= jumpedFrom;
}

/** Whether the stream was surely still fetching after the event. */
export function fetchedAfter(stream: FetchStream, event: Moment | null): boolean {
  if (event === null) return false;
  return surelyBefore(event, stream.lastFetch) || event.at <= stream.fetchingAfter;
}

/**
 * Whether the streams surely ran at the same time on two connections. They are then two clients',
 * since a client reads a partition on one connection at a time.
 */
export function areConcurrent(a: FetchStream, b: FetchStream): boolean {
  return !sameConnection(a, b) && fetchedAfter(a, b.firstFetch) && fetchedAfter(b, a.firstFetch);
}

/** Whether round/owners.ts may still change the stream's owners. */
export function isBeingTraced({ traceUntilMs }: FetchStream): boolean {
  return traceUntilMs !== null;
}

export function hasOneOwner({ ownerIds, ownerUnknown }: FetchStream): boolean {
  return ownerIds.length === 1 && !ownerUnknown;
}

export function ownersOf({ assignments }: Partition, { ownerIds }: FetchStream): Assignment[] {
  return assignments.filter(({ id }) => ownerIds.includes(id));
}

/** The stream's owners, without those whose assignment ended while the stream went on fetching. */
export function remainingOwnersOf(partition: Partition, stream: FetchStream): Assignment[] {
  return ownersOf(partition, stream).filter(({ ended }) => !fetchedAfter(stream, ended));
}

export function belongsOnlyTo(
  partition: Partition,
  stream: FetchStream,
  assignment: Assignment,
): boolean {
  const owners = remainingOwnersOf(partition, stream);
  return !stream.ownerUnknown && owners.length === 1 && owners[0] === assignment;
}

/**
 * Whether this stream and one on another connection are both fetching, and have the same sole
 * owner. One of the two may then really be another client's.
 */
export function sharesItsOnlyOwner({ streams }: Partition, stream: FetchStream): boolean {
  const fetchesForOwner = (candidate: FetchStream): boolean =>
    hasOneOwner(candidate) &&
    candidate.ownerIds[0] === stream.ownerIds[0] &&
    candidate.state === 'fetching';
  if (!fetchesForOwner(stream)) return false;
  return streams.some((other) => fetchesForOwner(other) && !sameConnection(other, stream));
}
