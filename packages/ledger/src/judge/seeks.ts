/**
 * A seek can land just where another reader would begin, and the new stream is then traced to that
 * reader. So a proof must hold even if such a stream was really a seek by the committer.
 */
import { hasPredecessor, isMember } from '../assignments.ts';
import { gapsOf } from '../gaps.ts';
import { maybeBefore, surelyBefore, type Moment } from '../order.ts';
import type { Range } from '../ranges.ts';
import type { FetchStream } from '../state.ts';
import { areConcurrent, belongsOnlyTo, reaches, wentBack } from '../streams.ts';
import { streamsSince } from './candidates.ts';
import type { CommitEvidence } from './evidence.ts';

/** The streams that the committer may have begun by seeking forward from inside the range. */
export function possibleSeeks(evidence: CommitEvidence, range: Range): FetchStream[] {
  const { partition, assignment, commit, streams, sameId } = evidence;
  const { hasLookup, hasLeft, ended } = assignment;
  const { to } = commit;
  // The lookup that is noted with a transaction may have come after the transaction.
  const isLookupInOrder = !hasLookup || surelyBefore(commit.readingSince, commit.when);
  const since = isLookupInOrder ? commit.readingSince : assignment.began;
  const deadEnds = deadEndsIn(evidence, range, since);
  const isStartUnsure = mayHaveBegunElsewhere(evidence);

  function mayBeSeek(stream: FetchStream): boolean {
    const { begin, firstFetch, jumpedFrom } = stream;
    const isUnexplained = stream.origin === 'unexplained';
    const mayBeMistraced = jumpedFrom !== null && (sameId.exist || !isMember(assignment));
    const isSuspect = isUnexplained || stream.startUnseen || mayBeMistraced;
    const followsDeadEnd = deadEnds.some(
      ({ end, lastFetch }) => end < begin && maybeBefore(lastFetch, firstFetch),
    );
    const precedesCommit = begin <= to && maybeBefore(firstFetch, commit.when);
    if (precedesCommit && (isSuspect || followsDeadEnd || isStartUnsure)) return true;
    if (begin < to) return false;

    // A client can commit the target of a seek and only fetch later, even after a further seek.
    const leavesRange = jumpedFrom !== null && range.begin <= jumpedFrom && jumpedFrom < to;
    if (begin > to) {
      const reconnectsHigher = jumpedFrom === null && followsDeadEnd;
      return !stream.afterOutOfRange && isSuspect && (leavesRange || reconnectsHigher);
    }

    // The stream begins exactly at the commit. A lookup of that offset explains where the stream
    // begins, but not how the committer got there.
    const wasLookedUp = assignment.lookups.some(({ offset }) => offset === to);
    if (followsDeadEnd || (leavesRange && (isSuspect || wasLookedUp))) return true;
    if (sameId.exist && isUnexplained) return true;
    if (!commit.isFirstSinceLookup) return false;
    const isCandidate = streams.includes(stream);
    // This may be the member's first stream, and the one that it seems to carry on may be the
    // previous member's.
    const mayBeOwnFirst = isCandidate && assignment.mayHaveNoStream && stream.ownerIds.length > 1;
    if (mayBeOwnFirst || (isSuspect && !isCandidate)) return true;
    return mayHaveRestarted(evidence) || lacksFirstFetch(evidence, since);
  }

  return streamsSince(partition, assignment, since)
    .filter(({ firstFetch }) => !hasLookup || maybeBefore(since, firstFetch))
    .filter(({ firstFetch }) => !hasLeft || maybeBefore(firstFetch, ended))
    .filter(({ begin }) => range.begin < begin)
    .filter((stream) => !wentBack(stream) || stream.startUnseen || stream.origin === 'unexplained')
    .filter((stream) => mayBeSeek(stream) && !wasReadingElsewhere(evidence, stream));
}

/** Whether the stream must be another client's, as the committer was then on its own connection. */
function wasReadingElsewhere(
  { partition, assignment, commit, streams }: CommitEvidence,
  stream: FetchStream,
): boolean {
  if (stream.ownerUnknown || stream.ownerIds.includes(assignment.id)) return false;
  return streams.some((own) => {
    if (!reaches(own, commit.to) || !belongsOnlyTo(partition, own, assignment)) return false;
    if (stream.afterOutOfRange) return surelyBefore(own.firstFetch, stream.firstFetch);
    return areConcurrent(own, stream);
  });
}

/** The committer's streams that stop short of its commit, and that no stream surely carries on. */
function deadEndsIn(
  { assignment, streams }: CommitEvidence,
  range: Range,
  since: Moment,
): FetchStream[] {
  return streams
    .filter(({ hasSuccessor, state }) => !hasSuccessor && state !== 'fetching')
    .filter(({ lastFetch }) => !assignment.hasLookup || maybeBefore(since, lastFetch))
    .filter(({ end }) => range.begin <= end && end < range.end);
}

/**
 * Whether the stream at the committer's position may be another client's, or left over from an
 * earlier assignment. The committer may then have begun with any of the later streams.
 */
function mayHaveBegunElsewhere(evidence: CommitEvidence): boolean {
  const { partition, assignment, commit, streams, inherited, sameId } = evidence;
  if (inherited.length > 0 || (sameId.exist && !isMember(assignment))) return true;
  if (!commit.isFirstSinceLookup) return false;
  if (sameId.exist && streams.some(({ ownerUnknown }) => ownerUnknown)) return true;
  if (assignment.hasLookup && hasPredecessor(partition, assignment)) return true;
  // `mayHaveNoStream` is about the latest lookup, and says nothing of a commit from before that.
  const hasNewerLookup = surelyBefore(commit.readingSince, assignment.readingSince);
  if (assignment.mayHaveNoStream || (sameId.exist && hasNewerLookup)) return true;
  return mayHaveRestarted(evidence) || mayFollowUnreportedMember(evidence);
}

/**
 * Whether a stream that may predate the committer's lookup can be that of an earlier member, whose
 * reports were lost in a gap.
 */
function mayFollowUnreportedMember({
  partition,
  assignment,
  commit,
  streams,
}: CommitEvidence): boolean {
  const { readingSince } = commit;
  return streams.some(
    ({ firstFetch }) =>
      maybeBefore(firstFetch, readingSince) &&
      gapsOf(partition, assignment, firstFetch.after, readingSince.at).length > 0,
  );
}

/**
 * Whether a committer that is no member has closed a connection. With no member id, that looks the
 * same as a client that exits and is restarted.
 */
function mayHaveRestarted({ assignment, streams }: CommitEvidence): boolean {
  if (isMember(assignment)) return false;
  return streams.some(({ ended, state }) => ended !== null && state === 'closed');
}

/**
 * Whether no stream has begun, since the committer's lookup, at or below the offset it was told.
 */
function lacksFirstFetch(
  { assignment, commit, streams, inherited }: CommitEvidence,
  since: Moment,
): boolean {
  const { from } = commit;
  if (!assignment.hasLookup || from === null || from < 0 || inherited.length > 0) return false;
  return !streams.some(({ begin, firstFetch }) => begin <= from && maybeBefore(since, firstFetch));
}
