/** What the five kinds of monitor have in common. */
import type { MemoryBudget } from './budget.ts';
import type { KindState, Mark, Series } from './state.ts';
import { DAY } from './time.ts';
import type { Arrival, Timeline } from './timeline.ts';
import type { SeriesView } from './view.ts';
import { numberText } from './words.ts';

/** Owners come from records, and each series is also a set of metrics. */
export const MOST_SERIES = 10_000;
/** A refused owner may send seldom, so the refusal is shown for long. */
const REFUSAL_SHOWN_MS = DAY;

export type Values = readonly (string | undefined)[];

export type Row = Pick<
  SeriesView,
  'owner' | 'state' | 'since' | 'summary' | 'expected' | 'seen' | 'offsets' | 'windows'
>;

export interface Context {
  readonly timeline: Timeline;
  readonly budget: MemoryBudget;
  readonly secret: string;
  readonly holdMs: number;
  readonly behindAfterMs: number;
  readonly perOwner: boolean;
  /** The time since which the monitor has seen every record. */
  readonly since: number;
}

/** A row that has no figures, only the reason why. */
export function plainRow({ owner, since }: Series, state: Row['state'], summary: string): Row {
  return { owner, state, since, summary, expected: null, seen: null, offsets: [], windows: [] };
}

/** Keeps a monitor's series within the budget. Each pays at its start for all that it will hold. */
export abstract class Monitor<S extends Series = Series> {
  protected readonly context: Context;
  protected readonly series = new Map<string | null, S>();
  readonly #seriesBytes: number;
  #refused: { since: number; last: number } | undefined;

  constructor(context: Context, seriesBytes: number, saved: Iterable<S> = []) {
    this.context = context;
    this.#seriesBytes = seriesBytes;
    for (const each of saved) this.admit(each);
  }

  /** Takes a record, with the values of the monitor's own fields, and whether it names its owner. */
  abstract add(at: Arrival, owner: string, values: Values, named: boolean): void;

  /** Says that every record from before `mark` has been added. */
  abstract advance(mark: Mark, previous: Mark): void;

  /** The result shares its parts with the monitor. */
  abstract save(): KindState;

  protected abstract describe(series: S, windows: number): Row;

  /** The rows, or only those of one owner, each with at most `windows` points of its chart. */
  rows(windows: number, only?: string | null): Row[] {
    const chosen = only === undefined ? [...this.series.values()] : [this.series.get(only)];
    const rows = chosen.filter((each) => !!each).map((each) => this.describe(each, windows));
    const notice = only ? undefined : this.#notice();
    return notice ? [notice, ...rows] : rows;
  }

  /** Drops an owner's series, until its next record. */
  forget(owner: string): void {
    if (this.series.delete(owner)) this.context.budget.release(this.#seriesBytes);
  }

  close(): void {
    this.context.budget.release(this.series.size * this.#seriesBytes);
    this.series.clear();
  }

  /** The key of the series to which an owner's records belong. */
  protected keyOf(owner: string | null): string | null {
    return this.context.perOwner ? owner : null;
  }

  protected admit(series: S): S | undefined {
    if (this.series.size >= MOST_SERIES || !this.context.budget.take(this.#seriesBytes)) {
      const now = this.context.timeline.newest;
      this.#refused = { since: this.#refusedSince() ?? now, last: now };
      return undefined;
    }
    this.series.set(series.owner, series);
    return series;
  }

  #refusedSince(): number | undefined {
    const refused = this.#refused;
    const recent = refused && this.context.timeline.newest - refused.last < REFUSAL_SHOWN_MS;
    return recent ? refused.since : undefined;
  }

  /** The row for the whole topic that stands in for series which do not exist. */
  #notice(): Row | undefined {
    if (this.series.has(null)) return undefined;
    const since = this.#refusedSince();
    if (since !== undefined) {
      const cause =
        this.series.size >= MOST_SERIES
          ? `A monitor has at most ${numberText(MOST_SERIES)} owners`
          : "The monitors' memory is used up";
      return plainRow({ owner: null, since }, 'over budget', `${cause}, so some are not watched.`);
    }
    if (this.series.size > 0) return undefined;
    return plainRow({ owner: null, since: this.context.since }, 'waiting', 'No record has come.');
  }
}
