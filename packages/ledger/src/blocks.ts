/** Adds up hashed blocks, lines up those of two reporters, and joins blocks to save memory. */
import { addSummaries, alignment } from '@kafka-gatekeeper/audit';
import { overlapping, overlaps, type Range } from './ranges.ts';
import type { Block } from './state.ts';

type Hash = Pick<Block, 'count' | 'summary'>;
/** A hashed range as a report gives it. Only the log reader counts transaction markers. */
export type HashedPart = Range & Hash & { readonly markers: number };

/** Reads a report's consecutive parts, each of which is `[length, count, summary, markers]`. */
export function partsFrom(begin: number, parts: readonly (readonly number[])[]): HashedPart[] {
  let end = begin;
  return parts.map(([length, count, summary, markers = 0]) => {
    end += length!;
    return { begin: end - length!, end, count: count!, summary: summary!, markers };
  });
}

export function blocksOf(parts: readonly HashedPart[], at: number): Block[] {
  return parts.map(({ begin, end, count, summary }) => ({
    begin,
    end,
    count,
    summary,
    at,
    roundsWaited: null,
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

/** The parts of `logged` that make up the range. Undefined unless they fit the range exactly. */
export function partsFor(logged: readonly HashedPart[], range: Range): HashedPart[] | undefined {
  const parts = overlapping(logged, range);
  return parts[0]?.begin === range.begin && parts.at(-1)!.end === range.end ? parts : undefined;
}

/**
 * Whether every offset of the parts still holds a record or a transaction marker. If not,
 * compaction may have removed records, and a hash that differs shows no fault.
 */
export function hasEveryOffset(parts: readonly HashedPart[]): boolean {
  return parts.every(({ begin, end, count, markers }) => count + markers === end - begin);
}

/** Adds a block that overlaps none of the others. */
export function insert(blocks: readonly Block[], block: Block): readonly Block[] {
  return blocks.toSpliced(blocks.findLastIndex(({ end }) => end <= block.begin) + 1, 0, block);
}

/**
 * The blocks of `sent` whose hashes equal the producers'. The two lists are cut at different
 * offsets, so totals are compared between shared boundaries. Offsets missing from `produced` add
 * nothing, so equal totals prove that they held only transaction markers.
 */
export function matchingBlocks(sent: readonly Block[], produced: readonly Block[]): Block[] {
  const isBoundary = (offset: number): boolean =>
    !overlaps(produced, { begin: offset, end: offset });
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
 * Joins neighbours until `limit` blocks are left, or no two may be joined. It keeps the boundaries
 * that a later reader is likeliest to share: multiples of large powers of two, and offsets near
 * `head`.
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
    (index) => index > 0 && mayJoin(blocks[index - 1]!, blocks[index]!),
  );
  const cheapestFirst = joinable.sort((a, b) => worth(a) - worth(b));
  const joinsPrevious = new Set(cheapestFirst.slice(0, blocks.length - limit));
  const joined: Block[] = [];
  for (const [index, block] of blocks.entries()) {
    joined.push(joinsPrevious.has(index) ? join(joined.pop()!, block) : block);
  }
  return joined.slice();
}

function join(a: Block, b: Block): Block {
  return { ...a, ...total([a, b]), end: b.end, at: Math.max(a.at, b.at) };
}
