/**
 * Keeps the monitors' thread running for as long as a rule has a monitor. Without one, there is no
 * thread, no request to Kafka and no topic.
 */
import { backoffMs } from '@kafka-gatekeeper/kafka';
import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { waitAtMost, type Logger } from '@kafka-gatekeeper/service';
import type { MonitorOptions, Report } from './messages.ts';
import { MonitorThread } from './monitor-thread.ts';
import { asBehind, monitoredRules, seriesKey } from './series.ts';

const CHECK_EVERY_MS = 250;
const STOP_WITHIN_MS = 8000;
const FIRST_RESTART_MS = 1000;
const LONGEST_RESTART_MS = 60_000;
/** A thread that has run for this long did not end by a fault that comes back at each start. */
const STABLE_MS = 600_000;

const NOTHING: Report = { series: [], usedBytes: 0, topics: 0, unsavedTopics: 0, records: 0 };

export class MonitorService {
  report = NOTHING;
  /** How often the thread has died or hung. */
  failures = 0;
  readonly options: MonitorOptions;
  readonly #rules: Pick<LiveRules, 'current'>;
  readonly #log: Logger;
  readonly #workerFile: URL | undefined;
  #thread: MonitorThread | undefined;
  #timer: NodeJS.Timeout | undefined;
  #down: string | undefined;
  #failuresInARow = 0;
  #startAt = 0;

  constructor(
    options: MonitorOptions,
    rules: Pick<LiveRules, 'current'>,
    log: Logger,
    workerFile?: URL,
  ) {
    // The options go to another thread, so nothing else that the caller's object holds is kept.
    this.options = {
      connection: options.connection,
      topicPrefix: options.topicPrefix,
      rulesPath: options.rulesPath,
      gateway: options.gateway,
      schemaRegistry: options.schemaRegistry,
      monitorMemoryBytes: options.monitorMemoryBytes,
      logLevel: options.logLevel,
    };
    this.#rules = rules;
    this.#log = log;
    this.#workerFile = workerFile;
  }

  start(): void {
    this.#timer = setInterval(() => this.#check(), CHECK_EVERY_MS).unref();
    this.#check();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#stopThread();
  }

  unhealthy(): string | undefined {
    return this.#down && `the monitors have stopped: ${this.#down}`;
  }

  series(): readonly SeriesView[] {
    return this.report.series;
  }

  async history(id: SeriesId): Promise<SeriesView | undefined> {
    const series = this.#find(id);
    if (!series || !this.#thread) return series;
    const windows = await this.#thread.ask({ kind: 'history', series: idOf(series) });
    return { ...series, windows: windows as SeriesView['windows'] };
  }

  /** Resolves to whether the series is gone. It stays if the rule names its owner. */
  async acknowledgeGone(id: SeriesId, by: string): Promise<boolean> {
    if (id.owner === null || !this.#find(id)) return false;
    if (!this.#thread) throw new Error(this.unhealthy());
    await this.#thread.ask({ kind: 'acknowledge', series: idOf(id), by });
    return !this.#find(id);
  }

  #find(id: SeriesId): SeriesView | undefined {
    const key = seriesKey(id);
    return this.series().find((each) => each.topic === id.topic && seriesKey(each) === key);
  }

  #check(): void {
    if (monitoredRules(this.#rules.current).length === 0) {
      this.report = NOTHING;
      this.#down = undefined;
      void this.#stopThread();
    } else if (!this.#thread && Date.now() >= this.#startAt) {
      this.#startThread();
    }
  }

  #startThread(): void {
    const startedAt = Date.now();
    const onReport = (report: Report): void => {
      if (this.#thread !== thread) return;
      this.report = report;
      this.#down = undefined;
    };
    const thread = new MonitorThread(this.options, onReport, this.#workerFile);
    this.#thread = thread;
    void thread.ended.then((cause) => {
      if (this.#thread === thread) this.#onFailure(cause, Date.now() - startedAt);
    });
  }

  #onFailure(cause: string, livedMs: number): void {
    this.#thread = undefined;
    this.#down = cause;
    this.failures++;
    this.#failuresInARow = livedMs > STABLE_MS ? 1 : this.#failuresInARow + 1;
    const now = Date.now();
    this.#startAt = now + backoffMs(this.#failuresInARow, FIRST_RESTART_MS, LONGEST_RESTART_MS);
    const summary = `The monitors have stopped, and will start again: ${cause}`;
    this.report = { ...NOTHING, series: this.series().map((each) => asBehind(each, now, summary)) };
    this.#log.error({ cause }, 'the monitors have stopped, and will start again');
  }

  async #stopThread(): Promise<void> {
    const thread = this.#thread;
    if (!thread) return;
    this.#thread = undefined;
    // A thread that fails now is ended all the same.
    const stopped = thread.ask({ kind: 'stop' }).catch(() => {});
    await waitAtMost(STOP_WITHIN_MS, stopped);
    await thread.end('it was told to');
  }
}

function idOf({ rule, monitor, topic, owner }: SeriesId): SeriesId {
  return { rule, monitor, topic, owner };
}
