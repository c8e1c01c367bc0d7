/** Takes in lookups, commits and leaves, and sorts them into groups and assignments. */
import type { PositionFact } from '@kafka-gatekeeper/audit';
import { assignmentsOf, hasMemberId, isMember } from '../assignments.ts';
import {
  addCommit,
  addInferredCommit,
  addMaybePassed,
  newCommit,
  supersedeLookups,
} from '../commits.ts';
import { newAssignment, newGroup } from '../create.ts';
import { append, keep } from '../lists.ts';
import {
  isSameMoment,
  LONG_AGO,
  maybeBefore,
  surelyBefore,
  type Moment,
  type Now,
} from '../order.ts';
import { isIgnored, isRequired } from '../policy.ts';
import { covers } from '../ranges.ts';
import type {
  Assignment,
  ClientIdentity,
  Group,
  OffsetLookup,
  Partition,
  TxnCommit,
} from '../state.ts';

const MAX_GROUPS = 1000;
const MAX_NON_MEMBER_LOOKUPS = 4;
const MAX_LOOKUPS_PER_ASSIGNMENT = 16;
const MAX_TXN_COMMITS = 256;
/** In a classic group, the coordinator makes a member id from the client id and a UUID. */
const CLASSIC_MEMBER_ID = /^(.*)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/s;

/** A reported lookup, commit, transaction or leave, with its client and moment filled in. */
export interface GroupEvent extends Omit<PositionFact, 'client' | 'tick'> {
  readonly client: ClientIdentity;
  readonly when: Moment;
  readonly fromV1Proxy?: boolean;
}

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
 * Whether the committer may have lost the partition before this commit. A member's last commit can
 * be reported after the news that its group is empty, or has been reset. It came before both, so
 * only another member can have had the partition in between.
 */
function mayHaveLostPartition(
  partition: Partition,
  group: Group,
  assignment: Assignment,
  { offset, when }: GroupEvent,
): boolean {
  const { ended, lastEvent } = assignment;
  if (ended === null || surelyBefore(when, ended)) return false;
  if (!hasMemberId(assignment) || surelyBefore(ended, when)) return true;
  const beganAtCommit = ({ lookups }: Assignment): boolean => lookups[0]?.offset === offset;
  return assignmentsOf(partition, group)
    .filter((other) => other !== assignment && isMember(other) && !beganAtCommit(other))
    .some((other) => maybeBefore(lastEvent, other.lastEvent) && maybeBefore(other.began, when));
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

/**
 * Whether the event came over the lookup's connection. A version 1 proxy gives only the client id.
 */
function isSameSender(lookup: OffsetLookup, fact: GroupEvent): boolean {
  if (lookup.client.id !== fact.client.id) return false;
  if (fact.fromV1Proxy) return true;
  return lookup.connection === fact.connection && lookup.when.proxy === fact.when.proxy;
}

function findAssignment(
  partition: Partition,
  group: Group,
  fact: GroupEvent,
): Assignment | undefined {
  const assignments = assignmentsOf(partition, group);
  if (fact.member !== undefined) {
    const named = assignments.find(({ memberId }) => memberId === fact.member);
    if (named) return named;
    // A proxy reports a lookup again once it knows the member, which fills in the missing member
    // id.
    const unnamed = assignments.find(
      ({ memberId, lookups }) =>
        memberId === '' && lookups.some((lookup) => isSameSender(lookup, fact)),
    );
    if (unnamed) unnamed.memberId = fact.member;
    return unnamed;
  }
  // A transaction comes over the producer's connection, which says nothing about the consumer.
  if (fact.event === 'transaction') return undefined;
  return assignments.find((assignment) => {
    const { connection, lastEvent, client } = assignment;
    const sameConnection = connection === fact.connection && lastEvent.proxy === fact.when.proxy;
    return !hasMemberId(assignment) && sameConnection && client?.id === fact.client.id;
  });
}

/** Adds an assignment, which takes over any earlier lookup that came over the same connection. */
export function addAssignment(partition: Partition, group: Group, fact: GroupEvent): Assignment {
  const lookup = group.nonMemberLookups.findLast((known) => isSameSender(known, fact));
  const assignment = newAssignment(group, {
    id: ++partition.lastAssignmentId,
    memberId: fact.member ?? null,
    connection: fact.connection,
    client: fact.event === 'transaction' ? clientFromMemberId(fact) : fact.client,
    fromV1Proxy: fact.fromV1Proxy === true,
    began: lookup?.when ?? earliestBeginning(partition, group, fact),
    lastEvent: fact.when,
  });
  group.hasHadMembers ||= hasMemberId(assignment);
  partition.assignments = append(partition.assignments, assignment);
  group.nonMemberLookups = keep(group.nonMemberLookups, (known) => known !== lookup);
  if (lookup && fact.event !== 'lookup') addLookup(partition, group, assignment, lookup);
  return assignment;
}

/**
 * The earliest moment at which a committer with no known lookup can have begun. A member that is
 * first seen committing may have read since the previous committer's last event.
 */
function earliestBeginning(partition: Partition, group: Group, fact: GroupEvent): Moment {
  if (fact.member === undefined || fact.event === 'lookup') return fact.when;
  const previous = assignmentsOf(partition, group).findLast(
    ({ commitCount, lastEvent }) => commitCount > 0 && surelyBefore(lastEvent, fact.when),
  );
  return previous?.lastEvent ?? LONG_AGO;
}

/**
 * The consumer behind a transaction, or null if unknown. The request has the producer's client id,
 * but a classic group's member id begins with the consumer's.
 */
function clientFromMemberId({ member = '', client }: GroupEvent): ClientIdentity | null {
  const id = CLASSIC_MEMBER_ID.exec(member)?.[1];
  return id === undefined ? null : { ...client, id, software: '' };
}

/**
 * Notes the assignment's latest event. Unless that is a non-member's lookup, it shows that the
 * sender has the partition, and so ends the group's earlier assignments.
 */
function noteActivity(
  partition: Partition,
  assignment: Assignment,
  { event, when, client, connection }: GroupEvent,
  now: Now,
): void {
  assignment.seenMs = now.clock;
  if (event !== 'transaction') {
    assignment.client = client;
    assignment.connection = connection;
  }
  if (surelyBefore(when, assignment.lastEvent)) return;
  assignment.lastEvent = when;
  if (maybeBefore(assignment.ended, when)) {
    assignment.ended = null;
    assignment.hasLeft = false;
  }
  // Any client can look up a group's offset without having the partition.
  if (event === 'lookup' && !isMember(assignment)) return;
  for (const other of partition.assignments) {
    if (other.group === assignment.group && surelyBefore(other.lastEvent, when))
      other.ended ??= when;
  }
}

function addLookup(
  partition: Partition,
  group: Group,
  assignment: Assignment,
  lookup: OffsetLookup,
): void {
  const { offset, when } = lookup;
  if (maybeBefore(assignment.lastLookup, when)) assignment.lastLookup = when;
  // A lookup of the committer's own position changes nothing. Nor does a -1 after a commit: kafkajs
  // resets its position by clearing the group's offset and looking it up again.
  const repeatsPosition =
    offset < 0 ? assignment.committedSinceLookup : offset === assignment.position;
  const isReportedAgain = assignment.lookups.some((known) => isSameMoment(known.when, when));
  if (repeatsPosition || isReportedAgain) return;

  const wasPassed = assignmentsOf(partition, group).some(({ passed }) =>
    covers(passed, { begin: offset, end: offset + 1 }),
  );
  if (offset >= 0 && !wasPassed) addInferredCommit(group, offset, when);
  if (surelyBefore(when, assignment.began)) assignment.began = when;
  supersedeLookups(assignment, when);
  assignment.lookups = append(assignment.lookups, lookup, MAX_LOOKUPS_PER_ASSIGNMENT);
  if (assignment.hasLookup && surelyBefore(when, assignment.readingSince)) return;

  assignment.hasLookup = true;
  assignment.mayHaveNoStream = isMember(assignment);
  assignment.readingSince = when;
  // A group whose offset has been cleared is still expected to read on from its last offset.
  const lastCommit = group.commits.findLast((commit) => surelyBefore(commit.when, when));
  assignment.position = offset < 0 ? (lastCommit?.to ?? group.finalOffset ?? -1) : offset;
  assignment.committedSinceLookup = false;
}
