/** A verdict that can change no more takes the place of its evidence. */
import { sameClient } from '../clients.ts';
import { holdOf } from '../holds.ts';
import { candidatesFor } from '../judge/candidates.ts';
import type { Judgement } from '../judge/group.ts';
import { append, keep } from '../lists.ts';
import { before, type Now } from '../order.ts';
import type { Advance, Group, Hold, Partition, Stream } from '../state.ts';
import { isMissed, isReceived, strongestOf, type JudgedRange, type Verdicts } from '../verdicts.ts';
import { shorten } from './forget.ts';

/** An advance that is not proved is judged again for this long, as evidence can come late. */
const KEEP_MS = 60_000;

const MOST_KEPT = 32;

/** Puts the outcome of each advance that can change no more in place of its evidence. */
export function fold(partition: Partition, group: Group, judgement: Judgement, now: Now): void {
  const outcomes: Verdicts[] = [];
  const doubts: JudgedRange[] = [];
  const excess = group.advances.filter(({ final }) => final).length - MOST_KEPT;
  // Where a commit that names no start began depends on those that it is not ordered against.
  const undecided = group.advances.filter(
    (it) => !it.final && it.hold !== null && it.from === null,
  );
  group.advances = keep(group.advances, (advance) => {
    const verdicts = judgement.byAdvance.get(advance)!;
    if (!advance.final || verdicts.some(({ verdict }) => verdict === 'pending')) return true;
    if (undecided.some(({ commit }) => !before(advance.commit, commit))) return true;
    const hold = holdOf(partition, advance);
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
