/**
 * Tracks everything that writes reports. The lack of a report means that nothing happened only up
 * to the point to which every live proxy has reported.
 */
import type { Report, ReportOf } from '@kafka-gatekeeper/audit';
import { append, NONE } from './lists.ts';
import { AUDIT_START, type Moment } from './order.ts';

/**
 * A proxy is written off, and no longer waited for, once it has missed this many flushes and been
 * silent for `MIN_SILENCE_MS`.
 */
const MAX_MISSED_FLUSHES = 8;
const MIN_SILENCE_MS = 20_000;
const REMEMBER_MS = 3_600_000;
const MAX_REPORTERS = 10_000;
const MAX_FLUSHES = 16;
/** A round moves the ledger's clock by at most this, so the auditor's downtime hardly counts. */
const MAX_ROUND_MS = 10_000;

/** What is known of one proxy, application or log reader, from its start until it stops. */
export interface ReporterState {
  /** The report-topic offset of the reporter's first report. */
  readonly id: number;
  sequence: number;
  seenMs: number;
  /**
   * `other`: has never flushed, so is not known as a proxy. `live`: events become final only as it
   * flushes. `silent`: is no longer waited for. `signed-off`: has sent its final flush.
   */
  status: 'other' | 'live' | 'silent' | 'signed-off';
  /** A sequence number was skipped since the last flush. */
  lostReports: boolean;
  /**
   * The report-topic offset at which the ledger stopped waiting for this silent proxy. Null again
   * once the proxy's reports have caught up with that offset, or some prove to be lost.
   */
  writtenOffAt: number | null;
  /**
   * The report-topic offset of this reporter's latest `mark`, `flush` or `round` report. A proxy's
   * next flush covers all that it saw before that report was written.
   */
  lastAt: number;
  lastTime: number;
  /** For each recent flush: the proxy's tick, and a report offset written before that tick. */
  flushes: readonly (readonly [tick: number, after: number])[];
  intervalMs: number;
  topics: readonly string[];
  advertised: string;
}

/** What a snapshot keeps of the class `Reporters`. */
export interface ReportingState {
  clock: number;
  finalBefore: number;
  reporters: [incarnation: string, ReporterState][];
}

export type Flush = Pick<
  ReportOf<'flush'>,
  'interval_ms' | 'topics' | 'tick' | 'advertised' | 'final'
>;

/** The proxy has reported everything that it saw before the returned report offset was written. */
export function reportedTo({ flushes }: ReporterState): number {
  return flushes.at(-1)?.[1] ?? AUDIT_START;
}

/**
 * Returns a function that turns the ticks of one report into moments. Equal ticks share one object,
 * which saves memory when a request names many partitions.
 */
export function momentsOf(proxy: ReporterState, at: number): (tick: number) => Moment {
  const known = new Map<number, Moment>();
  return (tick) => {
    if (!known.has(tick)) {
      const flushBefore = proxy.flushes.findLast(([flushTick]) => flushTick < tick);
      known.set(tick, { proxy: proxy.id, tick, after: flushBefore?.[1] ?? AUDIT_START, at });
    }
    return known.get(tick)!;
  };
}

export class Reporters {
  clock: number;
  /** Events reported before this report offset are final, as `Now` in order.ts explains. */
  finalBefore: number;
  readonly #byIncarnation: Map<string, ReporterState>;

  constructor(state?: ReportingState) {
    this.clock = state?.clock ?? 0;
    this.finalBefore = state?.finalBefore ?? AUDIT_START;
    this.#byIncarnation = new Map(state?.reporters);
  }

  state(): ReportingState {
    return {
      clock: this.clock,
      finalBefore: this.finalBefore,
      reporters: [...this.#byIncarnation],
    };
  }

  liveProxies(): ReporterState[] {
    return [...this.#byIncarnation.values()].filter(({ status }) => status === 'live');
  }

  /** Checks a report's sequence number, and returns its reporter. Undefined for a duplicate. */
  admit({ incarnation, sequence }: Report, at: number): ReporterState | undefined {
    const reporter = this.findOrAdd(incarnation, at);
    if (sequence <= reporter.sequence) return undefined;
    if (sequence > reporter.sequence + 1) reporter.lostReports = true;
    reporter.sequence = sequence;
    if (reporter.status === 'other') reporter.seenMs = this.clock;
    return reporter;
  }

  flush(proxy: ReporterState, flush: Flush, at: number): void {
    proxy.flushes = append(proxy.flushes, [flush.tick ?? -1, proxy.lastAt], MAX_FLUSHES);
    proxy.lastAt = at;
    proxy.seenMs = this.clock;
    proxy.status = flush.final ? 'signed-off' : 'live';
    proxy.lostReports = false;
    proxy.intervalMs = flush.interval_ms;
    proxy.topics = flush.topics;
    proxy.advertised = flush.advertised ?? '';
  }

  /**
   * Moves `clock` and `finalBefore` on at the end of the log reader's round. Returns the proxies
   * that have now been silent for too long to be waited for.
   */
  round(logReader: ReporterState, time: number, at: number): ReporterState[] {
    const elapsed = logReader.lastAt < 0 ? 0 : time - logReader.lastTime;
    this.clock += Math.min(Math.max(elapsed, 0), MAX_ROUND_MS);
    const previousRoundAt = logReader.lastAt;
    logReader.lastAt = at;
    logReader.lastTime = time;
    logReader.seenMs = this.clock;

    const silent: ReporterState[] = [];
    for (const [incarnation, reporter] of this.#byIncarnation) {
      const silenceMs = this.clock - reporter.seenMs;
      const limitMs = Math.max(MAX_MISSED_FLUSHES * reporter.intervalMs, MIN_SILENCE_MS);
      if (reporter.status === 'live' && silenceMs > limitMs) silent.push(reporter);
      if (reporter.status !== 'live' && silenceMs > REMEMBER_MS)
        this.#byIncarnation.delete(incarnation);
    }
    for (const proxy of silent) {
      proxy.status = 'silent';
      proxy.writtenOffAt = at;
    }
    // This round's look at the cluster is only sure to have come after the previous round's report.
    const reportedByAll = Math.min(previousRoundAt, ...this.liveProxies().map(reportedTo));
    this.finalBefore = Math.max(this.finalBefore, reportedByAll);
    return silent;
  }

  findOrAdd(incarnation: string, at: number): ReporterState {
    const known = this.#byIncarnation.get(incarnation);
    if (known) return known;
    if (this.#byIncarnation.size >= MAX_REPORTERS) {
      const oldest = this.#byIncarnation.entries().find(([, { status }]) => status !== 'live');
      if (oldest) this.#byIncarnation.delete(oldest[0]);
    }
    const reporter: ReporterState = {
      id: at,
      sequence: -1,
      seenMs: this.clock,
      status: 'other',
      lostReports: false,
      writtenOffAt: null,
      lastAt: -1,
      lastTime: 0,
      flushes: NONE,
      intervalMs: 0,
      topics: NONE,
      advertised: '',
    };
    this.#byIncarnation.set(incarnation, reporter);
    return reporter;
  }
}
