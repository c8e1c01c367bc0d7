/**
 * Adds up the proxies' summaries. Anyone who may write to the topic can fill this, so it has
 * limits.
 */
import { QUALITY_OTHER, type QualitySample, type QualitySummary } from '@kafka-gatekeeper/stored';
import { LRUCache } from 'lru-cache';
import { RollingCount, stepsOfWindow } from './rolling-count.ts';
import type { ProxyReport } from './schemas.ts';

/**
 * Past `OWNER_SERIES`, new owners count as `_other`. Past `MAX_SERIES`, topics and checks do too.
 */
const OWNER_SERIES = 20_000;
const MAX_SERIES = 25_000;
const MAX_SKIP_SERIES = 5000;
const MAX_INCARNATIONS = 10_000;
const SAMPLES_PER_CHECK = 20;
const SAMPLE_BYTES = 16 * 2 ** 20;

export interface CheckSeries {
  readonly rule: string;
  readonly check: string;
  readonly reason: string;
  readonly count: RollingCount;
  /** Oldest first. */
  readonly samples: QualitySample[];
}

export interface OwnerSeries {
  readonly topic: string;
  readonly owner: string;
  readonly records: RollingCount;
  readonly invalid: RollingCount;
  readonly uninspected: RollingCount;
  readonly checks: Map<string, CheckSeries>;
}

export interface SkipSeries {
  readonly topic: string;
  readonly rule: string;
  readonly check: string;
  readonly count: RollingCount;
}

export type Incarnation = Omit<ProxyReport, 'state'> & Pick<QualitySummary, 'sequence' | 'final'>;
type CheckName = Pick<CheckSeries, 'rule' | 'check' | 'reason'>;

/**
 * Batches that were not inspected have no known owner. No rule gives an empty one, so they use it.
 */
export const NO_OWNER = '';

const checkKey = ({ rule, check, reason }: CheckName): string => `${reason}\0${rule}\0${check}`;

const seriesKey = (topic: string, owner: string): string => `${topic}\0${owner}`;

const isNamed = (owner: string): boolean => owner !== QUALITY_OTHER && owner !== NO_OWNER;

const isClean = ({ owner, checks }: OwnerSeries): boolean => isNamed(owner) && checks.size === 0;

const sizeOf = ({ contents, violations }: QualitySample): number =>
  violations.reduce(
    (sum, { message }) => sum + 200 + message.length,
    400 + (contents?.text.length ?? 0),
  );

export class QualityStore {
  readonly series = new Map<string, OwnerSeries>();
  readonly skipped = new Map<string, SkipSeries>();
  /** The last report of each run of a proxy. Iteration gives the most recent first. */
  readonly incarnations = new LRUCache<string, Incarnation>({ max: MAX_INCARNATIONS });
  readonly unread = new RollingCount();
  #size = 0;
  #sampleBytes = 0;
  #prunedAt = 0;

  /**
   * `receivedAt` is the record's time in Kafka. It caps the time of a proxy whose clock is ahead.
   */
  add(summary: QualitySummary, receivedAt: number): void {
    const { incarnation, sequence, final, host, facility, revision } = summary;
    if (sequence <= (this.incarnations.peek(incarnation)?.sequence ?? -1)) return;
    const report = {
      incarnation,
      sequence,
      final,
      host,
      facility,
      revision,
      lastReportAt: receivedAt,
    };
    this.incarnations.set(incarnation, report);
    this.#prune(receivedAt);

    const time = Math.max(1, Math.min(summary.time, receivedAt));
    let clean: OwnerSeries[] | undefined;
    for (const { topic, owner, valid, invalid, checks } of summary.counts) {
      const isNewViolator =
        checks.length > 0 && isNamed(owner) && !this.series.has(seriesKey(topic, owner));
      if (isNewViolator && this.#size >= OWNER_SERIES)
        this.#makeRoom((clean ??= this.#cleanSeries()));
      const series = this.#series(topic, owner);
      series.records.add(time, valid + invalid);
      series.invalid.add(time, invalid);
      for (const check of checks) this.#check(series, check).count.add(time, check.count);
    }
    for (const { topic, batches } of summary.uninspected) {
      this.#series(topic, NO_OWNER).uninspected.add(time, batches);
    }
    for (const { count, ...name } of summary.skipped ?? [])
      this.#skips(name).count.add(time, count);
    for (const sample of summary.samples) this.#keep(sample);
  }

  /**
   * The owners with no violation in the last day. The one that has been idle longest comes last.
   */
  #cleanSeries(): OwnerSeries[] {
    const clean = [...this.series.values()].filter(isClean);
    return clean.sort((a, b) => b.records.lastAt - a.records.lastAt);
  }

  /**
   * An alert links to its owner's page, so an owner with violations needs a series of its own.
   * Owners without violations are merged into `_other` to make room.
   */
  #makeRoom(clean: OwnerSeries[]): void {
    while (this.#size >= OWNER_SERIES && clean.length > 0) {
      const idlest = clean.pop()!;
      // The summary that is being added may have given this owner a violation.
      if (!isClean(idlest)) continue;
      this.series.delete(seriesKey(idlest.topic, idlest.owner));
      this.#size--;
      const other = this.#series(idlest.topic, QUALITY_OTHER);
      other.records.absorb(idlest.records);
      other.invalid.absorb(idlest.invalid);
    }
  }

  #skips(name: Omit<SkipSeries, 'count'>): SkipSeries {
    const keyOf = ({ topic, rule, check }: typeof name): string => `${topic}\0${rule}\0${check}`;
    const fits = this.skipped.has(keyOf(name)) || this.skipped.size < MAX_SKIP_SERIES;
    const kept = fits ? name : { topic: QUALITY_OTHER, rule: QUALITY_OTHER, check: QUALITY_OTHER };
    const series = this.skipped.get(keyOf(kept)) ?? { ...kept, count: new RollingCount() };
    this.skipped.set(keyOf(kept), series);
    return series;
  }

  #series(topic: string, owner: string): OwnerSeries {
    const key = seriesKey(topic, owner);
    const known = this.series.get(key);
    if (known) return known;
    if (isNamed(owner) && this.#size >= OWNER_SERIES) return this.#series(topic, QUALITY_OTHER);
    if (topic !== QUALITY_OTHER && this.#size >= MAX_SERIES)
      return this.#series(QUALITY_OTHER, owner);
    const [records, invalid, uninspected] = [
      new RollingCount(),
      new RollingCount(),
      new RollingCount(),
    ];
    const series = { topic, owner, records, invalid, uninspected, checks: new Map() };
    this.series.set(key, series);
    this.#size++;
    return series;
  }

  #check(series: OwnerSeries, name: CheckName): CheckSeries {
    const { rule, check, reason } =
      series.checks.has(checkKey(name)) || this.#size < MAX_SERIES
        ? name
        : { rule: QUALITY_OTHER, check: QUALITY_OTHER, reason: QUALITY_OTHER };
    const key = checkKey({ rule, check, reason });
    if (!series.checks.has(key)) {
      series.checks.set(key, { rule, check, reason, count: new RollingCount(), samples: [] });
      this.#size++;
    }
    return series.checks.get(key)!;
  }

  /** Each check keeps its own samples, so a frequent failure does not push out a rare one. */
  #keep(sample: QualitySample): void {
    for (const violation of sample.violations) {
      const series = this.series.get(seriesKey(sample.topic, violation.owner));
      const samples = series?.checks.get(checkKey(violation))?.samples;
      if (!samples) continue;
      this.#drop(samples, this.#sampleBytes < SAMPLE_BYTES ? SAMPLES_PER_CHECK - 1 : 0);
      if (this.#sampleBytes >= 2 * SAMPLE_BYTES) continue;
      samples.push(sample);
      this.#sampleBytes += sizeOf(sample);
    }
  }

  #drop(samples: QualitySample[], keep: number): void {
    while (samples.length > keep) this.#sampleBytes -= sizeOf(samples.shift()!);
  }

  #prune(now: number): void {
    const { from } = stepsOfWindow('24h', now);
    if (from === this.#prunedAt) return;
    this.#prunedAt = from;
    for (const [key, { count }] of this.skipped) if (count.lastAt < from) this.skipped.delete(key);
    for (const [key, series] of this.series) {
      for (const [name, { count, samples }] of series.checks) {
        if (count.lastAt >= from) continue;
        this.#drop(samples, 0);
        series.checks.delete(name);
        this.#size--;
      }
      const lastAt = Math.max(series.records.lastAt, series.uninspected.lastAt);
      if (lastAt >= from || series.checks.size > 0) continue;
      this.series.delete(key);
      this.#size--;
    }
  }
}
