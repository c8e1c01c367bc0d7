/**
 * A seek can land just where another reader would begin, and then tracing takes it for that reader's.
 * So a proof must also hold if any such stream of the client id, whoever it is traced to, was a seek.
 */
import { hasPredecessor } from '../holds.ts';
import { before, type Stamp } from '../order.ts';
import { outagesOf } from '../outages.ts';
import type { Range } from '../ranges.ts';
import type { Stream } from '../state.ts';
import { areBeside, belongsOnlyTo, reaches, wentBack } from '../streams.ts';
import { streamsSince } from './candidates.ts';
import type { Case } from './proof.ts';

/** The streams that the committer may have jumped to, from inside the range. */
export function perhapsJumps(it: Case, range: Range): Stream[] {
  const { partition, hold, advance, streams, rivals } = it;
  const { commit, isFirst, to } = advance;
  // A transaction's look-up may have come after it.
  const since = before(advance.since, commit) || !hold.lookedUp ? advance.since : hold.began;
  const isShared = rivals.holds.length > 0;
  const stops = stopsIn(it, range, since);
  const isUnanchored = mayBeginAnywhere(it);

  function mayBeJump(stream: Stream): boolean {
    const { begin, first, jumpedFrom, start } = stream;
    const isUnexplained = start === 'unexplained';
    const mayBeMistraced = isShared || hold.member === null;
    const isOdd = isUnexplained || stream.midstream || (jumpedFrom !== null && mayBeMistraced);
    const followsStop = stops.some(({ end, last }) => end < begin && !before(first, last));
    if (begin <= to && !before(commit, first) && (isOdd || followsStop || isUnanchored))
      return true;

    // A client can commit the target of a seek and fetch later, even after another seek.
    const leavesRange = jumpedFrom !== null && range.begin <= jumpedFrom && jumpedFrom < to;
    if (begin > to && stream.forced) return false;
    if (begin > to) return isOdd && (leavesRange || (jumpedFrom === null && followsStop));
    if (begin < to) return false;
    // A look-up of its own commit does not say how it got there.
    const isLookedUp = hold.lookups.some(({ offset }) => offset === to);
    if (followsStop || (leavesRange && (isOdd || isLookedUp)) || (isShared && isUnexplained))
      return true;
    const isStrange = isOdd && !streams.includes(stream);
    // The stream that it seems to carry on may be the previous member's.
    const mayBeFirst = hold.perhapsIdle && stream.owners.length > 1 && streams.includes(stream);
    return isFirst && (isStrange || mayBeFirst || mayBeNewRun(it) || lacksFirstFetch(it, since));
  }

  return streamsSince(partition, hold, since)
    .filter(({ first }) => !hold.lookedUp || !before(first, since))
    .filter(({ first }) => !hold.hasLeft || !before(hold.ended, first))
    .filter((stream) => range.begin < stream.begin)
    .filter((stream) => stream.midstream || !wentBack(stream) || stream.start === 'unexplained')
    .filter((stream) => mayBeJump(stream) && !wasReadingBeside(it, stream));
}

/** It read on over a connection that is surely its own, while this one was being used. */
function wasReadingBeside({ partition, hold, advance, streams }: Case, stream: Stream): boolean {
  if (stream.stray || stream.owners.includes(hold.id)) return false;
  return streams.some(
    (own) =>
      reaches(own, advance.to) &&
      belongsOnlyTo(partition, own, hold) &&
      (stream.forced ? before(own.first, stream.first) : areBeside(own, stream)),
  );
}

/** The committer's streams that stop short of its commit, and that nothing carries on. */
function stopsIn({ hold, streams }: Case, range: Range, since: Stamp): Stream[] {
  return streams
    .filter(({ continued, state }) => !continued && state !== 'fetching')
    .filter(({ last }) => !hold.lookedUp || !before(last, since))
    .filter(({ end }) => range.begin <= end && end < range.end);
}

/** The stream that seems to begin at its position may be another client's, or its own from before. */
function mayBeginAnywhere(it: Case): boolean {
  const { partition, hold, advance, streams, inherited, rivals } = it;
  const isShared = rivals.holds.length > 0;
  if (inherited.length > 0 || (isShared && hold.member === null)) return true;
  if (!advance.isFirst) return false;
  const followsAnother = hold.lookedUp && hasPredecessor(partition, hold);
  const mayBeStrangers = isShared && streams.some(({ stray }) => stray);
  // `perhapsIdle` speaks only of its latest look-up.
  const mayBeIdle = hold.perhapsIdle || (isShared && before(advance.since, hold.since));
  return mayBeStrangers || followsAnother || mayBeIdle || mayBeNewRun(it) || mayFollowUnseen(it);
}

/** A stream that may be older than its look-up may be that of a member whose reports were lost. */
function mayFollowUnseen({ partition, hold, advance, streams }: Case): boolean {
  const { since } = advance;
  return streams.some(
    ({ first }) =>
      !before(since, first) && outagesOf(partition, hold, first.after, since.at).length > 0,
  );
}

/** With no member id, a client that closes a connection looks like one that has exited. */
function mayBeNewRun({ hold, streams }: Case): boolean {
  const wasClosed = ({ ended, state }: Stream): boolean => ended !== null && state === 'closed';
  return hold.member === null && streams.some(wasClosed);
}

/** No stream begins at the offset that it has looked up. */
function lacksFirstFetch({ hold, advance, streams, inherited }: Case, since: Stamp): boolean {
  const { from } = advance;
  if (!hold.lookedUp || from === null || from < 0 || inherited.length > 0) return false;
  return !streams.some(({ begin, first }) => begin <= from && !before(first, since));
}
