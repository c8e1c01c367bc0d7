/** Takes in lookups, commits and leaves, and adds each to its group. */
import { assignmentsOf, hasMemberId, isMember } from '../assignments.ts';
import { addCommit, addMaybePassed, newCommit } from '../commits.ts';
import { newGroup } from '../create.ts';
import { append, keep } from '../lists.ts';
import { maybeBefore, surelyBefore, type Now } from '../order.ts';
import { isIgnored, isRequired } from '../policy.ts';
import type { Assignment, Group, OffsetLookup, Partition, TxnCommit } from '../state.ts';
import {
  addAssignment,
  addLookup,
  findAssignment,
  isSameSender,
  mayHaveLostPartition,
  noteActivity,
  type GroupEvent,
} from './committers.ts';

const MAX_GROUPS = 1000;
const MAX_NON_MEMBER_LOOKUPS = 4;
const MAX_TXN_COMMITS = 256;

/** Undefined for a group that the policy ignores, or if the partition has too many groups. */
export function findOrAddGroup(partition: Partition, name: string, now: Now): Group | undefined {
  const known = partition.groups.find((group) => group.name === name);
  if (known || isIgnored(partition, name)) return known;
  if (partition.groups.length >= MAX_GROUPS && !isRequired(partition, name)) return undefined;
  const logStartWhenNew = partition.hasAllGroups ? (partition.formerStart?.offset ?? 0) : null;
  partition.groups = append(partition.groups, { ...newGroup(name, now), logStartWhenNew });
  return partition.groups.at(-1);
}

/** Returns false if the event's group was left out because the partition has too many. */
export function addGroupEvent(partition: Partition, fact: GroupEvent, now: Now): boolean {
  const group = findOrAddGroup(partition, fact.group, now);
  if (!group) return isIgnored(partition, fact.group);
  if (fact.event === 'lookup') takeLookup(partition, group, fact, now);
  else if (fact.event === 'commit') takeCommit(partition, group, fact, now);
  else if (fact.event === 'transaction') takeTxnCommit(partition, group, fact, now);
  else takeLeave(partition, group, fact);
  return true;
}

function takeLookup(partition: Partition, group: Group, fact: GroupEvent, now: Now): void {
  const { client, connection, offset, when } = fact;
  const lookup: OffsetLookup = {
    client,
    connection,
    offset,
    when,
    earlierOmitted: fact.thinned === true,
    superseded: null,
    seenMs: now.clock,
  };
  let assignment = findAssignment(partition, group, fact);
  if (!assignment && fact.member === undefined) return addNonMemberLookup(group, lookup, fact);
  assignment ??= addAssignment(partition, group, fact);
  noteActivity(partition, assignment, fact, now);
  group.seenMs = now.clock;
  addLookup(partition, group, assignment, lookup);
}

/**
 * Keeps a lookup that names no member. It makes no assignment, since it may be a lag exporter's.
 */
function addNonMemberLookup(group: Group, lookup: OffsetLookup, fact: GroupEvent): void {
  // A version 1 proxy does not order a client id's lookups, so the higher offset is kept.
  const mayBeLater = (known: OffsetLookup): boolean =>
    isSameSender(known, fact) && known.offset > fact.offset && maybeBefore(fact.when, known.when);
  if (fact.fromV1Proxy && group.nonMemberLookups.some(mayBeLater)) return;
  const others = keep(group.nonMemberLookups, (known) => !isSameSender(known, fact));
  const replacesOne = others.length < group.nonMemberLookups.length;
  const added = replacesOne ? { ...lookup, earlierOmitted: true } : lookup;
  group.nonMemberLookups = append(others, added, MAX_NON_MEMBER_LOOKUPS);
}

function takeCommit(partition: Partition, group: Group, fact: GroupEvent, now: Now): void {
  const { offset, when } = fact;
  const assignment =
    findAssignment(partition, group, fact) ?? addAssignment(partition, group, fact);
  // The committer is back after losing the partition. Another may have moved the offset meanwhile.
  if (mayHaveLostPartition(partition, group, assignment, fact)) {
    assignment.position = null;
    assignment.committedSinceLookup = false;
    if (!isMember(assignment)) {
      assignment.readingSince = when;
      assignment.hasLookup = false;
    }
  }
  noteActivity(partition, assignment, fact, now);
  group.seenMs = now.clock;
  if (offset === assignment.position) return addRepeatedCommit(group, assignment, fact);
  addCommit(group, assignment, {
    from: assignment.position,
    to: offset,
    readingSince: assignment.readingSince,
    isFirstSinceLookup: !assignment.committedSinceLookup,
    when,
    earlierOmitted: mayOmitEarlier(fact),
    committer: 'known',
  });
  assignment.position = offset;
}

/**
 * Keeps a commit that repeats the committer's position, but only from a member whose group has
 * skipped lower offsets. That member may have gone back, read them, and returned to where it began.
 */
function addRepeatedCommit(group: Group, assignment: Assignment, fact: GroupEvent): void {
  const { offset, when } = fact;
  const hasSkipped = group.verdicts.some(
    ({ verdict, begin }) => verdict === 'skipped' && begin < offset,
  );
  if (!hasSkipped || !hasMemberId(assignment)) return;
  if (group.commits.some(({ assignmentId }) => assignmentId === assignment.id)) return;
  const commit = newCommit(assignment, {
    from: offset,
    to: offset,
    readingSince: assignment.readingSince,
    isFirstSinceLookup: !assignment.committedSinceLookup,
    when,
    earlierOmitted: false,
    committer: 'known',
  });
  group.commits = append(group.commits, commit);
}

function takeTxnCommit(partition: Partition, group: Group, fact: GroupEvent, now: Now): void {
  let assignment = findAssignment(partition, group, fact);
  if (fact.member !== undefined) assignment ??= addAssignment(partition, group, fact);
  if (assignment) noteActivity(partition, assignment, fact, now);
  const txnCommit: TxnCommit = {
    assignmentId: assignment?.id ?? null,
    offset: fact.offset,
    when: fact.when,
    earlierOmitted: mayOmitEarlier(fact),
  };
  noteLowerTxnCommit(partition, group, txnCommit);
  group.txnCommits = append(group.txnCommits, txnCommit, MAX_TXN_COMMITS);
}

/**
 * Notes the offsets that an earlier, higher transaction may have passed. A client looks up its
 * offset after an abort, so with no lookup in between that transaction may have been committed.
 */
function noteLowerTxnCommit(partition: Partition, group: Group, added: TxnCommit): void {
  const { assignmentId, offset } = added;
  const previous = group.txnCommits.findLast((sent) => sent.assignmentId === assignmentId);
  if (!previous || previous.offset <= offset) return;
  const senders = assignmentsOf(partition, group).filter(
    ({ id }) => assignmentId === null || id === assignmentId,
  );
  const hasLookedUp = senders.some(({ lastLookup }) => surelyBefore(previous.when, lastLookup));
  if (!hasLookedUp) addMaybePassed(group, offset, previous.offset);
}

function takeLeave(partition: Partition, group: Group, fact: GroupEvent): void {
  const assignment = findAssignment(partition, group, fact);
  if (!assignment || surelyBefore(fact.when, assignment.lastEvent)) return;
  assignment.ended = fact.when;
  assignment.hasLeft = true;
}

/**
 * Whether the proxy may have left out commits just before this one. A version 1 proxy does so
 * without saying so.
 */
function mayOmitEarlier({ thinned, fromV1Proxy }: GroupEvent): boolean {
  return thinned === true || fromV1Proxy === true;
}
