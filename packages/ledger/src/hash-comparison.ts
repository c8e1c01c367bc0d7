/**
 * Compares the hashes of what consumers got with the producers' hashes and, where those do not line
 * up, with the log. An offset can be sent more than once. The client may have kept any of the
 * copies, so every copy must match.
 */
import { coarsen, hasEveryOffset, matchingBlocks, partsFor, sameContent, total } from './blocks.ts';
import type { HashedPart } from './blocks.ts';
import { keep } from './lists.ts';
import type { Now } from './order.ts';
import { addElectionDoubt, contestedIn, withRanges } from './produced.ts';
import { intersect, overlaps, subtract, union, type Ranges } from './ranges.ts';
import type { Block, FetchStream, HashComparison, IntervalReader, Partition } from './state.ts';

const MAX_UNCHECKED = 128;
/** A consumer's block that could not be compared within this many rounds is left unverified. */
const MAX_ROUNDS_WAITED = 24;

export function intervalReadersOf({ v1Readers, groups }: Partition): IntervalReader[] {
  return [...v1Readers, ...groups.flatMap(({ application }) => application ?? [])];
}

/**
 * Every reader that was sent records of the partition: streams, applications and version 1 clients.
 */
export function readersOf(partition: Partition): HashComparison[] {
  return [...partition.streams, ...intervalReadersOf(partition)];
}

export function isStream(reader: HashComparison): reader is FetchStream {
  return 'connection' in reader;
}

function isApplication(reader: HashComparison): boolean {
  return 'jumps' in reader;
}

export function addSent(
  partition: Partition,
  reader: HashComparison,
  blocks: readonly Block[],
): void {
  reader.unchecked = reader.unchecked.concat(blocks);
  const isSentAgain = blocks.some((block) => overlaps(reader.matched, block));
  if (isSentAgain) reader.matched = subtract(reader.matched, blocks);
  if (reader.unchecked.length <= MAX_UNCHECKED) return;

  compareWithProduced(partition, reader);
  const head = blocks.at(-1)!.end;
  const areNeighbours = (a: Block, b: Block): boolean => a.end === b.begin;
  reader.unchecked = coarsen(reader.unchecked, MAX_UNCHECKED / 2, head, areNeighbours);
  giveUpBlocks(reader, reader.unchecked.slice(0, -MAX_UNCHECKED));
}

/**
 * Takes `blocks` off the waiting list. `proved` is the part of them that holds what was produced.
 */
function addMatched(reader: HashComparison, blocks: readonly Block[], proved: Ranges): void {
  if (blocks.length === 0) return;
  reader.unchecked = keep(reader.unchecked, (block) => !blocks.includes(block));
  // A client that was once sent a corrupt copy may have kept it, so a later sound copy proves
  // nothing. An application reports what it processed, so there a sound copy does count.
  const corruptCopies = isStream(reader) ? reader.differs : [];
  const otherCopies = union([...reader.unchecked, ...corruptCopies]);
  reader.matched = withRanges(reader.matched, subtract(proved, otherCopies));
}

/**
 * Stops waiting to compare the blocks, and every other copy of their offsets. All copies must
 * match, so the others could prove nothing.
 */
function giveUpBlocks(reader: HashComparison, blocks: readonly Block[]): void {
  if (blocks.length === 0) return;
  const ranges = union(blocks);
  reader.unchecked = keep(reader.unchecked, (block) => !overlaps(ranges, block));
}

function compareWithProduced({ produced }: Partition, reader: HashComparison): void {
  const matching = matchingBlocks(reader.unchecked, produced);
  addMatched(reader, matching, matching);
}

/**
 * Once a round: compares consumers' waiting blocks with the producers' again, and stops waiting for
 * those that reading the log cannot decide.
 */
export function updateComparisons(partition: Partition, now: Now): void {
  for (const reader of readersOf(partition)) {
    // A fault in the log explains why a block differs, and the rest of that block may be sound.
    if (reader.differs.length > 0)
      reader.differs = keep(reader.differs, (range) => !overlaps(partition.logFaults, range));
    if (reader.unchecked.length === 0) continue;
    compareWithProduced(partition, reader);
    const final = reader.unchecked.filter(({ at }) => at < now.finalBefore);
    for (const block of final) block.roundsWaited = (block.roundsWaited ?? 0) + 1;
    const hopeless = final.filter((block) => !isWorthReadingLog(partition, reader, block));
    giveUpBlocks(reader, hopeless);
  }
}

function isWorthReadingLog(partition: Partition, reader: HashComparison, block: Block): boolean {
  const { state, start, end, policy, produced, confirmedInLog, producedAgain } = partition;
  const isGone = state === 'deleted' || block.begin < start || block.end > end;
  if (isGone || block.roundsWaited! > MAX_ROUNDS_WAITED) return false;
  const hasProducersHash =
    overlaps(produced, block) || overlaps(confirmedInLog, block) || producedAgain.length > 0;
  return hasProducersHash || policy!.full || isApplication(reader);
}

/** Compares the blocks that consumers got with the parts that the log reader has hashed. */
export function compareSentWithLog(
  partition: Partition,
  logged: readonly HashedPart[],
  now: Now,
): void {
  for (const reader of readersOf(partition)) {
    const differing: Block[] = [];
    for (const block of reader.unchecked) {
      const parts = partsFor(logged, block);
      // Until a block is final, the report of its producer may still arrive.
      if (!parts || block.at >= now.finalBefore) continue;
      const inLog = total(parts);
      if (sameContent(block, inLog)) {
        const markers = parts.filter((part) => part.markers === part.end - part.begin);
        const proved = intersect([block], union([...partition.confirmedInLog, ...markers]));
        addMatched(reader, [block], proved);
        continue;
      }
      differing.push(block);
      if (hasEveryOffset(parts))
        addDifference(partition, reader, block, block.count === inLog.count);
    }
    giveUpBlocks(reader, differing);
  }
}

/**
 * Notes a block that differs from the log as corrupt, if the record counts agree and neither an
 * election nor a fault of the log explains it. For a stream, elections need no check here: its
 * leader epochs have already shown any truncation.
 */
function addDifference(
  partition: Partition,
  reader: HashComparison,
  block: Block,
  hasSameCount: boolean,
): void {
  const contested = isStream(reader) ? [] : contestedIn(partition, block);
  for (const range of contested) addElectionDoubt(partition, range);
  if (hasSameCount && contested.length === 0 && !overlaps(partition.logFaults, block))
    reader.differs = withRanges(reader.differs, [block]);
}
