/** What a committer was sent, but may have thrown away before its application got it. */
import { sameClient } from '../clients.ts';
import { before } from '../order.ts';
import { below, between, union, type Range, type Ranges } from '../ranges.ts';
import type { Listing, Outage, Stream } from '../state.ts';
import { lookAlikes, sameConnection, wentBack } from '../streams.ts';
import { listedStarts } from './candidates.ts';
import { perhapsJumps } from './jumps.ts';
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
  const wentBackTo = streams.some(({ begin }) => begin === to);
  const resumed = hold.lookups.filter(
    ({ offset, stamp }) =>
      (offset < to || (offset > to && wentBackTo)) &&
      !before(commit, stamp) &&
      !before(stamp, since) &&
      stamp.tick !== since.tick,
  );
  const passed = [...jumps.filter(({ begin }) => begin <= to), ...perhapsJumps(it, range)];
  const jumped = passed.flatMap(({ forced, jumpedFrom, begin }) =>
    between(forced ? jumpedFrom! : range.begin, begin),
  );
  return [...jumped, ...resumed.flatMap(({ offset }) => between(range.begin, offset))];
}

/** A full proxy may have dropped a look-up that moved the member on inside its stream. */
export function droppedByLostLookup({ hold, streams }: Case, outages: readonly Outage[]): Ranges {
  const drops = outages.filter(({ advertised }) => advertised === null && hold.member !== null);
  const mayPrecede = ({ first }: Stream, { proxy, at }: Outage): boolean =>
    proxy === first.proxy ? first.at <= at : first.after < at;
  return streams.filter((stream) => drops.some((drop) => mayPrecede(stream, drop)));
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
 * While the group has no offset, each look-up sends the client to the log's start or end. At the end,
 * it drops what it had been sent, and may carry on with the same stream.
 */
export function droppedByStart({ partition, hold, advance, streams, rivals }: Case): Ranges {
  const listings = listedStarts(partition, hold, advance);
  // Its first fetch shows what it made of the answers before that.
  const cameFirst = ({ stamp }: Listing): boolean =>
    rivals.holds.length === 0 &&
    streams.every(({ first, stray }) => !stray && before(stamp, first));
  // From a start above its commit, it may have gone back to any offset.
  const mayBeStart = ({ offset }: Listing): boolean =>
    offset <= advance.to || lookAlikes(partition, hold).some(({ begin }) => begin === offset);
  const later = listings.filter((it) => mayBeStart(it) && !cameFirst(it));
  const starts = later.map(({ offset }) => offset);
  // Retention may have moved the log's start between two look-ups, and no listing says so.
  const lookups = advance.isFirst ? hold.lookups.filter(({ offset }) => offset < 0) : [];
  const looksAgain = lookups.length > 1 || lookups[0]?.thinned === true;
  if (looksAgain && listings.length === 0) starts.push(advance.logs[0]?.begin ?? 0);
  return below(Math.max(0, ...starts));
}

/** kafkajs clears its offset when it is out of range, so its next look-up can move it on once more. */
export function droppedBySecondReset({ partition, hold, advance, streams }: Case): Ranges {
  const movesOn = (stream: Stream, { client, offset, stamp }: Listing): boolean =>
    sameClient(hold.client, client) &&
    offset <= advance.to &&
    before(stream.first, stamp) &&
    !before(hold.lastLookup, stream.first) &&
    !before(advance.commit, stamp);
  return streams
    .filter(({ forced }) => forced)
    .flatMap((stream) =>
      partition.listings
        .filter((listing) => listing.earliest && movesOn(stream, listing))
        .flatMap(({ offset }) => between(stream.begin, offset)),
    );
}
