/** Which offsets of an advance reached its committer, whichever candidate streams are really its own. */
import { hasPredecessor } from '../holds.ts';
import { before } from '../order.ts';
import { outagesOf } from '../outages.ts';
import { intersect, subtract, union } from '../ranges.ts';
import type { Range, Ranges } from '../ranges.ts';
import type { Advance, Group, Hold, Outage, Partition, Stream } from '../state.ts';
import { areBeside, fetchedAfter, reaches } from '../streams.ts';
import { streamsSince, type Candidates } from './candidates.ts';
import {
  droppedByGaps,
  droppedByJumps,
  droppedByLostLookup,
  droppedBySecondReset,
  droppedByStart,
  keptOf,
  wasLeft,
} from './dropped.ts';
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

const NOTHING: Proof = { proved: [], awaitsCommit: false };

export function prove(it: Case, range: Range): Proof {
  const { partition, streams, advance, hold, rivals } = it;
  if (hold.client === null || advance.committer === 'unsure') return NOTHING;
  // Only a commit inside a stream shows that the application got what the stream was sent.
  const reaching = streams.filter(
    (stream) =>
      reaches(keptOf(it, stream), advance.to) && !wasLeft(it, stream) && wasWatched(it, stream),
  );
  if (reaching.length === 0) return NOTHING;
  if (mayBeBlind(it, range, reaching)) return { proved: [], awaitsCommit: true };

  // The commit says nothing of a stream that began after the one that it lies in.
  const isLater = (stream: Stream): boolean =>
    reaching.every(({ first }) => before(first, stream.first));
  const kept = streams
    .filter((stream) => !isLater(stream) && !wasLeft(it, stream) && !wasCutShort(it, stream))
    .map((stream) => keptOf(it, stream));
  // Through an outage, its own stream may be one that nobody has reported.
  const outages = outagesOf(partition, hold, hold.began.after, advance.commit.at).filter(
    ({ below: end }) => (end ?? Infinity) > range.begin,
  );
  if (mayReadElsewhere(it, range, outages)) return NOTHING;
  const doubts = [
    ...droppedByJumps(it, range, outages),
    ...droppedByGaps(it, kept),
    ...droppedByLostLookup(it, outages),
    ...droppedByStart(it),
    ...droppedBySecondReset(it),
    ...rivals.needed(range, streams, advance.isFirst),
    ...(outages.length > 0 ? rivals.neededUnseen(range, streams) : []),
  ];
  return { proved: subtract(intersect([range], union(kept)), union(doubts)), awaitsCommit: false };
}

/** Its own stream may be one that is traced to another, or that nobody has reported. */
function mayReadElsewhere(it: Case, range: Range, outages: readonly Outage[]): boolean {
  const { partition, hold, advance, streams, inherited, rivals } = it;
  const hasNoOffset = (advance.final!.previous ?? -1) < 0;
  if (outages.some(({ at }) => at >= 0) && (hasNoOffset || advance.from === null)) return true;
  // A full proxy may have dropped its streams, and kept those of a client that looks like it.
  const wasDropped = outages.some(({ advertised }) => advertised === null);
  if (wasDropped && rivals.holds.length > 0 && streams.every(({ stray }) => stray)) return true;
  if (hasNoOffset && !hold.lookedUp && hold.member === null && rivals.holds.length > 0) return true;
  const stopsShort = (stream: Stream): boolean =>
    !streams.includes(stream) &&
    !before(stream.first, hold.began) &&
    range.begin <= stream.end &&
    stream.end < range.end;
  return inherited.length > 0 && streamsSince(partition, hold, hold.began).some(stopsShort);
}

/** If reports were lost between a stream's last fetch and the commit, its client may have jumped. */
function wasWatched({ partition, hold, advance }: Case, stream: Stream): boolean {
  if (partition.outages.length === 0 || fetchedAfter(stream, advance.commit)) return true;
  const outages = outagesOf(partition, hold, stream.last.after, advance.commit.at);
  // A member makes its last commit before it closes its connections.
  const isLive =
    stream.state === 'fetching' || (stream.ended !== null && !before(stream.ended, advance.commit));
  return outages.every(({ proxy }) => isLive && proxy !== null && proxy !== stream.first.proxy);
}

/** A full proxy may have dropped a fetch that went back, with which the client let go of what it held. */
function wasCutShort({ partition, hold, advance }: Case, stream: Stream): boolean {
  if (partition.outages.length === 0 || fetchedAfter(stream, advance.commit)) return false;
  return outagesOf(partition, hold, stream.last.after, advance.commit.at).some(
    ({ proxy, advertised }) => advertised === null && proxy === stream.first.proxy,
  );
}

/**
 * A client can commit an offset that it has not fetched, as a seek in kafkajs does. So its own stream
 * may be one that stops short, or it may have none. Once it commits again, it is taken to be reading.
 */
function mayBeBlind(
  { partition, hold, advance, streams, rivals }: Case,
  range: Range,
  reaching: Stream[],
): boolean {
  const isAnothers = (it: Stream): boolean => it.owners.length > 0 || rivals.mayOwn(it);
  if (hold.member === null && advance.isFirst && reaching.every(isAnothers)) return true;
  // A tool with the client id of the group's consumer commits once, and may hit what that has prefetched.
  const mayBeTool = hold.member === null && hold.commits === 1;
  const isLeftOver = ({ state, asked }: Stream): boolean =>
    state !== 'fetching' &&
    (asked < advance.to || (!hold.lookedUp && hasPredecessor(partition, hold)));
  if (mayBeTool && reaching.every(isLeftOver)) return true;
  if (advance.number < hold.finalCommits) return false;
  const stops = streams.filter(
    ({ end, continued }) => !continued && range.begin <= end && end < advance.to,
  );
  const mayHaveNone =
    advance.isFirst && (hold.perhapsIdle || hold.member === null || !hold.lookedUp);
  if (stops.length === 0 && !mayHaveNone) return false;
  const isStrangers = (stream: Stream): boolean =>
    stream.stray &&
    ((hold.lookedUp && before(stream.first, advance.since)) ||
      stops.some((stop) => areBeside(stop, stream)));
  return rivals.mayOwnAll(
    reaching.filter((stream) => !isStrangers(stream)),
    advance.to - 1,
  );
}
