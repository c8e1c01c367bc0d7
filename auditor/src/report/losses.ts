/** Keeps the offsets that one group is not known to have got, to match them with acknowledgements. */
import { size, subtract, union, type Range } from '@kafka-gatekeeper/ledger/ranges';
import type { PeriodReport, RecordOutcome } from '@kafka-gatekeeper/ledger/view';
import { identityOf, type PartitionDay } from '@kafka-gatekeeper/stored';

/** The outcomes that a person can acknowledge. */
export const LOSSES: readonly RecordOutcome[] = ['skipped', 'lost', 'corrupt', 'unverifiable'];

export type Acknowledgements = Pick<PeriodReport, 'findings' | 'acknowledgedRanges'>;

interface OfPartition {
  place: Pick<PartitionDay, 'topic' | 'topicId' | 'partition'>;
  missed: Range[];
  doubted: Range[];
}

export class Losses {
  readonly #group: string;
  readonly #partitions = new Map<string, OfPartition>();

  constructor(group: string) {
    this.#group = group;
  }

  /** Ranges must be added in order. */
  add({ topic, topicId, partition }: PartitionDay, range: Range, outcome: RecordOutcome): void {
    const place = { topic, topicId, partition };
    const known = this.#partitions.get(identityOf(place)) ?? { place, missed: [], doubted: [] };
    this.#partitions.set(identityOf(place), known);
    const ranges = outcome === 'unverifiable' ? known.doubted : known.missed;
    const begin = ranges.at(-1)?.end === range.begin ? ranges.pop()!.begin : range.begin;
    ranges.push({ begin, end: range.end });
  }

  /** How many of the offsets nobody has acknowledged. */
  unacknowledged({ findings, acknowledgedRanges }: Acknowledgements): number {
    let offsets = 0;
    for (const { place, missed, doubted } of this.#partitions.values()) {
      const isHere = (it: { topic: string; partition: number; group: string | null }): boolean =>
        it.partition === place.partition &&
        it.topic === place.topic &&
        (it.group ?? this.#group) === this.#group;
      const found = findings.filter((it) => isHere(it) && it.topicId === place.topicId);
      const signed = found.filter((it) => it.acknowledgement && it.verdict !== 'stalled');
      const noted = acknowledgedRanges.filter(isHere).flatMap(({ ranges }) => ranges);
      offsets += size(subtract(missed, union(signed))) + size(subtract(doubted, union(noted)));
    }
    return offsets;
  }
}
