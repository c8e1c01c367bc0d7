/**
 * A commit becomes final once every proxy has reported all that came before it. This file moves the
 * group to the commit's offset, and notes what unseen commits may have done in the meantime.
 */
import { assignmentsOf, committerOf, isAdminTool, isInferred, isMember } from '../assignments.ts';
import { addMaybePassed, addPassed } from '../commits.ts';
import { gapsOf } from '../gaps.ts';
import { streamsOf } from '../judge/candidates.ts';
import { whyUnseen } from '../judge/commit.ts';
import { offsetBefore } from '../judge/passed.ts';
import { append } from '../lists.ts';
import { LONG_AGO, maybeBefore, surelyBefore, type Now } from '../order.ts';
import type { Assignment, Commit, FetchStream, Group, Partition } from '../state.ts';
import { followsOnConnection } from '../streams.ts';

export function finaliseCommits(partition: Partition, group: Group, now: Now): void {
  const log = { begin: partition.start, end: partition.highWatermark };
  for (const commit of group.commits) {
    if (!commit.final && commit.logBounds.length < 2)
      commit.logBounds = append(commit.logBounds, log);
  }
  for (const commit of group.commits) {
    if (commit.final || commit.when.at >= now.finalBefore) continue;
    const earlier = overtakenCommit(group, commit);
    if (earlier) finalise(partition, group, earlier, now);
    finalise(partition, group, commit, now);
  }
}

/**
 * The commit that set the offset which `commit` starts from, if another proxy reported it later. It
 * has no lookup to say where it began, so it must become final while the group still stands there.
 */
function overtakenCommit(group: Group, commit: Commit): Commit | undefined {
  if (commit.from === group.finalOffset) return undefined;
  return group.commits
    .filter((other) => !other.final && !isInferred(other) && other.from === null)
    .find(({ to, when }) => to === commit.from && maybeBefore(when, commit.readingSince));
}

function finalise(partition: Partition, group: Group, commit: Commit, now: Now): void {
  const log = { begin: partition.start, end: partition.highWatermark };
  const previousOffset = commit.from ?? offsetBefore(group, commit);
  if (commit.from === null && !isInferred(commit)) {
    // This committer made no lookup, so nothing says where a client that goes around the gateway
    // had left the group. That client may have read to the log's end.
    const mayBypass = group.movedUnseen || group.bypassBelow >= Math.max(previousOffset ?? 0, 1);
    if (mayBypass) group.bypassBelow = Math.max(group.bypassBelow, log.end);
    noteUnorderedCommits(partition, group, commit);
    noteInferredStart(group, previousOffset);
  }
  // The first offset seen of a group that is older than the audit only says where the group stands.
  const knownStart = group.logStartWhenNew ?? group.requiredFrom ?? Infinity;
  const movedDuringAudit = previousOffset !== null || commit.to > knownStart;
  const isAfterFirstLook = commit.when.at > partition.stateAt;
  group.movedUnseen = isInferred(commit) && (movedDuringAudit || isAfterFirstLook);
  const { bypassBelow, maybePassed } = group;
  commit.final = { log, previousOffset, bypassBelow, maybePassed, seenMs: now.clock };
  group.finalOffset = commit.to;
  group.highestOffset = Math.max(group.highestOffset, Math.min(commit.to, log.end));

  const assignment = committerOf(partition, commit);
  if (assignment) creditCommitter(partition, group, assignment, commit);
  else if (movedDuringAudit) noteUnseenCommitter(partition, group, commit);
}

function creditCommitter(
  partition: Partition,
  group: Group,
  assignment: Assignment,
  commit: Commit,
): void {
  if (assignment.lastProxy?.id !== commit.when.proxy)
    assignment.lastProxy = { id: commit.when.proxy, logEndOnArrival: logEndAfter(commit) };
  assignment.finalCommitCount = Math.max(assignment.finalCommitCount, commit.ordinal);
  if (!isMember(assignment) && !isAdminTool(partition, assignment))
    group.manualConsumer = assignment.client;
  if (commit.from === null) {
    addPassed(assignment, commit.final!.previousOffset ?? 0, commit.to);
    noteUnconfirmedTxnCommits(group, assignment, commit);
  }
  noteRewindInGap(partition, group, assignment, commit);
  markOvertakenStreams(partition, assignment, commit);
}

/**
 * Notes how far a committer that no proxy saw may have read: to the log's end, before it went back
 * to the offset that it committed.
 */
function noteUnseenCommitter(partition: Partition, group: Group, commit: Commit): void {
  const hasKnownClient = assignmentsOf(partition, group).some(({ began }) =>
    maybeBefore(began, commit.when),
  );
  const isBypass = !hasKnownClient || whyUnseen(partition, commit) === 'bypass';
  if (isBypass) group.bypassBelow = commit.final!.log.end;
  else addMaybePassed(group, commit.to, logEndAfter(commit));
}

function logEndAfter({ logBounds }: Commit): number {
  return logBounds.at(-1)!.end;
}

/**
 * Notes the offsets that another client's transaction may have passed. A committer that made no
 * lookup may have overwritten that higher offset before anybody saw it committed.
 */
function noteUnconfirmedTxnCommits(group: Group, assignment: Assignment, commit: Commit): void {
  for (const { offset, when, assignmentId } of group.txnCommits) {
    if (assignmentId !== assignment.id && maybeBefore(when, commit.when))
      addMaybePassed(group, commit.to, offset);
  }
}

/**
 * Notes the offsets that may have been passed where the reports do not order two committers. Each
 * one that is no member may have committed past what it was sent, before the other took the group
 * back.
 */
function noteUnorderedCommits(partition: Partition, group: Group, commit: Commit): void {
  const own = committerOf(partition, commit)!;
  const unordered = assignmentsOf(partition, group).filter(
    (other) =>
      other !== own &&
      maybeBefore(commit.when, other.lastEvent) &&
      maybeBefore(other.began, commit.when),
  );
  if (unordered.length === 0) return;
  for (const assignment of [own, ...unordered]) {
    if (isMember(assignment)) continue;
    const sent = streamsOf(partition, assignment, LONG_AGO).filter(({ firstFetch }) =>
      maybeBefore(firstFetch, assignment.lastEvent),
    );
    for (const { begin, end } of sent)
      addMaybePassed(group, begin, Math.min(end, assignment.position ?? 0));
  }
}

/**
 * Notes the offsets below `previousOffset` as maybe passed, if that offset is an inferred commit's.
 * The inferred commit may really have come after the reported one that seems to start from it.
 */
function noteInferredStart(group: Group, previousOffset: number | null): void {
  const isInferredOffset = group.commits.some(
    (commit) => isInferred(commit) && commit.to === previousOffset,
  );
  if (isInferredOffset) addMaybePassed(group, group.finalOffset ?? 0, previousOffset!);
}

/**
 * Notes the offsets up to the log's end as maybe passed, if the committer went back and there is a
 * gap in its reports. The gap may hide a higher commit.
 */
function noteRewindInGap(
  partition: Partition,
  group: Group,
  assignment: Assignment,
  commit: Commit,
): void {
  const { from, to } = commit;
  const gaps = gapsOf(partition, assignment, assignment.began.after, commit.when.at);
  if (gaps.length === 0) return;
  const readsAgain = ({ begin, priorEnd, firstFetch }: FetchStream): boolean =>
    begin <= to && to < priorEnd && gaps.some(({ after }) => after < firstFetch.at);
  const hasGoneBack = to < (from ?? 0) || streamsOf(partition, assignment).some(readsAgain);
  if (hasGoneBack) addMaybePassed(group, to, logEndAfter(commit));
}

/**
 * Notes on each stream with several possible owners that this one has committed beyond all that the
 * connection was sent. The connection is then likely another's, which `traceJump` uses.
 */
function markOvertakenStreams(partition: Partition, { id }: Assignment, commit: Commit): void {
  const { when, to } = commit;
  const shared = partition.streams.filter(
    ({ ownerIds }) => ownerIds.length > 1 && ownerIds.includes(id),
  );
  for (const stream of shared) {
    const isBeyond = to > Math.max(stream.end, stream.priorEnd);
    if (!isBeyond || !surelyBefore(stream.firstFetch, when)) continue;
    // The commit may belong to the connection's next stream, or be the seek that began that stream.
    const next = partition.streams.find((other) => followsOnConnection(other, stream));
    if (next && (maybeBefore(next.firstFetch, when) || next.begin === to)) continue;
    const marks = stream.overtakenBy.filter((markedId) => markedId === id);
    if (marks.length < 2) stream.overtakenBy = append(stream.overtakenBy, id);
  }
}
