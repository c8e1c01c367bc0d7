/**
 * A stream can be traced to the wrong owner, so an offset that is not proved may still have been
 * sent to the committer. These functions find such offsets, which must not be called skipped.
 */
import { clientsOf, hasPredecessor, isAdminTool, isMember, isOffsetReset } from '../assignments.ts';
import { maybeSameClient, maybeSameSoftware } from '../clients.ts';
import { gapsOf } from '../gaps.ts';
import { AUDIT_START, LONG_AGO, maybeBefore, surelyBefore, type Moment } from '../order.ts';
import { between, covers, subtract, union, type Ranges } from '../ranges.ts';
import type { Assignment, Commit, FetchStream, Partition } from '../state.ts';
import {
  areConcurrent,
  fetchedAfter,
  hasOneOwner,
  ownersOf,
  remainingOwnersOf,
  sameConnection,
  streamsOfClientId,
  withConnections,
} from '../streams.ts';
import { streamsOf, streamsSince } from './candidates.ts';
import type { CommitEvidence } from './evidence.ts';

/**
 * The committer's candidate streams, and every other that it may have had if owners are mistraced.
 */
export function conceivableStreams(evidence: CommitEvidence): FetchStream[] {
  const { partition, assignment, commit, streams, sameId } = evidence;
  const { hasLookup } = assignment;
  const isTool = isAdminTool(partition, assignment);
  const isReset = isOffsetReset(partition, assignment);
  const since = earliestFetch(evidence);
  const beganAtLookup = hasLookup && streams.some(({ begin }) => begin === commit.from);

  function isAnothers(stream: FetchStream): boolean {
    const { ownerUnknown, firstFetch, lastFetch, state } = stream;
    // A committer that looks like an admin tool can own only a new stream that is nobody else's.
    if (isReset) return !ownerUnknown || maybeBefore(firstFetch, since) || sameId.mayOwn(stream);
    const stoppedEarlier = surelyBefore(lastFetch, since) && state !== 'fetching';
    if (stoppedEarlier && (beganAtLookup || !ownerUnknown)) return true;
    if (maybeBefore(since, firstFetch)) return false;

    // The stream is older than the assignment, so it is the committer's only if it was carried over.
    if (ownerUnknown) return isTool && hasLookup && sameId.mayOwn(stream);
    if (!hasLookup) return isTool && hasOneOwner(stream);
    const remaining = remainingOwnersOf(partition, stream);
    const owners = remaining.length > 0 ? remaining : ownersOf(partition, stream);
    return isTool || owners.every(({ group }) => group !== assignment.group);
  }
  const precedesCommit = ({ firstFetch }: FetchStream): boolean =>
    maybeBefore(firstFetch, commit.when);
  const possible = streamsSince(partition, assignment, since).filter(
    (stream) => precedesCommit(stream) && !isAnothers(stream),
  );
  // A stream with no owner that began in a gap may follow from a lost lookup of this member.
  const mayFollowLostLookup = ({ firstFetch, ownerIds }: FetchStream): boolean => {
    if (!isMember(assignment) || ownerIds.length > 0) return false;
    const after = Math.max(firstFetch.after, AUDIT_START);
    return gapsOf(partition, assignment, after, firstFetch.at).length > 0;
  };
  const ownerless = streamsOfClientId(partition, assignment).filter(mayFollowLostLookup);
  const all = withConnections(partition, [...streams, ...possible, ...ownerless]);
  return all.filter((stream) => streams.includes(stream) || precedesCommit(stream));
}

/** The earliest moment at which the committer's client can have fetched for this commit. */
function earliestFetch({ partition, assignment, commit }: CommitEvidence): Moment {
  if (!isMember(assignment)) {
    // With no lookup, nothing says since when a client that is no member has been reading.
    const isNewTool =
      isOffsetReset(partition, assignment) && !hasPredecessor(partition, assignment);
    return assignment.hasLookup || isNewTool ? commit.readingSince : LONG_AGO;
  }
  if (assignment.memberId !== '') return earliestLookup(assignment, commit);
  // A member that is known only by its connection may be an earlier member that has reconnected.
  const earlier = partition.assignments.find((other) => {
    if (other.group !== assignment.group || !isMember(other) || other.hasLeft) return false;
    const isSameClient = other.client !== null && maybeSameClient(assignment.client, other.client);
    return isSameClient && surelyBefore(other.began, assignment.began);
  });
  return earliestLookup(earlier ?? assignment, commit);
}

/**
 * The earliest moment at which the member can have looked up its offset. Of several lookups in a
 * row a proxy may report only the last, and the first can then be of any age.
 */
export function earliestLookup({ began, lookups }: Assignment, { readingSince }: Commit): Moment {
  if (lookups[0]?.earlierOmitted) return LONG_AGO;
  return surelyBefore(readingSince, began) ? readingSince : began;
}

/**
 * The offsets that any of `conceivable` was sent, less those that the committer surely jumped over.
 */
export function maybeSent(evidence: CommitEvidence, conceivable: readonly FetchStream[]): Ranges {
  const { assignment, streams } = evidence;
  const certain = streams.filter(hasOneOwner);
  // A stream that is tied to the committer counts even where the committer has jumped.
  const isTiedToCommitter = (stream: FetchStream): boolean => {
    if (streams.some((candidate) => sameConnection(candidate, stream))) return true;
    if (!stream.ownerIds.includes(assignment.id)) return false;
    return !certain.some((own) => own.afterOutOfRange && areConcurrent(own, stream));
  };
  return union([
    ...subtract(union(conceivable), surelyJumpedOver(evidence, certain)),
    ...conceivable.filter(isTiedToCommitter),
  ]);
}

/** Offsets that the client jumped over on one connection, and cannot have fetched on another. */
export function surelyJumpedOver(
  evidence: CommitEvidence,
  streams: readonly FetchStream[],
): Ranges {
  if (evidence.commit.committer !== 'known' && evidence.sameId.exist) return [];
  const jumps = streams.filter(
    (stream) => stream.origin === 'unexplained' && isSureJump(evidence, stream),
  );
  return union(jumps.flatMap(({ jumpedFrom, begin }) => between(jumpedFrom ?? begin, begin)));
}

/**
 * Whether the stream surely began with a jump by the committer. It is not sure where the client may
 * have come from another connection, since readers can be mixed up there.
 */
function isSureJump({ partition, assignment, sameId }: CommitEvidence, jump: FetchStream): boolean {
  const { began } = assignment;
  const ofClientId = streamsOfClientId(partition, assignment);
  const elsewhere = ofClientId.filter(
    (other) => !sameConnection(other, jump) && maybeBefore(began, other.lastFetch),
  );
  const leadsToJump = (other: FetchStream): boolean => {
    const stopsThere = other.fetchOffset <= jump.begin && jump.begin <= other.end;
    return other.begin < jump.begin && stopsThere && !fetchedAfter(other, jump.firstFetch);
  };
  if (elsewhere.some(leadsToJump)) return false;
  if (!sameId.exist) return true;

  // With a shared client id, the connection must also not have taken over from another one.
  const first = ofClientId.find((other) => sameConnection(other, jump))!;
  const carriesOnExactly = !first.ownerUnknown && first.priorEnd === first.begin;
  const beganAfresh = first.priorEnd === 0 || (jump.afterOutOfRange && carriesOnExactly);
  const mayPrecedeConnection = (other: FetchStream): boolean => {
    const holdsItsStart = other.begin <= first.begin && first.begin < other.end;
    const isInTime = maybeBefore(began, other.firstFetch) && !fetchedAfter(other, first.firstFetch);
    return other.state === 'closed' && holdsItsStart && isInTime;
  };
  return beganAfresh && !elsewhere.some(mayPrecedeConnection);
}

/**
 * The offsets that the group's other clients were sent, if the committer is not known for sure. A
 * transaction that names no member may be that of any client of the group.
 */
export function sentToOtherMembers({
  partition,
  group,
  assignment,
  commit,
}: CommitEvidence): Ranges {
  const { committer, readingSince, when } = commit;
  if (committer === 'known') return [];
  const clients = clientsOf(partition, group);
  // A likely committer can be mistaken only for another client that began to fetch after its lookup.
  const isRuledOut = ({ client, firstFetch }: FetchStream): boolean =>
    committer === 'likely' &&
    (maybeSameClient(assignment.client, client) || surelyBefore(firstFetch, readingSince));
  const streams = partition.streams
    .filter((stream) => clients.some((client) => maybeSameClient(client, stream.client)))
    .filter((stream) => maybeBefore(stream.firstFetch, when) && !isRuledOut(stream));
  return union(streams);
}

/**
 * The offsets that clients with no group may have fetched for the committer. A member that never
 * fetches may be a driver, as in Spark, whose executors do the reading.
 */
export function sentToPossibleExecutors(
  partition: Partition,
  assignment: Assignment,
  commit: Commit,
): Ranges {
  if (!isMember(assignment)) return [];
  const { readingSince, when, to } = commit;
  const from = Math.max(commit.from ?? 0, 0);
  const showsFetching = ({ begin, end, jumpedFrom }: FetchStream): boolean =>
    begin < to ? end > Math.max(begin, from) : jumpedFrom !== null;
  const lastPassed = { begin: to - 1, end: to };
  const wasServedByV1Proxy = partition.v1Readers.some(
    ({ client, received }) =>
      maybeSameClient(assignment.client, client) && covers(received, lastPassed),
  );
  if (streamsOf(partition, assignment, readingSince).some(showsFetching) || wasServedByV1Proxy)
    return [];

  const consumers = partition.assignments.filter((other) => !isAdminTool(partition, other));
  const mayBeExecutors = (stream: FetchStream): boolean => {
    // Executors use the same client library as their driver.
    if (!stream.ownerUnknown || !maybeSameSoftware(assignment.client, stream.client)) return false;
    if (surelyBefore(stream.ended, readingSince) || surelyBefore(when, stream.firstFetch))
      return false;
    // The driver of a new group cannot have started an executor before it joined the group.
    if (commit.from === -1 && surelyBefore(stream.firstFetch, assignment.began)) return false;
    return !consumers.some((consumer) => streamsOf(partition, consumer).includes(stream));
  };
  const unclaimedReaders = partition.v1Readers.filter(
    (reader) => !consumers.some(({ client }) => maybeSameClient(client, reader.client)),
  );
  const sent = union([
    ...partition.streams.filter(mayBeExecutors),
    ...unclaimedReaders.flatMap(({ received }) => received),
  ]);
  return covers(sent, lastPassed) ? sent : [];
}

/**
 * The offsets that the committer may yet be sent, on a stream that may have begun after the commit
 * and is still fetching.
 */
export function maybeStillToCome({ commit, streams }: CommitEvidence): Ranges {
  const isUnderWay = ({ state, ended, firstFetch }: FetchStream): boolean =>
    state === 'fetching' && ended === null && maybeBefore(commit.when, firstFetch);
  return union(streams.filter(isUnderWay).flatMap(({ begin }) => between(begin, Infinity)));
}
