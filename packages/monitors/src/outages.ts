import type { Span } from './state.ts';
import { MINUTE } from './time.ts';

const MOST_KEPT = 256;
/** Kafka's producers retry for this long by default (`delivery.timeout.ms`). */
const RETRIED_MS = 2 * MINUTE;
const NEGLIGIBLE_SHARE = 0.02;

/** The spans in which producers may have been unable to write. */
export class Outages {
  #spans: Span[];

  constructor(spans: readonly Span[]) {
    this.#spans = [...spans];
  }

  add(from: number, to: number): void {
    const merged: Span[] = [];
    const all: Span[] = [...this.#spans, [from, to]];
    for (const [begin, end] of all.sort((a, b) => a[0] - b[0])) {
      const last = merged.at(-1);
      if (last && begin <= last[1]) last[1] = Math.max(last[1], end);
      else merged.push([begin, end]);
    }
    this.#spans = merged.slice(-MOST_KEPT);
  }

  /** The outages, oldest first, that are long enough to matter to a period of this length. */
  affecting(periodMs: number): Span[] {
    const shortest = Math.min(RETRIED_MS, periodMs * NEGLIGIBLE_SHARE);
    return this.#spans.filter(([from, to]) => to - from >= shortest);
  }

  save(): Span[] {
    return [...this.#spans];
  }
}
