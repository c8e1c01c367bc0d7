/**
 * Proves which offsets reached the committer's application. A proof must hold whichever of the
 * candidate streams are really the committer's own.
 */
import { hasPredecessor, isMember } from '../assignments.ts';
import { doubtLimit, gapsOf, isFullProxyDrop } from '../gaps.ts';
import { AUDIT_START, maybeBefore, surelyBefore } from '../order.ts';
import { intersect, subtract, union, type Range, type Ranges } from '../ranges.ts';
import type { FetchStream, ReportGap } from '../state.ts';
import { areConcurrent, fetchedAfter, reaches } from '../streams.ts';
import { streamsSince } from './candidates.ts';
import {
  discardedBelowHole,
  discardedByAutoReset,
  discardedByDroppedLookup,
  discardedByJumps,
  discardedByRejoin,
  discardedBySecondReset,
  keptPart,
  wasLeftBySeek,
} from './discarded.ts';
import type { CommitEvidence } from './evidence.ts';

export interface Proof {
  readonly proved: Ranges;
  /** The committer's next commit may prove more. */
  readonly awaitsNextCommit: boolean;
}

const NOTHING: Proof = { proved: [], awaitsNextCommit: false };

export function prove(evidence: CommitEvidence, range: Range): Proof {
  const { partition, streams, commit, assignment, sameId } = evidence;
  if (assignment.client === null || commit.committer === 'unsure') return NOTHING;
  // Only a commit that lies inside a stream shows that the application got the stream's records.
  const reaching = streams.filter(
    (stream) =>
      reaches(keptPart(evidence, stream), commit.to) &&
      !wasLeftBySeek(evidence, stream) &&
      !mayHideJump(evidence, stream),
  );
  if (reaching.length === 0) return NOTHING;
  if (mayCommitUnfetched(evidence, range, reaching)) return { proved: [], awaitsNextCommit: true };

  // The commit says nothing about a stream that began after the one that the commit lies in.
  const isLater = (stream: FetchStream): boolean =>
    reaching.every(({ firstFetch }) => surelyBefore(firstFetch, stream.firstFetch));
  const kept = streams
    .filter((stream) => !isLater(stream))
    .filter((stream) => !wasLeftBySeek(evidence, stream) && !mayHideRewind(evidence, stream))
    .map((stream) => keptPart(evidence, stream));
  const gaps = gapsOf(partition, assignment, assignment.began.after, commit.when.at).filter(
    (gap) => doubtLimit(gap) > range.begin,
  );
  if (mayHaveOtherStream(evidence, range, gaps)) return NOTHING;
  const doubts = union([
    ...discardedByJumps(evidence, range, gaps),
    ...discardedByRejoin(evidence, range),
    ...discardedBelowHole(evidence, kept),
    ...discardedByDroppedLookup(evidence, gaps),
    ...discardedByAutoReset(evidence),
    ...discardedBySecondReset(evidence),
    ...sameId.tooFewReaders(range, streams, commit.isFirstSinceLookup),
    ...(gaps.length > 0 ? sameId.tooFewReadersInGap(range, streams) : []),
  ]);
  return { proved: subtract(intersect([range], union(kept)), doubts), awaitsNextCommit: false };
}

/** Whether the committer's real stream may be one that is unreported, or traced to another owner. */
function mayHaveOtherStream(
  evidence: CommitEvidence,
  range: Range,
  gaps: readonly ReportGap[],
): boolean {
  const { partition, assignment, commit, streams, inherited, sameId } = evidence;
  // With no offset to start from, nothing ties the committer to a stream that was reported.
  const hadNoOffset = (commit.final!.previousOffset ?? -1) < 0;
  const hasGapInAudit = gaps.some(({ at }) => at > AUDIT_START);
  if (hasGapInAudit && (hadNoOffset || commit.from === null)) return true;
  if (sameId.exist) {
    // A proxy whose memory was full may have dropped the committer's streams, and kept those of
    // another client with the same id.
    const isUntraced = streams.every(({ ownerUnknown }) => ownerUnknown);
    if (isUntraced && gaps.some(isFullProxyDrop)) return true;
    if (hadNoOffset && !assignment.hasLookup && !isMember(assignment)) return true;
  }
  // An inherited stream proves nothing if the member may have had a newer one that stopped short.
  if (inherited.length === 0) return false;
  return streamsSince(partition, assignment, assignment.began).some((stream) => {
    const isNewer = !streams.includes(stream) && maybeBefore(assignment.began, stream.firstFetch);
    return isNewer && range.begin <= stream.end && stream.end < range.end;
  });
}

function gapsAfterLastFetch(
  { partition, assignment, commit }: CommitEvidence,
  stream: FetchStream,
): ReportGap[] {
  if (partition.gaps.length === 0 || fetchedAfter(stream, commit.when)) return [];
  return gapsOf(partition, assignment, stream.lastFetch.after, commit.when.at);
}

/** Whether reports lost between the stream's last fetch and the commit may hide a jump. */
function mayHideJump(evidence: CommitEvidence, stream: FetchStream): boolean {
  // A gap at another proxy hides no jump if this stream was still open at the commit. That is so
  // when a member leaves, as it makes its last commit before it closes its connections.
  const closedAfterCommit =
    stream.ended !== null && maybeBefore(evidence.commit.when, stream.ended);
  const wasOpen = stream.state === 'fetching' || closedAfterCommit;
  return gapsAfterLastFetch(evidence, stream).some(
    ({ proxy }) => !wasOpen || proxy === null || proxy === stream.firstFetch.proxy,
  );
}

/**
 * Whether the stream's proxy, its memory full, may have dropped a fetch that went back. The client
 * would have emptied its buffer with that fetch.
 */
function mayHideRewind(evidence: CommitEvidence, stream: FetchStream): boolean {
  return gapsAfterLastFetch(evidence, stream).some(
    (gap) => isFullProxyDrop(gap) && gap.proxy === stream.firstFetch.proxy,
  );
}

/**
 * Whether the committer may have committed an offset that it never fetched, as kafkajs does when it
 * seeks. The streams that reach the commit would then all be other clients'. A client that commits
 * once more is taken to be reading.
 */
function mayCommitUnfetched(
  { partition, assignment, commit, streams, sameId }: CommitEvidence,
  range: Range,
  reaching: readonly FetchStream[],
): boolean {
  const { hasLookup, mayHaveNoStream, commitCount, finalCommitCount } = assignment;
  if (!isMember(assignment)) {
    const mayBeAnothers = (stream: FetchStream): boolean =>
      stream.ownerIds.length > 0 || sameId.mayOwn(stream);
    if (commit.isFirstSinceLookup && reaching.every(mayBeAnothers)) return true;
    // An admin tool with the client id of the group's consumer commits once, and its offset may lie
    // among the records that the stopped consumer had prefetched.
    const isLeftOver = ({ state, fetchOffset }: FetchStream): boolean => {
      if (state === 'fetching') return false;
      return fetchOffset < commit.to || (!hasLookup && hasPredecessor(partition, assignment));
    };
    if (commitCount === 1 && reaching.every(isLeftOver)) return true;
  }
  if (commit.ordinal < finalCommitCount) return false;

  const stoppedShort = streams.filter(
    ({ end, hasSuccessor }) => !hasSuccessor && range.begin <= end && end < commit.to,
  );
  const hasTracedStream = isMember(assignment) && hasLookup && !mayHaveNoStream;
  const mayHaveNone = commit.isFirstSinceLookup && !hasTracedStream;
  if (stoppedShort.length === 0 && !mayHaveNone) return false;
  const mayHaveNoGroup = (stream: FetchStream): boolean => {
    if (!stream.ownerUnknown) return false;
    const precedesLookup = hasLookup && surelyBefore(stream.firstFetch, commit.readingSince);
    return precedesLookup || stoppedShort.some((own) => areConcurrent(own, stream));
  };
  const ofCommitters = reaching.filter((stream) => !mayHaveNoGroup(stream));
  return sameId.mayOwnAll(ofCommitters, commit.to - 1);
}
