import { IncidentMonitor } from '../incidents.ts';
import { plainRow, type Context, type Row, type Values } from '../monitor.ts';
import { numberOf } from '../numbers.ts';
import { chartOf, peakAt, PEAKS_BYTES } from '../peaks.ts';
import type { Incident, Mark, OutlierSeries, OutlierState } from '../state.ts';
import { DAY, HOUR } from '../time.ts';
import type { Arrival } from '../timeline.ts';
import { countText, numberText } from '../words.ts';
import { addToSketch, countIn, largestAfter, MOST_BUCKETS } from './sketch.ts';

/** Today and the seven days before it. */
const DAYS_KEPT = 8;
const LEAST_HISTORY = 50;
/** The usual high value is the largest after this share of the values, or at least after one. */
const TOP_SHARE = 0.001;
/** Outliers that come on this many days of a week are part of the usual. */
const DAYS_TO_BE_USUAL = 3;
const SERIES_BYTES = 1024 + PEAKS_BYTES + DAYS_KEPT * 2 * MOST_BUCKETS * 24;

export interface OutlierSettings {
  readonly field: string;
  readonly factor: number;
}

interface Baseline {
  readonly count: number;
  /** Undefined while there are too few values. */
  readonly usual: number | undefined;
  /** How many more values may come before it is worked out again. */
  goodFor: number;
}

function baselineOf({ days }: OutlierSeries): Baseline {
  const sketches = days.map(({ usual }) => usual);
  const outliers = days.map((day) => day.outliers).filter((sketch) => sketch.counts.length > 0);
  if (outliers.length >= DAYS_TO_BE_USUAL) sketches.push(...outliers);
  const count = countIn(sketches);
  if (count < LEAST_HISTORY) return { count, usual: undefined, goodFor: 1 };
  const usual = largestAfter(sketches, Math.ceil(count * TOP_SHARE));
  return { count, usual, goodFor: Math.ceil(count / 100) };
}

function dayIn({ days }: OutlierSeries, day: number): OutlierSeries['days'][number] {
  const known = days.findLast((each) => each.day === day);
  if (known) return known;
  const fresh = { day, usual: { buckets: [], counts: [] }, outliers: { buckets: [], counts: [] } };
  days.push(fresh);
  days.sort((a, b) => a.day - b.day);
  if (days.length > DAYS_KEPT) days.shift();
  return fresh;
}

/** Fails on a value whose magnitude is far above the usual high value of its series. */
export class Outlier extends IncidentMonitor<OutlierSeries> {
  readonly #settings: OutlierSettings;
  #baselines = new WeakMap<OutlierSeries, Baseline>();

  constructor(context: Context, settings: OutlierSettings, saved?: OutlierState) {
    super(context, SERIES_BYTES, saved);
    this.#settings = settings;
  }

  add(at: Arrival, owner: string, [text]: Values): void {
    const magnitude = Math.abs(numberOf(text) ?? 0);
    // Many costs are zero. They would make every other cost an outlier.
    if (magnitude === 0) return;
    const key = this.keyOf(owner);
    const series =
      this.series.get(key) ?? this.admit({ owner: key, since: at.time, days: [], peaks: [] });
    if (!series) return;

    const usual = this.#usualFor(series, magnitude);
    const limit = usual === undefined ? null : usual * this.#settings.factor;
    const isOutlier = limit !== null && magnitude > limit;
    const day = dayIn(series, Math.floor(at.time / DAY));
    addToSketch(isOutlier ? day.outliers : day.usual, magnitude);
    if (usual === undefined && baselineOf(series).usual !== undefined) series.since = at.time;
    const peak = peakAt(series.peaks, at.time, HOUR);
    if (magnitude > peak[1]) peak.splice(1, 2, magnitude, limit);

    const oldNews = at.past && at.latest - at.time > this.context.holdMs;
    if (isOutlier && !oldNews) this.#report(at, owner, magnitude, usual!);
  }

  override advance(mark: Mark, previous: Mark = mark): void {
    super.advance(mark);
    const today = Math.floor(mark.time / DAY);
    if (today === Math.floor(previous.time / DAY)) return;
    this.#baselines = new WeakMap();
    for (const series of this.series.values()) {
      series.days = series.days.filter(({ day }) => day > today - DAYS_KEPT);
      if (series.days.length === 0 && series.owner !== null) this.forget(series.owner);
    }
  }

  save(): OutlierState {
    const incidents = [...this.incidents.values()];
    return { kind: 'outlier', series: [...this.series.values()], incidents };
  }

  protected describe(series: OutlierSeries, windows: number): Row {
    const { count, usual } = this.#baselines.get(series) ?? baselineOf(series);
    const chart = chartOf(series.peaks, HOUR, windows);
    if (usual === undefined) {
      const summary = `Has seen ${count} of the ${LEAST_HISTORY} values other than zero that it needs.`;
      return { ...plainRow(series, 'waiting', summary), windows: chart };
    }
    const [, largest] = series.peaks.at(-1)!;
    return {
      ...plainRow(series, 'ok', `${this.#expectation()}, and saw none beyond that.`),
      expected: this.#expected(usual),
      seen: { value: largest, text: `at most ${numberText(largest)} in the last hour with values` },
      windows: chart,
    };
  }

  protected describeIncident({
    count,
    worst,
  }: Incident): Pick<Row, 'summary' | 'expected' | 'seen'> {
    const { magnitude, usual } = worst!;
    // Two digits say how wrong the value is, and not what it is.
    const times = numberText(Number((magnitude / usual).toPrecision(2)));
    return {
      summary: `${this.#expectation()}, and saw ${countText(count, 'value')} of up to ${times} times.`,
      expected: this.#expected(usual),
      seen: { value: magnitude, text: `a magnitude of ${numberText(magnitude)}` },
    };
  }

  #expectation(): string {
    const { field, factor } = this.#settings;
    return `Expected ${field} to be at most ${factor} times its usual high value`;
  }

  #expected(usual: number): Row['expected'] {
    const max = usual * this.#settings.factor;
    return { min: null, max, text: `a magnitude of at most ${numberText(max)}` };
  }

  /** The baseline is kept for a while, but no value is called an outlier by a stale one. */
  #usualFor(series: OutlierSeries, magnitude: number): number | undefined {
    const kept = this.#baselines.get(series);
    const passes = kept?.usual !== undefined && magnitude <= kept.usual * this.#settings.factor;
    if (passes && --kept.goodFor > 0) return kept.usual;
    const baseline = baselineOf(series);
    if (baseline.usual !== undefined) this.#baselines.set(series, baseline);
    return baseline.usual;
  }

  #report(at: Arrival, owner: string, magnitude: number, usual: number): void {
    const range = { partition: at.partition, begin: at.offset, end: at.offset + 1 };
    const incident = this.raise(owner, at.time, 1, [range]);
    const { worst } = incident;
    if (!worst || magnitude / usual > worst.magnitude / worst.usual)
      incident.worst = { magnitude, usual };
  }
}
