/** Verdicts for a group in the policy's `fetchedBy`, where a driver commits what executors fetch. */
import { isMember } from '../assignments.ts';
import { gapsBetween, offsetsInDoubt } from '../gaps.ts';
import { BEFORE_AUDIT, maybeBefore } from '../order.ts';
import { matchesAny } from '../policy.ts';
import { intersect, union, type Ranges } from '../ranges.ts';
import type { Assignment, Commit, FetchStream, Partition } from '../state.ts';
import { firstOf, judged, type Verdicts } from '../verdicts.ts';
import { judgeContent } from './content.ts';
import { judgeMissed } from './missed.ts';

export function streamsOfFetchers(
  { streams }: Partition,
  { when }: Commit,
  fetchers: readonly string[],
): FetchStream[] {
  return streams.filter(
    ({ client, firstFetch }) => matchesAny(fetchers, client.id) && maybeBefore(firstFetch, when),
  );
}

/**
 * Judges a commit by what the group's `fetchedBy` clients were sent. They seek for every task, so a
 * jump means nothing, and an offset is missed only if none of them was sent it.
 */
export function judgeFetchedBy(
  partition: Partition,
  commit: Commit,
  assignment: Assignment,
  passed: Ranges,
  fetchers: readonly string[],
): Verdicts {
  if (fetchers.length === 0) return judged(passed, 'unverifiable', 'other-fetchers');
  const streams = streamsOfFetchers(partition, commit, fetchers);
  const inDoubt = offsetsInDoubt(gapsBetween(partition, BEFORE_AUDIT, commit.when.at));
  return firstOf([
    ...judgeContent(intersect(passed, union(streams)), streams, (stream) => [stream]),
    ...judged(intersect(passed, inDoubt), 'unverifiable', 'blind-window'),
    ...judgeMissed(partition, commit, passed, isMember(assignment) ? 'seek' : 'reset'),
  ]);
}
