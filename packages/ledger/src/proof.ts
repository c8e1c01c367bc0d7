/** Which offsets of an advance reached its committer, whichever candidate streams are really its own. */
import {
  holdsAll,
  needs,
  reaches,
  rivalHolds,
  withStreams,
  type Candidates,
  type Rival,
} from './candidates.ts';
import { before } from './order.ts';
import { between, intersect, subtract, union, type Range, type Ranges } from './ranges.ts';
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
  const mayBeIdle = advance.number === hold.commits && advance.isFirst && hold.perhapsIdle;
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

  const dropped = streams.flatMap((stream) => droppedBy(stream, advance, range, candidates));
  const sent = intersect([range], union(streams));
  return { proved: subtract(sent, union([...dropped, ...contested])), contested, awaitsCommit };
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
function droppedBy(
  stream: Stream,
  advance: Advance,
  range: Range,
  { streams, inherited }: Candidates,
): Ranges {
  const isJump =
    stream.start === 'unexplained' ||
    (stream.start === 'chosen' && advance.isFirst) ||
    (stream.jumpedFrom === null && inherited.includes(stream));
  // With no offset, each look-up sets the client to the log's start or end again.
  if (advance.from === -1 && before(stream.first, advance.since) && !refetched(stream, streams))
    return between(range.begin, stream.end);
  if (!isJump || stream.begin > advance.to) return [];
  return between(stream.forced ? stream.jumpedFrom! : range.begin, stream.begin);
}

function refetched(stream: Stream, streams: readonly Stream[]): boolean {
  return streams.some(
    (it) => it.begin <= stream.begin && !before(it.first, stream.first) && it !== stream,
  );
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
  if (advance.number < hold.commits) return [];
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
