/** Verdicts for the offsets that retention or a topic's deletion took before the group passed them. */
import { assignmentsOf, FIRST_COMMIT_MS, isMember } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { gapsBetween, gapsHidingCommits, gapsOf, offsetsInDoubt } from '../gaps.ts';
import { AUDIT_START } from '../order.ts';
import { fetchersOf, isActive } from '../policy.ts';
import { below, between, intersect, subtract, union, type Ranges } from '../ranges.ts';
import type { Assignment, FetchStream, Group, Partition } from '../state.ts';
import { isBeingTraced, sharesItsOnlyOwner, withConnections } from '../streams.ts';
import { judged, type Verdicts } from '../verdicts.ts';
import { inheritedBy, streamsOf, streamsSince } from './candidates.ts';

/** A client that has lost a connection, or its place in the group, may be back within this time. */
const RECONNECT_MS = 30_000;

/**
 * The verdicts of the offsets that were deleted before the group passed them. Those that a client
 * may have fetched get none, as it can still commit them, unless the whole topic is deleted: then
 * they are unverifiable.
 */
export function judgeExpired(
  partition: Partition,
  group: Group,
  start: number,
  clock: number,
): Verdicts {
  const passed = Math.max(start, group.highestOffset, ...group.commits.map(({ to }) => to));
  const gone = subtract(between(passed, partition.expiredBelow), group.frozenVerdicts);
  if (gone.length === 0 || !isActive(partition, group)) return [];
  if (mayBypassGateway(partition, group)) return judged(gone, 'unverifiable', 'bypass');

  const isDeleted = partition.state === 'deleted';
  const fetched = mayFetchUnseen(partition, group) ? gone : maybeFetched(partition, group, clock);
  const unfetched = subtract(gone, fetched);
  const gaps = group.hasHadMembers
    ? gapsHidingCommits(partition, assignmentsOf(partition, group), Infinity)
    : gapsBetween(partition, AUDIT_START, Infinity);
  const maybePassed = union([...offsetsInDoubt(gaps), ...group.maybePassed]);
  return [
    ...judged(isDeleted ? intersect(gone, fetched) : [], 'unverifiable', 'log-gone'),
    ...judged(intersect(unfetched, maybePassed), 'unverifiable', 'blind-window'),
    ...judged(subtract(unfetched, maybePassed), 'lost', isDeleted ? 'topic-deleted' : 'expired'),
  ];
}

function currentAssignments(partition: Partition, group: Group): Assignment[] {
  return assignmentsOf(partition, group).filter(({ ended }) => ended === null);
}

function mayBypassGateway(partition: Partition, group: Group): boolean {
  const hasBypassed = group.bypassBelow > 0;
  if (partition.state !== 'deleted')
    return hasBypassed && currentAssignments(partition, group).length === 0;
  // A group that goes around the gateway shows only by its offsets, and Kafka deletes the latest of
  // those with the topic.
  const hasOnlyAnOffset =
    assignmentsOf(partition, group).length === 0 && group.committedOffset !== null;
  return hasBypassed || hasOnlyAnOffset;
}

/** Whether the group may have a consumer whose fetches no proxy has reported. */
function mayFetchUnseen(partition: Partition, group: Group): boolean {
  const current = currentAssignments(partition, group);
  if (group.hasMembers && !current.some(isMember)) return true;
  // The log reader cannot see a commit that came between its last look and the topic's deletion.
  const { state, leaderSeenAfter, stateAt } = partition;
  if (state === 'deleted' && gapsBetween(partition, leaderSeenAfter, stateAt).length > 0)
    return true;
  return current.some(
    (assignment) => gapsOf(partition, assignment, assignment.lastEvent.after, Infinity).length > 0,
  );
}

/** The offsets that a consumer of the group may have fetched, and may still commit. */
function maybeFetched(partition: Partition, group: Group, clock: number): Ranges {
  const isDeleted = partition.state === 'deleted';
  const streams = [
    ...currentAssignments(partition, group).flatMap((assignment) =>
      streamsInUse(partition, assignment),
    ),
    ...(isDeleted ? [] : streamsThatMayResume(partition, group, clock)),
  ];
  const intervalReaders = [...partition.v1Readers, group.application];
  const inTransactions = isDeleted ? group.txnCommits.flatMap(({ offset }) => below(offset)) : [];
  return union([
    ...withConnections(partition, streams),
    ...streams.flatMap(({ startUnseen, begin }) => (startUnseen ? below(begin) : [])),
    ...unclaimedStreams(partition, group, clock),
    ...intervalReaders.flatMap((reader) => reader?.received ?? []),
    ...inTransactions,
  ]);
}

function streamsInUse(partition: Partition, assignment: Assignment): FetchStream[] {
  const { began, readingSince, mayHaveNoStream } = assignment;
  const own = [
    ...streamsOf(partition, assignment, began),
    ...inheritedBy(partition, assignment, readingSince),
  ];
  if (!isMember(assignment)) return own.some(({ ended }) => ended === null) ? own : [];
  // If no open stream is known to be the member's, any stream of its client id may be its own.
  const isTraced = !mayHaveNoStream && own.some(({ state }) => state !== 'closed');
  return isTraced ? own : streamsSince(partition, assignment, began);
}

function streamsThatMayResume(partition: Partition, group: Group, clock: number): FetchStream[] {
  const mayReturn = assignmentsOf(partition, group).filter(({ hasLeft }) => !hasLeft);
  const mayOwn = (assignment: Assignment, { ownerIds, client }: FetchStream): boolean =>
    isMember(assignment)
      ? ownerIds.includes(assignment.id)
      : maybeSameClient(assignment.client, client);
  return partition.streams
    .filter(({ seenMs }) => clock - seenMs < RECONNECT_MS)
    .filter(
      (stream) => stream.ownerUnknown || mayReturn.some((assignment) => mayOwn(assignment, stream)),
    );
}

/** Streams with no known owner, which may be those of a consumer that has not committed yet. */
function unclaimedStreams(partition: Partition, group: Group, clock: number): FetchStream[] {
  const assignments = assignmentsOf(partition, group);
  const mayAssignManually =
    !assignments.some(isMember) || fetchersOf(partition, group) !== undefined;
  // A new member's lookup is reported only with its first heartbeat or commit.
  const mayBeNewMembers = (stream: FetchStream): boolean =>
    group.hasMembers && isBeingTraced(stream);
  const isUnclaimed = (stream: FetchStream): boolean =>
    assignments.length > 0
      ? stream.ownerUnknown && stream.ownerIds.length === 0
      : stream.ownerUnknown || sharesItsOnlyOwner(partition, stream);
  return partition.streams
    .filter(({ seenMs }) => clock - seenMs < FIRST_COMMIT_MS)
    .filter(({ state, hasSuccessor }) => state !== 'closed' || hasSuccessor)
    .filter((stream) => (mayAssignManually || mayBeNewMembers(stream)) && isUnclaimed(stream));
}
