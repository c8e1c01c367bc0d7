import { nextCut, Run } from './run.ts';
import type { Fact } from './schema.ts';
import type { HashedBatch } from './summary.ts';

type Interval = Fact<'interval'>;

/** Whose view of which partition a run is. Runs merge only when all of this is equal. */
export type Stream = Pick<
  Interval,
  'tier' | 'topic' | 'partition' | 'client' | 'group' | 'conditional'
>;

export interface Stretch {
  begin: number;
  end: number;
  /** Left out where the offsets hold no record. */
  batch?: HashedBatch;
  skippedFrom?: number;
}

export interface RecorderOptions {
  now?: () => number;
  /** The most intervals to hold. Beyond it new ones are dropped. */
  capacity?: number;
}

interface OpenRun {
  stream: Stream;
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

  /** Runs end at the multiples of `grid`. */
  cover(stream: Stream, stretch: Stretch, grid: number): void {
    const { begin, end, batch } = stretch;
    const key = JSON.stringify(stream);
    let open = this.#runs.get(key);
    if (open && open.run.end !== begin) {
      this.#close(key, open);
      open = undefined;
    }
    for (let at = begin; at < end;) {
      if (!open) {
        if (this.#closed.length + this.#runs.size >= this.#capacity) return;
        const skippedFrom = at === begin ? stretch.skippedFrom : undefined;
        open = { stream, run: new Run(at), time: this.#now(), skippedFrom };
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

  #close(key: string, { stream, run, time, skippedFrom }: OpenRun): void {
    const { parts } = run;
    this.#runs.delete(key);
    this.#closed.push({
      kind: 'interval',
      ...stream,
      time,
      offset_begin: run.begin,
      offset_end: run.end,
      ...run.totals(),
      parts: parts.length > 1 ? parts : undefined,
      skipped_from: skippedFrom,
    });
  }
}
