/**
 * Works out one day's record. An offset belongs to the day on which it was written, so a day's
 * bounds on a partition are the partition's ends at the two midnights.
 */
import type { GroupView, PartitionView } from '@kafka-gatekeeper/ledger/view';
import { addDays } from './calendar.ts';
import { dayRanges } from './day-ranges.ts';
import { identityOf, type GroupDay, type PartitionDay } from '@kafka-gatekeeper/stored';

/** A stored day's verdicts are updated for this many days, longer than most topics keep records. */
export const CORRECTED_DAYS = 31;

export interface DayInput {
  day: string;
  isToday: boolean;
  /** The partitions as they are recorded for the day before `day`. */
  previous: readonly PartitionDay[];
  stored: readonly PartitionDay[];
  /** The partitions as the audit shows them now, by `identityOf`. */
  views: ReadonlyMap<string, PartitionView>;
  /** The day's end offset, for each partition whose end is not yet final. */
  ends: ReadonlyMap<string, number>;
}

export function rollUpDay({ day, isToday, views, ends, ...records }: DayInput): PartitionDay[] {
  const previous = new Map(records.previous.map((each) => [identityOf(each), each]));
  const entries = new Map(records.stored.map((each) => [identityOf(each), each]));

  // A partition that has left the audit is remembered for a while, so that if it comes back, its
  // offsets are not counted twice.
  const forgetBefore = addDays(day, -CORRECTED_DAYS);
  for (const [identity, before] of previous) {
    if (!entries.has(identity) && before.audited >= forgetBefore) {
      entries.set(identity, continued(before));
    }
  }
  const dayBefore = addDays(day, -1);
  const wasAudited = records.previous.filter(({ audited }) => audited === dayBefore);
  const knownTopics = new Set(wasAudited.map(({ topic }) => topic));
  for (const [identity, view] of isToday ? views : []) {
    if (entries.has(identity) || view.deleted) continue;
    const entry = firstDay(view, day);
    // A partition that an audited topic has gained has no earlier records, whatever their timestamps.
    if (knownTopics.has(view.topic)) entry.firstOwn = entry.begin;
    entries.set(identity, entry);
  }

  return [...entries].map(([identity, entry]) => {
    const begin = previous.get(identity)?.end ?? entry.begin;
    const end = Math.max(begin, entry.end, ends.get(identity) ?? 0);
    const view = views.get(identity);
    const bounded = { ...entry, begin, end };
    if (!view) return bounded;
    if (!view.deleted && ends.has(identity)) bounded.audited = day;
    if (isToday) Object.assign(bounded, { policy: view.policy, owner: view.owner });
    return { ...bounded, groups: groupsOf(bounded, view, isToday) };
  });
}

function continued(previous: PartitionDay): PartitionDay {
  const { first: _first, firstOwn: _firstOwn, ...before } = previous;
  const groups = before.groups.map((group) => ({ ...group, withheld: 0, ranges: [] }));
  return { ...before, begin: before.end, counts: [], groups };
}

function firstDay(view: PartitionView, day: string): PartitionDay {
  const { topic, topicId, partition, policy, owner, log } = view;
  const begin = Math.min(log.begin, ...view.groups.map(({ start }) => start));
  const bounds = { begin, end: begin, first: true } as const;
  const contents = { counts: [], groups: [] };
  return { topic, topicId, partition, policy, owner, ...bounds, audited: day, ...contents };
}

function groupsOf(entry: PartitionDay, view: PartitionView, isToday: boolean): GroupDay[] {
  const stored = new Map(entry.groups.map((each) => [each.group, each]));
  const shown = new Map(view.groups.map((each) => [each.group, each]));
  const groups: GroupDay[] = [];
  for (const name of new Set([...stored.keys(), ...shown.keys()])) {
    const now = shown.get(name);
    const known = stored.get(name) ?? unseen(now!);
    const ranges = dayRanges(entry, known.ranges, now);
    const belongs = ranges.length > 0 || (now !== undefined && (isToday || stored.has(name)));
    if (!belongs) continue;
    // Commits and withheld counts are known only as they stand now, so only today's are updated.
    const latest = isToday && now ? progress(known, now) : {};
    groups.push({ ...known, ...latest, start: now?.start ?? known.start, ranges });
  }
  return groups;
}

function unseen({ group, required, start }: GroupView): GroupDay {
  return { group, required, start, committed: null, withheld: 0, withheldInAll: 0, ranges: [] };
}

function progress(
  known: GroupDay,
  { required, committed, withheld }: GroupView,
): Partial<GroupDay> {
  const more = Math.max(0, withheld - known.withheldInAll);
  return {
    required,
    committed,
    withheld: known.withheld + more,
    withheldInAll: known.withheldInAll + more,
  };
}
