/**
 * Finds the offsets that a commit only seems to have passed, as it may have started from higher up.
 */
import {
  assignmentsOf,
  committerOf,
  isInferred,
  isMember,
  sideOfNonMemberCommit,
} from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { LONG_AGO, maybeBefore, surelyBefore } from '../order.ts';
import { below, subtract, type Ranges } from '../ranges.ts';
import type { Commit, OffsetLookup } from '../state.ts';
import { streamsSince } from './candidates.ts';
import type { CommitEvidence } from './evidence.ts';
import { surelyJumpedOver } from './maybe-sent.ts';

/**
 * The offsets below a lookup from which the committer may have resumed, even a lookup that is
 * missing or not known to be its own.
 */
export function maybeBelowLookup({
  partition,
  group,
  assignment,
  commit,
  streams,
}: CommitEvidence): Ranges {
  const { readingSince, from, to } = commit;
  // Every member looks its offset up. If that lookup is missing, it may have found any offset.
  const lacksLookup =
    isMember(assignment) && commit.final!.previousOffset === null && !assignment.fromV1Proxy;
  const hasOmittedLookups = assignment.lookups.some(({ earlierOmitted }) => earlierOmitted);
  if (from === null && (lacksLookup || hasOmittedLookups)) return below(to);

  const all = [
    ...group.nonMemberLookups,
    ...assignmentsOf(partition, group).flatMap(({ lookups }) => lookups),
  ];
  const inTime = all.filter(
    ({ when }) => maybeBefore(readingSince, when) && maybeBefore(when, commit.when),
  );
  const isOwn = (lookup: OffsetLookup): boolean => assignment.lookups.includes(lookup);
  const mayBeOwn = (lookup: OffsetLookup): boolean =>
    isMember(assignment) &&
    group.nonMemberLookups.includes(lookup) &&
    maybeSameClient(assignment.client, lookup.client);
  // A transaction can merely repeat the offset that its client has just looked up. Fetches that
  // lead up to the commit rule that out.
  const hasFetchedBelow = streams.some(({ begin, end }) => begin < end && begin < to);
  const hasFetchedUpToCommit = streams.some(({ begin, end }) => begin < to && to <= end);
  const mayBeRepeated = (lookup: OffsetLookup): boolean => {
    if (!isOwn(lookup) && !mayBeOwn(lookup)) return false;
    const hasFetched = lookup.offset === to ? hasFetchedUpToCommit : hasFetchedBelow;
    return from === null || !hasFetched;
  };
  const mayHaveGoneBackFrom = (lookup: OffsetLookup): boolean =>
    lookup.offset > to &&
    isOwn(lookup) &&
    streams.some(({ begin, firstFetch }) => begin <= to && maybeBefore(lookup.when, firstFetch));
  const possibleStarts = inTime.filter(
    (lookup) => lookup.offset < to || mayBeRepeated(lookup) || mayHaveGoneBackFrom(lookup),
  );
  return below(Math.max(0, ...possibleStarts.map(({ offset }) => offset)));
}

/**
 * The offsets that a higher commit may have passed first. With no lookup, a commit that seems to
 * move the group forward may really have taken it back from that higher commit.
 */
export function maybePassedByHigherCommit({ partition, group, commit }: CommitEvidence): Ranges {
  if (commit.from !== null) return [];
  const higher = group.commits
    .filter((other) => !isInferred(other) && other.from === null)
    .filter(({ to, when }) => commit.to < to && maybeBefore(when, commit.when));
  // A higher commit leaves no doubt if its client never fetched, as with an admin tool.
  const mayHaveFetched = (other: Commit): boolean =>
    streamsSince(partition, committerOf(partition, other)!, LONG_AGO).length > 0;
  return higher.some(mayHaveFetched) ? below(commit.to) : [];
}

/**
 * The offsets that may lie below a new group's start, and so need not be read. The group's client
 * may have begun as high as the committed offset itself.
 */
export function maybeBelowGroupStart(evidence: CommitEvidence): Ranges {
  const { group, commit, streams, sameId } = evidence;
  const hadOffset = (commit.final!.previousOffset ?? -1) >= 0;
  if (hadOffset && !mayBeGroupsFirst(evidence)) return [];
  if (group.requiredFrom !== null) return below(group.requiredFrom);
  if (sameId.exist || streams.some(({ ownerUnknown }) => ownerUnknown)) return below(commit.to);
  // A jump shows that the client had begun lower. That does not hold for a client that had gone
  // back first, which may have jumped over records below its start.
  const onward = streams.filter(
    ({ begin, jumpedFrom, priorEnd }) => begin <= commit.to && (jumpedFrom ?? 0) >= priorEnd,
  );
  return subtract(below(commit.to), surelyJumpedOver(evidence, onward));
}

function mayBeGroupsFirst({ partition, group, assignment, commit }: CommitEvidence): boolean {
  if (commit.from !== null || group.start !== null) return false;
  const cameFirst = (other: Commit): boolean => {
    if (surelyBefore(other.when, commit.when)) return true;
    const committer = committerOf(partition, other);
    if (isMember(assignment) || !committer) return false;
    return sideOfNonMemberCommit(committer, commit) === 'before';
  };
  return !group.commits.some(cameFirst);
}
