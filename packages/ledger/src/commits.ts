/** Adds to a group's list of commits: those that a proxy saw, and those that are inferred. */
import { isInferred } from './assignments.ts';
import { append, NONE } from './lists.ts';
import { maybeBefore, type Moment } from './order.ts';
import { between, union } from './ranges.ts';
import type { Assignment, Commit, Group } from './state.ts';

const MAX_PASSED_RANGES = 16;
/**
 * Once a group has this many commits, as in a backlog, a commit that moves further forward is
 * merged into the same committer's previous one.
 */
const MAX_COMMITS = 24;

type CommitFacts = Omit<Commit, 'assignmentId' | 'ordinal' | 'logBounds' | 'final'>;

export function newCommit(assignment: Assignment | undefined, facts: CommitFacts): Commit {
  return {
    assignmentId: assignment?.id ?? null,
    from: facts.from,
    to: facts.to,
    readingSince: facts.readingSince,
    ordinal: assignment?.commitCount ?? 0,
    isFirstSinceLookup: facts.isFirstSinceLookup,
    when: facts.when,
    earlierOmitted: facts.earlierOmitted,
    committer: facts.committer,
    logBounds: NONE,
    final: null,
  };
}

export function addCommit(group: Group, assignment: Assignment, facts: CommitFacts): void {
  const { from, to, isFirstSinceLookup, when } = facts;
  assignment.commitCount++;
  assignment.committedSinceLookup = true;
  // A first commit can come before the first fetch. By its second, the client has begun to fetch.
  if (!isFirstSinceLookup) supersedeLookups(assignment, when);
  if (from !== null) addPassed(assignment, from, to);
  const commit = newCommit(assignment, facts);

  const last = group.commits.at(-1);
  const followsOwn = last?.assignmentId === assignment.id && !isFirstSinceLookup;
  const isRising = followsOwn && (last.from ?? Infinity) < last.to && last.to < to;
  if (isRising && last.final === null && group.commits.length >= MAX_COMMITS) {
    group.commits = group.commits.with(-1, {
      ...commit,
      from: last.from,
      isFirstSinceLookup: last.isFirstSinceLookup,
      earlierOmitted: true,
    });
  } else {
    group.commits = append(group.commits, commit);
  }
}

/** Notes that the assignment's lookups up to `when` cannot explain a stream that begins later. */
export function supersedeLookups(assignment: Assignment, when: Moment): void {
  for (const lookup of assignment.lookups) {
    if (maybeBefore(lookup.when, when)) lookup.superseded ??= when;
  }
}

export function addPassed(assignment: Assignment, from: number, to: number): void {
  const passed = union([...assignment.passed, ...between(Math.max(from, 0), to)]);
  assignment.passed = passed.slice(-MAX_PASSED_RANGES);
}

export function addMaybePassed(group: Group, from: number, to: number): void {
  const maybePassed = union([...group.maybePassed, ...between(from, to)]);
  group.maybePassed = maybePassed.slice(-MAX_PASSED_RANGES);
}

/**
 * The log reader or a client's OffsetFetch has shown the group at `offset`. Unless a reported commit
 * took the group there, a commit is inferred. A later report may still explain and remove it.
 */
export function addInferredCommit(group: Group, offset: number, when: Moment): void {
  const inferred = newCommit(undefined, {
    from: null,
    to: offset,
    readingSince: when,
    isFirstSinceLookup: false,
    when,
    earlierOmitted: false,
    committer: 'unsure',
  });
  const isKnown = group.commits.some(
    (commit) => isInferred(commit) && commit.to === offset && !commit.final,
  );
  if (!isKnown && !isExplained(group, inferred)) group.commits = append(group.commits, inferred);
}

/** Whether a reported commit accounts for the offset of an inferred one. */
export function isExplained(group: Group, inferred: Commit): boolean {
  const { to: offset, when: observed } = inferred;
  const explains = (reported: Commit): boolean => {
    if (reported.to === offset) return maybeBefore(reported.when, observed);
    // The offset may be that of a commit which the proxy left out of its report.
    const spansOffset = (reported.from ?? Infinity) < offset && offset < reported.to;
    return reported.earlierOmitted && spansOffset && maybeBefore(reported.readingSince, observed);
  };
  if (group.finalOffset === offset) return true;
  return group.commits.some((commit) => !isInferred(commit) && explains(commit));
}
