import { nextCut, Run } from './run.ts';
import type { Fact } from './schema.ts';
import type { HashedBatch } from './summary.ts';

type Interval = Fact<'interval'>;

/** Who saw the records, and on which partition. Only ranges with equal sources are joined. */
export type IntervalSource = Pick<
  Interval,
  'tier' | 'topic' | 'partition' | 'client' | 'group' | 'conditional'
>;

export interface RecordedRange {
  begin: number;
  end: number;
  /** The hashed records. Left out if the offsets hold no record. */
  batch?: HashedBatch;
  skippedFrom?: number;
}

export interface RecorderOptions {
  now?: () => number;
  /** The most intervals to keep in memory. Once there are this many, new ones are dropped. */
  capacity?: number;
}

interface OpenRun {
  source: IntervalSource;
  run: Run;
  time: number;
  skippedFrom: number | undefined;
}

/** Gathers the intervals that an application reports, in bounded memory. */
export class Recorder {
  readonly #now: () => number;
  readonly #capacity: number;
  readonly #runs = new Map<string, OpenRun>();
  #closed: Interval[] = [];

  constructor({ now = Date.now, capacity = 100_000 }: RecorderOptions = {}) {
    this.#now = now;
    this.#capacity = capacity;
  }

  /**
   * Adds a range to the interval that is open for the source. A gap before the range, or a multiple
   * of `grid` within it, closes that interval and opens another.
   */
  cover(source: IntervalSource, range: RecordedRange, grid: number): void {
    const { begin, end, batch } = range;
    const key = JSON.stringify(source);
    let open = this.#runs.get(key);
    if (open && open.run.end !== begin) {
      this.#close(key, open);
      open = undefined;
    }
    for (let at = begin; at < end;) {
      if (!open) {
        if (this.#closed.length + this.#runs.size >= this.#capacity) return;
        const skippedFrom = at === begin ? range.skippedFrom : undefined;
        open = { source, run: new Run(at), time: this.#now(), skippedFrom };
        this.#runs.set(key, open);
      }
      at = nextCut(at, end, grid, batch);
      open.run.extend(at, batch);
      if (at % grid !== 0) continue;
      this.#close(key, open);
      open = undefined;
    }
  }

  drain(): { observations: Interval[] } {
    for (const [key, open] of this.#runs) this.#close(key, open);
    const observations = this.#closed;
    this.#closed = [];
    return { observations };
  }

  #close(key: string, { source, run, time, skippedFrom }: OpenRun): void {
    const { parts } = run;
    this.#runs.delete(key);
    this.#closed.push({
      kind: 'interval',
      ...source,
      time,
      offset_begin: run.begin,
      offset_end: run.end,
      ...run.totals(),
      parts: parts.length > 1 ? parts : undefined,
      skipped_from: skippedFrom,
    });
  }
}
