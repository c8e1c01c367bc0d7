/** Which offsets of an advance reached its committer, whichever candidate streams are really its own. */
import { before } from '../order.ts';
import { outagesOf } from '../outages.ts';
import { below, between, intersect, subtract, union } from '../ranges.ts';
import type { Range, Ranges } from '../ranges.ts';
import type { Advance, Group, Hold, Outage, Partition, Stream } from '../state.ts';
import { areBeside, belongsOnlyTo, fetchedAfter, reaches, sameConnection } from '../streams.ts';
import { streamsSince, type Candidates } from './candidates.ts';
import type { Rivals } from './rivals.ts';

/** One advance, and what is known of its committer. */
export interface Case extends Candidates {
  readonly partition: Partition;
  readonly group: Group;
  readonly advance: Advance;
  readonly hold: Hold;
  readonly rivals: Rivals;
}

export interface Proof {
  readonly proved: Ranges;
  /** The hold's next commit may prove more. */
  readonly awaitsCommit: boolean;
}

export function prove(it: Case, range: Range): Proof {
  const { partition, streams, advance, hold, rivals } = it;
  // Only a commit inside a stream shows that the application got what the stream was sent.
  const reaching = streams.filter(
    (stream) => reaches(stream, advance.to) && wasWatched(it, stream),
  );
  if (reaching.length === 0 || hold.client === null) return { proved: [], awaitsCommit: false };
  if (mayBeBlind(it, range, reaching)) return { proved: [], awaitsCommit: true };

  // The commit says nothing of a stream that began after the one that it lies in.
  const isLater = (stream: Stream): boolean =>
    reaching.every(({ first }) => before(first, stream.first));
  const sent = intersect([range], union(streams.filter((stream) => !isLater(stream))));
  // Through an outage, its own stream may be one that nobody has reported.
  const outages = outagesOf(partition, hold, hold.began.after, advance.commit.at).filter(
    ({ below: end }) => (end ?? Infinity) > range.begin,
  );
  // A group with no offset starts over at each look-up, and one of those may be lost.
  const { previous, log } = advance.final!;
  if (outages.length > 0 && (previous ?? -1) < 0 && streams.every(({ begin }) => begin > log.begin))
    return { proved: [], awaitsCommit: false };
  const doubts = [
    ...droppedByJumps(it, range, outages),
    ...droppedByLookup(it),
    ...rivals.needed(range, streams, outages.length > 0),
  ];
  return { proved: subtract(sent, union(doubts)), awaitsCommit: false };
}

/** A stream whose proxy lost reports before the commit may have jumped unseen. */
function wasWatched({ partition, hold, advance }: Case, stream: Stream): boolean {
  if (partition.outages.length === 0 || fetchedAfter(stream, advance.commit)) return true;
  const outages = outagesOf(partition, hold, stream.last.after, advance.commit.at);
  return !outages.some(({ proxy }) => proxy === null || proxy === stream.first.proxy);
}

/**
 * A client can commit an offset that it has not fetched, as a seek in kafkajs does. So its own stream
 * may be one that stops short, or it may have none. Once it commits again, it is taken to be reading.
 */
function mayBeBlind(
  { hold, advance, streams, rivals }: Case,
  range: Range,
  reaching: Stream[],
): boolean {
  if (advance.number < hold.finalCommits) return false;
  const stops = streams.filter(
    ({ end, continued }) => !continued && range.begin <= end && end < advance.to,
  );
  const mayHaveNone =
    advance.isFirst && (hold.perhapsIdle || hold.member === null || !hold.lookedUp);
  if (stops.length === 0 && !mayHaveNone) return false;
  if (
    hold.member === null &&
    advance.isFirst &&
    reaching.every((it) => it.owners.length > 0 || rivals.mayOwn(it))
  )
    return true;
  const isStrangers = (stream: Stream): boolean =>
    stream.stray &&
    ((hold.lookedUp && before(stream.first, advance.since)) ||
      stops.some((stop) => areBeside(stop, stream)));
  return rivals.mayOwnAll(
    reaching.filter((stream) => !isStrangers(stream)),
    advance.to - 1,
  );
}

/** A client that jumps forward throws away what it has prefetched, unless Kafka made it jump. */
function droppedByJumps(
  { partition, hold, advance, streams, inherited, rivals }: Case,
  range: Range,
  outages: readonly Outage[],
): Ranges {
  const { since, commit, isFirst, to } = advance;
  const jumps = streams.filter(
    ({ start }) => start === 'unexplained' || (start === 'chosen' && isFirst),
  );
  const isNew = ({ jumpedFrom, first }: Stream): boolean =>
    jumpedFrom === null && !before(first, since) && !before(commit, first);
  // Where its look-up may have led to no stream, any new connection can be its seek.
  if (inherited.length > 0 || (isFirst && hold.perhapsIdle)) {
    jumps.push(...streamsSince(partition, hold, since).filter(isNew));
  }
  // A client that has no offset starts at the log's end, which is where others reconnect too.
  if (advance.from === -1 && rivals.holds.some(({ group }) => group !== hold.group)) {
    const own = streams.filter((it) => belongsOnlyTo(partition, it, hold));
    const mayBeStart = (it: Stream): boolean =>
      isNew(it) &&
      it.highest > 0 &&
      (hold.perhapsIdle || it.stray || it.start !== 'explained') &&
      (it.begin === to || !own.some((each) => areBeside(each, it)));
    jumps.push(...streamsSince(partition, hold, since).filter(mayBeStart));
  }
  // With its look-up lost, the hold may have begun where another client stopped.
  const beganUnseen = ({ jumpedFrom, first }: Stream): boolean =>
    jumpedFrom === null && outages.some(({ after, at }) => after < first.at && first.after < at);
  if (!hold.lookedUp) jumps.push(...streams.filter(beganUnseen));
  // A look-up that was reported after the commit shows that it had lost the partition in between.
  const resumed = hold.lookups.filter(
    ({ offset, stamp }) =>
      offset < to && !before(commit, stamp) && !before(stamp, since) && stamp.tick !== since.tick,
  );
  const passed = jumps.filter(({ begin }) => begin <= to);
  const jumped = passed.flatMap(({ forced, jumpedFrom, begin }) =>
    between(forced ? jumpedFrom! : range.begin, begin),
  );
  return [...jumped, ...resumed.flatMap(({ offset }) => between(range.begin, offset))];
}

/**
 * While the group has no offset, each look-up sends the client to the log's start or end again. At the
 * end, it drops what it had been sent, and may carry on with the same stream.
 */
function droppedByLookup({ hold, advance, streams }: Case): Ranges {
  const { commit, isFirst, final } = advance;
  if (!isFirst) return [];
  const lookups = hold.lookups.filter(({ offset, stamp }) => offset < 0 && !before(commit, stamp));
  if (lookups.length === 0) return [];
  const { stamp } = lookups.at(-1)!;
  // kafkajs, which names no software, asks three times in a row for one start.
  const isOneStart =
    hold.client?.software === '' && lookups.length === 3 && lookups[0]!.stamp.at === stamp.at;
  const isRepeated = lookups.length > 1 && !isOneStart;
  // A client that began at the log's start is taken to go there again, unless the order says otherwise.
  const wasFed = ({ fed, begin }: Stream): boolean =>
    fed !== null &&
    (isRepeated && begin > final!.log.begin ? !before(stamp, fed) : before(fed, stamp));
  const isFetchedAgain = (stream: Stream): boolean =>
    streams.some(
      (it) =>
        it !== stream &&
        it.begin <= stream.begin &&
        !before(it.first, stamp) &&
        (sameConnection(it, stream) ||
          (stream.state !== 'fetching' && !fetchedAfter(stream, it.first))),
    );
  if (!streams.some((stream) => wasFed(stream) && !isFetchedAgain(stream))) return [];
  return below(
    Math.min(...streams.filter(({ first }) => before(stamp, first)).map(({ begin }) => begin)),
  );
}
