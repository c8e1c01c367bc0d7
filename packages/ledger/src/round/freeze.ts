/**
 * Once a commit's verdicts can no longer change, they are frozen: they are copied to the group's
 * `frozenVerdicts`, and the commit is removed.
 */
import { committerOf, isInferred, isMember } from '../assignments.ts';
import { candidatesFor } from '../judge/candidates.ts';
import type { Judgement } from '../judge/group.ts';
import { append, keep } from '../lists.ts';
import { maybeBefore, type Now } from '../order.ts';
import { overlapping, size } from '../ranges.ts';
import type { Assignment, Commit, Group, Partition } from '../state.ts';
import { isBeingTraced, streamsOfClientId } from '../streams.ts';
import { firstOf, isMissed, isReceived, strongestOf } from '../verdicts.ts';
import type { VerdictRange, Verdicts } from '../verdicts.ts';

/** A commit that is not proved is judged again for up to this long, as evidence can come late. */
const REJUDGE_MS = 60_000;
/** Beyond this many final commits, a group's oldest are frozen without waiting for `REJUDGE_MS`. */
const MAX_FINAL_COMMITS = 32;
const MAX_FROZEN_RANGES = 128;

export function freezeVerdicts(
  partition: Partition,
  group: Group,
  judgement: Judgement,
  now: Now,
): void {
  const toFreeze: Verdicts[] = [];
  const doubts: VerdictRange[] = [];
  const excess = group.commits.filter(({ final }) => final).length - MAX_FINAL_COMMITS;
  // A commit with no `from` takes its starting offset from other commits. Those that may have come
  // after it are therefore kept until it is final.
  const startless = group.commits.filter(
    (commit) => !commit.final && !isInferred(commit) && commit.from === null,
  );
  group.commits = keep(group.commits, (commit) => {
    const verdicts = judgement.byCommit.get(commit)!;
    if (!commit.final || verdicts.some(({ verdict }) => verdict === 'pending')) return true;
    if (startless.some(({ when }) => maybeBefore(when, commit.when))) return true;
    const assignment = committerOf(partition, commit);
    if (assignment) {
      const hasProof = verdicts.some(isReceived);
      if (hasProof && !isMember(assignment)) group.manualConsumer = assignment.client;
      const ageMs = toFreeze.length < excess ? Infinity : now.clock - commit.final.seenMs;
      if (ageMs < REJUDGE_MS && mayChange(partition, assignment, commit, verdicts, ageMs)) {
        doubts.push(...verdicts.filter(isLastingDoubt));
        return true;
      }
      if (hasProof) adoptStreams(partition, assignment, commit);
    }
    toFreeze.push(verdicts);
    return false;
  });
  // What retention has deleted stays deleted, but a topic that seems deleted can turn out to exist.
  if (partition.state === 'online' && judgement.expired.length > 0)
    toFreeze.push(judgement.expired);
  if (doubts.length > 0) toFreeze.push(doubts);
  if (toFreeze.length === 0) return;
  group.start = judgement.start;
  group.frozenVerdicts = strongestOf([...group.frozenVerdicts, ...toFreeze.flat()]);
  limitFrozenRanges(group);
}

/**
 * Whether an unverifiable range is saved in `frozenVerdicts` at once, so that it cannot turn into a
 * finding when its evidence is forgotten. A later proof still overrides it. False for the reason
 * `blind-window`, since the missing reports may yet arrive.
 */
function isLastingDoubt({ verdict, reason }: VerdictRange): boolean {
  return verdict === 'unverifiable' && reason !== 'blind-window';
}

/**
 * Whether late evidence may still change the commit's verdicts. If not, they are frozen at once,
 * since the evidence that they rest on is forgotten in time.
 */
function mayChange(
  partition: Partition,
  assignment: Assignment,
  commit: Commit,
  verdicts: Verdicts,
  ageMs: number,
): boolean {
  const isLatestCommit = commit.ordinal === assignment.finalCommitCount;
  const mayImprove = (range: VerdictRange): boolean =>
    isMissed(range) ||
    (range.verdict === 'unverifiable' && ageMs < REJUDGE_MS / 4) ||
    range.reason === 'blind-window' ||
    (range.reason === 'ambiguous-client' && isLatestCommit);
  if (verdicts.some(mayImprove)) return true;
  return streamsOfClientId(partition, assignment).some(
    (stream) => isBeingTraced(stream) && maybeBefore(stream.firstFetch, commit.when),
  );
}

/** Gives a member the streams of its earlier member id, once they have proved its commit. */
function adoptStreams(partition: Partition, assignment: Assignment, commit: Commit): void {
  const hasOwnStream = assignment.hasLookup && !assignment.mayHaveNoStream;
  if (hasOwnStream) return;
  for (const stream of candidatesFor(partition, assignment, commit).inherited) {
    stream.ownerIds = append(stream.ownerIds, assignment.id);
  }
}

/**
 * Keeps the frozen ranges within their limit, by calling the shortest `complete` ones `delivered`
 * where that joins them with a neighbour. If that is not enough, the oldest are forgotten.
 */
function limitFrozenRanges(group: Group): void {
  const frozen = group.frozenVerdicts;
  if (frozen.length <= MAX_FROZEN_RANGES) return;
  const joinsNeighbour = ({ begin, end, verdict, reason }: VerdictRange): boolean => {
    if (verdict !== 'complete') return false;
    const around = overlapping(frozen, { begin: begin - 1, end: end + 1 });
    return around.some((other) => other.verdict === 'delivered' && other.reason === reason);
  };
  // The newest ranges are left alone, as they are short only because they are still growing.
  const joinable = frozen.slice(0, -MAX_FROZEN_RANGES / 2).filter(joinsNeighbour);
  for (const range of joinable.sort((a, b) => size([a]) - size([b]))) {
    group.frozenVerdicts = firstOf([{ ...range, verdict: 'delivered' }, ...group.frozenVerdicts]);
    if (group.frozenVerdicts.length <= MAX_FROZEN_RANGES) return;
  }
  group.frozenVerdicts = group.frozenVerdicts.slice(-MAX_FROZEN_RANGES);
  group.forgottenBelow = group.frozenVerdicts[0]!.begin;
}
