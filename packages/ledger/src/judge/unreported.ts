/** An offset that is not proved may have been fetched, or committed, where no proxy reported it. */
import {
  assignmentsOf,
  isAdminTool,
  isInferred,
  isMember,
  isOffsetReset,
  sideOfNonMemberCommit,
} from '../assignments.ts';
import {
  doubtLimit,
  gapsBetween,
  gapsHidingCommits,
  gapsOf,
  isFullProxyDrop,
  leftThroughOtherProxy,
  offsetsInDoubt,
} from '../gaps.ts';
import { AUDIT_START, LONG_AGO, maybeBefore, surelyBefore } from '../order.ts';
import { below, between, subtract, union, type Ranges } from '../ranges.ts';
import type { Assignment, FetchStream, ReportGap } from '../state.ts';
import type { CommitEvidence } from './evidence.ts';
import { earliestLookup, surelyJumpedOver } from './maybe-sent.ts';

/**
 * The offsets that may have been sent, with no report, to the committer or to an earlier committer
 * whose commit was lost.
 */
export function maybeUnreported(evidence: CommitEvidence): Ranges {
  const { partition, assignment, commit, streams } = evidence;
  const { when } = commit;
  const gaps = [...gapsHidingFetches(evidence), ...gapsHidingEarlierCommits(evidence)];
  const unaffected = streams.filter((stream) => !mayBeAffected(evidence, stream, gaps));
  const beforeWatching = streams.flatMap(({ startUnseen, begin }) =>
    startUnseen ? below(begin) : [],
  );
  // A proxy that has fallen silent may still be serving the committer's newest stream.
  const newest = streams.at(-1);
  const mayGoOn = newest?.state === 'lost' && !isOffsetReset(partition, assignment);
  // In a gap of all proxies, the commit may even be meant for an earlier topic of the same name.
  const mayBeForOldTopic = gapsBetween(partition, when.after, when.at).some(
    ({ proxy }) => proxy === null,
  );
  return union([
    ...(mayBeForOldTopic ? below(commit.to) : []),
    ...subtract(offsetsInDoubt(gaps), surelyJumpedOver(evidence, unaffected)),
    ...beforeWatching,
    ...(mayGoOn ? between(newest.end, Infinity) : []),
  ]);
}

function gapsHidingFetches({ partition, assignment, commit }: CommitEvidence): ReportGap[] {
  if (isOffsetReset(partition, assignment)) return [];
  const nonMemberSince = assignment.hasLookup ? commit.readingSince : LONG_AGO;
  const since = isMember(assignment) ? earliestLookup(assignment, commit) : nonMemberSince;
  return gapsOf(partition, assignment, since.after, commit.when.at);
}

/** Whether the gaps may hide fetches of the offsets that the stream seems to have jumped over. */
function mayBeAffected(
  { partition, assignment, commit, streams, sameId }: CommitEvidence,
  { jumpedFrom, begin, priorEnd, firstFetch }: FetchStream,
  gaps: readonly ReportGap[],
): boolean {
  if (sameId.exist || (jumpedFrom ?? 0) < priorEnd) return true;
  if (gaps.some(({ proxy }) => proxy === null || proxy === firstFetch.proxy)) return true;

  // When leadership moves away and back, a client reads on over another connection and then returns
  // to this one. That looks like a jump if the other connection's reports are lost.
  const followsLostStream = streams.some(
    (other) => other.state === 'lost' && (jumpedFrom ?? begin) < other.end && other.begin < begin,
  );
  const followsElection = partition.elections.some(
    ({ after, at }) => after < firstFetch.at && gaps.some((gap) => gap.after < at),
  );
  if (followsLostStream || followsElection) return true;

  // If another member has had the partition meanwhile, a lookup makes this one jump to the group's
  // offset. That lookup would have gone through the proxy that the member commits through.
  const mayHideLookup = (gap: ReportGap): boolean => {
    if (isFullProxyDrop(gap)) return true;
    const isCoordinatorsProxy =
      gap.proxy === commit.when.proxy || gap.proxy === commit.readingSince.proxy;
    return isCoordinatorsProxy && gap.after < firstFetch.at && firstFetch.after < gap.at;
  };
  return isMember(assignment) && gaps.some(mayHideLookup);
}

/**
 * The gaps in which another client of the group may have committed further on, and then gone back.
 */
function gapsHidingEarlierCommits({
  partition,
  group,
  assignment,
  commit,
}: CommitEvidence): ReportGap[] {
  const { when, committer, from } = commit;
  const isReset = isOffsetReset(partition, assignment);
  const others = assignmentsOf(partition, group)
    .filter((other) => other !== assignment && !isOffsetReset(partition, other))
    .filter((other) => !isReset || sideOfNonMemberCommit(other, commit) !== 'after');
  // Any gap can hide such a commit if the committer is not known for sure, or if neither its
  // starting offset nor an earlier committer is known.
  const hasKnownPredecessor = others.some(
    (other) => !isAdminTool(partition, other) && surelyBefore(other.began, when),
  );
  const hasStart = (from ?? -1) >= 0;
  if (committer !== 'known' || (!hasStart && !hasKnownPredecessor))
    return gapsBetween(partition, AUDIT_START, when.at);
  return others.flatMap((other) =>
    gapsHidingCommits(partition, [other], when.at).map((gap) => narrowedFor(other, gap)),
  );
}

/**
 * The gap, limited to the records written before the member moved to another proxy. This applies
 * only if the member stayed there until it left, so that all its later commits were reported.
 */
function narrowedFor(member: Assignment, gap: ReportGap): ReportGap {
  const { lastProxy, lastEvent } = member;
  if (lastProxy?.id !== lastEvent.proxy || !leftThroughOtherProxy(member, gap)) return gap;
  return { ...gap, doubtBelow: Math.min(doubtLimit(gap), lastProxy.logEndOnArrival) };
}

/**
 * How far a client that goes around the gateway may have read. A commit of that client may have come
 * before this one, though the ledger inferred it only after this one was final.
 */
export function bypassedBelow({ group, commit }: CommitEvidence): number {
  const mayFollowBypass = group.commits.some(
    (other) => isInferred(other) && other.final !== null && maybeBefore(other.when, commit.when),
  );
  return mayFollowBypass ? group.bypassBelow : commit.final!.bypassBelow;
}

/**
 * The offsets that another member's transaction may have passed. That transaction may have been
 * committed, and its offset overwritten before anybody saw it.
 */
export function maybePassedInTransaction({
  partition,
  group,
  assignment,
  commit,
}: CommitEvidence): Ranges {
  if (commit.from !== null) return [];
  // A member that looked up this commit's offset came after the commit, and so did its transactions.
  const successors = partition.assignments.filter(({ lookups }) =>
    lookups.some(({ offset, when }) => offset === commit.to && maybeBefore(commit.when, when)),
  );
  const ruledOut = [assignment, ...successors];
  const earlier = group.txnCommits
    .filter(({ when }) => maybeBefore(when, commit.when))
    .filter(({ assignmentId }) => !ruledOut.some(({ id }) => id === assignmentId));
  return below(Math.max(0, ...earlier.map(({ offset }) => offset)));
}
