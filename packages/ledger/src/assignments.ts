/** Finds assignments, and tells apart members, manually assigned consumers and admin tools. */
import { maybeSameClient } from './clients.ts';
import { isSameMoment, maybeBefore, surelyBefore } from './order.ts';
import type { Assignment, ClientIdentity, Commit, Group, Partition } from './state.ts';

/** A connection with no member id is a consumer, not an admin tool, past this many commits. */
const MAX_ADMIN_TOOL_COMMITS = 3;
/** How long a consumer may read before its first commit shows which group it reads for. */
export const FIRST_COMMIT_MS = 600_000;

export function assignmentsOf({ assignments }: Partition, { name }: Group): Assignment[] {
  return assignments.filter(({ group }) => group === name);
}

/** The assignment that made the commit. Undefined if no proxy saw the commit's request. */
export function committerOf({ assignments }: Partition, commit: Commit): Assignment | undefined {
  return assignments.find(({ id }) => id === commit.assignmentId);
}

export function groupOf({ groups }: Partition, assignment: Assignment): Group | undefined {
  return groups.find(({ name }) => name === assignment.group);
}

/** The clients that have lately looked up or committed the group's offset. */
export function clientsOf(partition: Partition, group: Group): ClientIdentity[] {
  const all = [...assignmentsOf(partition, group), ...group.nonMemberLookups];
  return all.flatMap(({ client }) => client ?? []);
}

/** Whether the commit is known only because the group's offset was seen to have moved. */
export function isInferred({ assignmentId }: Commit): boolean {
  return assignmentId === null;
}

/** Whether the committer is a member of its group, though its member id may not be known. */
export function isMember({ memberId }: Assignment): boolean {
  return memberId !== null;
}

export function hasMemberId({ memberId }: Assignment): boolean {
  return memberId !== null && memberId !== '';
}

/**
 * Whether the committer looks like an admin tool: it is no member, has committed a few times at
 * most, and is not the client that reads for the group by manual assignment.
 */
export function isAdminTool(partition: Partition, assignment: Assignment): boolean {
  if (isMember(assignment) || assignment.commitCount > MAX_ADMIN_TOOL_COMMITS) return false;
  const consumer = groupOf(partition, assignment)?.manualConsumer;
  return !consumer || !maybeSameClient(assignment.client, consumer);
}

/**
 * Whether the committer is surely resetting the group's offset, and so has no fetch stream. A group
 * that has had members does not use manual assignment, so its admin tool cannot be a new consumer.
 */
export function isOffsetReset(partition: Partition, assignment: Assignment): boolean {
  if (!isAdminTool(partition, assignment)) return false;
  return groupOf(partition, assignment)?.hasHadMembers === true;
}

/**
 * Whether a member's commits came before or after a given commit that has no member id. Kafka
 * accepts such a commit only while the group is empty, so all of the member's lie on one side.
 */
export function sideOfNonMemberCommit(
  assignment: Assignment,
  { when }: Commit,
): 'before' | 'after' | 'unknown' {
  const { began, hasLookup } = assignment;
  if (!hasMemberId(assignment)) return 'unknown';
  if (surelyBefore(when, began)) return 'after';
  // A member that had joined after the commit would have been told that commit's offset.
  if (firstFoundNoOffset(assignment)) return 'before';
  // With no lookup, `began` is only the earliest moment at which the member can have joined.
  return hasLookup && surelyBefore(began, when) ? 'before' : 'unknown';
}

/** Only the very first lookup counts, since kafkajs clears an offset that is out of range. */
function firstFoundNoOffset({ began, lookups }: Assignment): boolean {
  const first = lookups.find(({ when }) => isSameMoment(when, began));
  return first !== undefined && first.offset < 0 && !first.earlierOmitted;
}

/**
 * Whether a committer that is no member may follow an earlier connection with the same client id,
 * which looked up or committed the group's offset and was no member either.
 */
export function hasPredecessor(partition: Partition, assignment: Assignment): boolean {
  if (isMember(assignment)) return false;
  const { group, readingSince } = assignment;
  const nonMembers = partition.assignments.filter(
    (other) => other !== assignment && other.group === group && !isMember(other),
  );
  const lookups = groupOf(partition, assignment)?.nonMemberLookups ?? [];
  const earlier = [
    ...nonMembers.filter((other) => maybeBefore(other.readingSince, readingSince)),
    ...lookups.filter(({ when }) => maybeBefore(when, readingSince)),
  ];
  return earlier.some(({ client }) => client && maybeSameClient(assignment.client, client));
}
