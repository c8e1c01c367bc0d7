import type { Decimal } from 'decimal.js';
import { Monitor, plainRow, type Context, type Row, type Values } from '../monitor.ts';
import { Exact, exactOf, numberOf } from '../numbers.ts';
import type { Mark, WindowSeries, WindowsState } from '../state.ts';
import { HOUR, SECOND, WEEK } from '../time.ts';
import type { Arrival } from '../timeline.ts';
import type { PastWindow } from '../view.ts';
import { Calendar } from './calendar.ts';
import { bandOf, describeWindow, WHY_WAITING, type WindowSettings } from './describe.ts';
import { History } from './history.ts';
import { judge, type Judgement } from './judge.ts';
import { addToPast, emptyPast, mayLackRecords, provesShift } from './past.ts';
import { WindowOffsets } from './window-offsets.ts';

const CHARTED = 168;
/** A series has this many open windows while the reader keeps up, and pays for any more. */
const USUALLY_OPEN = 2;
const OPEN_BYTES = 400;
/**
 * A closed window is one number, or two for a sum. It also pays for the room in its list, for its
 * part of the two stored states, and for the old copies of both that wait for the garbage collector.
 */
const COUNT_WINDOW_BYTES = 32;
const SUM_WINDOW_BYTES = 80;
/** A time that is off by less than this, or than a twentieth of a window, is good enough. */
const TOLERATED_MS = 5 * SECOND;
const NEGLIGIBLE = 1 / 20;

interface Open {
  count: number;
  total: Decimal;
  squares: number;
}

interface Live extends Omit<WindowSeries, 'open'> {
  readonly open: Map<number, Open>;
}

/** Each charted window needs the two weeks before it, and summer time may add an hour. */
function windowsKept({ change, windowMs }: WindowSettings): number {
  return CHARTED + (change === undefined ? 0 : Math.ceil((2 * WEEK + HOUR) / windowMs));
}

/** Runs `volume` and `sum`. A volume is the sum in which every record is worth 1. */
export class Windows extends Monitor<Live> {
  readonly #settings: WindowSettings;
  readonly #calendar: Calendar;
  readonly #kept: number;
  /** Of each series' last closed window. */
  readonly #judgements = new WeakMap<Live, Judgement>();
  readonly #offsets: WindowOffsets;
  readonly #toleratedMs: number;
  #next: number;
  #anyNamed: boolean;

  constructor(context: Context, settings: WindowSettings, saved?: WindowsState) {
    const kept = windowsKept(settings);
    super(context, 2048 + kept * (settings.field ? SUM_WINDOW_BYTES : COUNT_WINDOW_BYTES));
    this.#settings = settings;
    this.#calendar = new Calendar(settings.windowMs, settings.zone);
    this.#kept = kept;
    this.#toleratedMs = Math.max(TOLERATED_MS, settings.windowMs * NEGLIGIBLE);
    this.#anyNamed = saved?.anyNamed ?? false;
    this.#next = saved?.next ?? this.#indexOf(context.since);
    this.#offsets = new WindowOffsets(saved?.offsets);
    for (const each of saved?.series ?? []) this.#restore(each);
  }

  add(at: Arrival, owner: string, [text]: Values, named: boolean): void {
    const { field, windowMs } = this.#settings;
    const value = field ? numberOf(text) : 1;
    const index = this.#indexOf(at.time);
    // A monitor that was added while the reader was behind gets records from before its start.
    if (value === undefined || index < this.#next) return;
    const series = this.#seriesFor(owner, named, index);
    if (!series) return;
    // Partitions are not read in step, so a later record may have come first.
    series.born = Math.min(series.born, index);
    series.firstRecord = Math.min(series.firstRecord ?? index, index);

    const tolerated = this.#toleratedMs;
    const timeUnknown =
      Math.abs(at.timestamp - at.time) > tolerated &&
      at.latest - at.earliest > tolerated &&
      this.#indexOf(at.earliest) !== this.#indexOf(at.latest - 1);
    if (at.past) {
      series.past ??= emptyPast(at);
      addToPast(series.past, timeUnknown ? undefined : at.time, windowMs);
      if (timeUnknown) return;
    } else if (series.past && provesShift(series.past, at, tolerated)) {
      series.firstRecord = this.#indexOf(series.past.end);
    }
    if (timeUnknown) {
      series.strays ??= { count: 0, span: [at.earliest, at.latest] };
      const { span } = series.strays;
      series.strays.count++;
      series.strays.span = [Math.min(span[0], at.earliest), Math.max(span[1], at.latest)];
      return;
    }
    const open = series.open.get(index) ?? this.#open(series, index);
    if (!open) return;
    open.count++;
    // An older window is never the last to close, so its offsets are never shown.
    if (index >= this.#indexOf(at.latest) - 1) this.#offsets.add(index, at);
    if (!field) return;
    open.total = open.total.plus(exactOf(text!, value));
    open.squares += value * value;
  }

  advance(mark: Mark): void {
    const current = this.#indexOf(mark.time);
    // A topic is judged even if no record ever comes, from its next whole window on.
    if (!this.context.perOwner && !this.series.has(null)) this.#begin(null, current);
    if (current <= this.#next) return;
    this.#offsets.dropBefore(current - 1);

    const first = Math.max(this.#next, current - this.#kept);
    const outages = this.#touchedByOutage();
    for (const series of this.series.values()) {
      if (first > this.#next) this.#startOver(series, first);
      for (let index = Math.max(first, series.born); index < current; index++) {
        this.#closeWindow(series, index, outages(index));
        // Of a long past, most windows are only history. Judging them all would take minutes.
        if (index >= current - CHARTED) this.#noteJudgement(series, index);
      }
      this.#trim(series, current);
    }
    this.#next = current;
  }

  override forget(owner: string): void {
    const series = this.series.get(owner);
    if (series) this.#startOver(series, Infinity);
    super.forget(owner);
  }

  override close(): void {
    for (const series of this.series.values()) this.#startOver(series, Infinity);
    super.close();
  }

  save(): WindowsState {
    const series = [...this.series.values()].map(({ open, ...rest }) => ({
      ...rest,
      open: [...open].map(([index, each]) => ({ ...each, index, total: each.total.toString() })),
    }));
    const offsets = this.#offsets.save();
    return { kind: 'windows', anyNamed: this.#anyNamed, next: this.#next, offsets, series };
  }

  protected describe(series: Live, windows: number): Row {
    const { droppedIn } = series;
    const judgement = this.#judgements.get(series);
    const chart = this.#chart(series, Math.min(windows, CHARTED));
    if (droppedIn !== null && droppedIn >= this.#next - 1) {
      const summary = "The monitors' memory did not hold every window while the reader caught up.";
      return { ...plainRow(series, 'over budget', summary), windows: chart };
    }
    if (this.#isUnexpected(series) && this.#settings.max === undefined) {
      const summary = 'These records name no owner, so no amount of them is expected.';
      return { ...plainRow(series, 'ok', summary), windows: chart };
    }
    if (!judgement || judgement.state === 'unjudged') {
      const summary = WHY_WAITING[judgement?.why ?? 'none'];
      return { ...plainRow(series, 'waiting', summary), windows: chart };
    }
    const hasRecords = judgement.state === 'failing' && series.exact !== '0';
    return {
      ...plainRow(series, judgement.state, ''),
      ...describeWindow(judgement, series.exact, this.#settings),
      offsets: hasRecords ? this.#offsets.of(this.#next - 1) : [],
      windows: chart,
    };
  }

  #indexOf(time: number): number {
    return Math.floor(time / this.#settings.windowMs);
  }

  /** Whether the series has only records that name no owner, among others that do. */
  #isUnexpected({ owner, named }: Live): boolean {
    return owner !== null && this.#anyNamed && !named;
  }

  #boundsOf(series: Live): WindowSettings {
    if (!this.#isUnexpected(series)) return this.#settings;
    return { ...this.#settings, min: undefined, change: undefined };
  }

  #seriesFor(owner: string, named: boolean, index: number): Live | undefined {
    const key = this.keyOf(owner);
    const known = this.series.get(key);
    // Others' mistakes are no history for a default owner that now begins to send.
    if (named && known && this.#isUnexpected(known)) this.forget(owner);
    const series = this.series.get(key) ?? this.#begin(key, index);
    this.#anyNamed ||= named;
    if (series && named) series.named = true;
    return series;
  }

  #begin(owner: string | null, born: number): Live | undefined {
    const since = Math.max(this.context.since, born * this.#settings.windowMs);
    const history = { totals: [], norms: [], exact: '0', failed: [] };
    const doubts = { strays: null, droppedIn: null, past: null };
    return this.admit({
      owner,
      since,
      named: false,
      born,
      firstRecord: null,
      ...history,
      ...doubts,
      open: new Map(),
    });
  }

  #restore(saved: WindowSeries): void {
    const series = this.admit({ ...saved, open: new Map() });
    if (!series) return;
    for (const { index, count, total, squares } of saved.open) {
      const open = this.#open(series, index);
      if (open) Object.assign(open, { count, total: new Exact(total), squares });
    }
    // The bounds may have changed since the state was saved.
    if (series.totals.length > 0) this.#judgeLast(series, this.#next - 1);
    this.#trim(series, this.#next);
  }

  #open(series: Live, index: number): Open | undefined {
    if (series.open.size >= USUALLY_OPEN && !this.context.budget.take(OPEN_BYTES)) {
      series.droppedIn = Math.max(series.droppedIn ?? index, index);
      return undefined;
    }
    const open = { count: 0, total: new Exact(0), squares: 0 };
    series.open.set(index, open);
    return open;
  }

  #takeOpen(series: Live, index: number): Open | undefined {
    const open = series.open.get(index);
    if (open && series.open.size > USUALLY_OPEN) this.context.budget.release(OPEN_BYTES);
    series.open.delete(index);
    return open;
  }

  /** Drops all that a series has from before a window. */
  #startOver(series: Live, first: number): void {
    series.totals = [];
    series.norms = [];
    for (const index of series.open.keys()) if (index < first) this.#takeOpen(series, index);
  }

  /** Producers send what they held back once an outage is over, so some time after it counts too. */
  #touchedByOutage(): (index: number) => boolean {
    const { windowMs } = this.#settings;
    const touched = this.context.timeline.outages.affecting(windowMs).map(([from, to]) => {
      const caughtUp = to + Math.min(to - from, windowMs);
      return { first: this.#indexOf(from), last: this.#indexOf(caughtUp - 1) };
    });
    return (index) => touched.some(({ first, last }) => index >= first && index <= last);
  }

  #closeWindow(series: Live, index: number, inOutage: boolean): void {
    const { field, windowMs } = this.#settings;
    const { count = 0, total = 0, squares = 0 } = this.#takeOpen(series, index) ?? {};
    const start = index * windowMs;
    const { strays, droppedIn, past } = series;
    const mayHoldStrays = strays && strays.span[0] < start + windowMs && strays.span[1] > start;
    const partial =
      inOutage ||
      start < this.context.since ||
      (droppedIn !== null && index <= droppedIn) ||
      (past && mayLackRecords(past, start, this.#toleratedMs)) ||
      (mayHoldStrays && strays.count > count * NEGLIGIBLE);
    series.exact = field ? new Exact(total).toFixed() : String(count);
    series.totals.push(partial ? NaN : Number(series.exact));
    if (field) series.norms.push(Number(Math.sqrt(squares).toPrecision(3)));
  }

  #noteJudgement(series: Live, index: number): void {
    const before = this.#judgements.get(series)?.state ?? 'unjudged';
    const { state } = this.#judgeLast(series, index);
    if (state !== before) series.since = (index + 1) * this.#settings.windowMs;
    if (state === 'failing') series.failed.push(index);
  }

  #judgeLast(series: Live, index: number): Judgement {
    const history = new History(series, index + 1);
    const judgement = judge(history, index, this.#boundsOf(series), this.#calendar, series.exact);
    this.#judgements.set(series, judgement);
    return judgement;
  }

  #trim(series: Live, next: number): void {
    const { min = 0, max = 0, windowMs } = this.#boundsOf(series);
    const surplus = Math.max(0, series.totals.length - this.#kept);
    series.totals.splice(0, surplus);
    series.norms.splice(0, surplus);
    series.failed = series.failed.filter((index) => index >= next - this.#kept);
    if (series.strays && series.strays.span[1] <= next * windowMs) series.strays = null;
    if (series.past && this.#indexOf(series.past.end) < next - 1) series.past = null;
    // An owner whose silence breaks no bound is forgotten when nothing else is left of it.
    const idle = surplus > 0 && series.open.size === 0 && series.totals.every((total) => !total);
    if (idle && min <= 0 && max >= 0 && series.owner !== null) this.forget(series.owner);
  }

  #chart(series: Live, most: number): PastWindow[] {
    const { windowMs } = this.#settings;
    const history = new History(series, this.#next);
    const chart: PastWindow[] = [];
    for (let index = Math.max(history.oldest, this.#next - most); index < this.#next; index++) {
      const exact = index === this.#next - 1 ? series.exact : undefined;
      const judgement = judge(history, index, this.#boundsOf(series), this.#calendar, exact);
      const start = index * windowMs;
      const point = { start, end: start + windowMs, value: history.total(index) ?? null };
      chart.push({ ...point, ...bandOf(judgement, this.#settings), state: judgement.state });
    }
    return chart;
  }
}
