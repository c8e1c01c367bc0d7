/** What the ledger needs the log reader to read from a partition before it can give verdicts. */
import { committerOf, isInferred } from './assignments.ts';
import { isStream, readersOf } from './hash-comparison.ts';
import { candidatesFor } from './judge/candidates.ts';
import { passedBy } from './judge/passed.ts';
import { hasKnownRecord } from './judge/records.ts';
import { allProduced } from './produced.ts';
import { between, intersect, overlaps, subtract, union, type Range } from './ranges.ts';
import type { Block, Commit, Group, Partition } from './state.ts';

/** The log reader reads no more offsets than this to check one block. */
const MAX_BLOCK_OFFSETS = 65_536;
const OFFSETS_PER_QUESTION = 20_000;
const BLOCKS_PER_QUESTION = 500;

export type Question =
  /** Where in the range is the first record for consumers? `urgent` if a verdict waits for it. */
  | { kind: 'probe'; range: Range; urgent: boolean }
  /** What are the record count and the hash between each two of these offsets? */
  | { kind: 'hash'; cuts: number[] };

/**
 * What the log reader should read from the partition in the coming round, in which the events
 * before the report offset `reportedTo` become final.
 */
export function questionsOf(
  partition: Partition,
  { clock, reportedTo }: { clock: number; reportedTo: number },
): Question[] {
  if (partition.state !== 'online') return [];
  const probes = new Map<number, Question>();
  const probe = (ranges: readonly Range[], urgent: boolean): void => {
    for (const range of intersect(ranges, between(partition.start, partition.highWatermark))) {
      if (hasKnownRecord(partition, range)) continue;
      const [unknown] = subtract([range], partition.emptyRanges);
      if (unknown) probes.set(unknown.begin, { kind: 'probe', range: unknown, urgent });
    }
  };
  for (const group of partition.groups) probe(unreadTail(partition, group, clock), false);
  for (const group of partition.groups) {
    probe(group.rangesToProbe, true);
    // Asking in the round that makes a commit final, and not after that round, saves a round.
    for (const commit of group.commits) {
      const becomesFinal = !commit.final && commit.when.at < reportedTo;
      if (becomesFinal && !isInferred(commit)) probe(likelyMissed(partition, group, commit), true);
    }
  }
  return [...probes.values(), ...hashQuestions(partition)];
}

/**
 * The offsets ahead of a group that has stopped, or nears its deadline. They are probed early, since
 * nobody can tell whether they held records once retention has deleted them.
 */
function unreadTail(partition: Partition, { lag, stalled }: Group, clock: number): Range[] {
  if (lag === null || stalled) return [];
  const tail = { begin: lag.position, end: partition.highWatermark };
  const nearsDeadline = clock - lag.sinceMs > partition.policy!.deadline_ms / 2;
  const hasStopped = lag.movedMs < clock;
  const holdsRecord = overlaps(partition.ackedRecords, tail);
  return nearsDeadline || (hasStopped && !holdsRecord) ? [tail] : [];
}

/** The offsets that the commit passes, and that no stream which can be the committer's was sent. */
function likelyMissed(partition: Partition, group: Group, commit: Commit): Range[] {
  const { from, to, assignmentId } = commit;
  const isInOneStream = partition.streams.some(({ ownerIds, begin, end }) => {
    return begin <= (from ?? -1) && to <= end && ownerIds.includes(assignmentId!);
  });
  const assignment = committerOf(partition, commit);
  if (isInOneStream || !assignment) return [];
  const { begin, end } = passedBy(partition, group, commit);
  const untraced = partition.streams.filter(
    ({ ownerIds, ownerUnknown }) => ownerUnknown && ownerIds.length === 0,
  );
  const { streams } = candidatesFor(partition, assignment, commit);
  return subtract(between(begin, end), union([...streams, ...untraced]));
}

/** Blocks that lie close together are read in one go, and hashed between all their boundaries. */
function hashQuestions(partition: Partition): Question[] {
  const waiting = allProduced(partition).filter(
    (block) => block.roundsWaited && isReadable(partition, block),
  );
  const bundles = [...waiting.map((block) => [block]), ...sentBundles(partition)];
  const batches: Block[][] = [];
  for (const bundle of bundles.sort((a, b) => a[0]!.begin - b[0]!.begin)) {
    const batch = batches.at(-1);
    const isNear = batch && bundle[0]!.begin - batch[0]!.begin < OFFSETS_PER_QUESTION;
    if (isNear && batch.length < BLOCKS_PER_QUESTION) batch.push(...bundle);
    else batches.push(bundle);
  }
  return batches.flatMap((batch) => {
    const boundaries = new Set(batch.flatMap(({ begin, end }) => [begin, end]));
    const cuts = [...boundaries].sort((a, b) => a - b);
    return union(batch).map(({ begin, end }): Question => {
      return { kind: 'hash', cuts: cuts.filter((cut) => begin <= cut && cut <= end) };
    });
  });
}

/** Bundles each waiting block of a consumer with the producers' blocks that overlap it. */
function sentBundles(partition: Partition): Block[][] {
  const bundles: Block[][] = [];
  for (const reader of readersOf(partition)) {
    // A growing stream waits a round longer, as its next report may line up with the producers'.
    const minRounds = isStream(reader) && reader.state === 'fetching' ? 2 : 1;
    for (const sent of reader.unchecked) {
      if ((sent.roundsWaited ?? 0) < minRounds || !isReadable(partition, sent)) continue;
      const produced = allProduced(partition).filter((block) => overlaps([block], sent));
      if (produced.some(({ begin, end }) => end - begin > MAX_BLOCK_OFFSETS)) continue;
      bundles.push([sent, ...produced.filter((block) => isReadable(partition, block))]);
    }
  }
  return bundles;
}

function isReadable({ start, highWatermark }: Partition, { begin, end }: Range): boolean {
  return begin >= start && end <= highWatermark && end - begin <= MAX_BLOCK_OFFSETS;
}
