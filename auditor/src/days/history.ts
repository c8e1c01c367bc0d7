/**
 * Keeps the daily history. Every auditor has the whole view, so there is no need to elect a writer:
 * each one reads what is stored, updates it, and writes only the records that have changed.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { waitAtMost, type Logger, type Unreadable } from '@kafka-gatekeeper/service';
import { hasCode, KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { ErrorCode, messageOf } from '@kafka-gatekeeper/wire';
import type {
  PartitionView,
  DayFilter,
  DayHistory,
  DayList,
  PeriodReport,
  ReportFilter,
} from '@kafka-gatekeeper/ledger/view';
import type { AuditService } from '../audit-service.ts';
import { readJournal } from '../report/journal.ts';
import { makeReport } from '../report/make-report.ts';
import { periodOf } from '../report/period.ts';
import { addDays, dayOf, oldestKept, startOf } from './calendar.ts';
import { endsAt, presentEnds } from './day-ends.ts';
import { storeFindings } from './finding-days.ts';
import { listDays } from './list-days.ts';
import { ALL_IS_RECENT, readRecent, type RecentFrom } from './recent.ts';
import { RecordCounter } from './record-counter.ts';
import { CORRECTED_DAYS, rollUpDay } from './roll-up.ts';
import { DayStore } from './store.ts';
import {
  ALL_BUCKETS,
  bucketOf,
  identityOf,
  replayJournalTopic,
  type PartitionDay,
} from '@kafka-gatekeeper/stored';

/**
 * The pause between updates of the history. It grows with the number of (partition, group) pairs,
 * as the cost of an update does.
 */
const PAUSE = { leastMs: 10_000, msPerPair: 6, mostMs: 600_000 };
/** The pause between updates of the days before yesterday, which are many and seldom change. */
const OLDER_DAYS_PAUSE = { leastMs: 60_000, msPerPair: 60, mostMs: 12 * 3_600_000 };
const RETRY_MS = 1000;
/**
 * The history is not updated for this long after midnight. The audit's view can lag by this much
 * without being stale, and could otherwise miss the end of the day before.
 */
const AFTER_MIDNIGHT_MS = 60_000;
const DEFAULT_PERIOD_DAYS = 30;
/** How long a request waits for the history to catch up with the audit. */
const CATCH_UP_MS = 5000;

export interface HistoryOptions {
  connection: ConnectionOptions;
  topicPrefix: string;
  view: Pick<
    AuditService,
    | 'freshness'
    | 'partitions'
    | 'findings'
    | 'acknowledgedRanges'
    | 'onRangesAcknowledged'
    | 'withheldIn'
    | 'tallies'
    | 'readAllowance'
  >;
  unreadable: Pick<Unreadable, 'add'>;
  log: Logger;
  now: () => number;
}

export class DailyHistory implements DayHistory {
  /** Why the last update failed. Undefined again once an update succeeds. */
  problem: string | undefined;
  /**
   * Gives each group's first recent offset. Undefined until the history has been read, or has
   * failed.
   */
  recentFrom: RecentFrom | undefined;
  readonly #options: HistoryOptions;
  readonly #kafka: KafkaClient;
  readonly #store: DayStore;
  #recentOn: string | undefined;
  #olderDaysAt = 0;
  #pairs = 0;
  #started = false;
  #stopped = false;
  #lastCounter: RecordCounter | undefined;
  #running: Promise<unknown> = Promise.resolve();
  #queued: Promise<boolean> | undefined;

  constructor(options: HistoryOptions) {
    this.#options = options;
    this.#kafka = new KafkaClient(options.connection);
    this.#store = new DayStore(this.#kafka, options.topicPrefix, (offset) => {
      options.unreadable.add('day', { topic: this.#store.topic.name, offset }, 'it is damaged');
    });
  }

  start(): void {
    this.#started = true;
    this.#options.view.onRangesAcknowledged = () => this.#catchUp();
    void this.#run();
  }

  stop(): void {
    this.#stopped = true;
    this.#kafka.close();
  }

  async list({ to = dayOf(this.#options.now()), ...filter }: DayFilter): Promise<DayList> {
    const from = filter.from ?? addDays(to, -DEFAULT_PERIOD_DAYS);
    if (from > to) throw new RangeError(`from: ${from} is after ${to}`);
    const oldest = oldestKept(dayOf(this.#options.now()));
    const period = { ...filter, from: from < oldest ? oldest : from, to };
    try {
      await this.#store.refresh();
      return { ...(await listDays(this.#store, period)), problem: this.problem };
    } catch (error) {
      throw new Error(`cannot read the daily history: ${this.#explain(error)}`);
    }
  }

  async report(filter: ReportFilter): Promise<PeriodReport> {
    const { view, now, topicPrefix } = this.#options;
    if (periodOf(filter, now()).to >= addDays(dayOf(now()), -1)) await this.#catchUp();
    try {
      await this.#store.refresh();
      const sources = {
        store: this.#store,
        now: now(),
        findings: view.findings(),
        journal: () => readJournal(this.#kafka, replayJournalTopic(topicPrefix).name),
        problems: this.#problemsOf(filter.topic),
      };
      return await makeReport(sources, filter);
    } catch (error) {
      throw new Error(`cannot read the daily history: ${this.#explain(error)}`);
    }
  }

  #problemsOf(topic: string | undefined): string[] {
    const problems = [...(this.#lastCounter?.failures ?? [])]
      .filter(([name]) => topic === undefined || name === topic)
      .map(([name, cause]) => `${name}: the auditor cannot count its records: ${cause}.`);
    const { loaded, stale } = this.#options.view.freshness();
    const cause = !loaded || stale ? 'the audit is not up to date' : this.problem;
    if (cause) problems.push(`The history is not being updated: ${cause}.`);
    return problems;
  }

  /** Updates ahead of time, for a request. A failure is left for the regular update to report. */
  async #catchUp(): Promise<void> {
    if (this.#started)
      await waitAtMost(
        CATCH_UP_MS,
        this.#updateInTurn().catch(() => {}),
      );
  }

  /** Updates after the update that is running. All who ask meanwhile share one update. */
  #updateInTurn(): Promise<boolean> {
    this.#queued ??= this.#running.then(() => {
      this.#queued = undefined;
      return this.update();
    });
    this.#running = this.#queued.catch(() => {});
    return this.#queued;
  }

  /**
   * Brings the stored days up to date. Resolves to false, and stores nothing, if there is no
   * policy, the audit's view is stale or still loading, or midnight has only just passed.
   */
  async update(): Promise<boolean> {
    const { view, now } = this.#options;
    if (view.freshness().policies === 0) return false;
    await this.#readRecent();
    const time = now();
    const today = dayOf(time);
    const { loaded, stale } = view.freshness();
    if (!loaded || stale || time - startOf(today) < AFTER_MIDNIGHT_MS) return false;

    const shown = view.partitions();
    const counter = this.#newCounter();
    this.#pairs = shown.reduce((sum, { groups }) => sum + Math.max(1, groups.length), 0);
    const byBucket = Map.groupBy(shown, (each) => bucketOf(each.topic, each.partition));
    await this.#store.open();
    const correctsAll = time >= this.#olderDaysAt;
    const since = addDays(today, correctsAll ? -CORRECTED_DAYS : -1);
    const findingsSince = correctsAll ? oldestKept(today) : since;
    await storeFindings(this.#store, findingsSince, view.findings(), view.acknowledgedRanges);
    for (const bucket of ALL_BUCKETS) {
      const partitions = byBucket.get(bucket);
      if (partitions) await this.#updateBucket(bucket, partitions, since, today, counter);
    }
    this.#lastCounter = counter;
    if (correctsAll) this.#olderDaysAt = time + this.#pauseMs(OLDER_DAYS_PAUSE);
    return true;
  }

  /** An update may read the bytes that the audit has left unused since the one before. */
  #newCounter(): RecordCounter {
    const { view } = this.#options;
    const { withheldIn, readAllowance } = view;
    const mostSaved = (readAllowance.bytesPerSecond * PAUSE.leastMs) / 1000;
    const saved = Math.min(this.#lastCounter?.bytesLeft ?? mostSaved, mostSaved);
    return new RecordCounter({
      kafka: this.#kafka,
      withheldIn,
      tallies: view.tallies(),
      bytes: readAllowance.takeSpare() + saved,
      onRead: (bytes) => void (readAllowance.bytesRead += bytes),
    });
  }

  async #run(): Promise<void> {
    while (!this.#stopped) {
      let pauseMs = RETRY_MS;
      try {
        if (await this.#updateInTurn()) {
          this.problem = undefined;
          pauseMs = this.#pauseMs(PAUSE);
        }
      } catch (error) {
        this.#noteFailure(error);
        pauseMs = PAUSE.leastMs;
      }
      await delay(pauseMs, undefined, { ref: false });
    }
  }

  #pauseMs({ leastMs, msPerPair, mostMs }: typeof PAUSE): number {
    return Math.min(mostMs, Math.max(leastMs, msPerPair * this.#pairs));
  }

  async #readRecent(): Promise<void> {
    const today = dayOf(this.#options.now());
    if (this.#recentOn === today) return;
    await this.#store.refresh();
    this.recentFrom = await readRecent(this.#store, today);
    this.#recentOn = today;
  }

  /** Updates one bucket's days, oldest first, so that each day begins where the one before ends. */
  async #updateBucket(
    bucket: number,
    partitions: readonly PartitionView[],
    since: string,
    today: string,
    counter: RecordCounter,
  ): Promise<void> {
    const views = new Map(partitions.map((view) => [identityOf(view), view]));
    const days = this.#store.days(bucket).filter((day) => day >= oldestKept(today));
    const latest = days.at(-1) ?? today;
    // Another auditor's clock has already passed midnight, so that auditor does the update.
    if (latest === addDays(today, 1)) return;
    if (latest > today)
      throw new Error(`it holds ${latest}, but this auditor's clock says ${today}`);

    // Start one stored day early, so that a damaged record can be rebuilt from the day before.
    const needed = latest < since ? latest : since;
    const first = days.findLast((day) => day < needed) ?? days[0] ?? today;
    let previous: PartitionDay[] = [];
    for (let day = first; day <= today; day = addDays(day, 1)) {
      const stored = await this.#store.read(day, bucket);
      if (day < needed) {
        previous = stored ?? previous;
        continue;
      }
      const isToday = day === today;
      let ends = new Map<string, number>();
      if (isToday) ends = presentEnds(views);
      else if (!stored || day === latest) {
        ends = await endsAt(this.#kafka, startOf(addDays(day, 1)), stored ?? previous, views);
      }
      const entries = rollUpDay({ day, isToday, previous, stored: stored ?? [], views, ends });
      previous = [];
      for (const entry of entries) {
        previous.push(await counter.count(day, entry, views.get(identityOf(entry))));
      }
      if (!isDeepStrictEqual(previous, stored ?? []))
        await this.#store.write(day, bucket, { partitions: previous });
    }
  }

  #noteFailure(error: unknown): void {
    this.recentFrom ??= ALL_IS_RECENT;
    const cause = this.#explain(error);
    if (cause === this.problem || this.#stopped) return;
    this.problem = cause;
    const fields = { topic: this.#store.topic.name, cause };
    this.#options.log.warn(fields, 'cannot store the daily history. The audit goes on');
  }

  #explain(error: unknown): string {
    if (!hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED)) return messageOf(error);
    return `the auditor's Kafka user needs Create, Read and Write on the topic ${this.#store.topic.name} (${messageOf(error)})`;
  }
}
