/**
 * Compares what consumers got with what was produced and, where that cannot settle it, with the log.
 * An offset can be sent more than once. The client may have kept any copy, so each must match.
 */
import { coarsen, isWhole, matchingBlocks, partsFor, sameContent, total } from './blocks.ts';
import type { Part } from './blocks.ts';
import { keep } from './lists.ts';
import type { Now } from './order.ts';
import { addUnproven, contestedIn, withRanges } from './produced.ts';
import { intersect, overlapping, subtract, union, type Range, type Ranges } from './ranges.ts';
import type { Block, Content, Partition } from './state.ts';

const MOST_UNCHECKED = 128;
/** After this many rounds, a block that nothing has settled goes uncompared. */
const PATIENCE_ROUNDS = 24;

export function contentsOf({ streams, receipts, groups }: Partition): Content[] {
  return [...streams, ...receipts, ...groups.flatMap(({ application }) => application ?? [])];
}

function isStream(content: Content): boolean {
  return 'connection' in content;
}

function touches(ranges: Ranges, range: Range): boolean {
  return overlapping(ranges, range).length > 0;
}

export function addSent(partition: Partition, content: Content, blocks: readonly Block[]): void {
  content.unchecked = content.unchecked.concat(blocks);
  if (blocks.some((block) => touches(content.matched, block)))
    content.matched = subtract(content.matched, blocks);
  if (content.unchecked.length <= MOST_UNCHECKED) return;

  compareWithProduced(partition, content);
  const head = blocks.at(-1)!.end;
  const areNeighbours = (a: Block, b: Block): boolean => a.end === b.begin;
  content.unchecked = coarsen(content.unchecked, MOST_UNCHECKED / 2, head, areNeighbours);
  addUnmatched(content, content.unchecked.slice(0, -MOST_UNCHECKED));
}

/** These blocks are settled, and `proved` is the part of them that holds what was produced. */
function addMatched(content: Content, blocks: readonly Block[], proved: Ranges): void {
  if (blocks.length === 0) return;
  content.unchecked = keep(content.unchecked, (block) => !blocks.includes(block));
  // An application that has processed a record again has put the first time right.
  const otherCopies = union([...content.unchecked, ...(isStream(content) ? content.differs : [])]);
  content.matched = withRanges(content.matched, subtract(proved, otherCopies));
}

/** These blocks will never match, so no other copy of their offsets can prove anything. */
function addUnmatched(content: Content, blocks: readonly Block[]): void {
  if (blocks.length === 0) return;
  const ranges = union(blocks);
  content.unchecked = keep(content.unchecked, (block) => !touches(ranges, block));
}

function compareWithProduced({ produced }: Partition, content: Content): void {
  const matching = matchingBlocks(content.unchecked, produced);
  addMatched(content, matching, matching);
}

/** Once a round. */
export function ageContents(partition: Partition, now: Now): void {
  for (const content of contentsOf(partition)) {
    // Where the log is at fault, nothing says that the rest of a block is.
    if (content.differs.length > 0)
      content.differs = keep(content.differs, (it) => !touches(partition.faults, it));
    if (content.unchecked.length === 0) continue;
    compareWithProduced(partition, content);
    const final = content.unchecked.filter(({ at }) => at < now.horizon);
    for (const block of final) block.waited = (block.waited ?? 0) + 1;
    const hopeless = final.filter((block) => !isWorthReading(partition, content, block));
    addUnmatched(content, hopeless);
  }
}

function isWorthReading(partition: Partition, content: Content, block: Block): boolean {
  const { state, start, end, policy, produced, confirmed, duplicates } = partition;
  const isGone = state === 'deleted' || block.begin < start || block.end > end;
  if (isGone || block.waited! > PATIENCE_ROUNDS) return false;
  const hasProducersHash =
    touches(produced, block) || touches(confirmed, block) || duplicates.length > 0;
  return hasProducersHash || policy!.full || 'jumps' in content;
}

/** Holds the blocks that consumers got against the log. */
export function checkContents(partition: Partition, stored: readonly Part[], now: Now): void {
  for (const content of contentsOf(partition)) {
    const differing: Block[] = [];
    for (const block of content.unchecked) {
      const parts = partsFor(stored, block);
      // A block that is not final may yet get its producer's report.
      if (!parts || block.at >= now.horizon) continue;
      const logged = total(parts);
      if (sameContent(block, logged)) {
        const markers = parts.filter((part) => part.markers === part.end - part.begin);
        const proved = intersect([block], union([...partition.confirmed, ...markers]));
        addMatched(content, [block], proved);
        continue;
      }
      differing.push(block);
      if (isWhole(parts)) addDifference(partition, content, block, block.count === logged.count);
    }
    addUnmatched(content, differing);
  }
}

/** A stream names its leader epochs, so a truncation under it is among the faults already. */
function addDifference(
  partition: Partition,
  content: Content,
  block: Block,
  hasSameCount: boolean,
): void {
  const contested = isStream(content) ? [] : contestedIn(partition, block);
  for (const range of contested) addUnproven(partition, range);
  if (hasSameCount && contested.length === 0 && !touches(partition.faults, block))
    content.differs = withRanges(content.differs, [block]);
}
