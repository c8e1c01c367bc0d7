import type { WindowSeries } from '../state.ts';

type Closed = Pick<WindowSeries, 'born' | 'firstRecord' | 'totals' | 'norms' | 'failed'>;

/** Reads the closed windows of a series by their number. */
export class History {
  readonly #series: Closed;
  /** The number of the oldest window that is kept. */
  readonly oldest: number;

  constructor(series: Closed, next: number) {
    this.#series = series;
    this.oldest = next - series.totals.length;
  }

  /** Undefined for a window that was not seen whole, or is no longer kept. */
  total(index: number): number | undefined {
    const total = this.#series.totals[index - this.oldest];
    return Number.isNaN(total) ? undefined : total;
  }

  /** The root of the sum of the squared values: how far chance alone moves the window's total. */
  norm(index: number): number {
    return this.#series.norms[index - this.oldest] ?? Math.sqrt(this.total(index) ?? 0);
  }

  /** Whether records are counted, so that each is worth the same. */
  get isCount(): boolean {
    return this.#series.norms.length === 0;
  }

  /** Whether the window shows the source's usual traffic. The one in which it began does not. */
  isUsable(index: number): boolean {
    return index > (this.#series.firstRecord ?? Infinity) && this.total(index) !== undefined;
  }

  /** Whether the series began somewhere in this window. */
  beganIn(index: number): boolean {
    return index === this.#series.born;
  }

  failed(): ReadonlySet<number> {
    return new Set(this.#series.failed);
  }
}
