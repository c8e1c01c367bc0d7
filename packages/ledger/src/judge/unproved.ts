/** What is not proved is missed, unless the committer may have got it in one of these ways. */
import { isTool } from '../holds.ts';
import { below, intersect, subtract, union, type Ranges } from '../ranges.ts';
import { firstOf, judged, type Reason, type Verdicts } from '../verdicts.ts';
import { missed } from './missed.ts';
import {
  conceivableStreams,
  perhapsSent,
  perhapsUnderWay,
  sentToFellows,
  sentToStrangers,
} from './perhaps-sent.ts';
import type { Case } from './proof.ts';
import { sentLater } from './read-again.ts';
import { bypassedBelow, unreported, unsighted } from './unreported.ts';
import { perhapsNotOwed, perhapsResumed, perhapsRewound } from './unsure-start.ts';
import { byVersion1 } from './version-1.ts';

/** For this long, a doubt that the hold's next commit would end shows as pending. */
const NEXT_COMMIT_MS = 7500;

/** An offset gets the first verdict here that covers it. */
export function judgeUnproved(
  it: Case,
  rest: Ranges,
  awaitsCommit: boolean,
  clock: number,
): Verdicts {
  const { partition, advance, hold, rivals } = it;
  const conceivable = conceivableStreams(it);
  const sent = intersect(rest, perhapsSent(it, conceivable));
  const isYoung = clock - advance.final!.seen < NEXT_COMMIT_MS;
  const mayChange =
    (awaitsCommit && hold.ended === null) ||
    conceivable.some(({ traceUntil }) => traceUntil !== null);
  const isShared = awaitsCommit || conceivable.some((stream) => rivals.mayOwn(stream));
  const doubt = (ranges: Ranges, reason: Reason): Verdicts =>
    judged(intersect(rest, ranges), 'unverifiable', reason);

  const usual = firstOf([
    ...byVersion1(it, rest),
    ...judged(isYoung && mayChange ? sent : [], 'pending'),
    ...doubt(hold.client === null ? rest : unreported(it), 'blind-window'),
    ...doubt(sent, isShared ? 'ambiguous-client' : 'prefetch'),
  ]);
  if (subtract(rest, usual).length === 0) return usual;

  const reason = whySkipped(it);
  return firstOf([
    ...usual,
    ...doubt(sentToFellows(it), 'ambiguous-client'),
    ...judged(isYoung ? intersect(rest, union(perhapsUnderWay(it))) : [], 'pending'),
    ...doubt(unsighted(it), 'prefetch'),
    ...doubt(sentToStrangers(partition, hold, advance), 'other-fetchers'),
    ...doubt(perhapsNotOwed(it), 'ambiguous-client'),
    ...doubt(below(bypassedBelow(it)), 'bypass'),
    ...doubt(union([...perhapsResumed(it), ...perhapsRewound(it)]), 'ambiguous-client'),
    ...doubt(advance.final!.perhapsPassed, 'blind-window'),
    ...judged(intersect(rest, sentLater(it)), 'skipped', reason),
    ...missed(partition, advance, rest, reason),
  ]);
}

/** A consumer seeks, and a tool resets. */
function whySkipped({ partition, advance, hold, streams, rivals }: Case): Reason {
  if (hold.member !== null) return 'seek';
  const hasFetched = streams.some((stream) => stream.begin < advance.to && !rivals.mayOwn(stream));
  return hasFetched || (!isTool(partition, hold) && hold.commits > 1) ? 'seek' : 'reset';
}
