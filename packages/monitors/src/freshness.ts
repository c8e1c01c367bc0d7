import { Monitor, type Context, type Row, type Values } from './monitor.ts';
import { chartOf, peakAt, PEAKS_BYTES, PEAKS_KEPT } from './peaks.ts';
import type { FreshnessSeries, FreshnessState, Mark, Peak } from './state.ts';
import { clamp, DAY, HOUR, SECOND } from './time.ts';
import type { Arrival } from './timeline.ts';
import { spanText } from './words.ts';

const SERIES_BYTES = 512 + PEAKS_BYTES;

export interface FreshnessSettings {
  readonly withinMs: number;
  /** The owners that must send. Without a list, each is expected from its first record on. */
  readonly listed?: ReadonlySet<string>;
}

/** Fails when records stop coming. */
export class Freshness extends Monitor<FreshnessSeries> {
  readonly #settings: FreshnessSettings;
  readonly #stepMs: number;
  #anyNamed: boolean;

  constructor(context: Context, settings: FreshnessSettings, saved?: FreshnessState) {
    super(context, SERIES_BYTES);
    this.#settings = settings;
    this.#stepMs = clamp(settings.withinMs, SECOND, HOUR);
    this.#anyNamed = saved?.anyNamed ?? false;
    for (const series of saved?.series ?? []) {
      const onlyListed = !settings.listed && series.owner !== null && !series.heard;
      if (!onlyListed && this.#isExpected(series.owner, series.named)) this.admit(series);
    }
  }

  add(at: Arrival, owner: string, _values: Values, named: boolean): void {
    if (named && !this.#anyNamed) this.#noteFirstName();
    const series = this.series.get(this.keyOf(owner)) ?? this.#meet(at, owner, named);
    if (series && named) series.named = true;
    if (!series || (series.heard && at.latest <= series.last)) return;
    const failed = this.#silence(series.last, at.earliest).failedAt !== undefined;
    if (failed || !series.heard) series.since = at.latest;
    this.#chart(series.peaks, series.last, Math.max(series.last, at.earliest));
    // The timestamp is left out of it, so that a slow clock cannot make its source look silent.
    series.last = Math.max(series.last, at.latest);
    series.heard = true;
  }

  advance({ time }: Mark): void {
    const expected = this.context.perOwner ? (this.#settings.listed ?? []) : [null];
    for (const owner of expected) {
      if (!this.series.has(owner)) this.#expect(owner, time);
    }
  }

  lists(owner: string): boolean {
    return this.#settings.listed?.has(owner) ?? false;
  }

  save(): FreshnessState {
    return { kind: 'freshness', anyNamed: this.#anyNamed, series: [...this.series.values()] };
  }

  protected describe(series: FreshnessSeries, windows: number): Row {
    const { owner, last, heard } = series;
    const { withinMs } = this.#settings;
    const now = Math.max(last, this.context.timeline.readUpTo);
    const { failedAt } = this.#silence(last, now);
    const expected = `a record at least every ${spanText(withinMs)}`;
    const seen = `no record for ${spanText(now - last)}`;
    let summary = `Expected ${expected}, and saw ${seen}.`;
    if (failedAt === undefined && now - last > withinMs)
      summary += ' An outage of Kafka or the gateway restarted the clock.';
    const peaks = windows > 0 ? structuredClone(series.peaks) : [];
    if (windows > 0) this.#chart(peaks, last, now);
    const healthy = heard ? 'ok' : 'waiting';
    return {
      owner,
      state: failedAt === undefined ? healthy : 'failing',
      since: failedAt ?? series.since,
      summary,
      expected: { min: null, max: withinMs, text: expected },
      seen: { value: now - last, text: seen },
      offsets: [],
      windows: chartOf(peaks, this.#stepMs, windows),
    };
  }

  #expect(owner: string | null, time: number): FreshnessSeries | undefined {
    return this.admit({ owner, since: time, last: time, heard: false, named: false, peaks: [] });
  }

  #isExpected(owner: string | null, named: boolean): boolean {
    if (owner === null) return true;
    return this.#settings.listed?.has(owner) ?? (named || !this.#anyNamed);
  }

  /** The records so far have named no owner, and now prove to be the exception. */
  #noteFirstName(): void {
    this.#anyNamed = true;
    for (const { owner, named } of this.series.values()) {
      if (!this.#isExpected(owner, named)) this.forget(owner!);
    }
  }

  #meet(at: Arrival, owner: string, named: boolean): FreshnessSeries | undefined {
    const { withinMs } = this.#settings;
    if (!this.#isExpected(this.keyOf(owner), named)) return undefined;
    // An owner that had left long before the monitor came is not missed.
    if (at.past && at.latest - at.time > Math.max(withinMs, DAY)) return undefined;
    return this.#expect(this.keyOf(owner), at.latest);
  }

  /** The longest stretch that no outage breaks, and when one first grew past `within`. */
  #silence(from: number, to: number): { longest: number; failedAt?: number } {
    const { withinMs } = this.#settings;
    let longest = 0;
    let failedAt: number | undefined;
    let start = from;
    for (const [down, up] of [...this.context.timeline.outages.affecting(withinMs), [to, to]]) {
      const length = Math.min(down!, to) - start;
      if (length > withinMs) failedAt ??= start + withinMs;
      longest = Math.max(longest, length);
      start = Math.max(start, up!);
    }
    return { longest, failedAt };
  }

  /** Enters a silence in each point of the chart that it runs through. */
  #chart(peaks: Peak[], from: number, to: number): void {
    const step = this.#stepMs;
    const oldest = Math.max(from, to - PEAKS_KEPT * step);
    for (let start = oldest - (oldest % step); start <= to; start += step) {
      const peak = peakAt(peaks, start, step);
      peak[1] = Math.max(peak[1], this.#silence(from, Math.min(to, start + step)).longest);
      peak[2] = this.#settings.withinMs;
    }
  }
}
