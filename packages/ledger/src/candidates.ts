/** Which streams can be a committer's, and who else needs them. */
import { sameClient } from './clients.ts';
import { isTool } from './holds.ts';
import { before, LONG_AGO, type Stamp } from './order.ts';
import { sameConnection } from './owners.ts';
import { covers, type Range } from './ranges.ts';
import type { Advance, Hold, Partition, Stream } from './state.ts';

export function reaches({ begin, end }: Stream, offset: number): boolean {
  return begin <= offset && offset <= end;
}

/** Streams of the hold's client id that it can have read from since `since`. */
export function streamsSince(partition: Partition, hold: Hold, since: Stamp): Stream[] {
  const ofClient = partition.streams.filter(({ client }) => sameClient(hold.client, client));
  // What a client has fetched outlasts the connection, as long as another stream carries it on.
  const isCurrent = (stream: Stream): boolean =>
    !before(stream.ended, since) ||
    (!hold.lookedUp &&
      ofClient.some((it) => it.begin > stream.begin && reaches(stream, it.begin) && isCurrent(it)));
  return ofClient.filter(isCurrent);
}

/** Those that its look-up leads to. With no look-up, or no member, those that nobody's does. */
export function streamsOf(partition: Partition, hold: Hold, since = hold.since): Stream[] {
  const takesStrays = hold.member === null || !hold.lookedUp;
  const own = streamsSince(partition, hold, since).filter(
    ({ owners, stray }) => owners.includes(hold.id) || (stray && takesStrays),
  );
  const isCertain = ({ owners, stray }: Stream): boolean => owners.length === 1 && !stray;
  const certain = own.filter(isCertain);
  if (certain.length === 0 || certain.length === own.length) return own;

  // A client reads a partition over one connection at a time.
  const known = own.filter((stream) => certain.some((it) => sameConnection(it, stream)));
  const isBeside = (stream: Stream): boolean =>
    known.some(({ first, last }) => before(first, stream.last) && before(stream.first, last));
  return own.filter((stream) => known.includes(stream) || !isBeside(stream));
}

/** A client that joins again under a new member id can carry on with the stream that it has. */
export function inheritedBy(partition: Partition, hold: Hold, since: Stamp): Stream[] {
  if (hold.member === null) return [];
  return streamsSince(partition, hold, since).filter((stream) => {
    if (stream.owners.includes(hold.id) || !before(since, stream.last)) return false;
    const owners = ownersOf(partition, stream);
    const isOlder = before(stream.first, since);
    if (isOlder && owners.some(({ group }) => group !== hold.group)) return false;
    if (stream.stray && !(hold.lookedUp && hold.perhapsIdle)) return false;
    return owners.every(({ ended }) => before(ended, stream.last));
  });
}

function ownersOf({ holds }: Partition, { owners }: Stream): Hold[] {
  return holds.filter(({ id }) => owners.includes(id));
}

export interface Candidates {
  readonly streams: readonly Stream[];
  /** Those among them that it is not traced to. */
  readonly inherited: readonly Stream[];
}

/**
 * With no member id, a client that has lost its connections looks like the next client of its group.
 * So what an earlier one was sent counts only if the connection outlasted it, or the proxy closed it.
 */
function mayBePredecessors(partition: Partition, hold: Hold): (stream: Stream) => boolean {
  if (!hasPredecessor(partition, hold)) return () => false;
  const isOwn = (stream: Stream): boolean =>
    stream.state === 'fetching' ||
    (stream.state !== 'resting' && stream.ended === null) ||
    before(hold.since, stream.ended ?? stream.last);
  return (stream) => !partition.streams.some((it) => sameConnection(it, stream) && isOwn(it));
}

export function hasPredecessor({ holds, groups }: Partition, hold: Hold): boolean {
  if (hold.member !== null) return false;
  const lookups = groups.find(({ name }) => name === hold.group)?.lookups ?? [];
  const others = holds.filter(
    (it) => it.id < hold.id && it.group === hold.group && it.member === null,
  );
  return [...others, ...lookups.filter(({ stamp }) => !before(hold.since, stamp))].some(
    ({ client }) => client !== null && sameClient(hold.client, client),
  );
}

export function candidatesFor(partition: Partition, hold: Hold, advance: Advance): Candidates {
  const { since, commit, to } = advance;
  // kafkajs commits the target of a seek before it fetches there.
  const isSeek = ({ begin, jumpedFrom }: Stream): boolean =>
    begin === to && (hold.member !== null || jumpedFrom !== null);
  const inTime = (stream: Stream): boolean => !before(commit, stream.first) || isSeek(stream);
  const isPredecessors = mayBePredecessors(partition, hold);
  const own = streamsOf(partition, hold, since).filter((it) => inTime(it) && !isPredecessors(it));
  if (own.some((stream) => reaches(stream, to))) return { streams: own, inherited: [] };
  const inherited = inheritedBy(partition, hold, since).filter(inTime);
  return { streams: [...own, ...inherited], inherited };
}

/** Every stream that the committer may have had, even if it has not behaved as tracing assumes. */
export function conceivableFor(
  partition: Partition,
  hold: Hold,
  advance: Advance,
  { streams, inherited }: Candidates,
): Stream[] {
  const { since, commit, from, to } = advance;
  const isTraced =
    hold.lookedUp &&
    inherited.length === 0 &&
    !streams.some(({ stray }) => stray) &&
    streams.some((it) => (from === -1 ? it.start === 'chosen' : it.begin <= (from ?? -1))) &&
    streams.some((it) => reaches(it, to));
  const tool = isTool(partition, hold);
  const earliest = hold.member === null && !hold.lookedUp && !tool ? LONG_AGO : since;
  const recent = isTraced ? [] : streamsSince(partition, hold, earliest);

  function isAnothers(stream: Stream): boolean {
    if (stream.stray) return false;
    const owners = ownersOf(partition, stream);
    // A member that has committed nothing may seem to own a stream that it does not.
    if (tool && owners.every(({ group, commits }) => group === hold.group || commits > 0))
      return true;
    const isOtherGroups = owners.every(({ group }) => group !== hold.group);
    const isOlder = before(stream.first, earliest) && (tool || (hold.lookedUp && isOtherGroups));
    return isOlder || before(stream.last, earliest);
  }
  // What it was sent before its last look-up, it may have processed then.
  const isEarlier = (stream: Stream): boolean =>
    before(stream.first, since) && stream.owners.includes(hold.id);
  return partition.streams.filter(
    (it) =>
      streams.includes(it) ||
      (!before(commit, it.first) && (isEarlier(it) || (recent.includes(it) && !isAnothers(it)))),
  );
}

export interface Rival {
  readonly hold: Hold;
  readonly streams: readonly Stream[];
}

/** The other holds of the client id. An admin tool's is not one, as it needs no stream. */
export function rivalHolds(partition: Partition, hold: Hold): Hold[] {
  return partition.holds.filter((other) => {
    if (other === hold || other.client === null || !sameClient(hold.client, other.client))
      return false;
    if (other.member !== null) return true;
    return hold.member === null ? other.group !== hold.group : !isTool(partition, other);
  });
}

export function withStreams(partition: Partition, hold: Hold): Rival {
  const streams = streamsOf(partition, hold, hold.lookups[0]?.stamp).filter(
    ({ last }) => !before(hold.ended, last),
  );
  return { hold, streams };
}

/** Whether a rival that has committed can have got its records from these streams alone. */
export function needs({ hold, streams }: Rival, these: readonly Stream[], range: Range): boolean {
  if (hold.commits === 0) return false;
  const hasPassed = covers(hold.passed, range);
  const useful = hasPassed ? streams.filter((it) => holdsAll(it, range)) : streams;
  return useful.length > 0 && useful.every((stream) => these.includes(stream));
}

export function holdsAll(stream: Stream, { begin, end }: Range): boolean {
  return stream.begin <= begin && end <= stream.end;
}
