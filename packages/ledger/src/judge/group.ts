/** Turns the evidence about a group into verdicts. No code in this directory changes the evidence. */
import { maybeBefore } from '../order.ts';
import { isActive } from '../policy.ts';
import {
  below,
  between,
  intersect,
  overlaps,
  subtract,
  union,
  type Range,
  type Ranges,
} from '../ranges.ts';
import type { Commit, Group, Partition } from '../state.ts';
import { firstOf, isMissed, judged, raisesFinding, strongestOf } from '../verdicts.ts';
import type { VerdictRange, Verdicts } from '../verdicts.ts';
import { judgeCommit } from './commit.ts';
import { judgeContent } from './content.ts';
import { judgeExpired } from './expired.ts';
import { groupStart } from './group-start.ts';
import { completeIfEmpty, emptyFrom, requireRecord } from './records.ts';

export interface Judgement {
  /** The verdicts of all the offsets that the group is expected to read, in order. */
  readonly verdicts: Verdicts;
  /** The first offset that the group is expected to read. Null if nothing shows it yet. */
  readonly start: number | null;
  readonly byCommit: ReadonlyMap<Commit, Verdicts>;
  /** The verdicts of the offsets that were deleted before the group passed them. */
  readonly expired: Verdicts;
  /** Ranges whose verdict depends on whether they hold a record. */
  readonly toProbe: Ranges;
}

export function judgeGroup(partition: Partition, group: Group, clock: number): Judgement {
  const start = groupStart(partition, group);
  const toProbe: Range[] = [];
  const byCommit = new Map<Commit, Verdicts>();
  if (start === null) return { verdicts: [], start, byCommit, expired: [], toProbe };

  const expected = between(Math.max(start, group.forgottenBelow), Infinity);
  // A corrupt block is never cut, since the piece that is left might hold nothing corrupt.
  const expectedPart = (range: VerdictRange): Verdicts =>
    range.verdict === 'corrupt' && overlaps(expected, range)
      ? [range]
      : intersect([range], expected);
  const checkedAgainstLog = (verdicts: Verdicts): Verdicts =>
    subtract(verdicts.flatMap(expectedPart), partition.logFaults).flatMap((range) =>
      requireRecord(partition, range, toProbe),
    );
  for (const commit of group.commits)
    byCommit.set(commit, checkedAgainstLog(judgeCommit(partition, group, commit, clock)));
  for (const commit of group.commits) byCommit.set(commit, awaitEarlierCommits(commit, byCommit));
  const expired = checkedAgainstLog(judgeExpired(partition, group, start, clock));

  const strongest = strongestOf([
    ...group.frozenVerdicts,
    ...[...byCommit.values()].flat(),
    ...processedByApplication(group),
    ...expired,
  ]);
  const passed = recheckRecords(partition, group, strongest, toProbe);
  const electionDoubts = subtract(partition.electionDoubts, passed.filter(raisesFinding));
  const verdicts = firstOf([
    ...partition.logFaults,
    ...checkedAgainstLog(judged(jumpedByApplication(group), 'skipped', 'seek')),
    ...judged(electionDoubts, 'unverifiable', 'leader-change'),
    ...passed,
    // The group is past these offsets, and no known commit took it there.
    ...judged(below(group.highestOffset), 'unverifiable', 'bypass'),
    ...judgeAhead(partition, group, start),
  ]);
  return { verdicts: verdicts.flatMap(expectedPart), start, byCommit, expired, toProbe };
}

/**
 * The commit's verdicts, with a missed offset kept pending while an earlier commit's verdict for
 * that offset is pending.
 */
function awaitEarlierCommits(commit: Commit, byCommit: ReadonlyMap<Commit, Verdicts>): Verdicts {
  const own = byCommit.get(commit)!;
  if (!own.some(isMissed)) return own;
  const pending = [...byCommit]
    .filter(([other]) => other !== commit && maybeBefore(other.when, commit.when))
    .flatMap(([, verdicts]) => verdicts.filter(({ verdict }) => verdict === 'pending'));
  const waiting = intersect(own.filter(isMissed), union(pending));
  return firstOf([...judged(waiting, 'pending'), ...own]);
}

/**
 * Checks again that each missed or unverifiable range holds a record. Another commit's verdict can
 * override part of a range, and leave a piece that holds only transaction markers.
 */
function recheckRecords(
  partition: Partition,
  group: Group,
  verdicts: Verdicts,
  toProbe: Range[],
): Verdicts {
  const findings = partition.findings.filter(
    (finding) => finding.group === group.name && finding.verdict !== 'stalled',
  );
  const inFindings = union(findings);
  return subtract(verdicts, partition.logFaults).flatMap((range) =>
    isMissed(range) && !overlaps(inFindings, range)
      ? requireRecord(partition, range, toProbe)
      : completeIfEmpty(partition, range, toProbe),
  );
}

/** The verdicts of the offsets that the group has not committed past. */
function judgeAhead(partition: Partition, group: Group, start: number): Verdicts {
  // Consumers do not commit past transaction markers at the log's end, and need not.
  const emptyTail = judged(emptyFrom(partition, Math.max(start, group.highestOffset)), 'complete');
  const isDeleted = partition.state === 'deleted';
  const hadOffset = group.finalOffset !== null;
  const isGroupGone = hadOffset && !isActive(partition, group) && group.commits.length === 0;
  if (isGroupGone && !isDeleted) return emptyTail;
  return [
    ...emptyTail,
    ...judged(isDeleted ? below(partition.expiredBelow) : [], 'unverifiable', 'log-gone'),
    ...judged(below(partition.highWatermark), 'pending'),
  ];
}

/**
 * The verdicts of the committed offsets that the application itself reports as processed. These
 * need no proof from a proxy.
 */
function processedByApplication({ application, highestOffset }: Group): Verdicts {
  if (!application) return [];
  const committed = intersect(application.received, below(highestOffset));
  return judgeContent(committed, [application], ({ received }) => received);
}

function jumpedByApplication({ application, highestOffset }: Group): Ranges {
  if (!application) return [];
  return intersect(subtract(application.jumps, application.received), below(highestOffset));
}
