/** Compares what consumers got with what was produced and, where that cannot settle it, with the log. */
import { coarsen, insert, matchingRanges, sameContent, total, type Part } from './blocks.ts';
import { keep } from './lists.ts';
import type { Now } from './order.ts';
import { addUnproven, isContested, isWhole, MOST_RANGES, partsFor } from './produced.ts';
import { intersect, overlapping, union, type Ranges } from './ranges.ts';
import type { Block, Content, Partition } from './state.ts';

const MOST_UNCHECKED = 128;
/** After this many rounds, a block that nothing has settled goes uncompared. */
const PATIENCE_ROUNDS = 24;

export function contentsOf({ streams, receipts, groups }: Partition): Content[] {
  return [...streams, ...receipts, ...groups.flatMap(({ application }) => application ?? [])];
}

export function addSent(partition: Partition, content: Content, blocks: readonly Block[]): void {
  for (const block of blocks) content.unchecked = insert(content.unchecked, block);
  if (content.unchecked.length > MOST_UNCHECKED) compare(partition, content);
}

function addMatched(content: Content, ranges: Ranges): void {
  content.matched = union([...content.matched, ...ranges]).slice(-MOST_RANGES);
}

function compare({ produced }: Partition, content: Content): void {
  const matches = matchingRanges(content.unchecked, produced);
  if (matches.length > 0) addMatched(content, matches);
  const rest = keep(content.unchecked, (block) => overlapping(matches, block).length === 0);
  const head = rest.at(-1)?.end ?? 0;
  const joined = coarsen(rest, MOST_UNCHECKED / 2, head, (a, b) => a.end === b.begin);
  content.unchecked = joined.length > MOST_UNCHECKED ? joined.slice(-MOST_UNCHECKED) : joined;
}

/** Once a round. */
export function ageContents(partition: Partition, now: Now): void {
  for (const content of contentsOf(partition)) {
    if (content.unchecked.length === 0) continue;
    compare(partition, content);
    const alwaysRead = partition.policy!.full || 'jumps' in content;
    content.unchecked = keep(content.unchecked, (block) => {
      if (block.at >= now.horizon) return true;
      if (partition.state === 'deleted' || block.begin < partition.start) return false;
      const hashed = [partition.produced, partition.confirmed].some(
        (it) => overlapping(it, block)[0],
      );
      block.waited = (block.waited ?? 0) + 1;
      return (
        (alwaysRead || hashed || partition.duplicates.length > 0) && block.waited <= PATIENCE_ROUNDS
      );
    });
  }
}

/** Holds the blocks that consumers got against the log. */
export function checkContents(partition: Partition, stored: readonly Part[], now: Now): void {
  for (const content of contentsOf(partition)) {
    content.unchecked = keep(content.unchecked, (block) => {
      const parts = partsFor(stored, block);
      // A block that is not final may yet get its producer's report.
      if (!parts || block.at >= now.horizon) return true;
      const logged = total(parts);
      if (sameContent(block, logged)) {
        const markers = parts.filter((part) => part.markers === part.end - part.begin);
        addMatched(content, intersect([block], union([...partition.confirmed, ...markers])));
      } else if (
        isWhole(parts) &&
        isContested(partition, block) &&
        mayBeOld(partition, content, block)
      ) {
        // Either leader may have sent it.
        addUnproven(partition, block);
      } else if (isWhole(parts) && block.count === logged.count) {
        content.differs = union([...content.differs, block]).slice(-MOST_RANGES);
      }
      return false;
    });
  }
}

/** A stream says which leader's records it was sent, so a truncation under it is known already. */
function mayBeOld({ unproven }: Partition, content: Content, block: Block): boolean {
  return !('connection' in content) || overlapping(unproven, block).length > 0;
}
