/**
 * Clients prefetch, so being sent a record does not prove that the application got it. These rules
 * find the records that a committer was sent, but may have discarded from its buffer.
 */
import { isMember } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { isFullProxyDrop } from '../gaps.ts';
import { isSameMoment, maybeBefore, surelyBefore } from '../order.ts';
import { below, between, union, type Range, type Ranges } from '../ranges.ts';
import type { FetchStream, ListedOffset, ReportGap } from '../state.ts';
import { followsOnConnection, streamsOfClientId, wentBack } from '../streams.ts';
import { listedStarts } from './candidates.ts';
import type { CommitEvidence } from './evidence.ts';
import { possibleSeeks } from './seeks.ts';

/** The streams that followed the given one on its connection, and may have begun before the commit. */
function successorsOf({ partition, commit }: CommitEvidence, stream: FetchStream): FetchStream[] {
  return partition.streams.filter(
    (later) => followsOnConnection(later, stream) && maybeBefore(later.firstFetch, commit.when),
  );
}

/**
 * The stream, cut to what its client kept. A client that goes back to an offset discards all that
 * it had fetched from that offset on.
 */
export function keptPart(evidence: CommitEvidence, stream: FetchStream): FetchStream {
  if (stream.ended === null && !stream.outOfRange) return stream;
  const rewinds = successorsOf(evidence, stream).filter(wentBack);
  const lastValid = stream.outOfRange ? stream.fetchOffset : stream.end;
  const end = Math.min(lastValid, ...rewinds.map(({ begin }) => begin));
  return end === stream.end ? stream : { ...stream, end };
}

/**
 * Whether the client may have left the stream by seeking forward. A commit inside such a stream
 * proves nothing, since it may be just another seek.
 */
export function wasLeftBySeek(evidence: CommitEvidence, stream: FetchStream): boolean {
  if (stream.ended === null) return false;
  return successorsOf(evidence, stream).some(
    (later) => later.origin === 'unexplained' && !later.afterOutOfRange && !wentBack(later),
  );
}

/**
 * The offsets that a forward jump may have discarded: all from the start of `range` to the jump's
 * target. After OFFSET_OUT_OF_RANGE a client keeps its buffer, so only the jump itself counts.
 */
export function discardedByJumps(
  evidence: CommitEvidence,
  range: Range,
  gaps: readonly ReportGap[],
): Ranges {
  const { assignment, commit, streams } = evidence;
  // If its lookup was lost in a gap, a stream that seems to carry on another client's may really be
  // where the committer began.
  const beganInGap = ({ jumpedFrom, firstFetch }: FetchStream): boolean =>
    jumpedFrom === null &&
    gaps.some(({ after, at }) => after < firstFetch.at && firstFetch.after < at);
  const isJump = (stream: FetchStream): boolean =>
    stream.origin === 'unexplained' ||
    (stream.origin === 'auto-reset' && commit.isFirstSinceLookup) ||
    (!assignment.hasLookup && beganInGap(stream));
  const jumps = streams.filter((stream) => isJump(stream) && stream.begin <= commit.to);
  return [...jumps, ...possibleSeeks(evidence, range)].flatMap(
    ({ afterOutOfRange, jumpedFrom, begin }) =>
      between(afterOutOfRange ? jumpedFrom! : range.begin, begin),
  );
}

/**
 * The offsets below a lookup that preceded the commit, but was reported after it. Such a lookup
 * shows that the member had lost the partition, and resumed from the offset that it looked up.
 */
export function discardedByRejoin(
  { assignment, commit, streams }: CommitEvidence,
  range: Range,
): Ranges {
  const { readingSince, to } = commit;
  const hasStreamAtCommit = streams.some(({ begin }) => begin === to);
  const rejoins = assignment.lookups.filter(({ offset, when }) => {
    const isInBetween = maybeBefore(readingSince, when) && maybeBefore(when, commit.when);
    const mayLeadToCommit = offset < to || (offset > to && hasStreamAtCommit);
    return isInBetween && !isSameMoment(when, readingSince) && mayLeadToCommit;
  });
  return rejoins.flatMap(({ offset }) => between(range.begin, offset));
}

/**
 * The member's streams that may hide a forward move, because a proxy whose memory was full may have
 * dropped the lookup that caused the move.
 */
export function discardedByDroppedLookup(
  { assignment, streams }: CommitEvidence,
  gaps: readonly ReportGap[],
): Ranges {
  if (!isMember(assignment)) return [];
  const drops = gaps.filter(isFullProxyDrop);
  const mayBeginBefore = ({ firstFetch }: FetchStream, { proxy, at }: ReportGap): boolean =>
    proxy === firstFetch.proxy ? firstFetch.at <= at : firstFetch.after < at;
  return streams.filter((stream) => drops.some((drop) => mayBeginBefore(stream, drop)));
}

/**
 * The offsets below the last hole between the committer's streams. A hole means a seek, which
 * discards what was buffered, unless OFFSET_OUT_OF_RANGE made the hole.
 */
export function discardedBelowHole(
  { commit }: CommitEvidence,
  streams: readonly FetchStream[],
): Ranges {
  const harmless = streams.flatMap(({ afterOutOfRange, jumpedFrom, begin }) =>
    afterOutOfRange ? between(jumpedFrom!, begin) : [],
  );
  const unbroken = union([...streams, ...harmless]).find(
    ({ begin, end }) => begin < commit.to && commit.to <= end,
  );
  return below(unbroken?.begin ?? commit.to);
}

/**
 * The offsets below any start that `auto.offset.reset` may have chosen. With no committed offset,
 * each lookup chooses again. A client that is sent to the log's end discards what it had fetched,
 * and may carry on with the same stream.
 */
export function discardedByAutoReset({
  partition,
  assignment,
  commit,
  streams,
  sameId,
}: CommitEvidence): Ranges {
  const listed = listedStarts(partition, assignment, commit);
  // An answer that came before all of the committer's fetches cannot have discarded any.
  const precedesFetches = ({ when }: ListedOffset): boolean =>
    !sameId.exist &&
    streams.every(
      ({ firstFetch, ownerUnknown }) => !ownerUnknown && surelyBefore(when, firstFetch),
    );
  // An answer above the commit counts if a stream begins there, as the client may have gone back.
  const mayBeStart = ({ offset }: ListedOffset): boolean =>
    offset <= commit.to ||
    streamsOfClientId(partition, assignment).some(({ begin }) => begin === offset);
  const restarts = listed.filter((answer) => mayBeStart(answer) && !precedesFetches(answer));
  const starts = restarts.map(({ offset }) => offset);
  // With no ListOffsets answer to show it, retention may have moved the start between two lookups.
  const emptyLookups = assignment.lookups.filter(({ offset }) => offset < 0);
  const lookedUpAgain = emptyLookups.length > 1 || emptyLookups[0]?.earlierOmitted === true;
  if (commit.isFirstSinceLookup && lookedUpAgain && listed.length === 0)
    starts.push(commit.logBounds[0]?.begin ?? 0);
  return below(Math.max(0, ...starts));
}

/**
 * The offsets that kafkajs may have discarded by resetting twice. On OFFSET_OUT_OF_RANGE it clears
 * the group's offset, so its next lookup sends it to the log's start again, which retention may
 * have moved forward meanwhile.
 */
export function discardedBySecondReset({
  partition,
  assignment,
  commit,
  streams,
}: CommitEvidence): Ranges {
  const restarted = streams.filter(
    ({ afterOutOfRange, firstFetch }) =>
      afterOutOfRange && maybeBefore(firstFetch, assignment.lastLookup),
  );
  return restarted.flatMap(({ begin, firstFetch }) =>
    partition.listedOffsets
      .filter(({ client }) => maybeSameClient(assignment.client, client))
      .filter(({ earliest, offset }) => earliest && offset <= commit.to)
      .filter(({ when }) => surelyBefore(firstFetch, when) && maybeBefore(when, commit.when))
      .flatMap(({ offset }) => between(begin, offset)),
  );
}
