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
  /** For each block: how many offsets, how many records, and their hash. Flat, to save memory. */
  readonly #numbers: number[] = [];

  constructor(begin: number) {
    this.begin = begin;
    this.end = begin;
  }

  get parts(): Part[] {
    const numbers = this.#numbers;
    const parts: Part[] = [];
    for (let at = 0; at < numbers.length; at += 3) {
      parts.push([numbers[at]!, numbers[at + 1]!, numbers[at + 2]!]);
    }
    return parts;
  }

  /**
   * Extends the run to `end` with the batch's records. Offsets at which the batch has no record,
   * such as transaction markers and compacted records, add nothing to the count or the summary.
   */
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

  /** Appends a run that begins where this run ends. */
  append(next: Run): void {
    const numbers = next.#numbers;
    for (let at = 0; at < numbers.length; at += 3) {
      this.#push(numbers[at]!, numbers[at + 1]!, numbers[at + 2]!);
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
    const numbers = this.#numbers;
    this.end += size;
    while (numbers.at(-3) === size && this.end % (2 * size) === 0) {
      summary = addSummaries(summary, numbers.pop()!);
      count += numbers.pop()!;
      size += numbers.pop()!;
    }
    numbers.push(size, count, summary);
  }
}

/**
 * The offset at which to end a hashed range that has reached `from`: the first multiple of `grid`
 * after the next record, or `end` if that is lower. So a gap of a billion compacted offsets makes
 * only one range.
 */
export function nextCut(from: number, end: number, grid: number, batch?: HashedBatch): number {
  const index = batch?.countBelow(from) ?? 0;
  const next = batch && index < batch.count ? batch.offsetAt(index) : end - 1;
  return Math.min(end, next - (next % grid) + grid);
}
