import type { RecordValues } from '../api.ts';
import { IncidentMonitor } from '../incidents.ts';
import { plainRow, type Context, type Row, type Values } from '../monitor.ts';
import { chartOf, peakAt, PEAKS_BYTES } from '../peaks.ts';
import type { Incident, Mark, Place, Suspect, UniqueSeries, UniqueState } from '../state.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { spanAround, type Arrival } from '../timeline.ts';
import { countText, spanText } from '../words.ts';
import { KeyTable, SHARDS } from './key-table.ts';
import { Suspects } from './suspects.ts';

const CHECKPOINTS_IN_A_WINDOW = 32;
const SERIES_BYTES = 512 + PEAKS_BYTES;

export interface UniqueSettings {
  readonly fields: readonly string[];
  /** For each field, whether a record without it still has a key. */
  readonly optional: readonly boolean[];
  readonly windowMs: number;
}

const placeOf = ({ partition, offset }: Place): Place => ({ partition, offset });

/** Fails when a key comes twice. The duplicate belongs to the owner of the later record. */
export class Unique extends IncidentMonitor<UniqueSeries> {
  readonly #settings: UniqueSettings;
  readonly #table: KeyTable;
  readonly #suspects: Suspects;
  readonly #checkpoints: Mark[];
  /** The offsets of the restored state, until the table has been filled up to them. */
  #refillTo: readonly number[] | undefined;
  readonly #comparedTo: number[];
  #expiredAt = 0;
  /** When keys were first and last dropped for want of memory. */
  #dropped: { since: number; last: number } | undefined;
  #lastUnreadable = -Infinity;

  constructor(context: Context, settings: UniqueSettings, saved?: UniqueState) {
    super(context, SERIES_BYTES, saved);
    const { timeline, budget, secret } = context;
    this.#settings = settings;
    this.#table = new KeyTable(budget, secret);
    this.#suspects = new Suspects(saved?.suspects);
    const start = { time: timeline.readUpTo, offsets: [...timeline.positions] };
    this.#checkpoints = saved?.checkpoints ?? [start];
    this.#refillTo = saved?.comparedTo;
    this.#comparedTo = [...(saved?.comparedTo ?? start.offsets)];
    if (saved) timeline.rewind(this.#checkpoints[0]!.offsets);
  }

  /** Unlike other monitors, this one also gets the records that are read again after a restart. */
  add(at: Arrival, owner: string, values: Values): void {
    const { partition, offset } = at;
    const { windowMs } = this.#settings;
    const key = this.#keyText(owner, values);
    const time = this.#timeOf(at);
    if (key === undefined || time === undefined) return;
    while (this.#comparedTo.length <= partition) this.#comparedTo.push(0);
    this.#comparedTo[partition] = Math.max(this.#comparedTo[partition]!, offset + 1);
    const series = this.#seriesFor(owner, time);
    if (series) peakAt(series.peaks, time, HOUR)[2] = 0;

    const second = Math.floor(time / SECOND);
    const known = this.#table.put(key, { partition, offset, second });
    if (known === 'new') return;
    if (known === 'no room') return this.#drop(at.latest);
    if (Math.abs(second - known.second) * SECOND >= windowMs) return;
    // A truncated log hands out an offset twice.
    if (known.partition === partition && known.offset === offset) return;
    if (this.#wasCompared(known) && this.#wasCompared(at)) return;
    // Partitions are not read in step, so the record in the table may be the later one.
    const knownIsLater = known.partition !== partition && known.second > second;
    const [earlier, later] = knownIsLater ? [at, known] : [known, at];
    if (!this.#suspects.add(owner, placeOf(earlier), placeOf(later))) this.#drop(at.latest);
  }

  suspects(): Suspect[] {
    return this.#suspects.all();
  }

  /** Only two records that were read and have the same key make a failure. */
  resolve(suspect: Suspect, first?: RecordValues, second?: RecordValues): void {
    if (!this.#suspects.take(suspect)) return;
    const now = this.context.timeline.readUpTo;
    if (!first || !second) {
      this.#lastUnreadable = now;
      return;
    }
    const key = this.#keyText(first.owner, first.values);
    if (key === undefined || key !== this.#keyText(second.owner, second.values)) return;
    this.raise(second.owner, now, suspect.count, suspect.offsets);
    const series = this.#seriesFor(second.owner, now);
    if (!series) return;
    const peak = peakAt(series.peaks, now, HOUR);
    peak.splice(1, 2, peak[1] + suspect.count, 0);
  }

  override advance(mark: Mark): void {
    super.advance(mark);
    const { timeline } = this.context;
    const { windowMs } = this.#settings;
    if (this.#refillTo?.every((end, at) => timeline.nextOffset(at) >= end))
      this.#refillTo = undefined;

    const checkpoints = this.#checkpoints;
    const stepMs = windowMs / CHECKPOINTS_IN_A_WINDOW;
    if (mark.time - checkpoints.at(-1)!.time >= stepMs) checkpoints.push(mark);
    while (checkpoints[1] && checkpoints[1].time <= mark.time - windowMs) checkpoints.shift();

    const elapsed = mark.time - this.#expiredAt;
    if (elapsed < Math.min(stepMs, MINUTE)) return;
    this.#expiredAt = mark.time;
    const shards = Math.ceil(SHARDS * Math.min(1, elapsed / windowMs));
    this.#table.expire(Math.floor((mark.time - windowMs) / SECOND), shards);
    this.#forgetIdleOwners(mark.time - Math.max(windowMs, 2 * DAY));
  }

  save(): UniqueState {
    return {
      kind: 'unique',
      checkpoints: this.#checkpoints,
      comparedTo: this.#refillTo ?? this.#comparedTo,
      suspects: this.#suspects.all(),
      series: [...this.series.values()],
      incidents: [...this.incidents.values()],
    };
  }

  override close(): void {
    this.#table.close();
    this.#suspects.clear();
    super.close();
  }

  protected describe(series: UniqueSeries, windows: number): Row {
    const chart = chartOf(series.peaks, HOUR, windows);
    const since = this.#droppingSince();
    if (since !== undefined) {
      const summary = "The monitors' memory does not hold every key, so duplicates may be missed.";
      return { ...plainRow({ ...series, since }, 'over budget', summary), windows: chart };
    }
    const row = { ...plainRow(series, 'ok', ''), ...this.#figures(0), windows: chart };
    if (this.context.timeline.readUpTo - this.#lastUnreadable < this.#settings.windowMs)
      row.summary += ' Some keys seemed to repeat, but Kafka no longer had the records to compare.';
    return row;
  }

  protected describeIncident({ count }: Incident): Pick<Row, 'summary' | 'expected' | 'seen'> {
    return this.#figures(count);
  }

  #figures(count: number): Pick<Row, 'summary' | 'expected' | 'seen'> {
    const { fields, windowMs } = this.#settings;
    const expected = `each ${fields.join(' and ')} once in ${spanText(windowMs)}`;
    const seen = countText(count, 'repeat');
    return {
      summary: `Expected ${expected}, and saw ${seen}.`,
      expected: { min: null, max: 0, text: expected },
      seen: { value: count, text: seen },
    };
  }

  /** Undefined for a record that has no key. Two of those are not the same record. */
  #keyText(owner: string, values: Values): string | undefined {
    const { optional } = this.#settings;
    if (values.every((value) => value === undefined)) return undefined;
    if (values.some((value, at) => value === undefined && !optional[at])) return undefined;
    return JSON.stringify([this.keyOf(owner), values]);
  }

  /** Undefined for a record that is too old to be compared. */
  #timeOf(at: Arrival): number | undefined {
    const { timeline } = this.context;
    const { windowMs } = this.#settings;
    const [read] = timeline.marks;
    if (at.offset >= (read!.offsets[at.partition] ?? 0)) {
      // A long absence would fill the table with more than it ever holds otherwise.
      const reach = at.past ? windowMs : windowMs + DAY;
      return at.latest - at.time > reach ? undefined : at.time;
    }
    if (at.offset < (this.#checkpoints[0]!.offsets[at.partition] ?? 0)) return undefined;
    const [earliest, next] = spanAround(this.#checkpoints, at.partition, at.offset);
    const latest = next > earliest ? next : read!.time;
    // If in doubt take the earliest time, at which the key expires too soon rather than too late.
    const believed = at.timestamp >= earliest && at.timestamp <= latest;
    const time = believed ? at.timestamp : earliest;
    return believed && read!.time - time > windowMs ? undefined : time;
  }

  #wasCompared({ partition, offset }: Place): boolean {
    return offset < (this.#refillTo?.[partition] ?? 0);
  }

  #seriesFor(owner: string, since: number): UniqueSeries | undefined {
    const key = this.keyOf(owner);
    return this.series.get(key) ?? this.admit({ owner: key, since, peaks: [] });
  }

  #forgetIdleOwners(idleSince: number): void {
    for (const { owner, peaks } of this.series.values()) {
      if (owner !== null && (peaks.at(-1)?.[0] ?? 0) + HOUR < idleSince) this.forget(owner);
    }
  }

  #drop(time: number): void {
    const last = Math.max(time, this.#dropped?.last ?? 0);
    this.#dropped = { since: this.#droppingSince() ?? time, last };
  }

  /** A dropped key could come again unnoticed for a whole window. */
  #droppingSince(): number | undefined {
    const dropped = this.#dropped;
    const { readUpTo } = this.context.timeline;
    return dropped && readUpTo - dropped.last < this.#settings.windowMs ? dropped.since : undefined;
  }
}
