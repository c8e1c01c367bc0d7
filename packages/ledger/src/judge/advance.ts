/** The verdicts of one advance. Like all in this directory, it reads the evidence and changes nothing. */
import { holdOf, isTool } from '../holds.ts';
import { outagesBetween } from '../outages.ts';
import { fetchersOf } from '../policy.ts';
import { below, between, intersect, subtract, union, type Ranges } from '../ranges.ts';
import type { Advance, Group, Partition } from '../state.ts';
import { firstOf, judged, type Reason, type Verdicts } from '../verdicts.ts';
import { candidatesFor } from './candidates.ts';
import { byContent } from './content.ts';
import { corruptForOthers, mayHaveSoundCopy } from './corruption.ts';
import { judgeDelegated } from './delegated.ts';
import { missed } from './missed.ts';
import { passedBy } from './passed.ts';
import {
  conceivableStreams,
  perhapsSent,
  perhapsUnderWay,
  sentToFellows,
  sentToStrangers,
} from './perhaps-sent.ts';
import { prove } from './proof.ts';
import { perhapsReadAgain, readAgainFrom, sentLater } from './read-again.ts';
import { Rivals } from './rivals.ts';
import { bypassedBelow, unreported, unsighted } from './unreported.ts';
import { perhapsNotOwed, perhapsResumed, perhapsRewound } from './unsure-start.ts';
import { byEarlierMethod, byVersion1 } from './version-1.ts';

/** For this long, a doubt that the hold's next commit would end shows as pending. */
const NEXT_COMMIT_MS = 7500;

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
  const explained = firstOf([
    ...received,
    ...again,
    ...byVersion1(it, rest),
    ...judged(isYoung && mayChange ? sent : [], 'pending'),
    ...doubt(hold.client === null ? whole : unreported(it), 'blind-window'),
    ...doubt(sent, isShared ? 'ambiguous-client' : 'prefetch'),
  ]);
  if (subtract(rest, explained).length === 0) return explained;
  return firstOf([
    ...explained,
    ...doubt(sentToFellows(it), 'ambiguous-client'),
    ...judged(isYoung ? intersect(rest, union(perhapsUnderWay(it))) : [], 'pending'),
    ...doubt(unsighted(it), 'prefetch'),
    ...doubt(sentToStrangers(partition, hold, advance), 'other-fetchers'),
    ...doubt(perhapsNotOwed(it), 'ambiguous-client'),
    ...doubt(below(bypassedBelow(it)), 'bypass'),
    ...doubt(union([...perhapsResumed(it), ...perhapsRewound(it)]), 'ambiguous-client'),
    ...doubt(advance.final.perhapsPassed, 'blind-window'),
    ...judged(intersect(rest, sentLater(it)), 'skipped', reason),
    ...missed(partition, advance, rest, reason),
  ]);
}

export function whyUnseen(partition: Partition, { commit }: Advance): Reason {
  const outages = outagesBetween(partition, commit.after, commit.at);
  return outages.length > 0 ? 'blind-window' : 'bypass';
}
