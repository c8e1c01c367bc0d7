/** The verdicts for the offsets that one commit has moved its group past. */
import { committerOf } from '../assignments.ts';
import { gapsBetween } from '../gaps.ts';
import { fetchersOf } from '../policy.ts';
import { between, intersect, subtract, type Ranges } from '../ranges.ts';
import type { Commit, Group, Partition } from '../state.ts';
import { firstOf, judged, type Reason, type Verdicts } from '../verdicts.ts';
import { candidatesFor } from './candidates.ts';
import { judgeContent } from './content.ts';
import { corruptForOthers, mayHaveSoundCopy } from './corruption.ts';
import type { CommitEvidence } from './evidence.ts';
import { judgeFetchedBy } from './fetched-by.ts';
import { passedBy } from './passed.ts';
import { prove } from './proof.ts';
import { maybeReadAgain, readAgainFrom } from './read-again.ts';
import { SameIdCommitters } from './same-id.ts';
import { judgeUnproved } from './unproved.ts';
import { markEarlierMethod } from './version-1.ts';

export function judgeCommit(
  partition: Partition,
  group: Group,
  commit: Commit,
  clock: number,
): Verdicts {
  const { begin, end } = passedBy(partition, group, commit);
  const passed = between(begin, end);
  const assignment = committerOf(partition, commit);
  if (!commit.final) return judged(passed, 'pending');
  if (!assignment) return judged(passed, 'unverifiable', whyUnseen(partition, commit));
  const fetchers = fetchersOf(partition, group);
  if (fetchers) return judgeFetchedBy(partition, commit, assignment, passed, fetchers);

  const evidence: CommitEvidence = {
    partition,
    group,
    commit,
    assignment,
    sameId: new SameIdCommitters(partition, assignment),
    ...candidatesFor(partition, assignment, commit),
  };
  // A committer that went back can also prove offsets below the group's previous one.
  const provable = { begin: Math.min(begin, readAgainFrom(evidence)), end };
  if (provable.begin >= end) return maybeReadAgain(evidence, end);
  const { proved, awaitsNextCommit } = prove(evidence, provable);
  const unproved = subtract(passed, proved);
  return firstOf([
    ...judgeProved(evidence, proved),
    ...maybeReadAgain(evidence, begin),
    ...(unproved.length > 0 ? judgeUnproved(evidence, unproved, awaitsNextCommit, clock) : []),
  ]);
}

/** The verdicts of the offsets that the committer is proved to have got, going by their hashes. */
function judgeProved(evidence: CommitEvidence, proved: Ranges): Verdicts {
  const content = judgeContent(
    proved,
    evidence.streams,
    (stream) => [stream],
    (stream) => mayHaveSoundCopy(evidence, stream),
  );
  return firstOf([
    ...content.filter(({ verdict }) => verdict === 'corrupt'),
    ...judged(intersect(proved, corruptForOthers(evidence)), 'unverifiable', 'ambiguous-client'),
    ...(evidence.assignment.fromV1Proxy ? markEarlierMethod(content) : content),
  ]);
}

/**
 * Why no proxy reported the commit: a report may be lost, or the client went around the gateway.
 */
export function whyUnseen(partition: Partition, { when }: Commit): Reason {
  return gapsBetween(partition, when.after, when.at).length > 0 ? 'blind-window' : 'bypass';
}
