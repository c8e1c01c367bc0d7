/** What a committer was sent, but may have thrown away before its application got it. */
import { sameClient } from '../clients.ts';
import { hasPredecessor } from '../holds.ts';
import { before } from '../order.ts';
import { below, between, union, type Range, type Ranges } from '../ranges.ts';
import type { Outage, Stream } from '../state.ts';
import { areBeside, fetchedAfter, sameConnection, wentBack } from '../streams.ts';
import { streamsSince } from './candidates.ts';
import type { Case } from './proof.ts';

/** A client that goes back lets go of all that it held from there on. */
export function keptOf({ partition, advance }: Case, stream: Stream): Stream {
  if (stream.ended === null && !stream.outOfRange) return stream;
  const later = partition.streams.filter(
    (it) =>
      sameConnection(it, stream) &&
      before(stream.first, it.first) &&
      wentBack(it) &&
      !before(advance.commit, it.first),
  );
  const end = Math.min(
    stream.outOfRange ? stream.asked : stream.end,
    ...later.map(({ begin }) => begin),
  );
  return end === stream.end ? stream : { ...stream, end };
}

/** After a seek, a commit inside the stream that the client has left may be another seek. */
export function wasLeft({ partition, advance }: Case, stream: Stream): boolean {
  const isSeek = (it: Stream): boolean =>
    it.start === 'unexplained' && !it.forced && !wentBack(it) && sameConnection(it, stream);
  return (
    stream.ended !== null &&
    partition.streams.some(
      (it) => isSeek(it) && before(stream.first, it.first) && !before(advance.commit, it.first),
    )
  );
}

/** A client that jumps forward throws away what it has prefetched, unless Kafka made it jump. */
export function droppedByJumps(it: Case, range: Range, outages: readonly Outage[]): Ranges {
  const { hold, advance, streams } = it;
  const { since, commit, isFirst, to } = advance;
  const jumps = streams.filter(
    ({ start }) => start === 'unexplained' || (start === 'chosen' && isFirst),
  );
  // With its look-up lost, the hold may have begun where another client stopped.
  const beganUnseen = ({ jumpedFrom, first }: Stream): boolean =>
    jumpedFrom === null && outages.some(({ after, at }) => after < first.at && first.after < at);
  if (!hold.lookedUp) jumps.push(...streams.filter(beganUnseen));
  // A look-up that was reported after the commit shows that it had lost the partition in between.
  const resumed = hold.lookups.filter(
    ({ offset, stamp }) =>
      offset < to && !before(commit, stamp) && !before(stamp, since) && stamp.tick !== since.tick,
  );
  const passed = [...jumps.filter(({ begin }) => begin <= to), ...perhapsJumps(it, range)];
  const jumped = passed.flatMap(({ forced, jumpedFrom, begin }) =>
    between(forced ? jumpedFrom! : range.begin, begin),
  );
  return [...jumped, ...resumed.flatMap(({ offset }) => between(range.begin, offset))];
}

/**
 * A seek can land just where another reader would begin, and then tracing takes it for that reader's.
 * So here every stream of the client id counts, whoever it is traced to.
 */
function perhapsJumps(it: Case, range: Range): Stream[] {
  const { partition, hold, advance, streams, inherited, rivals } = it;
  const { commit, isFirst, from, to, final } = advance;
  const since = before(advance.since, commit) || !hold.lookedUp ? advance.since : hold.began;
  const stops = streams.filter(
    ({ end, continued, state, last }) =>
      !continued &&
      state !== 'fetching' &&
      range.begin <= end &&
      end < to &&
      !(before(last, since) && hold.lookedUp),
  );
  const isShared = rivals.holds.length > 0;
  const isOneOfSeveral = isShared || (hold.lookedUp && hasPredecessor(partition, hold));
  // With no member id, a client that closes a connection looks like one that has exited.
  const mayBeNewRun =
    hold.member === null &&
    streams.some(({ ended, state }) => ended !== null && state === 'closed');
  const lookAlikes = streamsSince(partition, hold, since);
  const hasNoStart =
    final!.previous === null ||
    (final!.previous < 0 && lookAlikes.some(({ stray }) => stray)) ||
    mayBeNewRun;
  const mayBeginAnywhere =
    inherited.length > 0 || (isFirst && (isOneOfSeveral || hold.perhapsIdle || hasNoStart));
  const hasNoFirstFetch =
    isFirst &&
    hold.lookedUp &&
    (from ?? -1) >= 0 &&
    inherited.length === 0 &&
    !streams.some(({ begin, first }) => begin <= from! && !before(first, since));

  return lookAlikes.filter((stream) => {
    const { begin, first, jumpedFrom, start } = stream;
    if (begin <= range.begin || (!stream.midstream && wentBack(stream))) return false;
    if (before(first, since) && hold.lookedUp) return false;
    const isOdd = start !== 'explained' || stream.midstream || (jumpedFrom !== null && isShared);
    // A client can commit the target of a seek, and fetch later, even after another seek.
    const mayFollowCommit = begin > to || before(commit, first);
    const isAfterStop = stops.some(({ end, last }) => end < begin && !before(first, last));
    // Two readers, of which one begins at the very offset that a new committer has committed.
    const isBeside = streams.some((own) => own.begin < to && areBeside(own, stream));
    if (begin === to && isFirst && final!.previous === -1 && isBeside) return true;
    if (begin === to && hasNoFirstFetch) return true;
    if (begin === to && isShared && start !== 'explained') return true;
    if (!mayFollowCommit) return isOdd || isAfterStop || mayBeginAnywhere;
    if (begin < to) return false;
    const crosses = jumpedFrom !== null && range.begin <= jumpedFrom && jumpedFrom < to;
    if (begin > to) return isOdd && (crosses || (jumpedFrom === null && isAfterStop));
    return crosses
      ? isOdd
      : isAfterStop || (isFirst && (mayBeNewRun || (isOdd && !streams.includes(stream))));
  });
}

/** Only Kafka can send a client across a gap and leave it what it holds. */
export function droppedByGaps({ advance }: Case, streams: readonly Stream[]): Ranges {
  const forced = streams.flatMap((it) => (it.forced ? between(it.jumpedFrom!, it.begin) : []));
  const run = union([...streams, ...forced]).find(
    ({ begin, end }) => begin < advance.to && advance.to <= end,
  );
  return below(run?.begin ?? advance.to);
}

/**
 * While the group has no offset, each look-up sends the client to the log's start or end again. At the
 * end, it drops what it had been sent, and may carry on with the same stream.
 */
export function droppedByLookup({ partition, group, hold, advance, streams }: Case): Ranges {
  const { commit, isFirst, final } = advance;
  if (!isFirst) return [];
  const unnamed = group.lookups.filter(({ client }) => sameClient(hold.client, client));
  const lookups = [...unnamed, ...hold.lookups].filter(
    ({ offset, stamp }) => offset < 0 && !before(commit, stamp),
  );
  const last = lookups.at(-1);
  if (!last) return [];
  // kafkajs, which names no software, asks three times in a row for one start.
  const isOneStart =
    hold.client?.software === '' && lookups.length === 3 && lookups[0]!.stamp.at === last.stamp.at;
  const isRepeated = (lookups.length > 1 && !isOneStart) || lookups.some((it) => it.thinned);
  const isAtStart = ({ begin }: Stream): boolean => begin === 0 || begin === final!.log.begin;
  const inTime = streamsSince(partition, hold, hold.began).filter(
    ({ first }) => !before(commit, first),
  );
  const mayBeOwn = (it: Stream): boolean => streams.includes(it) || !before(it.first, hold.began);
  if (isRepeated && !inTime.filter(mayBeOwn).every(isAtStart)) return below(advance.to);

  // A client that began at the log's start is taken to go there again, unless the order says otherwise.
  const isFetchedAgain = (stream: Stream): boolean =>
    streams.some(
      (it) =>
        it !== stream &&
        it.begin <= stream.begin &&
        !before(it.first, last.stamp) &&
        (sameConnection(it, stream) ||
          (stream.state !== 'fetching' && !fetchedAfter(stream, it.first))),
    );
  if (streams.some((it) => before(it.fed, last.stamp) && !isFetchedAgain(it))) {
    const later = streams.filter(({ first }) => before(last.stamp, first));
    return below(Math.min(...later.map(({ begin }) => begin)));
  }
  // Retention may have moved the log's start between two look-ups.
  return below(isRepeated ? final!.log.begin : 0);
}
