import { addSummaries, alignment } from './format.ts';
import type { HashedBatch } from './summary.ts';

export type Part = [offsets: number, count: number, summary: number];

/**
 * Contiguous offsets, kept as aligned blocks whose sizes are powers of two.
 *
 * Each tier cuts its runs when its own timer fires, so their ends rarely agree. But where two runs
 * overlap, the roundest offset in the overlap is a block boundary of both. So the auditor can
 * always compare them up to there, without reading the log, for about 2 log2(n) numbers a run.
 */
export class Run {
  readonly begin: number;
  end: number;
  readonly parts: Part[] = [];

  constructor(begin: number) {
    this.begin = begin;
    this.end = begin;
  }

  /** Offsets at which the batch has no record, such as markers and compacted ones, count zero. */
  extend(end: number, batch?: HashedBatch): void {
    let from = batch?.countBelow(this.end) ?? 0;
    while (this.end < end) {
      let size = alignment(this.end);
      while (this.end + size > end) size /= 2;
      const to = batch?.countBelow(this.end + size) ?? 0;
      this.#push(size, to - from, batch?.summary(from, to) ?? 0);
      from = to;
    }
  }

  totals(): { count: number; summary: number } {
    let [count, summary] = [0, 0];
    for (const part of this.parts) {
      count += part[1];
      summary = addSummaries(summary, part[2]);
    }
    return { count, summary };
  }

  #push(size: number, count: number, summary: number): void {
    this.end += size;
    while (this.parts.at(-1)?.[0] === size && this.end % (2 * size) === 0) {
      const sibling = this.parts.pop()!;
      size *= 2;
      count += sibling[1];
      summary = addSummaries(summary, sibling[2]);
    }
    this.parts.push([size, count, summary]);
  }
}
