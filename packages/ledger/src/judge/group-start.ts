/** Finds the first offset that a group is expected to read. */
import { assignmentsOf, committerOf, isInferred, isMember } from '../assignments.ts';
import { doubtLimit, gapsBetween, gapsOf } from '../gaps.ts';
import { AUDIT_START, maybeBefore, surelyBefore } from '../order.ts';
import type { Assignment, Commit, Group, Partition } from '../state.ts';
import { hasOneOwner } from '../streams.ts';
import { candidatesFor, listedStarts, streamsOf } from './candidates.ts';
import { passedBy } from './passed.ts';

/**
 * The first offset that the group is expected to read, or null if nothing shows it yet. That is
 * where its first consumer began or, if lower, where the log ended when the group became required.
 */
export function groupStart(partition: Partition, group: Group): number | null {
  const known = [group.start, group.requiredFrom, group.application?.received[0]?.begin ?? null];
  if (group.start === null) known.push(...observedStarts(partition, group));
  const offsets = known.filter((offset) => offset !== null);
  return offsets.length > 0 ? Math.min(...offsets) : null;
}

function observedStarts(partition: Partition, group: Group): number[] {
  const earliest = group.commits.filter((commit) => mayBeEarliest(group, commit));
  const starts = earliest
    .map((commit) => passedBy(partition, group, commit))
    .map(({ begin, end }) => Math.min(begin, end));
  const logStart = group.logStartWhenNew;
  if (logStart !== null) {
    const final = earliest.filter((commit) => commit.final);
    if (final.some((commit) => mayHaveBegunUnseen(partition, group, commit, logStart)))
      starts.push(logStart);
  }
  // Until a new group's consumer commits, only a stream that is surely its own says where it began.
  const firstStreams = assignmentsOf(partition, group)
    .filter(({ position }) => position === -1)
    .flatMap((assignment) => streamsOf(partition, assignment))
    .filter(hasOneOwner);
  return [...starts, ...firstStreams.map(({ begin }) => begin)];
}

function mayBeEarliest({ commits }: Group, { when }: Commit): boolean {
  return !commits.some((other) => !isInferred(other) && surelyBefore(other.when, when));
}

/**
 * Whether a new group may have begun as low as `logStart` with no proxy seeing it. Only a first
 * commit that was reported, with all that led to it, rules that out.
 */
function mayHaveBegunUnseen(
  partition: Partition,
  group: Group,
  commit: Commit,
  logStart: number,
): boolean {
  const { from, when } = commit;
  const assignment = committerOf(partition, commit);
  if (!assignment) return true;
  if (from !== -1) {
    // A new group's first member is told that there is no offset, so this member was not the first.
    const followsAnother = isMember(assignment) && !assignment.fromV1Proxy;
    if (followsAnother && (from ?? Infinity) > logStart) return true;
    if (from === null && !beganAtListedOffset(partition, assignment, commit)) return true;
    // An earlier commit may have come in a transaction that nobody saw end, or around the gateway.
    const mayFollowTransaction = group.txnCommits.some(
      (txn) => txn.assignmentId !== assignment.id && maybeBefore(txn.when, when),
    );
    if (mayFollowTransaction || group.bypassBelow > 0) return true;
  }
  const gaps =
    from === null
      ? gapsBetween(partition, AUDIT_START, when.at)
      : gapsOf(partition, assignment, assignment.began.after, when.at);
  return gaps.some((gap) => doubtLimit(gap) > logStart);
}

/**
 * Whether the committer's first stream begins at an offset that ListOffsets told it. With no
 * lookup, nothing else can show that a client chose its own start.
 */
function beganAtListedOffset(
  partition: Partition,
  assignment: Assignment,
  commit: Commit,
): boolean {
  // A proxy of version 1 does not report ListOffsets.
  if (assignment.fromV1Proxy) return true;
  const [first] = candidatesFor(partition, assignment, commit).streams;
  return listedStarts(partition, assignment, commit).some(({ offset }) => offset === first?.begin);
}
