/**
 * Turns the offsets of committed transactions into commits. A proxy sees TxnOffsetCommit, but not
 * whether the transaction commits or aborts. So such an offset counts only once the group is seen
 * standing there, which the ledger first notes as an inferred commit.
 */
import { assignmentsOf, committerOf, groupOf, isInferred, isMember } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { addCommit, addMaybePassed, isExplained } from '../commits.ts';
import { gapsBetween } from '../gaps.ts';
import { addAssignment } from '../intake/committers.ts';
import { isFromV1Proxy } from '../intake/intervals.ts';
import { streamsOf } from '../judge/candidates.ts';
import { keep } from '../lists.ts';
import { LONG_AGO, maybeBefore, surelyBefore, type Moment, type Now } from '../order.ts';
import type { Assignment, Commit, Group, Partition, TxnCommit } from '../state.ts';
import { streamsOfClientId } from '../streams.ts';

/** Removes each inferred commit that a transaction, or a commit reported since, accounts for. */
export function explainInferredCommits(partition: Partition, group: Group, now: Now): void {
  const open = group.commits.filter((commit) => isInferred(commit) && !commit.final);
  const becomingFinal = open.filter(({ when }) => when.at < now.finalBefore);
  const highestFinal = Math.max(...becomingFinal.map(({ to }) => to));
  for (const inferred of open.sort((a, b) => a.to - b.to)) {
    // An aborted transaction can hold the very offset that an admin tool has set.
    const wasSetByNonMember = group.commits.some(
      (commit) => commit.to === inferred.to && committerOf(partition, commit)?.memberId === null,
    );
    if (inferred.to <= highestFinal && !wasSetByNonMember)
      confirmTxnCommits(partition, group, inferred);
    if (isExplained(group, inferred))
      group.commits = keep(group.commits, (commit) => commit !== inferred);
  }
}

function confirmTxnCommits(partition: Partition, group: Group, { to, when }: Commit): void {
  const earlier = group.txnCommits.filter((txn) => maybeBefore(txn.when, when));
  const matching = txnCommitsOf(earlier, to);
  const credited = new Set<Assignment>();
  // An earlier transaction with the same offset may have aborted, so each member's latest counts.
  for (const txn of matching.toReversed()) {
    const named = partition.assignments.find(({ id }) => id === txn.assignmentId);
    const [assignment, alternative] = named
      ? [named]
      : lastToLookUp(partition, group, to, txn.when);
    if (!assignment || credited.has(assignment)) continue;
    const repeatsLookup = assignment.lookups.some(
      (lookup) => lookup.offset === to && surelyBefore(lookup.when, txn.when),
    );
    if (repeatsLookup) continue;
    credited.add(assignment);
    // If several members sent this offset, the transactions of all but one may have aborted.
    const hasOtherSender = matching.some(({ assignmentId }) => assignmentId !== txn.assignmentId);
    const mayBeUnreportedClient =
      !named &&
      (mayHaveOmittedLookup(partition, assignment, txn.when) ||
        mayHaveUnseenSuccessor(partition, assignment, txn.when));
    const isUnsure = alternative !== undefined || hasOtherSender || mayBeUnreportedClient;
    const certainty = named ? 'known' : 'likely';
    const committer = isUnsure ? 'unsure' : certainty;
    addTransactionalCommit(group, assignment, { to, when: txn.when, committer });
  }
  // A transaction with a higher offset may have been committed too, and then overwritten unseen.
  const overwritten = earlier.filter(
    (higher) => higher.offset > to && matching.some((txn) => surelyBefore(higher.when, txn.when)),
  );
  for (const { offset } of overwritten) addMaybePassed(group, to, offset);
  removeUsedTxnCommits(group, matching, to);
}

/**
 * The transactions that sent `offset`. If there are none, a higher one before which the proxy left
 * offsets out of its report, since `offset` may be among those.
 */
function txnCommitsOf(sent: readonly TxnCommit[], offset: number): TxnCommit[] {
  const exact = sent.filter((txn) => txn.offset === offset);
  if (exact.length > 0) return exact;
  const followsLower = ({ when, assignmentId }: TxnCommit): boolean =>
    sent.some(
      (lower) =>
        lower.when.at === when.at && lower.assignmentId === assignmentId && lower.offset < offset,
    );
  const standIn = sent.find(
    (txn) => txn.earlierOmitted && txn.offset > offset && followsLower(txn),
  );
  return standIn ? [standIn] : [];
}

/** Removes the confirmed transactions and, as far as `offset`, their senders' earlier ones. */
function removeUsedTxnCommits(group: Group, confirmed: readonly TxnCommit[], offset: number): void {
  // A commit with no `from` may have started from an earlier transaction, which must then stay.
  const keepsEarlier = group.commits.some((commit) => commit.from === null && !isInferred(commit));
  const isEarlier = (txn: TxnCommit): boolean =>
    confirmed.some(
      ({ assignmentId, when }) => txn.assignmentId === assignmentId && surelyBefore(txn.when, when),
    );
  const isUsed = (txn: TxnCommit): boolean =>
    confirmed.includes(txn) || (!keepsEarlier && isEarlier(txn));
  group.txnCommits = keep(group.txnCommits, (txn) => txn.offset > offset || !isUsed(txn));
}

/**
 * Whether another client of the group may have been the last to look up before the transaction. That
 * client was fetching by then, and its proxy reported only the last of its lookups.
 */
function mayHaveOmittedLookup(partition: Partition, assignment: Assignment, sent: Moment): boolean {
  return assignmentsOf(partition, groupOf(partition, assignment)!).some((other) => {
    const [lookup] = other.lookups;
    if (other === assignment || !lookup?.earlierOmitted) return false;
    if (!surelyBefore(assignment.readingSince, lookup.when)) return false;
    return streamsOfClientId(partition, other).some(({ firstFetch }) =>
      maybeBefore(firstFetch, sent),
    );
  });
}

/**
 * Whether the assignment ended before the transaction, and the next client's lookup may have gone
 * unreported. A new stream that is not the assignment's own suggests that, and so does a gap.
 */
function mayHaveUnseenSuccessor(
  partition: Partition,
  assignment: Assignment,
  sent: Moment,
): boolean {
  const { id, ended, lastEvent } = assignment;
  if (!surelyBefore(ended, sent)) return false;
  const hasNewReader = partition.streams.some(
    ({ firstFetch, ownerIds }) =>
      maybeBefore(ended, firstFetch) && maybeBefore(firstFetch, sent) && !ownerIds.includes(id),
  );
  return hasNewReader || gapsBetween(partition, lastEvent.after, sent.at).length > 0;
}

/**
 * Adds the commit of a confirmed transaction. The member may have moved on since, so the commit's
 * `from` is found among its earlier lookups and commits.
 */
function addTransactionalCommit(
  group: Group,
  assignment: Assignment,
  { to, when, committer }: Pick<Commit, 'to' | 'when' | 'committer'>,
): void {
  const lookups = assignment.lookups.filter((lookup) => maybeBefore(lookup.when, when));
  const lowerLookup = lookups.findLast(({ offset }) => offset < to);
  // A member that looked up only a higher offset has gone back from there.
  const higherLookup = lookups.findLast(
    (lookup) => lookup.offset > to && surelyBefore(lookup.when, when),
  );
  const previous = lastCommittedBefore(group, assignment, when);
  const isFirstSinceLookup =
    previous === null || (lowerLookup !== undefined && lowerLookup.offset > previous);
  const lookedUp = (lowerLookup ?? higherLookup)?.offset ?? null;
  const from = !isFirstSinceLookup && previous < to ? previous : lookedUp;
  // A lookup that found no offset is out of date if the group has had a commit.
  const isOutOfDate = from === -1 && (group.finalOffset !== null || assignment.commitCount > 0);
  const { readingSince } = assignment;
  addCommit(group, assignment, {
    from: isOutOfDate ? null : from,
    to,
    readingSince: lowerLookup?.when ?? (surelyBefore(readingSince, when) ? readingSince : LONG_AGO),
    when,
    isFirstSinceLookup,
    earlierOmitted: false,
    committer,
  });
  if (maybeBefore(readingSince, when)) assignment.position = to;
  assignment.position ??= to;
}

/** The offset that the assignment had last committed by `when`. Null if none is known. */
function lastCommittedBefore(group: Group, assignment: Assignment, when: Moment): number | null {
  const own = group.commits.filter(({ assignmentId }) => assignmentId === assignment.id);
  if (own.length === 0) return assignment.committedSinceLookup ? assignment.position : null;
  const latest = own.findLast((commit) => maybeBefore(commit.when, when));
  return latest && latest.committer !== 'unsure' ? latest.to : null;
}

/**
 * A transaction that names no member belongs to the client that last looked the partition up.
 * Returns every assignment that may have been the last, the likeliest first.
 */
function lastToLookUp(
  partition: Partition,
  group: Group,
  offset: number,
  sent: Moment,
): Assignment[] {
  addUnnamedMembers(partition, group, offset);
  const members = assignmentsOf(partition, group).filter(isMember);
  // A lookup of the transaction's own offset does not count, as it is the transaction's result.
  const lookupOf = ({ lookups, readingSince }: Assignment): Moment | undefined => {
    if (lookups.length === 0) return readingSince;
    return lookups.findLast((lookup) => lookup.offset !== offset && maybeBefore(lookup.when, sent))
      ?.when;
  };
  const mayBeLast = (member: Assignment): boolean => {
    const own = lookupOf(member);
    if (own === undefined || surelyBefore(sent, own)) return false;
    // Another member's later lookup rules this member out, even if it found the transaction's
    // offset: the transaction may only have repeated that offset.
    const isLater = (when: Moment): boolean =>
      surelyBefore(when, sent) &&
      surelyBefore(own, when) &&
      (member.lastLookup === null || surelyBefore(member.lastLookup, when));
    return !members.some(
      (other) => other !== member && other.lookups.some(({ when }) => isLater(when)),
    );
  };
  const hadFetchedOffset = (member: Assignment): boolean =>
    streamsOf(partition, member, lookupOf(member)).some(
      ({ begin, end, firstFetch }) =>
        begin < offset && offset <= end && maybeBefore(firstFetch, sent),
    );
  const possible = members.filter(mayBeLast).reverse();
  const likely = possible.filter(hadFetchedOffset);
  return [...likely, ...possible.filter((member) => !likely.includes(member))];
}

/**
 * A consumer that commits only in transactions may never show its member id. So each client that has
 * both looked up the group's offset and fetched gets an assignment, with an empty member id.
 */
function addUnnamedMembers(partition: Partition, group: Group, offset: number): void {
  const readers = [...partition.streams, ...partition.v1Readers];
  for (const { client, connection, when } of group.nonMemberLookups) {
    if (!readers.some((reader) => maybeSameClient(client, reader.client))) continue;
    addAssignment(partition, group, {
      event: 'commit',
      member: '',
      group: group.name,
      offset,
      client,
      connection,
      when,
      fromV1Proxy: isFromV1Proxy(when),
    });
  }
}
