/** Which reporters are heard from, and so up to where silence means that nothing happened. */
import type { Report, ReportOf } from '@kafka-gatekeeper/audit';
import { append, NONE } from './lists.ts';
import type { Stamp } from './order.ts';

/** A proxy that misses this many flushes, for at least this long, is written off. */
const MISSED_FLUSHES = 8;
const LEAST_SILENCE_MS = 20_000;
const REMEMBER_MS = 3_600_000;
const MOST_REPORTERS = 10_000;
const MOST_FLUSHES = 16;
/** No round moves the clock by more, so an auditor's absence does not count as time. */
const LONGEST_ROUND_MS = 10_000;

export interface Reporter {
  /** The position of its first report. */
  readonly id: number;
  sequence: number;
  seen: number;
  /** Only proxies flush, and only live ones hold back the horizon. */
  status: 'other' | 'live' | 'silent' | 'signed-off';
  lostReports: boolean;
  /** Where it was written off, until its reports have caught up with that. */
  silentAt: number | null;
  /** The position of its last mark, flush or round. Its next flush is cut after that. */
  lastAt: number;
  lastTime: number;
  /** For its last flushes: the tick of the cut, and a position that had been written before it. */
  cuts: readonly (readonly [tick: number, after: number])[];
  intervalMs: number;
  topics: readonly string[];
  advertised: string;
}

export interface CoverageState {
  clock: number;
  horizon: number;
  reporters: [incarnation: string, Reporter][];
}

export type Flush = Pick<
  ReportOf<'flush'>,
  'interval_ms' | 'topics' | 'tick' | 'advertised' | 'final'
>;

/** All that the proxy saw before this position is reported. */
export function reportedTo({ cuts }: Reporter): number {
  return cuts.at(-1)?.[1] ?? -1;
}

/** For one report. A request concerns many partitions, which all get the same object. */
export function stampsOf(proxy: Reporter, at: number): (tick: number) => Stamp {
  const known = new Map<number, Stamp>();
  return (tick) => {
    if (!known.has(tick)) {
      const cut = proxy.cuts.findLast(([cutTick]) => cutTick < tick);
      known.set(tick, { proxy: proxy.id, tick, after: cut?.[1] ?? -1, at });
    }
    return known.get(tick)!;
  };
}

export class Coverage {
  clock: number;
  /** As of the last round. */
  horizon: number;
  readonly #reporters: Map<string, Reporter>;

  constructor(state?: CoverageState) {
    this.clock = state?.clock ?? 0;
    this.horizon = state?.horizon ?? -1;
    this.#reporters = new Map(state?.reporters);
  }

  state(): CoverageState {
    return { clock: this.clock, horizon: this.horizon, reporters: [...this.#reporters] };
  }

  proxies(): Reporter[] {
    return [...this.#reporters.values()].filter(({ status }) => status === 'live');
  }

  /** Undefined for a report that has been seen before. */
  admit({ incarnation, sequence }: Report, at: number): Reporter | undefined {
    const reporter = this.find(incarnation, at);
    if (sequence <= reporter.sequence) return undefined;
    if (sequence > reporter.sequence + 1) reporter.lostReports = true;
    reporter.sequence = sequence;
    if (reporter.status === 'other') reporter.seen = this.clock;
    return reporter;
  }

  flush(proxy: Reporter, flush: Flush, at: number): void {
    proxy.cuts = append(proxy.cuts, [flush.tick ?? -1, proxy.lastAt], MOST_FLUSHES);
    proxy.lastAt = at;
    proxy.seen = this.clock;
    proxy.status = flush.final ? 'signed-off' : 'live';
    proxy.lostReports = false;
    proxy.intervalMs = flush.interval_ms;
    proxy.topics = flush.topics;
    proxy.advertised = flush.advertised ?? '';
  }

  /** The log reader has looked at the cluster once more. Returns the proxies that it writes off. */
  round(reader: Reporter, time: number, at: number): Reporter[] {
    const elapsed = reader.lastAt < 0 ? 0 : time - reader.lastTime;
    this.clock += Math.min(Math.max(elapsed, 0), LONGEST_ROUND_MS);
    const lookedAfter = reader.lastAt;
    [reader.lastAt, reader.lastTime, reader.seen] = [at, time, this.clock];

    const silent: Reporter[] = [];
    for (const [incarnation, reporter] of this.#reporters) {
      const silence = this.clock - reporter.seen;
      const patience = Math.max(MISSED_FLUSHES * reporter.intervalMs, LEAST_SILENCE_MS);
      if (reporter.status === 'live' && silence > patience) silent.push(reporter);
      if (reporter.status !== 'live' && silence > REMEMBER_MS) this.#reporters.delete(incarnation);
    }
    for (const proxy of silent) [proxy.status, proxy.silentAt] = ['silent', at];
    const horizon = Math.min(lookedAfter, ...this.proxies().map(reportedTo));
    this.horizon = Math.max(this.horizon, horizon);
    return silent;
  }

  find(incarnation: string, at: number): Reporter {
    const known = this.#reporters.get(incarnation);
    if (known) return known;
    if (this.#reporters.size >= MOST_REPORTERS) {
      const oldest = this.#reporters.entries().find(([, { status }]) => status !== 'live');
      if (oldest) this.#reporters.delete(oldest[0]);
    }
    const reporter: Reporter = {
      id: at,
      sequence: -1,
      seen: this.clock,
      status: 'other',
      lostReports: false,
      silentAt: null,
      lastAt: -1,
      lastTime: 0,
      cuts: NONE,
      intervalMs: 0,
      topics: NONE,
      advertised: '',
    };
    this.#reporters.set(incarnation, reporter);
    return reporter;
  }
}
