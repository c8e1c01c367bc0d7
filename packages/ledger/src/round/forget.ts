/** Removes the evidence that no verdict can need again, so that memory stays flat. */
import { assignmentsOf, FIRST_COMMIT_MS, groupOf, hasMemberId } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { addGap, droppedClientsGap } from '../gaps.ts';
import { streamsOf } from '../judge/candidates.ts';
import { keep } from '../lists.ts';
import { BEFORE_AUDIT, type Now } from '../order.ts';
import { fetchersOf, isActive, matchesAny } from '../policy.ts';
import { redelivered } from '../redelivery.ts';
import type {
  Assignment,
  Commit,
  FetchStream,
  Group,
  IntervalReader,
  ListedOffset,
  Partition,
} from '../state.ts';
import { isBeingTraced } from '../streams.ts';

const MAX_STREAMS = 2048;
/** Streams and assignments that have ended are kept this long, to explain those that follow them. */
const RECENT_MS = 120_000;
const IDLE_MS = 3_600_000;

export function forgetEvidence(partition: Partition, now: Now): void {
  forgetStreams(partition, now);
  partition.assignments = keep(partition.assignments, (assignment) =>
    isAssignmentNeeded(partition, assignment, now),
  );
  partition.listedOffsets = keep(partition.listedOffsets, (listed) =>
    isListedOffsetNeeded(partition, listed, now),
  );
  for (const assignment of partition.assignments)
    assignment.lookups = keep(assignment.lookups, ({ seenMs }) => now.clock - seenMs < RECENT_MS);
  const isKept = (assignmentId: number | null): boolean =>
    assignmentId === null || partition.assignments.some(({ id }) => id === assignmentId);
  for (const group of partition.groups)
    group.txnCommits = keep(group.txnCommits, ({ assignmentId }) => isKept(assignmentId));
  partition.groups = keep(partition.groups, (group) => isGroupNeeded(partition, group, now));
  partition.v1Readers = keep(partition.v1Readers, (reader) =>
    isV1ReaderNeeded(partition, reader, now),
  );
}

function forgetStreams(partition: Partition, now: Now): void {
  const { streams } = partition;
  const unneeded = new Set(streams.filter((stream) => !isStreamNeeded(partition, stream, now)));
  if (streams.length - unneeded.size > MAX_STREAMS) {
    // The client id with the most streams loses the older half of them. A gap notes that loss for
    // each client that had one of those streams.
    const byClientId = Map.groupBy(streams, ({ client }) => client.id);
    const most = [...byClientId.values()].reduce((a, b) => (b.length > a.length ? b : a));
    const olderHalf = most.slice(0, Math.ceil(most.length / 2));
    for (const stream of olderHalf) unneeded.add(stream);
    const clients = olderHalf.map(({ client }) => client);
    addGap(partition, droppedClientsGap(null, BEFORE_AUDIT, now.at), clients);
  }
  if (unneeded.size === 0) return;

  // Each group's stored count takes over the redeliveries that only the removed streams showed.
  for (const group of partition.groups) group.redelivered += redelivered(partition, group);
  partition.streams = keep(streams, (stream) => !unneeded.has(stream));
  for (const group of partition.groups) group.redelivered -= redelivered(partition, group);
}

function keptCommitsOf(partition: Partition, assignment: Assignment): Commit[] {
  const commits = groupOf(partition, assignment)?.commits ?? [];
  return commits.filter(({ assignmentId }) => assignmentId === assignment.id);
}

function isStreamNeeded(partition: Partition, stream: FetchStream, now: Now): boolean {
  const { client, end, state, ownerIds, ownerUnknown } = stream;
  const idleMs = now.clock - stream.seenMs;
  if (idleMs < RECENT_MS || isBeingTraced(stream)) return true;
  if (state === 'fetching' && !stream.ended) return true;

  const owners = partition.assignments.filter(
    (assignment) =>
      ownerIds.includes(assignment.id) ||
      (ownerUnknown && maybeSameClient(assignment.client, client)),
  );
  // An owner that stands at the stream's end may still carry on from there.
  const hasNotPassed = (owner: Assignment): boolean =>
    (owner.position ?? 0) <= end ||
    keptCommitsOf(partition, owner).some(({ from }) => (from ?? 0) <= end);
  const needsAsFetcher = (group: Group): boolean =>
    matchesAny(fetchersOf(partition, group) ?? [], client.id) &&
    (group.highestOffset < end || group.commits.some(({ from }) => (from ?? 0) < end));
  if (owners.some(hasNotPassed) || partition.groups.some(needsAsFetcher)) return true;

  // A connection that is still open may jump, and is then traced through this stream.
  const isOver = stream.hasSuccessor || state === 'closed' || state === 'lost';
  if (!isOver) return idleMs < IDLE_MS;
  // A reader that is not known yet may still make its first commit.
  const isUnclaimed = ownerUnknown && !owners.some(({ position }) => (position ?? 0) > end);
  return isUnclaimed && idleMs < FIRST_COMMIT_MS;
}

function isAssignmentNeeded(partition: Partition, assignment: Assignment, now: Now): boolean {
  if (!groupOf(partition, assignment)) return false;
  if (keptCommitsOf(partition, assignment).length > 0) return true;
  const idleMs = now.clock - assignment.seenMs;
  if (assignment.ended !== null) return idleMs < RECENT_MS;
  if (hasMemberId(assignment) || idleMs < FIRST_COMMIT_MS) return true;
  return streamsOf(partition, assignment).some(({ state }) => state !== 'closed');
}

/**
 * Whether a ListOffsets answer is recent, or may still show where a client began. It may until that
 * client's first commit is final.
 */
function isListedOffsetNeeded({ assignments }: Partition, listed: ListedOffset, now: Now): boolean {
  if (now.clock - listed.seenMs < RECENT_MS) return true;
  return assignments.some(
    ({ finalCommitCount, ended, client }) =>
      finalCommitCount === 0 && !ended && maybeSameClient(client, listed.client),
  );
}

function isGroupNeeded(partition: Partition, group: Group, now: Now): boolean {
  if (isActive(partition, group) || group.commits.length > 0) return true;
  const keepMs = group.start === null ? FIRST_COMMIT_MS : IDLE_MS;
  if (now.clock - group.seenMs < keepMs) return true;
  return (
    assignmentsOf(partition, group).some(({ ended }) => ended === null) ||
    partition.findings.some((finding) => finding.group === group.name && finding.state === 'open')
  );
}

function isV1ReaderNeeded({ assignments }: Partition, reader: IntervalReader, now: Now): boolean {
  if (now.clock - reader.seenMs < IDLE_MS) return true;
  const end = reader.received.at(-1)?.end ?? 0;
  return assignments.some(
    ({ ended, client, position }) =>
      !ended && maybeSameClient(client, reader.client) && (position ?? 0) < end,
  );
}
