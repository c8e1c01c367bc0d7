/** Works out whose assignment a group event belongs to, and when each assignment begins and ends. */
import type { PositionFact } from '@kafka-gatekeeper/audit';
import { assignmentsOf, hasMemberId, isMember } from '../assignments.ts';
import { addInferredCommit, supersedeLookups } from '../commits.ts';
import { newAssignment } from '../create.ts';
import { append, keep } from '../lists.ts';
import {
  isSameMoment,
  LONG_AGO,
  maybeBefore,
  surelyBefore,
  type Moment,
  type Now,
} from '../order.ts';
import { covers } from '../ranges.ts';
import type { Assignment, ClientIdentity, Group, OffsetLookup, Partition } from '../state.ts';

const MAX_LOOKUPS_PER_ASSIGNMENT = 16;
/** In a classic group, the coordinator makes a member id from the client id and a UUID. */
const CLASSIC_MEMBER_ID = /^(.*)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/s;

/** A reported lookup, commit, transaction or leave, with its client and moment filled in. */
export interface GroupEvent extends Omit<PositionFact, 'client' | 'tick'> {
  readonly client: ClientIdentity;
  readonly when: Moment;
  readonly fromV1Proxy?: boolean;
}

/**
 * Whether the event came over the lookup's connection. A version 1 proxy gives only the client id.
 */
export function isSameSender(lookup: OffsetLookup, fact: GroupEvent): boolean {
  if (lookup.client.id !== fact.client.id) return false;
  if (fact.fromV1Proxy) return true;
  return lookup.connection === fact.connection && lookup.when.proxy === fact.when.proxy;
}

export function findAssignment(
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
export function noteActivity(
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

/**
 * Whether the committer may have lost the partition before this commit. A member's last commit can
 * be reported after the news that its group is empty, or has been reset. It came before both, so
 * only another member can have had the partition in between.
 */
export function mayHaveLostPartition(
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

export function addLookup(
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
