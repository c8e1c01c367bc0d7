/** From evidence to verdicts. Nothing here, or in what it calls, changes the evidence. */
import { inheritedBy, streamsOf, streamsSince } from './candidates.ts';
import { byContent, judgeAdvance, passedBy } from './judge-advance.ts';
import { before } from './order.ts';
import { outagesBetween, outagesOf } from './outages.ts';
import { fetchersOf, isActive } from './policy.ts';
import { below, between, covers, intersect, overlapping, subtract, union } from './ranges.ts';
import type { Range, Ranges } from './ranges.ts';
import type { Advance, Group, Partition } from './state.ts';
import { firstOf, isMissed, judged, strongestOf, type Verdicts } from './verdicts.ts';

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
    (partition.state === 'deleted' && group.hasMembers);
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
        .filter(
          ({ commit }) =>
            !group.advances.some((it) => it.hold !== null && before(it.commit, commit)),
        )
        .map((it) => passedBy(partition, group, it))
        .map(({ begin, end }) => Math.min(begin, end)),
    );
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

/** How long a reader with no group may take to show, by a commit, that it reads for one. */
const FIRST_COMMIT_MS = 600_000;

/** Records that expire after they were fetched can still be committed, unless the topic is gone. */
function judgeExpired(partition: Partition, group: Group, start: number, clock: number): Verdicts {
  const passed = Math.max(start, group.reached, ...group.advances.map(({ to }) => to));
  const gone = subtract(between(passed, partition.expired), group.settled);
  if (gone.length === 0 || !isActive(partition, group)) return [];

  const isDeleted = partition.state === 'deleted';
  const holds = partition.holds.filter((hold) => hold.group === group.name);
  const current = holds.filter(({ ended }) => ended === null);
  // A deletion takes the last commits with it, and those are all that a bypassing group shows.
  const mayBypass = isDeleted
    ? group.bypassBelow > 0 || (holds.length === 0 && group.polled !== null)
    : group.bypassBelow > 0 && current.length === 0;
  if (mayBypass) return judged(gone, 'unverifiable', 'bypass');

  const isUnseen =
    (group.hasMembers && !current.some(({ member }) => member !== null)) ||
    // No look can show a commit that went unreported between the last one and the deletion.
    (isDeleted && outagesBetween(partition, partition.ledAfter, partition.at).length > 0) ||
    current.some((hold) => outagesOf(partition, hold, hold.last.after, Infinity).length > 0);
  const unseen = group.joined
    ? []
    : partition.outages
        .filter(({ proxy }) => proxy !== null)
        .flatMap((it) => below(it.below ?? Infinity));
  const mayBeManual = !holds.some(({ member }) => member !== null) || fetchersOf(partition, group);
  const strays = partition.streams.filter(
    ({ stray, state, owners, seen }) =>
      mayBeManual &&
      stray &&
      state !== 'closed' &&
      owners.length === 0 &&
      clock - seen < FIRST_COMMIT_MS,
  );
  const streams = current.flatMap((hold) => {
    const own = [...streamsOf(partition, hold), ...inheritedBy(partition, hold, hold.since)];
    // Where tracing has lost it, any stream of its client id may be its own.
    const isTraced = !hold.perhapsIdle && own.some(({ state }) => state !== 'closed');
    if (hold.member !== null && !isTraced) return streamsSince(partition, hold, hold.began);
    return hold.member !== null || own.some(({ ended }) => ended === null) ? own : [];
  });
  const receipts = [...partition.receipts, group.application].flatMap((it) => it?.received ?? []);
  const unwatched = streams.filter(({ midstream }) => midstream).flatMap((it) => below(it.begin));
  const unsighted = isDeleted ? group.transactions.flatMap(({ offset }) => below(offset)) : [];
  const held = union([...streams, ...strays, ...receipts, ...unwatched, ...unsighted]);
  const inHand = isUnseen ? gone : held;
  return [
    ...judged(isDeleted ? intersect(gone, inHand) : [], 'unverifiable', 'log-gone'),
    ...judged(intersect(subtract(gone, inHand), union(unseen)), 'unverifiable', 'blind-window'),
    ...judged(
      subtract(gone, union([...inHand, ...unseen])),
      'lost',
      isDeleted ? 'topic-deleted' : 'expired',
    ),
  ];
}
