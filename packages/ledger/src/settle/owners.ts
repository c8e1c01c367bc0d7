/**
 * A fetch names no group, so a stream is traced by where it begins: at the offset that a member has
 * looked up, or where an earlier stream stopped. Each of those sources leads to one stream at most.
 */
import { sameClient } from '../clients.ts';
import { isReset } from '../holds.ts';
import { NONE } from '../lists.ts';
import { before, type Now, type Stamp } from '../order.ts';
import { overlapping } from '../ranges.ts';
import type { Hold, Lookup, Partition, Stream } from '../state.ts';
import { fetchedAfter, ownersOf, sameConnection, wentBack } from '../streams.ts';
import { pairUp, type Pairings } from './matching.ts';

type Source = MemberLookup | Stream;
type MemberLookup = Lookup & { readonly hold: Hold };
type Trace = Pick<Stream, 'owners' | 'stray' | 'start' | 'highest'>;

export function traceOwners(partition: Partition, now: Now): void {
  const { streams, holds } = partition;
  const untraced = streams.filter(({ traceUntil }) => traceUntil !== null);
  if (untraced.length === 0) return;

  const previous = previousStreams(streams);
  const replaced = new Set(previous.values());
  const readers = holds.filter((hold) => !isReset(partition, hold));
  const isRefetched = (lookup: MemberLookup): boolean =>
    streams.some(
      (it) =>
        wentBack(it) &&
        isOnlyOf(partition, it, lookup.hold) &&
        isRefetch(partition, it, lookup) &&
        !wasOpenedFor(partition, it, lookup),
    );
  const all = readers.flatMap((hold) => hold.lookups.map((lookup) => ({ ...lookup, hold })));
  const lookups = all.filter((lookup) => !isRefetched(lookup));
  const stopped = streams.filter((it) => it.state !== 'fetching');
  const pairings = pairUp<Stream, Source>(
    streams.filter((it) => !wentBack(it) && !it.forced && !it.midstream),
    [...lookups, ...stopped],
    (stream, source) => follows(partition, stream, source, previous.get(stream)),
  );
  for (const lookup of all)
    lookup.hold.perhapsIdle = lookup.hold.member !== null && pairings.singleSources.has(lookup);
  for (const stream of stopped) stream.continued = !pairings.singleSources.has(stream);
  for (const stream of replaced) stream.continued = true;

  // Reports come in any order, so a stream may stand before its source.
  for (const stream of untraced) Object.assign(stream, { owners: NONE, stray: false, highest: 0 });
  for (let [passes, changed] = [untraced.length, true]; passes > 0 && changed; passes--) {
    changed = false;
    for (const stream of untraced) {
      const earlier = previous.get(stream);
      const trace = earlier
        ? traceJump(partition, stream, earlier, pairings)
        : traceFirst(partition, stream, pairings);
      changed ||=
        trace.owners.length !== stream.owners.length ||
        trace.stray !== stream.stray ||
        trace.highest !== stream.highest;
      Object.assign(stream, trace);
    }
  }
  for (const stream of untraced) {
    if (stream.traceUntil! < now.clock && stream.first.at < now.horizon) stream.traceUntil = null;
  }
}

/** For each stream, the one before it on its connection. */
function previousStreams(streams: readonly Stream[]): Map<Stream, Stream> {
  const previous = new Map<Stream, Stream>();
  for (const [index, stream] of streams.entries()) {
    if (stream.jumpedFrom === null) continue;
    const earlier = streams.findLast((it, at) => at < index && sameConnection(it, stream));
    if (earlier) previous.set(stream, earlier);
  }
  return previous;
}

function isOnlyOf(partition: Partition, stream: Stream, { id, group }: Hold): boolean {
  return (
    stream.owners.includes(id) && ownersOf(partition, stream).every((it) => it.group === group)
  );
}

/** A member that is given the partition anew fetches again on the connection that it has. */
function isRefetch(partition: Partition, stream: Stream, lookup: MemberLookup): boolean {
  const isFirst = lookup.hold.lookups[0]!.stamp.tick === lookup.stamp.tick;
  return (lookup.offset >= 0 || !isFirst) && follows(partition, stream, lookup);
}

/** The look-up leads to the connection's first stream. A later one follows from a repeat of it. */
function wasOpenedFor(partition: Partition, stream: Stream, lookup: MemberLookup): boolean {
  const first = partition.streams.find((it) => sameConnection(it, stream))!;
  return before(lookup.stamp, first.first) && follows(partition, first, lookup);
}

function isLookup(source: Source): source is MemberLookup {
  return 'hold' in source;
}

function follows(partition: Partition, stream: Stream, source: Source, previous?: Stream): boolean {
  const { begin } = stream;
  if (isLookup(source)) {
    const fits = source.offset < 0 ? isDefaultStart(partition, stream) : source.offset === begin;
    return fits && !before(source.until, stream.first) && mayComeAfter(stream, source);
  }
  if (begin < source.asked || begin > source.end || sameConnection(stream, source)) return false;
  const hasReplaced = (it: Stream): boolean =>
    wentBack(it) &&
    sameConnection(it, source) &&
    before(source.first, it.first) &&
    !before(stream.first, it.first);
  if (partition.streams.some(hasReplaced)) return false;
  // Two empty streams must not explain each other.
  if (source.begin === begin && source.first.at > stream.first.at) return false;
  if (previous && !mayLieBetween(partition, previous, source, stream)) return false;
  return mayComeAfter(stream, source) && mayCarryOn(partition, source, stream);
}

/** With no offset, a client begins at the log's start, or where ListOffsets has told it to. */
function isDefaultStart({ start, listings }: Partition, stream: Stream): boolean {
  const { begin, client, first, jumpedFrom } = stream;
  if (jumpedFrom !== null && !wentBack(stream)) return false;
  const listed = listings.filter((it) => sameClient(it.client, client) && !before(first, it.stamp));
  // Retention may have moved the log's start since.
  if (listed.length === 0) return begin <= start;
  return begin === start || listed.some(({ offset }) => offset === begin);
}

/** A client comes back to an old connection when the leader does, having read on elsewhere. */
function mayLieBetween(
  { elections }: Partition,
  previous: Stream,
  source: Stream,
  stream: Stream,
): boolean {
  if (source.begin < previous.asked || before(source.first, previous.last)) return false;
  const isInOrder = before(previous.last, source.first) && before(source.first, stream.first);
  return (
    isInOrder ||
    elections.some(({ after, at }) => previous.last.after < at && after < stream.first.at)
  );
}

function mayComeAfter(stream: Stream, source: Source): boolean {
  if (!sameClient(source.client, stream.client)) return false;
  if (!isLookup(source)) return !fetchedAfter(source, stream.first);
  // A member that lost the partition before its first commit is not behind what is fetched later.
  const { ended, commits } = source.hold;
  const isOver = before(ended, stream.first) || (commits === 0 && isLongBefore(ended, stream));
  return !before(stream.first, source.stamp) && !isOver;
}

function isLongBefore(event: Stamp | null, { last, fetchedAfter: position }: Stream): boolean {
  return event !== null && event.at <= Math.max(last.after, position);
}

/** Nobody carries on with a stream whose owners have all left, or have committed past it since. */
function mayCarryOn(partition: Partition, source: Stream, stream: Stream): boolean {
  if (source.stray || source.owners.length === 0) return true;
  return ownersOf(partition, source).some(
    ({ ended, group }) => !before(ended, stream.first) && !stream.ahead.includes(group),
  );
}

/** A client that only reconnects asks for the last response again, or for what follows it. */
function beginsInside({ produced }: Partition, { begin }: Stream, source: Source): boolean {
  if (isLookup(source) || begin <= source.asked || source.end <= begin) return false;
  // kafkajs carries on behind the last record, even if it was sent markers after that.
  const [last, next] = overlapping(produced, { begin: begin - 1, end: source.end });
  return last?.end !== begin || next !== undefined;
}

function highestOf(sources: readonly Source[]): number {
  return Math.max(0, ...sources.map((it) => (isLookup(it) ? 0 : Math.max(it.highest, it.end))));
}

function holdsOf(sources: readonly Source[]): readonly number[] {
  return [
    ...new Set(
      sources.flatMap((it) =>
        isLookup(it) ? (it.hold.member === null ? [] : it.hold.id) : it.owners,
      ),
    ),
  ];
}

function traceFirst(
  partition: Partition,
  stream: Stream,
  pairings: Pairings<Stream, Source>,
): Trace {
  const sources = pairings.sourcesOf.get(stream) ?? [];
  if (sources.length === 0 || pairings.singleStarts.has(stream)) {
    // Whoever has been left without a stream may have moved here by a seek.
    const earlier = partition.streams.filter(({ first }) => before(first, stream.first));
    const isWaiting = (source: Source): boolean =>
      isLookup(source)
        ? !before(source.until, stream.first)
        : !earlier.some((it) => sameConnection(it, source) && before(source.first, it.first));
    const seekers = [...pairings.singleSources].filter(
      (it) => isWaiting(it) && mayComeAfter(stream, it),
    );
    return {
      owners: holdsOf([...sources, ...seekers]),
      stray: true,
      start: 'unexplained',
      highest: highestOf([...sources, ...seekers]),
    };
  }
  const stray = sources.some((it) => (isLookup(it) ? it.hold.member === null : it.stray));
  const chosen = sources.some((it) => isLookup(it) && it.offset < 0);
  // A group that had committed further on is not the one that carries on from here.
  const isAhead = (id: number): boolean =>
    partition.holds.some((hold) => hold.id === id && stream.ahead.includes(hold.group));
  const carriers = holdsOf(sources.filter((it) => !isLookup(it))).filter((id) => !isAhead(id));
  const owners = new Set([...holdsOf(sources.filter(isLookup)), ...carriers]);
  const start = chosen ? 'chosen' : 'explained';
  return {
    owners: owners.size > 0 ? [...owners] : holdsOf(sources),
    stray,
    start: sources.every((it) => beginsInside(partition, stream, it)) ? 'unexplained' : start,
    highest: highestOf(sources),
  };
}

/** A connection stays with its client, and so with its group, though the member id may change. */
function traceJump(
  partition: Partition,
  stream: Stream,
  previous: Stream,
  pairings: Pairings<Stream, Source>,
): Trace {
  const { holds } = partition;
  const { owners, stray } = previous;
  const highest = highestOf([previous]);
  const groups = holds.filter(({ id }) => owners.includes(id)).map(({ group }) => group);
  const isOfGroup = (id: number): boolean =>
    stray || holds.some((hold) => hold.id === id && groups.includes(hold.group));

  if (wentBack(stream)) {
    const lookups = holds.flatMap((hold) => hold.lookups.map((lookup) => ({ ...lookup, hold })));
    const rejoined = lookups.filter(
      (it) => isRefetch(partition, stream, it) && groups.includes(it.hold.group),
    );
    const all = new Set([...owners, ...holdsOf(rejoined).filter(isOfGroup)]);
    // Going back does not bring back what a jump forward has dropped.
    return {
      owners: [...all],
      stray,
      highest,
      start: stream.begin < previous.begin ? previous.start : 'explained',
    };
  }

  const sources = pairings.sourcesOf.get(stream) ?? [];
  const explainers = holdsOf(sources).filter(isOfGroup);
  const isExplained = explainers.length > 0 || (stray && sources.length > 0);
  if (isExplained && !pairings.singleStarts.has(stream)) {
    return {
      owners: explainers,
      stray,
      start: 'explained',
      highest: highestOf([previous, ...sources]),
    };
  }

  // One commit beyond a connection may be a seek. After two, the hold is reading somewhere else.
  const enough = stream.forced ? 1 : 2;
  const left = owners.filter(
    (id) => previous.overtakenBy.filter((it) => it === id).length < enough,
  );
  const all = new Set([...(left.length > 0 ? left : owners), ...explainers]);
  return { owners: [...all], stray, start: 'unexplained', highest };
}
