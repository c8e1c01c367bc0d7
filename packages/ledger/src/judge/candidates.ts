/** Finds the fetch streams that can be a committer's. */
import { hasPredecessor, isMember, isOffsetReset } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { maybeBefore, surelyBefore, type Moment } from '../order.ts';
import type { Assignment, Commit, FetchStream, ListedOffset, Partition } from '../state.ts';
import {
  areConcurrent,
  belongsOnlyTo,
  fetchedAfter,
  hasOneOwner,
  ownersOf,
  reaches,
  sameConnection,
  streamsOfClientId,
} from '../streams.ts';

export interface Candidates {
  /** The streams that can be the committer's. */
  readonly streams: readonly FetchStream[];
  /**
   * Those of `streams` that the committer may have kept from before it joined under this member id.
   */
  readonly inherited: readonly FetchStream[];
}

/** The streams of the assignment's client id, whoever owns them, that had not ended by `since`. */
export function streamsSince(
  partition: Partition,
  assignment: Assignment,
  since: Moment,
): FetchStream[] {
  const ofClientId = streamsOfClientId(partition, assignment);
  const isCurrent = (stream: FetchStream): boolean => {
    if (maybeBefore(since, stream.ended)) return true;
    // A client keeps what it has fetched when it reconnects. Unless a lookup has made it start
    // afresh, an ended stream therefore counts for as long as a current stream carries it on.
    if (assignment.hasLookup) return false;
    return ofClientId.some(
      (next) => next.begin > stream.begin && reaches(stream, next.begin) && isCurrent(next),
    );
  };
  return ofClientId.filter(isCurrent);
}

/**
 * The streams that are traced to the assignment. A committer that is no member, or whose lookup was
 * not seen, can also own any stream of its client id whose owner is unknown.
 */
export function streamsOf(
  partition: Partition,
  assignment: Assignment,
  since = assignment.readingSince,
): FetchStream[] {
  if (isOffsetReset(partition, assignment)) return [];
  const takesUnowned = !isMember(assignment) || !assignment.hasLookup;
  const possible = streamsSince(partition, assignment, since).filter(
    ({ ownerIds, ownerUnknown }) =>
      ownerIds.includes(assignment.id) || (ownerUnknown && takesUnowned),
  );
  const certain = possible.filter(
    (stream) => hasOneOwner(stream) || belongsOnlyTo(partition, stream, assignment),
  );
  if (certain.length === 0 || certain.length === possible.length) return possible;
  // A stream that ran at the same time as one on the committer's own connection is another client's.
  const known = possible.filter((stream) => certain.some((own) => sameConnection(own, stream)));
  return possible.filter(
    (stream) => known.includes(stream) || !known.some((own) => areConcurrent(own, stream)),
  );
}

/**
 * The streams that a member may have carried over from an earlier member id: those that went on
 * fetching after all their traced owners had gone.
 */
export function inheritedBy(
  partition: Partition,
  assignment: Assignment,
  since: Moment,
): FetchStream[] {
  if (!isMember(assignment)) return [];
  const lookupLedNowhere = assignment.hasLookup && assignment.mayHaveNoStream;
  return streamsSince(partition, assignment, since).filter((stream) => {
    if (stream.ownerIds.includes(assignment.id) || !fetchedAfter(stream, since)) return false;
    const owners = ownersOf(partition, stream);
    const isOlder = surelyBefore(stream.firstFetch, since);
    if (isOlder && owners.some(({ group }) => group !== assignment.group)) return false;
    if (stream.ownerUnknown && !lookupLedNowhere) return false;
    return owners.every(({ ended }) => fetchedAfter(stream, ended));
  });
}

export function candidatesFor(
  partition: Partition,
  assignment: Assignment,
  commit: Commit,
): Candidates {
  const { readingSince, when, to } = commit;
  // kafkajs commits the target of a seek before it fetches there, so that later stream counts too.
  const isSeekTarget = ({ begin, jumpedFrom, firstFetch }: FetchStream): boolean => {
    const isStillMember = isMember(assignment) && maybeBefore(firstFetch, assignment.ended);
    return begin === to && (isStillMember || jumpedFrom !== null);
  };
  const isInTime = (stream: FetchStream): boolean =>
    maybeBefore(stream.firstFetch, when) || isSeekTarget(stream);
  let own = streamsOf(partition, assignment, readingSince).filter(isInTime);
  if (hasPredecessor(partition, assignment))
    own = own.filter((stream) => outlastsPredecessor(partition, stream, readingSince));
  if (own.some((stream) => reaches(stream, to))) return { streams: own, inherited: [] };
  const inherited = inheritedBy(partition, assignment, readingSince).filter(isInTime);
  return { streams: [...own, ...inherited], inherited };
}

/**
 * Whether the stream's connection can be this committer's, and not just that of an earlier
 * non-member with its client id. It can if it was in use after `since`, or if the proxy or the
 * broker closed it and another stream carries on from it.
 */
function outlastsPredecessor({ streams }: Partition, stream: FetchStream, since: Moment): boolean {
  return streams.some((other) => {
    if (!sameConnection(other, stream)) return false;
    const wasInUse = fetchedAfter(other, since) || surelyBefore(since, other.ended);
    const wasCutOff = other.state === 'closed' && other.ended === null;
    return wasInUse || (wasCutOff && other.hasSuccessor);
  });
}

/** The ListOffsets answers that `auto.offset.reset` may have used, if the group had no offset. */
export function listedStarts(
  { listedOffsets }: Partition,
  assignment: Assignment,
  commit: Commit,
): ListedOffset[] {
  const { hasLookup, lookups, began } = assignment;
  const hadNoOffset = (commit.from ?? -1) < 0 || lookups.some(({ offset }) => offset < 0);
  if (!commit.isFirstSinceLookup || !hadNoOffset) return [];
  const firstLookup = hasLookup && !lookups[0]?.earlierOmitted ? began : null;
  return listedOffsets
    .filter(({ client }) => maybeSameClient(assignment.client, client))
    .filter(({ when }) => maybeBefore(firstLookup, when) && maybeBefore(when, commit.when));
}
