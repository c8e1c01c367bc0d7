/** Keeps the blocks that brokers acknowledged to producers, and checks that the log still has them. */
import { coarsen, hasEveryOffset, insert, partsFor, sameContent, total } from './blocks.ts';
import type { HashedPart } from './blocks.ts';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import { isActive } from './policy.ts';
import { between, covers, intersect, overlapping, overlaps, union } from './ranges.ts';
import type { Range, Ranges } from './ranges.ts';
import type { Block, ClientIdentity, Partition } from './state.ts';
import { firstOf, type VerdictRange } from './verdicts.ts';

/**
 * The produced blocks that every group has passed are joined down to this many, since only a group
 * that starts later needs them.
 */
const MAX_PASSED_BLOCKS = 12;
const MAX_UNREAD_BLOCKS = 256;
/** Past this many, blocks are joined without waiting for a round, since a backlog has no rounds. */
const MAX_BLOCKS = 1024;
const MAX_PRODUCERS = 4;
/** For this many rounds, a block waits for the log reader to hash its range. */
const MAX_ROUNDS_WAITED = 240;
/**
 * For this many rounds, a block that differs from the log waits for the report of the records that
 * may have replaced it.
 */
const REPLACEMENT_ROUNDS = 6;
export const MAX_RANGES = 256;

/** Records that a broker has acknowledged to one producer. */
export interface ProduceAck {
  readonly blocks: readonly Block[];
  readonly client: ClientIdentity;
  /** A transaction or a quarantine may keep the records from consumers. */
  readonly conditional: boolean | undefined;
  /** The broker answered after this report offset was written. */
  readonly after: number;
}

/** The union of two sets of ranges. Past `MAX_RANGES`, the lowest ranges are left out. */
export function withRanges(ranges: Ranges, more: Ranges): Ranges {
  return more.length === 0 ? ranges : union([...ranges, ...more]).slice(-MAX_RANGES);
}

export function allProduced({ produced, producedAgain }: Partition): Block[] {
  return [...produced, ...producedAgain];
}

export function keepProduced(partition: Partition, wanted: (block: Block) => boolean): void {
  partition.produced = keep(partition.produced, wanted);
  partition.producedAgain = keep(partition.producedAgain, wanted);
}

export function addProduced(
  partition: Partition,
  { blocks, client, conditional, after }: ProduceAck,
  now: Now,
): void {
  // If the broker may have answered before an election, the old leader may have written these
  // blocks, so its log may have reached their end.
  for (const election of partition.elections) {
    if (after < election.at)
      election.oldLeaderEnd = Math.max(election.oldLeaderEnd, blocks.at(-1)!.end);
  }
  if (!partition.producers.includes(client))
    partition.producers = append(partition.producers, client, MAX_PRODUCERS);
  // A proxy can get a new policy before the log reader first looks at the partition. The records
  // that the proxy reports from that time were already written under the policy.
  const isJustAudited = partition.stateAt >= now.finalBefore;
  for (const group of isJustAudited ? partition.groups : []) {
    if (group.requiredFrom !== null)
      group.requiredFrom = Math.min(group.requiredFrom, blocks[0]!.begin);
  }
  if (!conditional)
    partition.ackedRecords = withRanges(partition.ackedRecords, blocks.filter(hasOnlyRecords));
  for (const block of blocks) addBlock(partition, block);
  if (partition.produced.length > MAX_BLOCKS) joinProduced(partition, () => true);
}

function hasOnlyRecords({ begin, end, count }: Block): boolean {
  return count === end - begin;
}

/**
 * Adds a produced block. If other content was already acknowledged at its offsets, both blocks are
 * compared with the log, which alone can say whose records it kept.
 */
function addBlock(partition: Partition, block: Block): void {
  const needsLogCheck = partition.policy?.full || contestedIn(partition, block).length > 0;
  if (needsLogCheck) block.roundsWaited = 0;
  const known = overlapping(partition.produced, block);
  if (known.some((other) => other.begin === block.begin && sameContent(other, block))) return;
  if (known.length === 0) {
    partition.produced = insert(partition.produced, block);
    return;
  }
  for (const conflicting of [block, ...known]) conflicting.roundsWaited ??= 0;
  partition.producedAgain = append(partition.producedAgain, block, MAX_BLOCKS);
}

/** The contested parts of a range: offsets that both leaders of an election may have written. */
export function contestedIn({ elections }: Partition, range: Range): Range[] {
  return elections.flatMap(({ endOffset, oldLeaderEnd }) =>
    intersect([range], between(endOffset, oldLeaderEnd)),
  );
}

function addLogFault(partition: Partition, fault: VerdictRange): void {
  if (fault.begin < fault.end)
    partition.logFaults = firstOf([fault, ...partition.logFaults]).slice(-MAX_RANGES);
}

export function addTruncated(partition: Partition, { begin, end }: Range): void {
  addLogFault(partition, { begin, end, verdict: 'lost', reason: 'truncated' });
}

export function addElectionDoubt(partition: Partition, { begin, end }: Range): void {
  partition.electionDoubts = withRanges(partition.electionDoubts, between(begin, end));
}

export function doubtContested(partition: Partition, block: Block): void {
  for (const range of contestedIn(partition, block)) addElectionDoubt(partition, range);
}

/** Compares the acknowledged blocks with the log, and removes those that the log contradicts. */
export function compareProducedWithLog(
  partition: Partition,
  logged: readonly HashedPart[],
  now: Now,
): void {
  const differing = new Set<Block>();
  for (const block of allProduced(partition)) {
    const parts = partsFor(logged, block);
    if (!parts) continue;
    if (sameContent(block, total(parts))) {
      block.roundsWaited = null;
      partition.confirmedInLog = withRanges(partition.confirmedInLog, [block]);
      continue;
    }
    // Until the block is final, an election that explains the difference may not be reported yet.
    if (block.at >= now.finalBefore) continue;
    if (hasEveryOffset(parts) && hasOnlyRecords(block)) differing.add(block);
    else giveUpLogCheck(partition, block);
  }
  keepProduced(partition, (block) => !differing.has(block) || !explainDifference(partition, block));
  resolveProducedAgain(partition);
}

/**
 * Notes a truncation, a doubt or corruption for a block that differs from the log. Returns false if
 * the block should be kept, because a later report may still explain the difference.
 */
function explainDifference(partition: Partition, block: Block): boolean {
  const { begin, end, roundsWaited } = block;
  if (roundsWaited !== null && covers(partition.confirmedInLog, block)) {
    // The records that the log has there now were acknowledged too, so they replaced this block.
    addTruncatedBlock(partition, block, begin);
    return true;
  }
  const isContested = contestedIn(partition, block).length > 0;
  if (isContested || overlapping(partition.logFaults, block).some(isTruncated)) {
    doubtContested(partition, block);
    return roundsWaited === null || roundsWaited > REPLACEMENT_ROUNDS;
  }
  addLogFault(partition, { begin, end, verdict: 'corrupt', reason: 'mismatch' });
  return true;
}

function isTruncated({ reason }: VerdictRange): boolean {
  return reason === 'truncated';
}

/**
 * Calls lost everything from the truncation point to the end of a block whose last record has left
 * the log. Of several elections that can have done it, only the highest point is certain. If no
 * election is known, the loss begins at `knownLostFrom`.
 */
function addTruncatedBlock(partition: Partition, block: Block, knownLostFrom: number): void {
  const { end } = block;
  const points = partition.elections
    .filter(({ endOffset, oldLeaderEnd }) => endOffset < end && end <= oldLeaderEnd)
    .map(({ endOffset }) => endOffset);
  const begin = points.length > 0 ? Math.max(...points) : knownLostFrom;
  addTruncated(partition, { begin, end });
  doubtUnlessFetched(partition, block);
}

/**
 * Stops waiting to compare the block with the log. What an election may have replaced is then in
 * doubt, unless a consumer has fetched it.
 */
function giveUpLogCheck(partition: Partition, block: Block): void {
  if (block.roundsWaited !== null) doubtUnlessFetched(partition, block);
  block.roundsWaited = null;
}

/**
 * Puts in doubt what an election may have replaced in the block, unless a consumer has fetched the
 * block. Had the old leader sent it, that stream's leader epoch would have shown the truncation.
 */
function doubtUnlessFetched(partition: Partition, block: Block): void {
  const fetched = union(partition.streams.flatMap(({ matched }) => matched));
  // Where the offsets were acknowledged twice, the stream may have matched the other block.
  const wasAckedTwice =
    partition.producedAgain.includes(block) || overlaps(partition.confirmedInLog, block);
  if (wasAckedTwice || !covers(fetched, block)) doubtContested(partition, block);
}

/**
 * A block in `producedAgain` moves to `produced` if the block that it overlapped has been removed.
 * Otherwise it is kept only while it awaits a comparison with the log.
 */
function resolveProducedAgain(partition: Partition): void {
  partition.producedAgain = keep(partition.producedAgain, (block) => {
    if (overlaps(partition.produced, block)) return block.roundsWaited !== null;
    partition.produced = insert(partition.produced, block);
    return false;
  });
}

/** Once a round: finds blocks past the log's end, and stops waiting for those that cannot be read. */
export function updateProduced(partition: Partition, now: Now): void {
  const isOnline = partition.state === 'online';
  keepProduced(partition, (block) => {
    if (block.at >= now.finalBefore) return true;
    if (isOnline && block.end > partition.end) {
      addTruncatedBlock(partition, block, Math.max(block.begin, partition.end));
      return false;
    }
    if (block.roundsWaited === null) return true;
    block.roundsWaited++;
    const isReadable = isOnline && block.begin >= partition.start;
    if (!isReadable || block.roundsWaited > MAX_ROUNDS_WAITED) giveUpLogCheck(partition, block);
    return true;
  });
  resolveProducedAgain(partition);
  const needsNoCheck = ({ at, roundsWaited, end }: Block): boolean =>
    at < now.finalBefore && roundsWaited === null && end <= partition.highWatermark;
  joinProduced(partition, needsNoCheck);
}

function joinProduced(partition: Partition, isJoinable: (block: Block) => boolean): void {
  const { produced, groups } = partition;
  if (produced.length <= MAX_PASSED_BLOCKS) return;
  const mayJoin = (a: Block, b: Block): boolean => isJoinable(a) && isJoinable(b);
  const active = groups.filter((group) => isActive(partition, group));
  const offsets = active.map(({ highestOffset }) => highestOffset);
  const slowest = offsets.length === 0 ? 0 : Math.min(...offsets);
  const passed = produced.filter(({ end }) => end <= slowest);
  const unread = produced.slice(passed.length);
  partition.produced = [
    ...coarsen(passed, MAX_PASSED_BLOCKS, slowest, mayJoin),
    ...coarsen(unread, MAX_UNREAD_BLOCKS, produced.at(-1)!.end, mayJoin),
  ].slice();
}
