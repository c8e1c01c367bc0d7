/** Finds the records that a group has gone back to read again, which may no longer be missed. */
import { assignmentsOf } from '../assignments.ts';
import { maybeBefore, surelyBefore } from '../order.ts';
import { below, intersect, union, type Ranges } from '../ranges.ts';
import type { FetchStream } from '../state.ts';
import { hasOneOwner, reaches } from '../streams.ts';
import { judged, type Verdicts } from '../verdicts.ts';
import { streamsOf } from './candidates.ts';
import type { CommitEvidence } from './evidence.ts';

/**
 * A member can seek back and read records again without ever committing the lower offset. Returns
 * the offset that the committer surely went back to, or Infinity if there is none.
 */
export function readAgainFrom(evidence: CommitEvidence): number {
  const { commit, streams } = evidence;
  const [stream, second] = streams.filter((candidate) => reaches(candidate, commit.to));
  if (!stream || second || stream.begin >= (commit.from ?? 0)) return Infinity;
  return isSurelyOwn(evidence, stream) && isSeekBack(evidence, stream) ? stream.begin : Infinity;
}

function isSurelyOwn({ commit, assignment, sameId }: CommitEvidence, stream: FetchStream): boolean {
  if (sameId.inOtherGroup()) return false;
  const isTracedToLookup = assignment.hasLookup && stream.ownerIds.includes(assignment.id);
  if (sameId.exist && !isTracedToLookup) return false;
  if (!sameId.mayOwn(stream)) return maybeBefore(commit.readingSince, stream.firstFetch);
  return stream.ownerIds.length === 1 && surelyBefore(commit.readingSince, stream.firstFetch);
}

/** Whether the stream begins below where its client stood, and nothing sent the client forward again. */
function isSeekBack({ commit, assignment }: CommitEvidence, stream: FetchStream): boolean {
  const { lastLookup, lookups, group } = assignment;
  const offsets = lookups.map(({ offset }) => offset);
  const hadNoOffset = commit.isFirstSinceLookup && offsets.every((offset) => offset < 0);
  // A further lookup sends the client to the group's offset, which may lie inside this very stream.
  const lookedUpAgain =
    surelyBefore(commit.readingSince, lastLookup) || (offsets.length > 1 && !hadNoOffset);
  if (lookedUpAgain && maybeBefore(stream.firstFetch, lastLookup)) return false;
  if (stream.begin < stream.priorEnd) return true;
  if (offsets.length === 0) return stream.groupsAhead.includes(group);
  return hadNoOffset || stream.begin < Math.min(...offsets);
}

/**
 * Calls unverifiable the offsets below `end` that the committer has fetched again, since it may now
 * have read what it had missed.
 */
export function maybeReadAgain({ commit, streams, sameId }: CommitEvidence, end: number): Verdicts {
  const rewinds = streams
    .filter(({ begin, firstFetch }) => begin < end && maybeBefore(commit.readingSince, firstFetch))
    .filter(({ begin, priorEnd, origin }) => begin < priorEnd || origin === 'unexplained')
    .filter((stream) => !sameId.mayOwn(stream));
  return judged(intersect(union(rewinds), below(end)), 'unverifiable', 'prefetch');
}

/**
 * What the group may have fetched after the commit. Such records are not lost even if retention has
 * deleted them since, because the group may still commit them.
 */
export function sentAfterCommit({ partition, group, commit }: CommitEvidence): Ranges {
  const streams = assignmentsOf(partition, group).flatMap((assignment) =>
    streamsOf(partition, assignment, assignment.began),
  );
  const isStillInUse = (stream: FetchStream): boolean =>
    stream.state !== 'closed' && !stream.hasSuccessor && hasOneOwner(stream);
  const later = streams.filter(
    (stream) => maybeBefore(commit.when, stream.firstFetch) || isStillInUse(stream),
  );
  return union([...later, ...below(group.bypassBelow)]);
}
