/** What the ledger needs read from the log before it can go on. */
import { contentsOf } from './content.ts';
import { holdOf } from './holds.ts';
import { candidatesFor } from './judge/candidates.ts';
import { knownRecordIn } from './judge/group.ts';
import { passedBy } from './judge/passed.ts';
import type { Now } from './order.ts';
import { blocksIn } from './produced.ts';
import { between, intersect, overlapping, subtract, union, type Range } from './ranges.ts';
import type { Block, Group, Partition } from './state.ts';

/** The log reader does not read more than this to settle one block. */
const LONGEST_READ = 65_536;
const OFFSETS_PER_QUESTION = 20_000;
const BLOCKS_PER_QUESTION = 500;

export type Question =
  /** Where is the first record here that a consumer is owed? */
  | { kind: 'probe'; range: Range; urgent: boolean }
  /** What are the count and the summary between each two of these offsets? */
  | { kind: 'hash'; cuts: number[] };

export function questionsOf(partition: Partition, now: Pick<Now, 'clock' | 'horizon'>): Question[] {
  if (partition.state !== 'online') return [];
  const probes = new Map<number, Question>();
  const ask = (ranges: readonly Range[], urgent: boolean): void => {
    for (const range of intersect(ranges, between(partition.start, partition.highWatermark))) {
      const [unknown] = knownRecordIn(partition, range) ? [] : subtract([range], partition.empty);
      if (unknown) probes.set(unknown.begin, { kind: 'probe', range: unknown, urgent });
    }
  };
  for (const group of partition.groups) ask(unreadTail(partition, group, now.clock), false);
  for (const group of partition.groups) {
    ask(group.suspects, true);
    ask(comingGaps(partition, group, now.horizon), true);
  }
  return [...probes.values(), ...hashQuestions(partition)];
}

/** Learns early whether a resting group is owed anything: after retention, nobody can tell. */
function unreadTail(partition: Partition, { behind, stalled }: Group, clock: number): Range[] {
  if (behind === null || stalled) return [];
  const tail = { begin: behind.position, end: partition.highWatermark };
  const nearDeadline = clock - behind.seen > partition.policy!.deadline_ms / 2;
  const isKnown = overlapping(partition.acknowledged, tail).length > 0;
  return nearDeadline || (behind.moved < clock && !isKnown) ? [tail] : [];
}

/** Asking before the next round makes the advance final saves a round. */
function comingGaps(partition: Partition, group: Group, horizon: number): Range[] {
  return group.advances.flatMap((advance) => {
    const { from, to, final, commit } = advance;
    if (final || advance.hold === null || commit.at >= horizon) return [];
    const isRead = partition.streams.some(({ owners, begin, end }) => {
      return begin <= (from ?? -1) && to <= end && owners.includes(advance.hold!);
    });
    const hold = holdOf(partition, advance);
    if (isRead || !hold) return [];
    const { begin, end } = passedBy(partition, group, advance);
    const untraced = partition.streams.filter(({ owners, stray }) => stray && owners.length === 0);
    return subtract(
      between(begin, end),
      union([...candidatesFor(partition, hold, advance).streams, ...untraced]),
    );
  });
}

/** Blocks that lie close together are read in one go, and cut wherever one of them begins or ends. */
function hashQuestions(partition: Partition): Question[] {
  const waiting = blocksIn(partition).filter((it) => it.waited && isReadable(partition, it));
  const bundles = [...waiting.map((block) => [block]), ...sentBundles(partition)];
  const batches: Block[][] = [];
  for (const bundle of bundles.sort((a, b) => a[0]!.begin - b[0]!.begin)) {
    const batch = batches.at(-1);
    const isNear = batch && bundle[0]!.begin - batch[0]!.begin < OFFSETS_PER_QUESTION;
    if (isNear && batch.length < BLOCKS_PER_QUESTION) batch.push(...bundle);
    else batches.push(bundle);
  }
  return batches.flatMap((batch) => {
    const bounds = new Set(batch.flatMap(({ begin, end }) => [begin, end]));
    const cuts = [...bounds].sort((a, b) => a - b);
    return union(batch).map(({ begin, end }): Question => {
      return { kind: 'hash', cuts: cuts.filter((cut) => begin <= cut && cut <= end) };
    });
  });
}

/** A block that a consumer was sent is read together with the acknowledged blocks that it touches. */
function sentBundles(partition: Partition): Block[][] {
  const bundles: Block[][] = [];
  for (const content of contentsOf(partition)) {
    // The end of a growing stream is compared once its next report is in.
    const patience = 'state' in content && content.state === 'fetching' ? 2 : 1;
    for (const block of content.unchecked) {
      if ((block.waited ?? 0) < patience || !isReadable(partition, block)) continue;
      const touched = blocksIn(partition).filter((it) => overlapping([it], block).length > 0);
      if (touched.some(({ begin, end }) => end - begin > LONGEST_READ)) continue;
      bundles.push([block, ...touched.filter((it) => isReadable(partition, it))]);
    }
  }
  return bundles;
}

function isReadable({ start, highWatermark }: Partition, { begin, end }: Range): boolean {
  return begin >= start && end <= highWatermark && end - begin <= LONGEST_READ;
}
