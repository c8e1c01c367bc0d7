/** What producers were acknowledged, and whether the log still holds it. */
import { coarsen, insert, sameContent, total, type Part } from './blocks.ts';
import { append, keep } from './lists.ts';
import type { Now } from './order.ts';
import { isActive } from './policy.ts';
import { between, intersect, overlapping, union, type Range, type Ranges } from './ranges.ts';
import type { Block, Client, Election, Partition } from './state.ts';
import { firstOf, judged, type JudgedRange } from './verdicts.ts';

/** Blocks that every group has passed serve only a group that starts later. */
const PASSED_BLOCKS = 12;
const UNREAD_BLOCKS = 256;
/** Blocks are joined each round. This bounds them through a backlog, which has no rounds. */
const MOST_BLOCKS = 1024;
const PATIENCE_ROUNDS = 240;
export const MOST_RANGES = 256;

export interface Acknowledgement {
  readonly blocks: readonly Block[];
  readonly client: Client;
  readonly conditional: boolean | undefined;
  /** It was given after this position was written. */
  readonly after: number;
}

export function addProduced(
  partition: Partition,
  { blocks, client, conditional, after }: Acknowledgement,
  now: Now,
): void {
  // A report that comes late may be about an earlier leader.
  for (const election of partition.elections) {
    if (election.until !== null && after < election.at)
      election.until = Math.max(election.until, blocks.at(-1)!.end);
  }
  if (!partition.producers.includes(client))
    partition.producers = append(partition.producers, client, 4);
  // These were written under the policy, though the log reader first looked afterwards.
  for (const group of partition.at >= now.horizon ? partition.groups : []) {
    if (group.requiredFrom !== null)
      group.requiredFrom = Math.min(group.requiredFrom, blocks[0]!.begin);
  }
  if (!conditional) {
    const full = blocks.filter(({ begin, end, count }) => count === end - begin);
    partition.acknowledged = union([...partition.acknowledged, ...full]).slice(-MOST_RANGES);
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
export function isContested(partition: Partition, range: Range): boolean {
  return electionsOver(partition, range).length > 0;
}

function electionsOver({ elections }: Partition, { begin, end }: Range): Election[] {
  return elections.filter(({ offset, until }) => offset < end && begin < (until ?? Infinity));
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
  const differing = new Set<Block>();
  for (const block of [...partition.produced, ...partition.duplicates]) {
    const parts = partsFor(stored, block);
    if (!parts) continue;
    if (sameContent(block, total(parts))) {
      block.waited = null;
      partition.confirmed = union([...partition.confirmed, block]).slice(-MOST_RANGES);
    } else if (block.at >= now.horizon) {
      // An election that explains the difference may not have been reported yet.
    } else if (isWhole(parts) && block.count === block.end - block.begin) differing.add(block);
    else giveUp(partition, block);
  }
  for (const block of differing) {
    const { begin, end } = block;
    if (!isContested(partition, block))
      addFault(partition, { begin, end, verdict: 'corrupt', reason: 'mismatch' });
    else addTruncated(partition, block, intersect([block], partition.confirmed));
  }
  partition.produced = keep(partition.produced, (block) => !differing.has(block));
  partition.duplicates = keep(partition.duplicates, (block) => {
    if (differing.has(block)) return false;
    const isSettled = [block, ...overlapping(partition.produced, block)].every(
      (it) => it.waited === null,
    );
    if (isSettled) partition.produced = insert(partition.produced, block);
    return block.waited !== null;
  });
}

/** The log cannot settle this block. After an election, or for a duplicate, it may not have survived. */
function giveUp(partition: Partition, block: Block): void {
  const isRisky = ({ risky }: Election): boolean => risky || partition.leaderOnlyAcks;
  if (block.waited !== null && electionsOver(partition, block).some(isRisky))
    addTruncated(partition, block, []);
  block.waited = null;
}

/**
 * An acknowledged block that the log does not hold, near an election. What the old leader is known to
 * have written past the cut is lost. The rest may be either leader's.
 */
function addTruncated(partition: Partition, block: Block, replaced: Ranges): void {
  const elections = electionsOver(partition, block);
  const cut = Math.max(...elections.map(({ offset }) => offset));
  for (const election of elections) {
    if (block.at < election.after) election.reached = Math.max(election.reached, block.end);
    const old = between(election.offset, election.reached);
    const lost = overlapping(old, block).length > 0 ? old : [];
    for (const range of judged(
      union([...lost, ...intersect(replaced, between(cut, block.end))]),
      'lost',
      'truncated',
    ))
      addFault(partition, range);
    addUnproven(partition, { begin: Math.max(block.begin, election.offset), end: block.end });
  }
}

/** Once a round: notices blocks that an election has cut off, and stops waiting for those that cannot be read. */
export function ageProduced(partition: Partition, now: Now): void {
  const stands = (block: Block): boolean => {
    if (block.at >= now.horizon) return true;
    const isBeyond = block.end > partition.end && partition.state === 'online';
    if (block.waited === null && !isBeyond) return true;
    if (isBeyond || electionsOver(partition, block).some(({ after }) => block.at < after)) {
      addTruncated(partition, block, isBeyond ? [block] : []);
      return false;
    }
    const isUnreadable = partition.state === 'deleted' || block.begin < partition.start;
    if (isUnreadable || ++block.waited! > PATIENCE_ROUNDS) giveUp(partition, block);
    return true;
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
