import type { RecordCount } from '@kafka-gatekeeper/stored';
import { noRecords } from './record-counts.ts';

type Figures = Partial<Omit<RecordCount, 'begin' | 'end'>>;

/** Takes offsets in order, from the first cut to the last, and begins a new count at each cut. */
export class CountSheet {
  readonly counts: RecordCount[] = [];
  readonly end: number;
  position: number;
  readonly #cuts: readonly number[];
  #cutsPassed = 1;
  #open: RecordCount | undefined;

  constructor(cuts: readonly number[]) {
    this.#cuts = cuts;
    this.position = cuts[0]!;
    this.end = cuts.at(-1)!;
  }

  get isFull(): boolean {
    return this.position >= this.end;
  }

  get nextCut(): number {
    return this.#cuts[this.#cutsPassed]!;
  }

  /** Adds the offsets up to `end`, which must not be past the next cut. */
  add(end: number, { records = 0, quarantined = 0, copies = 0, gone = 0 }: Figures): void {
    if (!this.#open) this.counts.push((this.#open = noRecords(this.position, end)));
    this.#open.end = end;
    this.#open.records += records;
    this.#open.quarantined += quarantined;
    this.#open.copies += copies;
    this.#open.gone += gone;
    this.position = end;
    if (end < this.nextCut) return;
    this.#cutsPassed++;
    this.#open = undefined;
  }

  addNonRecords(end: number): void {
    this.#addEmpty(end, false);
  }

  addCompacted(end: number): void {
    this.#addEmpty(end, true);
  }

  /** These get counts of their own, so that they cast no doubt on the records around them. */
  addExpired(end: number): void {
    this.#open = undefined;
    this.#addEmpty(end, true);
    this.#open = undefined;
  }

  #addEmpty(end: number, isGone: boolean): void {
    while (this.position < Math.min(end, this.end)) {
      const to = Math.min(end, this.nextCut);
      this.add(to, { gone: isGone ? to - this.position : 0 });
    }
  }
}
