/** What the ledger needs read from the log before it can go on. */
import { candidatesFor } from './candidates.ts';
import { contentsOf } from './content.ts';
import { passedBy } from './judge-advance.ts';
import { knownRecordIn } from './judge.ts';
import type { Now } from './order.ts';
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
    const hold = partition.holds.find(({ id }) => id === advance.hold);
    if (isRead || !hold) return [];
    const { begin, end } = passedBy(partition, group, advance);
    const untraced = partition.streams.filter(({ owners, stray }) => stray && owners.length === 0);
    return subtract(
      between(begin, end),
      union([...candidatesFor(partition, hold, advance).streams, ...untraced]),
    );
  });
}

function hashQuestions(partition: Partition): Question[] {
  const { produced, duplicates, start, highWatermark } = partition;
  const isReadable = ({ begin, end }: Range): boolean =>
    begin >= start && end <= highWatermark && end - begin <= LONGEST_READ;

  const bundles = [...produced, ...duplicates]
    .filter((it) => it.waited && isReadable(it))
    .map((it) => [it]);
  for (const content of contentsOf(partition)) {
    // The end of a growing stream is compared once its next report is in.
    const patience = 'state' in content && content.state === 'fetching' ? 2 : 1;
    const waiting = content.unchecked.filter(
      (it) => (it.waited ?? 0) >= patience && isReadable(it),
    );
    for (const block of waiting) {
      // It is read together with the acknowledged blocks that it touches.
      const touched = [
        ...overlapping(produced, block),
        ...duplicates.filter((it) => overlapping([it], block)[0]),
      ];
      if (touched.some(({ begin, end }) => end - begin > LONGEST_READ)) continue;
      bundles.push([block, ...touched.filter(isReadable)]);
    }
  }

  const batches: Block[][] = [];
  for (const bundle of bundles.sort((a, b) => a[0]!.begin - b[0]!.begin)) {
    const batch = batches.at(-1);
    const isNear = batch && bundle[0]!.begin - batch[0]!.begin < OFFSETS_PER_QUESTION;
    if (isNear && batch.length < BLOCKS_PER_QUESTION) batch.push(...bundle);
    else batches.push(bundle);
  }
  return batches.flatMap((batch) => {
    const cuts = [...new Set(batch.flatMap(({ begin, end }) => [begin, end]))].sort(
      (a, b) => a - b,
    );
    return union(batch).map(({ begin, end }): Question => {
      return { kind: 'hash', cuts: cuts.filter((cut) => begin <= cut && cut <= end) };
    });
  });
}
