/** What producers were acknowledged, and whether the log still holds it. */
import { coarsen, insert, isWhole, partsFor, sameContent, total, type Part } from './blocks.ts';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import { isActive } from './policy.ts';
import { between, covers, intersect, overlapping, union } from './ranges.ts';
import type { Range, Ranges } from './ranges.ts';
import type { Block, Client, Partition } from './state.ts';
import { firstOf, type JudgedRange } from './verdicts.ts';

/** Blocks that every group has passed serve only a group that starts later. */
const PASSED_BLOCKS = 12;
const UNREAD_BLOCKS = 256;
/** Blocks are joined each round. This bounds them through a backlog, which has no rounds. */
const MOST_BLOCKS = 1024;
/** For this many rounds, a block waits for the log reader. */
const PATIENCE_ROUNDS = 240;
/** For this many, one that the log contradicts waits for the acknowledgement of what replaced it. */
const REPLACEMENT_ROUNDS = 6;
export const MOST_RANGES = 256;

export interface Acknowledgement {
  readonly blocks: readonly Block[];
  readonly client: Client;
  readonly conditional: boolean | undefined;
  /** It was given after this position was written. */
  readonly after: number;
}

/** Past the limit, the lowest ranges go. */
export function withRanges(ranges: Ranges, more: Ranges): Ranges {
  return more.length === 0 ? ranges : union([...ranges, ...more]).slice(-MOST_RANGES);
}

export function blocksIn({ produced, duplicates }: Partition): Block[] {
  return [...produced, ...duplicates];
}

export function keepBlocks(partition: Partition, wanted: (block: Block) => boolean): void {
  partition.produced = keep(partition.produced, wanted);
  partition.duplicates = keep(partition.duplicates, wanted);
}

export function addProduced(
  partition: Partition,
  { blocks, client, conditional, after }: Acknowledgement,
  now: Now,
): void {
  // A report that comes after an election may still be about the old leader.
  for (const election of partition.elections) {
    if (after < election.at) election.until = Math.max(election.until, blocks.at(-1)!.end);
  }
  if (!partition.producers.includes(client))
    partition.producers = append(partition.producers, client, 4);
  // These were written under the policy, though the log reader first looked afterwards.
  for (const group of partition.at >= now.horizon ? partition.groups : []) {
    if (group.requiredFrom !== null)
      group.requiredFrom = Math.min(group.requiredFrom, blocks[0]!.begin);
  }
  if (!conditional)
    partition.acknowledged = withRanges(partition.acknowledged, blocks.filter(isFull));
  for (const block of blocks) addBlock(partition, block);
  if (partition.produced.length > MOST_BLOCKS) joinProduced(partition, Infinity);
}

function isFull({ begin, end, count }: Block): boolean {
  return count === end - begin;
}

/** Of two acknowledgements of one offset, only the log can say whether the second was a retry. */
function addBlock(partition: Partition, block: Block): void {
  if (partition.policy?.full || contestedIn(partition, block).length > 0) block.waited = 0;
  const known = overlapping(partition.produced, block);
  if (known.some((it) => it.begin === block.begin && sameContent(it, block))) return;
  if (known.length === 0) {
    partition.produced = insert(partition.produced, block);
    return;
  }
  for (const each of [block, ...known]) each.waited ??= 0;
  partition.duplicates = append(partition.duplicates, block, MOST_BLOCKS);
}

/** For each election, the part of the range that both its leaders may have written. */
export function contestedIn({ elections }: Partition, range: Range): Range[] {
  return elections.flatMap(({ offset, until }) => intersect([range], between(offset, until)));
}

function addFault(partition: Partition, fault: JudgedRange): void {
  if (fault.begin < fault.end)
    partition.faults = firstOf([fault, ...partition.faults]).slice(-MOST_RANGES);
}

export function addTruncated(partition: Partition, { begin, end }: Range): void {
  addFault(partition, { begin, end, verdict: 'lost', reason: 'truncated' });
}

export function addUnproven(partition: Partition, { begin, end }: Range): void {
  partition.unproven = withRanges(partition.unproven, between(begin, end));
}

export function addContested(partition: Partition, block: Block): void {
  for (const range of contestedIn(partition, block)) addUnproven(partition, range);
}

/** Holds the acknowledged blocks against the log, and lets go of those that it contradicts. */
export function checkProduced(partition: Partition, stored: readonly Part[], now: Now): void {
  const differing = new Set<Block>();
  for (const block of blocksIn(partition)) {
    const parts = partsFor(stored, block);
    if (!parts) continue;
    if (sameContent(block, total(parts))) {
      block.waited = null;
      partition.confirmed = withRanges(partition.confirmed, [block]);
    } else if (block.at >= now.horizon) {
      // An election that explains the difference may not have been reported yet.
    } else if (isWhole(parts) && isFull(block)) differing.add(block);
    else giveUp(partition, block);
  }
  keepBlocks(partition, (block) => !differing.has(block) || !explainDifference(partition, block));
  settleDuplicates(partition);
}

/** The log holds other records than this block. False while a later report may say why. */
function explainDifference(partition: Partition, block: Block): boolean {
  const { begin, end, waited } = block;
  const contested = contestedIn(partition, block);
  if (waited !== null && covers(partition.confirmed, block)) {
    // The records that stand there now were acknowledged too.
    addDropped(partition, block, begin);
  } else if (contested.length > 0 || overlapping(partition.faults, block).some(isTruncated)) {
    addContested(partition, block);
    return waited === null || waited > REPLACEMENT_ROUNDS;
  } else addFault(partition, { begin, end, verdict: 'corrupt', reason: 'mismatch' });
  return true;
}

function isTruncated({ reason }: JudgedRange): boolean {
  return reason === 'truncated';
}

/**
 * The block's last record has left the log, and so has all from the cut up to it. Of several cuts,
 * only the highest is certain. With none on record, `from` is where the loss is known to begin.
 */
function addDropped(partition: Partition, block: Block, from: number): void {
  const { end } = block;
  const cuts = partition.elections.filter(({ offset, until }) => offset < end && end <= until);
  const begin = cuts.length > 0 ? Math.max(...cuts.map(({ offset }) => offset)) : from;
  addTruncated(partition, { begin, end });
  doubtUnlessServed(partition, block);
}

/** The log cannot settle this block, so it may have gone in an election. */
function giveUp(partition: Partition, block: Block): void {
  if (block.waited !== null) doubtUnlessServed(partition, block);
  block.waited = null;
}

/** Had an old leader sent the block to a consumer, the stream's epoch would have shown the truncation. */
function doubtUnlessServed(partition: Partition, block: Block): void {
  const served = union(partition.streams.flatMap(({ matched }) => matched));
  // Where the offsets were acknowledged twice, the stream may have matched the other block.
  const hasTwin =
    partition.duplicates.includes(block) || overlapping(partition.confirmed, block).length > 0;
  if (hasTwin || !covers(served, block)) addContested(partition, block);
}

/** A duplicate takes the place of a block that has gone, and is let go once the log has settled it. */
function settleDuplicates(partition: Partition): void {
  partition.duplicates = keep(partition.duplicates, (block) => {
    if (overlapping(partition.produced, block).length > 0) return block.waited !== null;
    partition.produced = insert(partition.produced, block);
    return false;
  });
}

/** Once a round: notices blocks past the log's end, and stops waiting for those that cannot be read. */
export function ageProduced(partition: Partition, now: Now): void {
  const isOnline = partition.state === 'online';
  keepBlocks(partition, (block) => {
    if (block.at >= now.horizon) return true;
    if (isOnline && block.end > partition.end) {
      addDropped(partition, block, Math.max(block.begin, partition.end));
      return false;
    }
    if (block.waited === null) return true;
    const isReadable = isOnline && block.begin >= partition.start;
    if (!isReadable || ++block.waited > PATIENCE_ROUNDS) giveUp(partition, block);
    return true;
  });
  settleDuplicates(partition);
  joinProduced(partition, now.horizon);
}

/** With no horizon, as in a backlog, blocks that await the log reader are joined too. */
function joinProduced(partition: Partition, horizon: number): void {
  const { produced, groups, highWatermark } = partition;
  if (produced.length <= PASSED_BLOCKS) return;
  const isSettled = (block: Block): boolean =>
    horizon === Infinity ||
    (block.at < horizon && block.waited === null && block.end <= highWatermark);
  const mayJoin = (a: Block, b: Block): boolean => isSettled(a) && isSettled(b);
  const positions = groups.filter((it) => isActive(partition, it)).map(({ reached }) => reached);
  const slowest = positions.length === 0 ? 0 : Math.min(...positions);
  const passed = produced.filter(({ end }) => end <= slowest);
  const unread = produced.slice(passed.length);
  partition.produced = [
    ...coarsen(passed, PASSED_BLOCKS, slowest, mayJoin),
    ...coarsen(unread, UNREAD_BLOCKS, produced.at(-1)!.end, mayJoin),
  ].slice();
}
