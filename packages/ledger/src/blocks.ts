/** Hashed ranges: how they are added up, lined up between tiers, and kept few. */
import { addSummaries, alignment } from '@kafka-gatekeeper/audit';
import { overlapping, type Range } from './ranges.ts';
import type { Block } from './state.ts';

type Hash = Pick<Block, 'count' | 'summary'>;
export type Part = Range & Hash & { readonly markers: number };

/** A report gives each part's length, count, summary and, from the log reader, its markers. */
export function partsFrom(begin: number, parts: readonly (readonly number[])[]): Part[] {
  let end = begin;
  return parts.map(([length, count, summary, markers = 0]) => {
    end += length!;
    return { begin: end - length!, end, count: count!, summary: summary!, markers };
  });
}

export function blocksOf(parts: readonly Part[], at: number): Block[] {
  return parts.map(({ begin, end, count, summary }) => ({
    begin,
    end,
    count,
    summary,
    at,
    waited: null,
  }));
}

export function total(parts: readonly Hash[]): Hash {
  let [count, summary] = [0, 0];
  for (const part of parts) {
    count += part.count;
    summary = addSummaries(summary, part.summary);
  }
  return { count, summary };
}

export function sameContent(a: Hash, b: Hash): boolean {
  return a.count === b.count && a.summary === b.summary;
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

/** Adds a block that overlaps none of the others. */
export function insert(blocks: readonly Block[], block: Block): readonly Block[] {
  return blocks.toSpliced(blocks.findLastIndex(({ end }) => end <= block.begin) + 1, 0, block);
}

/**
 * The blocks of `sent` that equal `produced` between boundaries that both have. A hole in `produced`
 * counts zero: equal totals prove that it held only markers.
 */
export function matchingBlocks(sent: readonly Block[], produced: readonly Block[]): Block[] {
  const isBoundary = (offset: number): boolean =>
    overlapping(produced, { begin: offset, end: offset }).length === 0;
  const matching: Block[] = [];
  let stretch: Block[] = [];
  for (const block of sent) {
    if (stretch.at(-1)?.end === block.begin) stretch.push(block);
    else stretch = isBoundary(block.begin) ? [block] : [];
    if (stretch.length === 0 || !isBoundary(block.end)) continue;
    const acknowledged = overlapping(produced, { begin: stretch[0]!.begin, end: block.end });
    if (sameContent(total(stretch), total(acknowledged))) matching.push(...stretch);
    stretch = [];
  }
  return matching;
}

/**
 * Joins neighbours until `limit` blocks are left, or no two `mayJoin`. It keeps the boundaries that
 * a later reader is likeliest to share: round ones, and those near `head`.
 */
export function coarsen(
  blocks: readonly Block[],
  limit: number,
  head: number,
  mayJoin: (a: Block, b: Block) => boolean,
): readonly Block[] {
  if (blocks.length <= limit) return blocks;
  const worth = (index: number): number =>
    alignment(blocks[index]!.begin) / (Math.abs(head - blocks[index]!.begin) + 1);
  const joinable = [...blocks.keys()].filter(
    (at) => at > 0 && mayJoin(blocks[at - 1]!, blocks[at]!),
  );
  const dropped = new Set(
    joinable.sort((a, b) => worth(a) - worth(b)).slice(0, blocks.length - limit),
  );
  const joined: Block[] = [];
  for (const [index, block] of blocks.entries()) {
    joined.push(dropped.has(index) ? join(joined.pop()!, block) : block);
  }
  return joined.slice();
}

function join(a: Block, b: Block): Block {
  return { ...a, ...total([a, b]), end: b.end, at: Math.max(a.at, b.at) };
}
