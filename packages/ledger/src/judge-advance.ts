/** The verdicts of one advance. Like judge.ts, it reads the evidence and changes nothing. */
import { candidatesFor, conceivableFor, reaches, rivalHolds, streamsOf } from './candidates.ts';
import { sameClient } from './clients.ts';
import { isTool } from './holds.ts';
import { before } from './order.ts';
import { outagesBetween, unreported } from './outages.ts';
import { fetchersOf, matchesAny } from './policy.ts';
import { prove } from './proof.ts';
import { below, between, covers, intersect, subtract, union } from './ranges.ts';
import type { Range, Ranges } from './ranges.ts';
import type { Advance, Content, Group, Hold, Partition, Stream } from './state.ts';
import { firstOf, isReceived, judged, type Reason, type Verdicts } from './verdicts.ts';

/** For this long, a doubt that the hold's next commit would end shows as pending. */
const NEXT_COMMIT_MS = 7500;

export interface Case {
  readonly partition: Partition;
  readonly group: Group;
  readonly advance: Advance;
  readonly hold: Hold | undefined;
}

/** The group's last known position before an advance, for a committer that did not say. */
export function positionBefore(group: Group, advance: Advance): number | null {
  const isEarlier = (it: Advance): boolean =>
    it !== advance &&
    !before(advance.commit, it.commit) &&
    (it.hold !== null || it.to < advance.to);
  const known = [...group.advances.filter(isEarlier), ...group.settled].map((it) =>
    'to' in it ? it.to : it.end,
  );
  if (group.position !== null) known.push(group.position);
  const lower = known.filter((offset) => offset <= advance.to);
  if (lower.length > 0) return Math.max(...lower);
  return group.position === null ? null : advance.to;
}

/** The offsets that it moved the group past. An offset beyond the log passes nothing written later. */
export function passedBy({ partition, group, advance, hold }: Case): Range {
  const { from, to, final } = advance;
  const end = Math.min(to, final?.log.end ?? Infinity);
  const previous = final ? final.previous : (from ?? positionBefore(group, advance));
  if (previous !== null && previous >= 0) return { begin: previous, end };
  // With no offset to start from, the client has chosen one.
  const streams = hold ? candidatesFor(partition, hold, advance).streams : [];
  const served = partition.receipts.filter(
    ({ client }) => hold?.earlier && sameClient(hold.client, client),
  );
  const begins = [...streams, ...served.flatMap(({ received }) => received)].map(
    ({ begin }) => begin,
  );
  return { begin: Math.min(end, group.requiredFrom ?? end, ...begins), end };
}

export function judgeAdvance(it: Case, clock: number): Verdicts {
  const { partition, group, advance, hold } = it;
  const passed = passedBy(it);
  const whole = between(passed.begin, passed.end);
  if (!hold) return judged(whole, 'unverifiable', whyUnseen(partition, advance));
  const fetchers = fetchersOf(partition, group);
  if (fetchers) return judgeDelegated(it, hold, whole, fetchers);

  const candidates = candidatesFor(partition, hold, advance);
  const { streams } = candidates;
  const range = {
    begin: Math.min(passed.begin, readAgainFrom(it, hold, streams)),
    end: passed.end,
  };
  if (range.begin >= range.end) return [];
  const { proved, contested, awaitsCommit } = prove(partition, hold, advance, range, candidates);
  const isShared = (stream: Stream): boolean =>
    rivalHolds(partition, hold).some((rival) => streamsOf(partition, rival).includes(stream));
  const received = byContent(proved, streams, (stream) => [stream], isShared);
  const rest = subtract(whole, proved);
  if (rest.length === 0) return hold.earlier ? byEarlierMethod(received) : received;

  const conceivable = conceivableFor(partition, hold, advance, candidates);
  // Members come first: what they need is not an admin tool's.
  const others = conceivable.filter((stream) => !streams.includes(stream));
  const sent = intersect(
    rest,
    union([...subtract(union(streams), isTool(partition, hold) ? contested : []), ...others]),
  );
  const isYoung = clock - advance.final!.seen < NEXT_COMMIT_MS;
  const mayChange =
    (awaitsCommit && isYoung && hold.ended === null) ||
    conceivable.some(({ traceUntil }) => traceUntil !== null && isYoung);
  const blind = unreported(partition, hold, advance, streams);
  const doubt = (ranges: Ranges, reason: Reason): Verdicts =>
    judged(intersect(rest, ranges), 'unverifiable', reason);
  const hasFetched = hold.member !== null || (streams.length > 0 && contested.length === 0);
  return firstOf([
    ...(hold.earlier ? byEarlierMethod(received) : received),
    ...byVersion1(partition, hold, rest),
    ...judged(mayChange ? sent : [], 'pending'),
    ...doubt(blind, 'blind-window'),
    ...doubt(sent, awaitsCommit || conceivable.some(isShared) ? 'ambiguous-client' : 'prefetch'),
    ...doubt(below(surelyOwedFrom(it, conceivable)), 'ambiguous-client'),
    ...doubt(below(group.bypassBelow), 'bypass'),
    ...doubt(sentToStrangers(partition, hold, advance), 'other-fetchers'),
    ...missed(advance, rest, hasFetched ? 'seek' : 'reset'),
  ]);
}

/** A new group owes nothing below its client's first fetch, which may be that of any of these streams. */
function surelyOwedFrom({ group, advance }: Case, streams: readonly Stream[]): number {
  if ((advance.final!.previous ?? -1) >= 0) return 0;
  const firsts = streams.filter(({ jumpedFrom }) => jumpedFrom === null).map(({ begin }) => begin);
  return group.requiredFrom ?? (firsts.length > 0 ? Math.max(...firsts) : advance.to);
}

export function whyUnseen(partition: Partition, { commit }: Advance): Reason {
  const outages = outagesBetween(partition, commit.after, commit.at);
  return outages.length > 0 ? 'blind-window' : 'bypass';
}

function missed({ final }: Advance, ranges: Ranges, reason: Reason): Verdicts {
  const expired = intersect(ranges, below(final!.log.begin));
  return [...judged(expired, 'lost', 'expired'), ...judged(ranges, 'skipped', reason)];
}

/** A member can seek back and read records again without ever committing the lower offset. */
function readAgainFrom(
  { partition, advance }: Case,
  hold: Hold,
  streams: readonly Stream[],
): number {
  const [stream, second] = streams.filter((it) => reaches(it, advance.to));
  if (!stream || second || stream.begin >= (advance.from ?? 0)) return Infinity;
  const isOwn = stream.owners.length === 1 || rivalHolds(partition, hold).length === 0;
  return isOwn && before(advance.since, stream.first) ? stream.begin : Infinity;
}

/** `complete` needs every one of the senders to have sent what the producer did. */
export function byContent<Sender extends Content>(
  ranges: Ranges,
  senders: readonly Sender[],
  sentBy: (sender: Sender) => Ranges,
  isShared: (sender: Sender) => boolean = () => false,
): Verdicts {
  const flawed = senders.flatMap((sender) => {
    const unmatched = subtract(intersect(ranges, sentBy(sender)), sender.matched);
    return unmatched.length === 0 ? [] : [{ sender, unmatched }];
  });
  return firstOf([
    ...flawed.flatMap(({ sender, unmatched }) => {
      const differing = intersect(unmatched, sender.differs);
      return differing.length > 0 && isShared(sender)
        ? judged(differing, 'unverifiable', 'ambiguous-client')
        : judged(differing, 'corrupt', 'mismatch');
    }),
    ...flawed.flatMap((it) => judged(intersect(it.unmatched, it.sender.unchecked), 'pending')),
    ...flawed.flatMap(({ unmatched }) => judged(unmatched, 'delivered')),
    ...judged(ranges, 'complete'),
  ]);
}

function byEarlierMethod(verdicts: Verdicts): Verdicts {
  return verdicts.map((it) => (isReceived(it) ? { ...it, reason: 'earlier-method' } : it));
}

/** A proxy of version 1 says what a client id was served, but not on which connection. */
function byVersion1(partition: Partition, hold: Hold, ranges: Ranges): Verdicts {
  const receipts = partition.receipts.filter(({ client }) => sameClient(hold.client, client));
  const served = intersect(ranges, union(receipts.flatMap(({ received }) => received)));
  if (served.length === 0) return [];
  const isShared = rivalHolds(partition, hold).some(({ group }) => group !== hold.group);
  if (isShared || isTool(partition, hold))
    return judged(served, 'unverifiable', 'ambiguous-client');
  return byEarlierMethod(byContent(served, receipts, ({ received }) => received));
}

/** Executors seek for every task, so only what none of them was sent is missed. */
function judgeDelegated(
  it: Case,
  hold: Hold,
  whole: Ranges,
  fetchers: readonly string[],
): Verdicts {
  const { partition, advance } = it;
  if (fetchers.length === 0) return judged(whole, 'unverifiable', 'other-fetchers');
  const inTime = partition.streams.filter(
    ({ client, first }) => matchesAny(fetchers, client.id) && !before(advance.commit, first),
  );
  const outages = outagesBetween(partition, -2, advance.commit.at);
  const blind = union(outages.flatMap((outage) => below(outage.below ?? Infinity)));
  return firstOf([
    ...byContent(intersect(whole, union(inTime)), inTime, (stream) => [stream]),
    ...judged(intersect(whole, blind), 'unverifiable', 'blind-window'),
    ...missed(advance, whole, hold.member === null ? 'reset' : 'seek'),
  ]);
}

/** A member that never fetches may be a driver, whose executors read with no group. */
function sentToStrangers(partition: Partition, hold: Hold, advance: Advance): Ranges {
  if (hold.member === null) return [];
  const own = streamsOf(partition, hold);
  if (own.some((stream) => stream.end > stream.begin && reaches(stream, advance.to))) return [];
  const readers = partition.holds.filter((it) => !isTool(partition, it));
  const isStranger = (stream: Stream): boolean =>
    stream.stray &&
    !before(stream.ended, advance.since) &&
    !before(advance.commit, stream.first) &&
    !readers.some((reader) => reader !== hold && streamsOf(partition, reader).includes(stream));
  const unclaimed = partition.receipts.filter(
    ({ client }) => !readers.some((reader) => sameClient(reader.client, client)),
  );
  const sent = union([
    ...partition.streams.filter((stream) => !own.includes(stream) && isStranger(stream)),
    ...unclaimed.flatMap(({ received }) => received),
  ]);
  return covers(sent, { begin: advance.to - 1, end: advance.to }) ? sent : [];
}
