/** Works out which offsets a commit has moved its group past. */
import { committerOf, isInferred, isOffsetReset } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { LONG_AGO, maybeBefore, surelyBefore } from '../order.ts';
import { fetchersOf } from '../policy.ts';
import type { Range, Ranges } from '../ranges.ts';
import type { Assignment, Commit, Group, ListedOffset, Partition } from '../state.ts';
import { candidatesFor, listedStarts, streamsOf, streamsSince } from './candidates.ts';
import { streamsOfFetchers } from './fetched-by.ts';
import { sentToPossibleExecutors } from './maybe-sent.ts';
import { SameIdCommitters } from './same-id.ts';

/** For a commit with no `from`: the highest offset, up to its own, that the group may have had. */
export function offsetBefore(group: Group, commit: Commit): number | null {
  // Final commits that surely came before this one are left out: `finalOffset` stands for them.
  const recent = group.commits.filter(
    (other) => other.final === null || maybeBefore(commit.when, other.when),
  );
  const comesFromLaterTransaction = ({ to }: Commit): boolean => {
    const sent = group.txnCommits.filter(({ offset }) => offset === to);
    return sent.length > 0 && sent.every(({ when }) => surelyBefore(commit.when, when));
  };
  const mayBeEarlier = (other: Commit): boolean => {
    if (other === commit || surelyBefore(commit.when, other.when)) return false;
    return !isInferred(other) || (other.to < commit.to && !comesFromLaterTransaction(other));
  };
  const known = recent.filter(mayBeEarlier).map(({ to }) => to);
  // A later commit can become final first, so the offset that it started from counts too.
  known.push(...recent.flatMap(({ final }) => final?.previousOffset ?? []));
  if (group.finalOffset !== null) known.push(group.finalOffset);
  const lower = known.filter((offset) => offset <= commit.to);
  if (lower.length > 0) return Math.max(...lower);
  return group.finalOffset === null ? null : commit.to;
}

/**
 * The range that the commit moved its group past. It stops at the log's end, since a commit beyond
 * that end does not pass the records that are written later.
 */
export function passedBy(partition: Partition, group: Group, commit: Commit): Range {
  const { from, to, final } = commit;
  const end = Math.min(to, final?.log.end ?? Infinity);
  const previous = final ? final.previousOffset : (from ?? offsetBefore(group, commit));
  if (previous !== null && previous >= 0) return { begin: previous, end };
  const assignment = committerOf(partition, commit);
  const starts = assignment ? possibleStarts(partition, group, assignment, commit) : [];
  return { begin: Math.min(end, group.requiredFrom ?? end, ...starts), end };
}

/** The offsets at which the client of a group with no committed offset may have chosen to begin. */
function possibleStarts(
  partition: Partition,
  group: Group,
  assignment: Assignment,
  commit: Commit,
): number[] {
  const fetchStarts = maybeFetched(partition, group, assignment, commit).map(({ begin }) => begin);
  // A request for the log's start may have been another client's. Had the committer begun there,
  // one of its streams would show that.
  const logEnds = listedStarts(partition, assignment, commit).filter(({ earliest }) => !earliest);
  // kafkajs asks for the log's end several times in a row, and begins at the last answer.
  const lowestFetch = Math.min(...fetchStarts);
  const isReplaced = (answer: ListedOffset): boolean =>
    logEnds.some(({ when, offset }) => surelyBefore(answer.when, when) && offset === lowestFetch);
  const askedRepeatedly = logEnds.length > 1 && !new SameIdCommitters(partition, assignment).exist;
  const used = askedRepeatedly ? logEnds.filter((answer) => !isReplaced(answer)) : logEnds;
  return [...fetchStarts, ...used.map(({ offset }) => offset)];
}

function maybeFetched(
  partition: Partition,
  group: Group,
  assignment: Assignment,
  commit: Commit,
): Ranges {
  const fetchers = fetchersOf(partition, group);
  if (fetchers?.length) return streamsOfFetchers(partition, commit, fetchers);
  const v1Readers = partition.v1Readers.filter(
    ({ client }) => assignment.fromV1Proxy && maybeSameClient(assignment.client, client),
  );
  const streams =
    assignment.hasLookup || isOffsetReset(partition, assignment)
      ? streamsOf(partition, assignment, assignment.began)
      : streamsSince(partition, assignment, LONG_AGO);
  return [
    ...streams.filter(({ firstFetch }) => maybeBefore(firstFetch, commit.when)),
    ...candidatesFor(partition, assignment, commit).streams,
    ...v1Readers.flatMap(({ received }) => received),
    ...sentToPossibleExecutors(partition, assignment, commit),
  ];
}
