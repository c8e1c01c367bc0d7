/** From evidence to verdicts. Nothing here, or in what it calls, changes the evidence. */
import { holdOf } from '../holds.ts';
import { before, type Stamp } from '../order.ts';
import { outagesBetween, outagesOf } from '../outages.ts';
import { isActive } from '../policy.ts';
import {
  below,
  between,
  covers,
  intersect,
  overlapping,
  subtract,
  union,
  type Range,
  type Ranges,
} from '../ranges.ts';
import type { Advance, Group, Hold, Partition } from '../state.ts';
import { firstOf, isMissed, judged, strongestOf, type Verdicts } from '../verdicts.ts';
import { judgeAdvance } from './advance.ts';
import { candidatesFor, listedStarts, streamsOf } from './candidates.ts';
import { byContent } from './content.ts';
import { judgeExpired } from './expired.ts';
import { passedBy } from './passed.ts';

export interface Judgement {
  /** Every offset that the group owes, in order. */
  readonly verdicts: Verdicts;
  /** From where it owes records. Null if nothing says so yet. */
  readonly start: number | null;
  readonly byAdvance: ReadonlyMap<Advance, Verdicts>;
  /** Of what retention took before the group got there. */
  readonly expired: Verdicts;
  readonly suspects: Ranges;
}

export function judgeGroup(partition: Partition, group: Group, clock: number): Judgement {
  const start = startOf(partition, group);
  const suspects: Range[] = [];
  const byAdvance = new Map<Advance, Verdicts>();
  if (start === null) return { verdicts: [], start, byAdvance, expired: [], suspects };

  const owed = between(Math.max(start, group.forgottenBelow), Infinity);
  // A piece of a corrupt block may hold nothing corrupt.
  const owedPart = (range: Verdicts[number]): Verdicts =>
    range.verdict === 'corrupt' && overlapping(owed, range).length > 0
      ? [range]
      : intersect([range], owed);
  const confirm = (verdicts: Verdicts): Verdicts =>
    subtract(verdicts.flatMap(owedPart), partition.faults).flatMap((range) =>
      confirmRecords(partition, range, suspects),
    );
  for (const advance of group.advances)
    byAdvance.set(advance, confirm(judgeAdvance(partition, group, advance, clock)));
  for (const advance of group.advances) byAdvance.set(advance, awaitEarlier(advance, byAdvance));
  const expired = confirm(judgeExpired(partition, group, start, clock));

  const passes = strongestOf([
    ...group.settled,
    ...[...byAdvance.values()].flat(),
    ...processed(group),
    ...expired,
  ]);
  const jumped = intersect(
    subtract(group.application?.jumps ?? [], group.application?.received ?? []),
    below(group.reached),
  );
  const isOpen =
    isActive(partition, group) ||
    group.advances.length > 0 ||
    group.position === null ||
    partition.state === 'deleted';
  const found = union(
    partition.findings.filter((it) => it.group === group.name && it.verdict !== 'stalled'),
  );
  // A stronger verdict may have left, of a missed range, a piece that holds no record.
  const passed = subtract(passes, partition.faults).flatMap((range) =>
    isMissed(range) && overlapping(found, range).length === 0
      ? confirmRecords(partition, range, suspects)
      : [unlessEmpty(partition, range, suspects)],
  );
  const named = passed.filter((it) => isMissed(it) || it.verdict === 'corrupt');
  const verdicts = firstOf([
    ...partition.faults,
    ...confirm(judged(jumped, 'skipped', 'seek')),
    ...judged(subtract(partition.unproven, named), 'unverifiable', 'leader-change'),
    ...passed,
    ...judged(below(group.reached), 'unverifiable', 'bypass'),
    // Nothing is owed in a tail of markers, so no commit will ever cross it.
    ...judged(emptyFrom(partition, Math.max(start, group.reached)), 'complete'),
    ...judged(
      below(isOpen && partition.state === 'deleted' ? partition.expired : 0),
      'unverifiable',
      'log-gone',
    ),
    ...judged(below(isOpen ? partition.highWatermark : 0), 'pending'),
  ]);
  return { verdicts: verdicts.flatMap(owedPart), start, byAdvance, expired, suspects };
}

/** A required group owes all that was produced since it became required. */
function startOf(partition: Partition, group: Group): number | null {
  const known = [group.start, group.requiredFrom, group.application?.received[0]?.begin ?? null];
  if (group.start === null) {
    known.push(
      ...group.advances
        .filter((it) => isEarliest(group, it))
        .map((it) => passedBy(partition, group, it))
        .map(({ begin, end }) => Math.min(begin, end)),
    );
    if (group.newFrom !== null && mayHaveBegunUnseen(partition, group)) known.push(group.newFrom);
    const starting = partition.holds.filter((it) => it.group === group.name && it.position === -1);
    // Until it commits, only a stream that is surely its own says where it began.
    const streams = starting.flatMap((hold) => streamsOf(partition, hold));
    known.push(
      ...streams
        .filter(({ owners, stray }) => owners.length === 1 && !stray)
        .map(({ begin }) => begin),
    );
  }
  const offsets = known.filter((offset) => offset !== null);
  return offsets.length > 0 ? Math.min(...offsets) : null;
}

/** Where a new group began is known only if its first commit, and all that led to it, was reported. */
function mayHaveBegunUnseen(partition: Partition, group: Group): boolean {
  return group.advances.some((advance) => {
    const { final, from, commit } = advance;
    if (!final || !isEarliest(group, advance)) return false;
    const hold = holdOf(partition, advance);
    if (
      !hold ||
      (hold.member !== null && from !== -1 && !hold.earlier && (from ?? Infinity) > group.newFrom!)
    )
      return true;
    if (from === null && !beganAtListing(partition, hold, advance)) return true;
    // It may have begun with an earlier commit: a transaction that nobody saw end, or a bypass.
    const mayBeEarlier = (stamp: Stamp): boolean => !before(commit, stamp);
    const hasOthers = group.transactions.some(
      ({ stamp, hold: sender }) => sender !== hold.id && mayBeEarlier(stamp),
    );
    if (from !== -1 && (hasOthers || group.bypassBelow > 0)) return true;
    const outages =
      from === null
        ? outagesBetween(partition, -1, commit.at)
        : outagesOf(partition, hold, hold.began.after, commit.at);
    return outages.some(({ below: end }) => (end ?? Infinity) > group.newFrom!);
  });
}

/** With no look-up, only ListOffsets can show that a client has chosen its own start. */
function beganAtListing(partition: Partition, hold: Hold, advance: Advance): boolean {
  const listings = listedStarts(partition, hold, advance);
  const [first] = candidatesFor(partition, hold, advance).streams;
  return hold.earlier || listings.some(({ offset }) => offset === first?.begin);
}

function isEarliest({ advances }: Group, { commit }: Advance): boolean {
  return !advances.some((it) => it.hold !== null && before(it.commit, commit));
}

/** An advance has missed nothing that an earlier one may yet prove. */
function awaitEarlier(advance: Advance, byAdvance: ReadonlyMap<Advance, Verdicts>): Verdicts {
  const own = byAdvance.get(advance)!;
  if (!own.some(isMissed)) return own;
  const undecided = [...byAdvance]
    .filter(([other]) => other !== advance && !before(advance.commit, other.commit))
    .flatMap(([, verdicts]) => verdicts.filter(({ verdict }) => verdict === 'pending'));
  return firstOf([...judged(intersect(own.filter(isMissed), union(undecided)), 'pending'), ...own]);
}

export function knownRecordIn({ records }: Partition, { begin, end }: Range): boolean {
  return records.some((offset) => begin <= offset && offset < end);
}

/** Offsets are missed only if a record stood at one of them. Markers and aborted records do not count. */
function confirmRecords(
  partition: Partition,
  range: Verdicts[number],
  suspects: Range[],
): Verdicts {
  if (!isMissed(range) || knownRecordIn(partition, range)) return [range];
  if (covers(partition.empty, range)) return judged([range], 'complete');
  const acknowledged = overlapping(partition.acknowledged, range).length > 0;
  const isGone = range.begin < partition.start || partition.state === 'deleted';
  if (isGone) return acknowledged ? [range] : judged([range], 'unverifiable', 'log-gone');
  suspects.push(range);
  return judged([range], 'pending');
}

/** Once part of a skipped range has been read after all, the rest may be only markers. */
function unlessEmpty(
  partition: Partition,
  range: Verdicts[number],
  suspects: Range[],
): Verdicts[number] {
  if (!isMissed(range) && range.verdict !== 'unverifiable') return range;
  if (covers(partition.empty, range))
    return { begin: range.begin, end: range.end, verdict: 'complete' };
  if (range.begin >= partition.start && !knownRecordIn(partition, range)) suspects.push(range);
  return range;
}

export function emptyFrom({ empty }: Partition, offset: number): Ranges {
  return overlapping(empty, { begin: offset, end: offset + 1 }).map(({ end }) => ({
    begin: offset,
    end,
  }));
}

/** An application's own word needs no proxy's. */
function processed({ application, reached }: Group): Verdicts {
  if (!application) return [];
  const committed = intersect(application.received, below(reached));
  return byContent(committed, [application], ({ received }) => received);
}
