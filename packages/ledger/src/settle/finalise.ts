/** An advance is final once every proxy has reported what came before it. */
import { holdOf, isTool } from '../holds.ts';
import { whyUnseen } from '../judge/advance.ts';
import { streamsOf } from '../judge/candidates.ts';
import { positionBefore } from '../judge/passed.ts';
import { append } from '../lists.ts';
import { before, LONG_AGO, type Now } from '../order.ts';
import { outagesOf } from '../outages.ts';
import { addPassed, addPerhapsPassed } from '../record/positions.ts';
import type { Advance, Group, Hold, Partition, Stream } from '../state.ts';
import { sameConnection } from '../streams.ts';

/** Notes how things stood when all that came before the commit had been reported. */
export function finalise(partition: Partition, group: Group, advance: Advance, now: Now): void {
  const log = { begin: partition.start, end: partition.highWatermark };
  const previous = advance.from ?? positionBefore(group, advance);
  // With no look-up, nothing says where a committer that nobody watched had left the group.
  const mayBypass = group.movedUnseen || group.bypassBelow >= Math.max(previous ?? 0, 1);
  if (mayBypass && advance.from === null && advance.hold !== null)
    group.bypassBelow = Math.max(group.bypassBelow, log.end);
  const isNews =
    previous !== null || advance.to > (group.newFrom ?? group.requiredFrom ?? Infinity);
  const isAfterFirstLook = advance.commit.at > partition.at;
  group.movedUnseen = advance.hold === null && (isNews || isAfterFirstLook);
  if (advance.from === null && advance.hold !== null) {
    noteUnorderedCommits(partition, group, advance);
    noteUnorderedSighting(group, previous);
  }
  const { bypassBelow } = group;
  advance.final = {
    log,
    previous,
    bypassBelow,
    perhapsPassed: group.perhapsPassed,
    seen: now.clock,
  };
  group.position = advance.to;
  group.reached = Math.max(group.reached, Math.min(advance.to, log.end));

  const hold = holdOf(partition, advance);
  if (hold && advance.from === null) addPassed(hold, previous ?? 0, advance.to);
  if (hold && hold.arrival?.proxy !== advance.commit.proxy)
    hold.arrival = { proxy: advance.commit.proxy, logEnd: advance.logs.at(-1)!.end };
  if (hold) hold.finalCommits = Math.max(hold.finalCommits, advance.number);
  if (hold?.member === null && !isTool(partition, hold)) group.assignee = hold.client;
  if (hold && advance.from === null) noteUnsighted(group, hold, advance);
  if (hold) noteRewind(partition, group, hold, advance);
  if (hold) return markOvertaken(partition, hold, advance);
  if (!isNews) return;
  // Whoever commits around the gateway may have read to the log's end, and then gone back.
  const isKnown = partition.holds.some(
    (it) => it.group === group.name && !before(advance.commit, it.began),
  );
  if (!isKnown || whyUnseen(partition, advance) === 'bypass') group.bypassBelow = log.end;
  else addPerhapsPassed(group, advance.to, advance.logs.at(-1)!.end);
}

/** With no look-up, the group may have stood higher than it is known to have. */
function noteUnsighted(group: Group, hold: Hold, advance: Advance): void {
  const { to, commit } = advance;
  for (const { offset, stamp, hold: sender } of group.transactions) {
    if (sender !== hold.id && !before(commit, stamp)) addPerhapsPassed(group, to, offset);
  }
}

/**
 * Two commits with no look-up and no order may each have come first. The group may have gone back
 * from the higher one, and what was sent to that one's client may have been passed by it.
 */
function noteUnorderedCommits(partition: Partition, group: Group, advance: Advance): void {
  const own = holdOf(partition, advance)!;
  const isUnordered = (hold: Hold): boolean =>
    hold.group === group.name &&
    hold !== own &&
    !before(hold.last, advance.commit) &&
    !before(advance.commit, hold.began);
  const others = partition.holds.filter(isUnordered);
  for (const hold of others.length > 0 ? [own, ...others] : []) {
    if (hold.member !== null) continue;
    const sent = streamsOf(partition, hold, LONG_AGO).filter((it) => !before(hold.last, it.first));
    for (const { begin, end } of sent)
      addPerhapsPassed(group, begin, Math.min(end, hold.position ?? 0));
  }
}

/** A commit seems to start from a sighting. If that came later, it has passed what lies below too. */
function noteUnorderedSighting(group: Group, previous: number | null): void {
  const isSighted = group.advances.some(({ hold, to }) => hold === null && to === previous);
  if (isSighted) addPerhapsPassed(group, group.position ?? 0, previous!);
}

function noteRewind(partition: Partition, group: Group, hold: Hold, advance: Advance): void {
  const outages = outagesOf(partition, hold, hold.began.after, advance.commit.at);
  if (outages.length === 0) return;
  const hasGoneBack = ({ begin, highest, first }: Stream): boolean =>
    begin <= advance.to && advance.to < highest && outages.some(({ after }) => after < first.at);
  const rewound = streamsOf(partition, hold).filter(hasGoneBack);
  if (rewound.length > 0 || advance.to < (advance.from ?? 0))
    addPerhapsPassed(group, advance.to, advance.logs.at(-1)!.end);
}

function markOvertaken(partition: Partition, hold: Hold, { commit, to }: Advance): void {
  const shared = partition.streams.filter(
    ({ owners }) => owners.length > 1 && owners.includes(hold.id),
  );
  for (const stream of shared) {
    if (to <= Math.max(stream.end, stream.highest) || !before(stream.first, commit)) continue;
    const next = partition.streams.find(
      (it) => sameConnection(it, stream) && before(stream.first, it.first),
    );
    // A commit at the start of the next stream is the seek that began it.
    if (next && (!before(commit, next.first) || next.begin === to)) continue;
    if (stream.overtakenBy.filter((id) => id === hold.id).length < 2)
      stream.overtakenBy = append(stream.overtakenBy, hold.id);
  }
}
