/** Decides when silence is evidence, from the order of reports alone. */
import type { Report, ReportOf } from '@kafka-gatekeeper/audit';
import { topicMatches } from '@kafka-gatekeeper/crds';

/** A proxy that misses this many flushes, for at least this long, is taken for dead. */
const MISSED_FLUSHES = 8;
const LEAST_SILENCE_MS = 20_000;
const REMEMBER_MS = 3_600_000;
const MOST_REPORTERS = 10_000;
/** No round advances the clock by more, so an auditor's absence does not count as time. */
const LONGEST_ROUND_MS = 10_000;

interface Reporter {
  sequence: number;
  since: number;
  /** Only proxies flush, and only they hold back the horizon. */
  status: 'other' | 'live' | 'missing' | 'signed-off';
  lostReports: boolean;
  lastAt: number;
  previousAt: number;
  lastTime: number;
  intervalMs: number;
  topics: readonly string[];
}

export interface ReportersSnapshot {
  clock: number;
  horizon: number;
  reporters: [string, Reporter][];
}

/** Traffic may have gone unreported. Findings made after `withdrawFrom` have lost their ground. */
export interface Blindness {
  withdrawFrom?: number;
}

export class Reporters {
  clock: number;
  horizon: number;
  readonly #reporters: Map<string, Reporter>;

  constructor(snapshot?: ReportersSnapshot) {
    this.clock = snapshot?.clock ?? 0;
    this.horizon = snapshot?.horizon ?? -1;
    this.#reporters = new Map(snapshot?.reporters);
  }

  snapshot(): ReportersSnapshot {
    return { clock: this.clock, horizon: this.horizon, reporters: [...this.#reporters] };
  }

  /** False for a report that has been seen before. */
  admit({ incarnation, sequence }: Report): boolean {
    const reporter = this.#find(incarnation);
    if (sequence <= reporter.sequence) return false;
    if (sequence > reporter.sequence + 1) reporter.lostReports = true;
    reporter.sequence = sequence;
    if (reporter.status === 'other') reporter.since = this.clock;
    return true;
  }

  flush(
    flush: Pick<ReportOf<'flush'>, 'incarnation' | 'interval_ms' | 'topics' | 'blind' | 'final'>,
    at: number,
  ): Blindness | undefined {
    const proxy = this.#find(flush.incarnation);
    const blindness = (flush.blind === true || proxy.lostReports) && {
      withdrawFrom: proxy.status === 'missing' ? proxy.lastAt : undefined,
    };
    // This flush may have been cut before anything that stands just ahead of it.
    proxy.previousAt = proxy.status === 'live' ? proxy.lastAt : this.horizon;
    proxy.lastAt = at;
    proxy.since = this.clock;
    proxy.status = flush.final ? 'signed-off' : 'live';
    proxy.lostReports = false;
    proxy.intervalMs = flush.interval_ms;
    proxy.topics = flush.final ? [] : flush.topics;
    return blindness || undefined;
  }

  /** The log reader has finished a round. It counts as one more reporter that has flushed. */
  round({ incarnation, time }: ReportOf<'round'>, at: number): Blindness | undefined {
    const reader = this.#find(incarnation);
    if (reader.lastAt >= 0) {
      this.clock += Math.min(Math.max(time - reader.lastTime, 0), LONGEST_ROUND_MS);
    }
    let horizon = reader.lastAt;
    [reader.lastAt, reader.lastTime, reader.since] = [at, time, this.clock];
    let blindness: Blindness | undefined;
    for (const [id, proxy] of this.#reporters) {
      const silence = this.clock - proxy.since;
      if (proxy.status !== 'live') {
        if (silence > REMEMBER_MS) this.#reporters.delete(id);
      } else if (silence > Math.max(MISSED_FLUSHES * proxy.intervalMs, LEAST_SILENCE_MS)) {
        proxy.status = 'missing';
        blindness = {};
      } else {
        horizon = Math.min(horizon, proxy.previousAt);
      }
    }
    this.horizon = Math.max(this.horizon, horizon);
    return blindness;
  }

  get proxyMissing(): boolean {
    return this.#reporters.values().some(({ status }) => status === 'missing');
  }

  /** A policy reaches the replicas at different moments. */
  allWatch(topic: string): boolean {
    return this.#reporters
      .values()
      .filter(({ status }) => status === 'live')
      .every(({ topics }) => topics.some((pattern) => topicMatches(pattern, topic)));
  }

  #find(incarnation: string): Reporter {
    let reporter = this.#reporters.get(incarnation);
    if (reporter) return reporter;
    if (this.#reporters.size >= MOST_REPORTERS) {
      const oldest = this.#reporters.entries().find(([, { status }]) => status !== 'live');
      if (oldest) this.#reporters.delete(oldest[0]);
    }
    reporter = {
      sequence: -1,
      since: this.clock,
      status: 'other',
      lostReports: false,
      lastAt: -1,
      previousAt: -1,
      lastTime: 0,
      intervalMs: 0,
      topics: [],
    };
    this.#reporters.set(incarnation, reporter);
    return reporter;
  }
}
