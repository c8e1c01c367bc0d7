/** Where each group stands, and whether the gateway saw it get there. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { freshGroup } from './fresh.ts';
import { ownSpans, readersOf, remember } from './identity.ts';
import {
  append,
  keep,
  NONE,
  type Group,
  type History,
  type Moment,
  type Sighting,
  type Source,
  type Timed,
} from './state.ts';

const MOST_TIES = 32;
const MOST_MARKS = 32;
const MOST_COMMITS = 16_384;
/** How far two proxies' clocks may differ before a new group's first gap goes unnoticed. */
const CLOCK_SLACK_MS = 1000;

export function groupNamed(history: History, name: string, now: Moment): Group {
  let group = history.groups.find((each) => each.name === name);
  if (!group) {
    group = freshGroup(name, now);
    history.groups = append(history.groups, group);
  }
  return group;
}

export function addPosition(
  history: History,
  report: ReportOf<'position'>,
  source: Source,
  now: Moment,
): void {
  const { event, time } = report;
  const group = groupNamed(history, report.group, now);
  group.ties = remember(group.ties, source, MOST_TIES);
  group.since = now.clock;
  // kafkajs commits -1 and -2 to ask for a reset. They are no positions.
  const positions = report.offsets
    .map((offset, index) => ({ offset, time: report.times?.[index] ?? time }))
    .filter(({ offset }) => offset >= 0);
  // A transaction's offset counts once it is sighted, which it never is if it aborts.
  if (event === 'provisional') group.transactional = true;
  else for (const position of positions) move(group, position, now);

  if (event === 'resume') {
    const lowest = Math.max(0, Math.min(...report.offsets));
    group.watchedFrom = Math.min(group.watchedFrom ?? Infinity, lowest);
    if (report.offsets[0]! < 0) group.freshTime = Math.min(group.freshTime ?? Infinity, time);
    for (const position of positions) addSighting(group, { ...position, at: now.at });
    return;
  }
  [group.absentAt, group.retired] = [null, false];
  let previous = Math.max(group.reached, group.commits.at(-1)?.offset ?? 0);
  for (const { offset } of positions) {
    if (offset < previous) group.rewoundAt = now.at;
    previous = offset;
  }
  // An idle member commits the same offset over and over.
  const [last, next] = [group.commits.at(-1), positions[0]];
  const repeated = last !== undefined && last.offset === next?.offset && last.time < next.time;
  group.commits = group.commits.concat(positions.slice(Number(repeated))).slice(-MOST_COMMITS);
  if (event === 'reset') {
    group.resets = group.resets.concat(positions.map(({ offset }) => offset)).slice(-MOST_MARKS);
  }
}

export function addPolled(group: Group, position: Timed, now: Moment): void {
  move(group, position, now);
  addSighting(group, { offset: position.offset, at: now.at, time: null });
}

/** A member often commits the offset at which it resumed. That does not show how it got there. */
function wasCommitted(group: Group, { offset, time }: Omit<Sighting, 'at'>): boolean {
  return group.commits.some((it) => it.offset === offset && it.time < (time ?? Infinity));
}

function addSighting(group: Group, sighting: Sighting): void {
  const { offset, time } = sighting;
  const repeats = (it: Sighting): boolean =>
    it.offset === offset && (it.time ?? Infinity) <= (time ?? Infinity);
  if (group.sightings.some(repeats) || wasCommitted(group, sighting)) return;
  if (group.sightings.length === MOST_MARKS) {
    group.sightings = keep(group.sightings, (each) => !wasCommitted(group, each));
  }
  if (group.sightings.length === MOST_MARKS) {
    group.bypassBelow = Math.max(group.bypassBelow, group.sightings[0]!.offset);
  }
  group.sightings = append(group.sightings, sighting, MOST_MARKS);
}

/** A group that has gone back may be sighted down there, which must not look like a bypass. */
function noteRewound(group: Group, now: Moment): void {
  if ((group.committed ?? Infinity) < group.reached) group.rewoundAt = now.at;
}

function move(group: Group, { offset, time }: Timed, now: Moment): void {
  noteRewound(group, now);
  if (group.start === null && time < (group.first?.time ?? Infinity))
    group.first = { offset, time };
  if (time >= group.committedTime) [group.committed, group.committedTime] = [offset, time];
  if (group.start !== null && offset <= group.reached) return;
  const last = group.marks.at(-1);
  if (last && offset <= last.offset) return;
  group.since = now.clock;
  // Leaving out a mark only delays a verdict until the next one is ripe.
  const replaces = last?.at === now.at || group.marks.length === MOST_MARKS;
  group.marks = append(replaces ? group.marks.slice(0, -1) : group.marks, { offset, at: now.at });
}

/** Takes up the positions that have become ripe. */
export function ripenPositions(history: History, group: Group, now: Moment): void {
  if (group.absentAt !== null && group.absentAt < now.horizon && history.state === 'online') {
    group.retired = !history.policy!.groups.includes(group.name);
  }
  const mark = group.marks.findLast(({ at }) => at < now.horizon);
  if (mark) {
    if (group.start === null) {
      group.start = Math.min(startOf(history, group, now.clock)!, history.highWatermark);
      group.first = null;
    }
    // An offset beyond the log passes over nothing that is written later.
    group.reached = Math.max(group.reached, Math.min(mark.offset, history.highWatermark));
    group.marks = keep(group.marks, ({ at }) => at >= now.horizon);
  }
  if (group.sightings.length === 0) return;
  group.sightings = keep(group.sightings, ({ offset, at, time }) => {
    if (wasCommitted(group, { offset, time })) return false;
    if (at >= now.horizon) return true;
    if (offset <= (group.start ?? 0)) return false;
    // Whoever commits around the gateway may have read to the log's end, and then gone back.
    group.bypassBelow = Math.max(group.bypassBelow, offset, history.highWatermark);
    return false;
  });
}

/**
 * A position on the way to `reached` may still turn out to be one that nobody saw committed.
 * It can lie further on, if the group came back from there.
 */
export function awaitsSighting({ sightings, commits, reached }: Group): boolean {
  const cameBackAfter = (time: number): boolean =>
    commits.some((it) => it.offset <= reached && it.time > time);
  return sightings.some(({ offset, time }) => offset <= reached || cameBackAfter(time ?? Infinity));
}

/** Commits matter only until the offsets below them have their verdicts. */
export function forgetCommits(group: Group, now: Moment): void {
  const { commits, reached } = group;
  noteRewound(group, now);
  if ((group.rewoundAt ?? -Infinity) < now.horizon) {
    // It may have gone back before `reached` was ripe, and left again by a move that is not yet.
    const reachedTime = commits.findLast(({ offset }) => offset === reached)?.time ?? Infinity;
    group.commits = keep(commits, ({ offset, time }) => offset >= reached || time > reachedTime);
  }
  if (group.resets.length > 0 && group.marks.length === 0) group.resets = NONE;
}

/** From where a group owes records: its first known position, or where it began to read. */
export function startOf(history: History, group: Group, clock: number): number | undefined {
  if (group.start !== null) return group.start;
  const { first, freshTime } = group;
  const firstTime = first?.time ?? Infinity;
  const fresh = freshTime !== null && freshTime <= firstTime;
  let start = first?.offset ?? Infinity;
  for (const reader of readersOf(history, group)) {
    const own = ownSpans(history, group, reader, clock);
    for (const [index, { offset, time }] of reader.starts.entries()) {
      const its = reader.group !== null || (fresh && time >= freshTime - CLOCK_SLACK_MS);
      // An application's first record counts whatever its clock says, as it does when reported late.
      const early = time <= firstTime || (reader.group !== null && index === 0);
      if (its && early && own.some(({ begin, end }) => begin <= offset && offset < end)) {
        start = Math.min(start, offset);
      }
    }
    const run = (fresh ? reader.served : own).find(
      ({ begin, end }) => begin < start && start <= end,
    );
    if (run) start = run.begin;
  }
  return start === Infinity ? undefined : start;
}
