/** What happens to a partition each time that the log reader has finished a round. */
import { candidatesFor, streamsOf } from './candidates.ts';
import { sameClient } from './clients.ts';
import { ageContents } from './content.ts';
import { resolve, updateFindings, type Publish } from './findings.ts';
import { forget, shorten } from './forget.ts';
import { isTool } from './holds.ts';
import { positionBefore, whyUnseen } from './judge-advance.ts';
import { judgeGroup, type Judgement } from './judge.ts';
import { append, keep, NONE } from './lists.ts';
import { before, type Now } from './order.ts';
import { boundOutages, outagesOf } from './outages.ts';
import { traceOwners } from './owners.ts';
import { sameConnection } from './streams.ts';
import { isIgnored } from './policy.ts';
import { ageProduced } from './produced.ts';
import { union } from './ranges.ts';
import { ageLog } from './record-log.ts';
import { addPassed, addPerhapsPassed } from './record-positions.ts';
import { watchDeadline } from './stalls.ts';
import type { Advance, Group, Hold, Partition, Stream } from './state.ts';
import { explainSightings } from './transactions.ts';
import { isMissed, isReceived, strongestOf, type JudgedRange, type Verdicts } from './verdicts.ts';

/** An advance that is not proved is judged again for this long, as evidence can come late. */
const KEEP_MS = 60_000;
const MOST_KEPT = 32;

export function settle(partition: Partition, now: Now, publish: Publish): void {
  // Nothing is decided while the partition has no leader, or its deletion is not final.
  const isGone = partition.state === 'deleted' && partition.at < now.horizon;
  if (partition.state !== 'online' && !isGone) return;
  ageLog(partition, now);
  boundOutages(partition, now);
  ageContents(partition, now);
  ageProduced(partition, now);
  endHolds(partition, now);
  traceOwners(partition, now);
  for (const group of partition.groups) {
    explainSightings(partition, group, now);
    for (const advance of group.advances) {
      if (!advance.final && advance.commit.at < now.horizon)
        finalise(partition, group, advance, now);
    }
  }

  updateFindings(partition, null, now, publish);
  for (const group of partition.groups) {
    const judgement = judgeGroup(partition, group, now.clock);
    // A list that was pushed to has room for 17, which a hundred thousand groups cannot afford.
    group.verdicts = judgement.verdicts.slice();
    group.suspects = judgement.suspects.length > 0 ? union(judgement.suspects) : NONE;
    updateFindings(partition, group, now, publish);
    fold(partition, group, judgement, now);
    watchDeadline(partition, group, now, publish);
  }
  for (const finding of partition.findings) {
    if (finding.group !== null && isIgnored(partition, finding.group))
      resolve(partition, finding, now, publish);
  }
  forget(partition, now);
}

/** A member that crashes sends no leave, but its group is empty in the end. */
function endHolds({ holds, groups }: Partition, now: Now): void {
  for (const hold of holds) {
    if (!hold.member || hold.ended !== null || hold.last.at >= now.horizon) continue;
    if (groups.find(({ name }) => name === hold.group)?.hasMembers) continue;
    hold.ended = { proxy: -1, tick: now.at, after: hold.last.after, at: now.at };
  }
}

/** Notes how things stood when all that came before the commit had been reported. */
function finalise(partition: Partition, group: Group, advance: Advance, now: Now): void {
  const log = { begin: partition.start, end: partition.highWatermark };
  const previous = advance.from ?? positionBefore(group, advance);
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

  const hold = partition.holds.find(({ id }) => id === advance.hold);
  if (hold && advance.from === null) addPassed(hold, previous ?? 0, advance.to);
  if (hold) hold.finalCommits = Math.max(hold.finalCommits, advance.number);
  if (hold?.member === null && !isTool(partition, hold)) group.assignee = hold.client;
  if (hold) noteRewind(partition, group, hold, advance);
  if (hold) return markOvertaken(partition, hold, advance);
  const hasMoved = previous !== null || advance.to > (group.requiredFrom ?? Infinity);
  // Whoever commits around the gateway may have read to the log's end, and then gone back.
  const isKnown = partition.holds.some(
    (it) => it.group === group.name && !before(advance.commit, it.began),
  );
  if (hasMoved && (!isKnown || whyUnseen(partition, advance) === 'bypass'))
    group.bypassBelow = log.end;
}

function noteRewind(partition: Partition, group: Group, hold: Hold, advance: Advance): void {
  const outages = outagesOf(partition, hold, hold.began.after, advance.commit.at);
  if (outages.length === 0) return;
  const hasGoneBack = ({ begin, highest, first }: Stream): boolean =>
    begin <= advance.to && advance.to < highest && outages.some(({ after }) => after < first.at);
  const rewound = streamsOf(partition, hold).filter(hasGoneBack);
  if (rewound.length > 0 || advance.to < (advance.from ?? 0))
    addPerhapsPassed(group, advance.to, partition.highWatermark);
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

/** Puts the outcome of each advance that can change no more in place of its evidence. */
function fold(partition: Partition, group: Group, judgement: Judgement, now: Now): void {
  const outcomes: Verdicts[] = [];
  const doubts: JudgedRange[] = [];
  const excess = group.advances.filter(({ final }) => final).length - MOST_KEPT;
  group.advances = keep(group.advances, (advance) => {
    const verdicts = judgement.byAdvance.get(advance)!;
    if (!advance.final || verdicts.some(({ verdict }) => verdict === 'pending')) return true;
    const hold = partition.holds.find(({ id }) => id === advance.hold);
    const age = outcomes.length < excess ? Infinity : now.clock - advance.final.seen;
    if (hold?.member === null && verdicts.some(isReceived)) group.assignee = hold.client;
    if (hold && age < KEEP_MS && mayChange(partition, hold, advance, verdicts, age)) {
      // Later evidence may prove these, but evidence that is let go must not make them a finding.
      doubts.push(
        ...verdicts.filter((it) => it.verdict === 'unverifiable' && it.reason !== 'blind-window'),
      );
      return true;
    }
    if (hold && verdicts.some(isReceived)) adoptStreams(partition, hold, advance);
    outcomes.push(verdicts);
    return false;
  });
  // A topic can turn out not to have been deleted, but what has expired stays so.
  if (partition.state === 'online' && judgement.expired.length > 0)
    outcomes.push(judgement.expired);
  if (doubts.length > 0) outcomes.push(doubts);
  if (outcomes.length === 0) return;
  group.start = judgement.start;
  group.settled = strongestOf([...group.settled, ...outcomes.flat()]);
  shorten(group);
}

function mayChange(
  partition: Partition,
  hold: Hold,
  advance: Advance,
  verdicts: Verdicts,
  age: number,
): boolean {
  // A verdict is not kept open for longer than need be: the evidence around it is let go in time.
  const mayImprove = (range: JudgedRange): boolean =>
    isMissed(range) ||
    (range.verdict === 'unverifiable' && age < KEEP_MS / 4) ||
    range.reason === 'blind-window' ||
    (range.reason === 'ambiguous-client' && advance.number === hold.finalCommits);
  if (verdicts.some(mayImprove)) return true;
  const isNew = ({ traceUntil, first }: Stream): boolean =>
    traceUntil !== null && !before(advance.commit, first);
  return partition.streams.some(
    (stream) => isNew(stream) && sameClient(hold.client, stream.client),
  );
}

function adoptStreams(partition: Partition, hold: Hold, advance: Advance): void {
  if (!hold.perhapsIdle && hold.lookedUp) return;
  for (const stream of candidatesFor(partition, hold, advance).inherited) {
    stream.owners = append(stream.owners, hold.id);
  }
}
