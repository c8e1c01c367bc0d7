/** Which offsets of an advance reached its committer, whichever candidate streams are really its own. */
import {
  holdsAll,
  needs,
  reaches,
  rivalHolds,
  streamsSince,
  withStreams,
  type Candidates,
  type Rival,
} from './candidates.ts';
import { before } from './order.ts';
import {
  below,
  between,
  byBegin,
  intersect,
  subtract,
  union,
  type Range,
  type Ranges,
} from './ranges.ts';
import type { Advance, Hold, Partition, Stream } from './state.ts';

export interface Proof {
  readonly proved: Ranges;
  /** Sent on so few streams that other committers need them all. */
  readonly contested: Ranges;
  /** The hold's next commit may prove more. */
  readonly awaitsCommit: boolean;
}

export function prove(
  partition: Partition,
  hold: Hold,
  advance: Advance,
  range: Range,
  candidates: Candidates,
): Proof {
  const { streams } = candidates;
  const others = rivalHolds(partition, hold);
  let known: Rival[] | undefined;
  const rivals = (): Rival[] => (known ??= others.map((it) => withStreams(partition, it)));

  const contested = pieces(range, streams).filter((piece) => {
    const senders = streams.filter((stream) => holdsAll(stream, piece));
    if (senders.length === 0 || senders.length > others.length) return false;
    return senders.length <= rivals().filter((it) => needs(it, senders, piece)).length;
  });

  // Only a commit inside a stream shows that the application got what the stream was sent.
  const reaching = streams.filter((stream) => reaches(stream, advance.to));
  const stops = stopsShort(hold, advance, range, streams);
  const mayBeIdle = advance.number === hold.finalCommits && advance.isFirst && hold.perhapsIdle;
  const isStrangers = (stream: Stream): boolean =>
    stream.stray &&
    ((hold.lookedUp && before(stream.first, advance.since)) ||
      stops.some(({ last }) => before(stream.first, last)));
  const awaitsCommit =
    reaching.length > 0 &&
    (mayBeIdle || stops.length > 0) &&
    areTaken(
      reaching.filter((it) => !isStrangers(it)),
      rivals(),
    );
  if (reaching.length === 0 || awaitsCommit) return { proved: [], contested, awaitsCommit };

  const dropped = streams.flatMap((stream) => droppedBy(stream, advance, range));
  // Where its look-up may have led to no stream, any new connection can be its seek.
  const isUntraced = candidates.inherited.length > 0 || (advance.isFirst && hold.perhapsIdle);
  for (const stream of isUntraced ? streamsSince(partition, hold, advance.since) : []) {
    const isNew =
      stream.jumpedFrom === null &&
      !before(stream.first, advance.since) &&
      !before(advance.commit, stream.first);
    const isCarriedOn = streams.includes(stream) && !candidates.inherited.includes(stream);
    if (isNew && !isCarriedOn && stream.begin <= advance.to)
      dropped.push(...between(range.begin, stream.begin));
  }
  const sent = intersect([range], union(streams));
  return {
    proved: subtract(
      sent,
      union([...dropped, ...droppedByLookup(hold, advance, streams), ...contested]),
    ),
    contested,
    awaitsCommit,
  };
}

/** The range, cut wherever a stream begins or ends. */
function pieces(range: Range, streams: readonly Stream[]): Range[] {
  const cuts = new Set([range.begin, range.end]);
  for (const { begin, end } of streams) {
    if (range.begin < begin && begin < range.end) cuts.add(begin);
    if (range.begin < end && end < range.end) cuts.add(end);
  }
  const sorted = [...cuts].sort((a, b) => a - b);
  return sorted.slice(1).map((end, index) => ({ begin: sorted[index]!, end }));
}

/** A client that jumps forward throws away what it has prefetched, unless Kafka made it jump. */
function droppedBy(stream: Stream, advance: Advance, range: Range): Ranges {
  const isJump = stream.start === 'unexplained' || (stream.start === 'chosen' && advance.isFirst);
  if (!isJump || stream.begin > advance.to) return [];
  return between(stream.forced ? stream.jumpedFrom! : range.begin, stream.begin);
}

/**
 * While the group has no offset, each look-up sends the client to the log's start or end again. At the
 * end, it drops what it had been sent, and may carry on with the same stream.
 */
function droppedByLookup(hold: Hold, advance: Advance, streams: readonly Stream[]): Ranges {
  const { since, isFirst, final } = advance;
  const lookups = hold.lookups.filter(
    ({ offset, stamp }) => offset < 0 && !before(advance.commit, stamp),
  );
  const [first, ...later] = streams.toSorted(byBegin);
  if (!isFirst || lookups.length < 2 || !first?.fed || later[0]?.begin === first.begin) return [];
  const wasFed =
    first.begin > final!.log.begin ? !before(since, first.fed) : before(first.fed, since);
  return wasFed ? below(later.find((it) => before(since, it.first))?.begin ?? Infinity) : [];
}

/**
 * A member can commit an offset that it has not fetched, as a seek in kafkajs does. So its own stream
 * may be one that stops short, or it may have none. Once it commits again, it is taken to be reading.
 */
function stopsShort(
  hold: Hold,
  advance: Advance,
  range: Range,
  streams: readonly Stream[],
): Stream[] {
  if (advance.number < hold.finalCommits) return [];
  return streams.filter(
    ({ end, continued }) => !continued && range.begin <= end && end < advance.to,
  );
}

/** Whether other holds can account for every one of these streams. */
function areTaken(streams: readonly Stream[], rivals: readonly Rival[]): boolean {
  return (
    streams.length <=
    rivals.filter((it) => it.streams.some((each) => streams.includes(each))).length
  );
}
