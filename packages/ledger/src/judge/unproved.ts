/**
 * Judges the offsets that a commit passed without proof. They are missed unless there is a doubt.
 */
import { isAdminTool, isMember } from '../assignments.ts';
import { below, intersect, subtract, union, type Ranges } from '../ranges.ts';
import { isBeingTraced } from '../streams.ts';
import { firstOf, judged, type Reason, type Verdicts } from '../verdicts.ts';
import type { CommitEvidence } from './evidence.ts';
import {
  conceivableStreams,
  maybeSent,
  maybeStillToCome,
  sentToOtherMembers,
  sentToPossibleExecutors,
} from './maybe-sent.ts';
import { judgeMissed } from './missed.ts';
import { sentAfterCommit } from './read-again.ts';
import { bypassedBelow, maybePassedInTransaction, maybeUnreported } from './unreported.ts';
import {
  maybeBelowGroupStart,
  maybeBelowLookup,
  maybePassedByHigherCommit,
} from './unsure-start.ts';
import { judgeByVersion1 } from './version-1.ts';

/** For this long, a doubt that the committer's next commit or fetch may end is shown as pending. */
const NEXT_COMMIT_MS = 7500;

/** Tries the possible doubts in order. Each offset gets the verdict of the first that covers it. */
export function judgeUnproved(
  evidence: CommitEvidence,
  unproved: Ranges,
  awaitsNextCommit: boolean,
  clock: number,
): Verdicts {
  const { partition, commit, assignment, sameId } = evidence;
  const conceivable = conceivableStreams(evidence);
  const sent = intersect(unproved, maybeSent(evidence, conceivable));
  const isRecent = clock - commit.final!.seenMs < NEXT_COMMIT_MS;
  const mayChange =
    (awaitsNextCommit && assignment.ended === null) || conceivable.some(isBeingTraced);
  const mayBeAnothers = awaitsNextCommit || conceivable.some((stream) => sameId.mayOwn(stream));
  const doubt = (ranges: Ranges, reason: Reason): Verdicts =>
    judged(intersect(unproved, ranges), 'unverifiable', reason);

  // These doubts cover most cases, so the rest are worked out only if some offset is left.
  const common = firstOf([
    ...judgeByVersion1(evidence, unproved),
    ...judged(isRecent && mayChange ? sent : [], 'pending'),
    ...doubt(assignment.client === null ? unproved : maybeUnreported(evidence), 'blind-window'),
    ...doubt(sent, mayBeAnothers ? 'ambiguous-client' : 'prefetch'),
  ]);
  if (subtract(unproved, common).length === 0) return common;

  const reason = whySkipped(evidence);
  const maybeNotPassed = union([
    ...maybeBelowLookup(evidence),
    ...maybePassedByHigherCommit(evidence),
  ]);
  return firstOf([
    ...common,
    ...doubt(sentToOtherMembers(evidence), 'ambiguous-client'),
    ...judged(isRecent ? intersect(unproved, maybeStillToCome(evidence)) : [], 'pending'),
    ...doubt(maybePassedInTransaction(evidence), 'prefetch'),
    ...doubt(sentToPossibleExecutors(partition, assignment, commit), 'other-fetchers'),
    ...doubt(maybeBelowGroupStart(evidence), 'ambiguous-client'),
    ...doubt(below(bypassedBelow(evidence)), 'bypass'),
    ...doubt(maybeNotPassed, 'ambiguous-client'),
    ...doubt(commit.final!.maybePassed, 'blind-window'),
    ...judged(intersect(unproved, sentAfterCommit(evidence)), 'skipped', reason),
    ...judgeMissed(partition, commit, unproved, reason),
  ]);
}

/** The reason is `seek` if the committer is a consumer, and `reset` if it is an admin tool. */
function whySkipped({ partition, commit, assignment, streams, sameId }: CommitEvidence): Reason {
  if (isMember(assignment)) return 'seek';
  const hasFetched = streams.some((stream) => stream.begin < commit.to && !sameId.mayOwn(stream));
  const commitsRegularly = !isAdminTool(partition, assignment) && assignment.commitCount > 1;
  return hasFetched || commitsRegularly ? 'seek' : 'reset';
}
