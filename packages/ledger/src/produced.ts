/** What producers were acknowledged, and whether the log still holds it. */
import { coarsen, insert, sameContent, total, type Part } from './blocks.ts';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import { isActive } from './policy.ts';
import { overlapping, union, type Range } from './ranges.ts';
import type { Block, Client, Partition } from './state.ts';
import { firstOf, type JudgedRange } from './verdicts.ts';

/** Blocks that every group has passed serve only a group that starts later. */
const PASSED_BLOCKS = 12;
const UNREAD_BLOCKS = 256;
/** Blocks are joined each round. This bounds them through a backlog, which has no rounds. */
const MOST_BLOCKS = 1024;
const PATIENCE_ROUNDS = 240;
export const MOST_RANGES = 256;

export function addProduced(
  partition: Partition,
  blocks: readonly Block[],
  client: Client,
  now: Now,
): void {
  if (!partition.producers.includes(client))
    partition.producers = append(partition.producers, client, 4);
  // These were written under the policy, though the log reader first looked afterwards.
  for (const group of partition.at >= now.horizon ? partition.groups : []) {
    if (group.requiredFrom !== null)
      group.requiredFrom = Math.min(group.requiredFrom, blocks[0]!.begin);
  }
  for (const block of blocks) {
    if (partition.policy?.full || isContested(partition, block)) block.waited = 0;
    const known = overlapping(partition.produced, block);
    if (known.some((it) => it.begin === block.begin && sameContent(it, block))) continue;
    const produced = insert(partition.produced, block);
    if (known.length > 0) {
      for (const each of [block, ...known]) each.waited ??= 0;
      const displaced = produced === partition.produced ? [block] : known;
      partition.duplicates = partition.duplicates.concat(displaced).slice(-MOST_BLOCKS);
    }
    partition.produced = produced;
  }
  if (partition.produced.length > MOST_BLOCKS) joinProduced(partition, Infinity);
}

/** Whether two leaders may have written different records there. */
export function isContested({ elections }: Partition, { begin, end }: Range): boolean {
  return elections.some(({ offset, until }) => offset < end && begin < (until ?? Infinity));
}

export function addFault(partition: Partition, fault: JudgedRange): void {
  if (fault.begin < fault.end)
    partition.faults = firstOf([...partition.faults, fault]).slice(-MOST_RANGES);
}

export function addUnproven(partition: Partition, range: Range): void {
  partition.unproven = union([...partition.unproven, range]).slice(-MOST_RANGES);
}

/** The parts that the log reader has hashed, if they fit the range exactly. */
export function partsFor(stored: readonly Part[], range: Range): Part[] | undefined {
  const parts = overlapping(stored, range);
  return parts[0]?.begin === range.begin && parts.at(-1)!.end === range.end ? parts : undefined;
}

/** Compaction takes records out, so hashes differ by right unless every offset is still there. */
export function isWhole(parts: readonly Part[]): boolean {
  return parts.every(({ begin, end, count, markers }) => count + markers === end - begin);
}

/** Holds the acknowledged blocks against the log, and lets go of those that it contradicts. */
export function checkProduced(partition: Partition, stored: readonly Part[], now: Now): void {
  function stands(block: Block): boolean {
    const parts = partsFor(stored, block);
    if (!parts) return true;
    const { begin, end } = block;
    if (sameContent(block, total(parts))) {
      block.waited = null;
      partition.confirmed = union([...partition.confirmed, block]).slice(-MOST_RANGES);
      return true;
    }
    // An election that explains the difference may not have been reported yet.
    if (block.at >= now.horizon) return true;
    if (!isWhole(parts) || block.count !== end - begin) return giveUp(partition, block);
    if (isTruncated(partition, block)) addTruncation(partition, block);
    else addFault(partition, { begin, end, verdict: 'corrupt', reason: 'mismatch' });
    return false;
  }
  // From the top, where a truncation shows most clearly.
  partition.produced = partition.produced.toReversed().filter(stands).toReversed();
  partition.duplicates = keep(partition.duplicates, (block) => {
    if (!stands(block)) return false;
    const isSettled = [block, ...overlapping(partition.produced, block)].every(
      (it) => it.waited === null,
    );
    if (isSettled) partition.produced = insert(partition.produced, block);
    return block.waited !== null;
  });
}

/** The log cannot settle this block. After an election, or for a duplicate, it may not have survived. */
function giveUp(partition: Partition, block: Block): true {
  const contested = isContested(partition, block);
  if (block.waited !== null && (contested || partition.duplicates.includes(block))) {
    const from = contested ? Math.min(...partition.elections.map(({ offset }) => offset)) : 0;
    addUnproven(partition, { begin: Math.max(block.begin, from), end: block.end });
  }
  block.waited = null;
  return true;
}

/** A block that spans an election may differ on either side of it, unless more is known lost. */
function isTruncated(partition: Partition, block: Range): boolean {
  const spans = partition.elections.some(
    ({ offset }) => block.begin < offset && offset < block.end,
  );
  const known = partition.faults.some(
    ({ reason, begin, end }) => reason === 'truncated' && begin <= block.end && block.begin < end,
  );
  return isContested(partition, block) && (known || !spans);
}

/** Of an acknowledged block that is not in the log, what lies past the last election is gone. */
function addTruncation(partition: Partition, { begin, end }: Range): void {
  const cuts = partition.elections.map(({ offset }) => offset).filter((offset) => offset < end);
  if (cuts.length === 0) return;
  const lostFrom = Math.max(begin, ...cuts);
  addFault(partition, { begin: lostFrom, end, verdict: 'lost', reason: 'truncated' });
  // An earlier election may have dropped the start of the block too.
  const earlier = { begin: Math.max(begin, Math.min(...cuts)), end: lostFrom };
  if (isContested(partition, earlier)) addUnproven(partition, earlier);
}

/** Once a round: notices blocks beyond the log's end, and stops waiting for those that cannot be read. */
export function ageProduced(partition: Partition, now: Now): void {
  const stands = (block: Block): boolean => {
    if (block.at >= now.horizon) return true;
    if (block.end > partition.end && partition.state === 'online') {
      addTruncation(partition, block);
      return false;
    }
    if (block.waited === null) return true;
    const isUnreadable = partition.state === 'deleted' || block.begin < partition.start;
    return isUnreadable || ++block.waited > PATIENCE_ROUNDS ? giveUp(partition, block) : true;
  };
  partition.produced = keep(partition.produced, stands);
  partition.duplicates = keep(partition.duplicates, (it) => stands(it) && it.waited !== null);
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
  const unread = coarsen(
    produced.slice(passed.length),
    UNREAD_BLOCKS,
    produced.at(-1)!.end,
    mayJoin,
  );
  partition.produced = coarsen(passed, PASSED_BLOCKS, slowest, mayJoin).concat(unread);
}
