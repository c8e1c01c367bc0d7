/** The verdicts of one advance. Like judge.ts, it reads the evidence and changes nothing. */
import { candidatesFor, streamsOf } from './candidates.ts';
import { sameClient } from './clients.ts';
import { corruptForOthers, mayHaveSoundCopy } from './corruption.ts';
import {
  conceivableStreams,
  perhapsNotOwed,
  perhapsResumed,
  perhapsSent,
  sentToStrangers,
  unreported,
  unsighted,
} from './doubt.ts';
import { isTool } from './holds.ts';
import { before } from './order.ts';
import { outagesBetween } from './outages.ts';
import { fetchersOf, matchesAny } from './policy.ts';
import { prove, type Case } from './proof.ts';
import {
  below,
  between,
  intersect,
  overlapping,
  subtract,
  union,
  type Range,
  type Ranges,
} from './ranges.ts';
import { Rivals } from './rivals.ts';
import type { Advance, Content, Group, Hold, Partition, Stream } from './state.ts';
import { hasOneOwner, reaches } from './streams.ts';
import { firstOf, isReceived, judged, type Reason, type Verdicts } from './verdicts.ts';

/** For this long, a doubt that the hold's next commit would end shows as pending. */
const NEXT_COMMIT_MS = 7500;

/** The group's last known position before an advance, for a committer that did not say. */
export function positionBefore(group: Group, advance: Advance): number | null {
  const isEarlier = (it: Advance): boolean =>
    it !== advance &&
    !before(advance.commit, it.commit) &&
    (it.hold !== null || it.to < advance.to);
  const known = group.advances.filter(isEarlier).map(({ to }) => to);
  // The latest final position may be a later one, if the two were reported out of order.
  const isOutOfOrder = group.advances.some((it) => it.final && !before(it.commit, advance.commit));
  if (isOutOfOrder) known.push(...group.settled.map(({ end }) => end));
  if (group.position !== null) known.push(group.position);
  const lower = known.filter((offset) => offset <= advance.to);
  if (lower.length > 0) return Math.max(...lower);
  return group.position === null ? null : advance.to;
}

/** The offsets that it moved the group past. An offset beyond the log passes nothing written later. */
export function passedBy(partition: Partition, group: Group, advance: Advance): Range {
  const { from, to, final } = advance;
  const end = Math.min(to, final?.log.end ?? Infinity);
  const previous = final ? final.previous : (from ?? positionBefore(group, advance));
  if (previous !== null && previous >= 0) return { begin: previous, end };
  // With no offset to start from, the client has chosen one.
  const hold = holdOf(partition, advance);
  const begins = hold
    ? firstFetches(partition, group, hold, advance).map(({ begin }) => begin)
    : [];
  return { begin: Math.min(end, group.requiredFrom ?? end, ...begins), end };
}

export function holdOf({ holds }: Partition, advance: Advance): Hold | undefined {
  return holds.find(({ id }) => id === advance.hold);
}

function firstFetches(partition: Partition, group: Group, hold: Hold, advance: Advance): Ranges {
  const fetchers = fetchersOf(partition, group);
  if (fetchers?.length) return delegatedStreams(partition, advance, fetchers);
  const served = partition.receipts.filter(
    ({ client }) => hold.earlier && sameClient(hold.client, client),
  );
  return [
    ...candidatesFor(partition, hold, advance).streams,
    ...served.flatMap(({ received }) => received),
    ...sentToStrangers(partition, hold, advance),
  ];
}

export function judgeAdvance(
  partition: Partition,
  group: Group,
  advance: Advance,
  clock: number,
): Verdicts {
  const passed = passedBy(partition, group, advance);
  const whole = between(passed.begin, passed.end);
  const hold = holdOf(partition, advance);
  if (!advance.final) return judged(whole, 'pending');
  if (!hold) return judged(whole, 'unverifiable', whyUnseen(partition, advance));
  const fetchers = fetchersOf(partition, group);
  if (fetchers) return judgeDelegated(partition, advance, hold, whole, fetchers);

  const rivals = new Rivals(partition, hold);
  const it = {
    partition,
    group,
    advance,
    hold,
    rivals,
    ...candidatesFor(partition, hold, advance),
  };
  const range = { begin: Math.min(passed.begin, readAgainFrom(it)), end: passed.end };
  if (range.begin >= range.end) return perhapsReadAgain(it, passed.end);
  const { proved, awaitsCommit } = prove(it, range);
  const content = byContent(
    proved,
    it.streams,
    (stream) => [stream],
    (stream) => mayHaveSoundCopy(it, stream),
  );
  const received = firstOf([
    ...content.filter(({ verdict }) => verdict === 'corrupt'),
    ...judged(intersect(proved, corruptForOthers(it)), 'unverifiable', 'ambiguous-client'),
    ...(hold.earlier ? byEarlierMethod(content) : content),
  ]);
  const rest = subtract(whole, proved);
  const again = perhapsReadAgain(it, passed.begin);
  if (rest.length === 0) return firstOf([...received, ...again]);

  const conceivable = conceivableStreams(it);
  const sent = intersect(rest, perhapsSent(it, conceivable));
  const isYoung = clock - advance.final.seen < NEXT_COMMIT_MS;
  const mayChange =
    (awaitsCommit && hold.ended === null) ||
    conceivable.some(({ traceUntil }) => traceUntil !== null);
  const isShared = awaitsCommit || conceivable.some((stream) => rivals.mayOwn(stream));
  const hasFetched =
    hold.member !== null ||
    it.streams.some((stream) => stream.begin < advance.to && !rivals.mayOwn(stream));
  const reason = hasFetched || (!isTool(partition, hold) && hold.commits > 1) ? 'seek' : 'reset';
  const doubt = (ranges: Ranges, reason: Reason): Verdicts =>
    judged(intersect(rest, ranges), 'unverifiable', reason);
  return firstOf([
    ...received,
    ...again,
    ...byVersion1(it, rest),
    ...judged(isYoung && mayChange ? sent : [], 'pending'),
    ...doubt(hold.client === null ? whole : unreported(it), 'blind-window'),
    ...doubt(sent, isShared ? 'ambiguous-client' : 'prefetch'),
    ...doubt(unsighted(it), 'prefetch'),
    ...doubt(sentToStrangers(partition, hold, advance), 'other-fetchers'),
    ...doubt(perhapsNotOwed(it, conceivable), 'ambiguous-client'),
    ...doubt(below(advance.final.bypassBelow), 'bypass'),
    ...doubt(perhapsResumed(it), 'ambiguous-client'),
    ...doubt(advance.final.perhapsPassed, 'blind-window'),
    ...judged(intersect(rest, sentLater(it)), 'skipped', reason),
    ...missed(advance, rest, reason),
  ]);
}

/** What a group has gone back for before it expired is not lost, and may yet be committed. */
function sentLater({ partition, group, advance }: Case): Ranges {
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  const streams = holds.flatMap((hold) => streamsOf(partition, hold, hold.began));
  const isOpen = (stream: Stream): boolean =>
    stream.state !== 'closed' && !stream.continued && hasOneOwner(stream);
  return union(streams.filter((stream) => !before(stream.first, advance.commit) || isOpen(stream)));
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
function readAgainFrom({ advance, hold, streams, rivals }: Case): number {
  const [stream, second] = streams.filter((it) => reaches(it, advance.to));
  if (!stream || second || stream.begin >= (advance.from ?? 0)) return Infinity;
  // Only its first advance can say what a client with no offset kept of its first stream.
  const beganAnywhere = hold.lookups.every(({ offset }) => offset < 0);
  if (beganAnywhere && !advance.isFirst && stream.highest <= stream.begin) return Infinity;
  if (!rivals.mayOwn(stream)) return before(stream.first, advance.since) ? Infinity : stream.begin;
  const isOwn = stream.owners.length === 1 && before(advance.since, stream.first);
  return isOwn ? stream.begin : Infinity;
}

/** What the committer has gone back for is no longer missed for certain, even where that is not proved. */
function perhapsReadAgain({ advance, streams, rivals }: Case, end: number): Verdicts {
  const wentBack = ({ begin, highest, start, first }: Stream): boolean =>
    begin < end && (begin < highest || start === 'unexplained') && !before(first, advance.since);
  const own = streams.filter((it) => wentBack(it) && !rivals.mayOwn(it));
  return judged(intersect(union(own), below(end)), 'unverifiable', 'prefetch');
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
      // Nothing says where in a block the difference lies, so a finding takes all of it.
      const differing = unmatched.flatMap((range) => overlapping(sender.differs, range));
      return differing.length > 0 && isShared(sender)
        ? judged(intersect(unmatched, sender.differs), 'unverifiable', 'ambiguous-client')
        : judged(differing, 'corrupt', 'mismatch');
    }),
    ...flawed.flatMap((it) =>
      judged(intersect(it.unmatched, union(it.sender.unchecked)), 'pending'),
    ),
    ...flawed.flatMap(({ unmatched }) => judged(unmatched, 'delivered')),
    ...judged(ranges, 'complete'),
  ]);
}

function byEarlierMethod(verdicts: Verdicts): Verdicts {
  return verdicts.map((it) => (isReceived(it) ? { ...it, reason: 'earlier-method' } : it));
}

/** A proxy of version 1 says what a client id was served, but not on which connection. */
function byVersion1({ partition, hold, rivals }: Case, ranges: Ranges): Verdicts {
  const receipts = partition.receipts.filter(({ client }) => sameClient(hold.client, client));
  const served = intersect(ranges, union(receipts.flatMap(({ received }) => received)));
  if (served.length === 0) return [];
  const isShared = rivals.holds.some(({ group }) => group !== hold.group);
  if (isShared || isTool(partition, hold))
    return judged(served, 'unverifiable', 'ambiguous-client');
  return byEarlierMethod(byContent(served, receipts, ({ received }) => received));
}

function delegatedStreams(
  { streams }: Partition,
  { commit }: Advance,
  fetchers: readonly string[],
): Stream[] {
  return streams.filter(
    ({ client, first }) => matchesAny(fetchers, client.id) && !before(commit, first),
  );
}

/** Executors seek for every task, so only what none of them was sent is missed. */
function judgeDelegated(
  partition: Partition,
  advance: Advance,
  hold: Hold,
  whole: Ranges,
  fetchers: readonly string[],
): Verdicts {
  if (fetchers.length === 0) return judged(whole, 'unverifiable', 'other-fetchers');
  const inTime = delegatedStreams(partition, advance, fetchers);
  const outages = outagesBetween(partition, -2, advance.commit.at);
  const blind = union(outages.flatMap((outage) => below(outage.below ?? Infinity)));
  return firstOf([
    ...byContent(intersect(whole, union(inTime)), inTime, (stream) => [stream]),
    ...judged(intersect(whole, blind), 'unverifiable', 'blind-window'),
    ...missed(advance, whole, hold.member === null ? 'reset' : 'seek'),
  ]);
}
