/**
 * Adds up the counts that proxies wrote to the quality topic in the last day. Any writer to that
 * topic can invent owners, topics and checks, so past a limit new names are counted as `_other`.
 */
import {
  failureKey,
  OTHER_EXEMPT,
  OTHER_LABEL,
  type ExemptName,
  type FailureName,
} from '@kafka-gatekeeper/rules';
import type { QualitySample, QualitySummary } from '@kafka-gatekeeper/stored';
import { LRUCache } from 'lru-cache';
import { RollingCount, stepsOfWindow } from './rolling-count.ts';
import type { FailingClient, ProxyReport } from './schemas.ts';

/** Once the store holds this many series of counts, a new owner is counted as `_other`. */
const OWNER_SERIES = 20_000;
/**
 * Once the store holds this many series, a new topic or check is counted as `_other`. A series
 * holds the counts over time of one owner on one topic, or of one of that owner's checks or rules.
 */
const MAX_SERIES = 25_000;
/** The limit on the series of skipped checks, of exempt violations, and of failing clients. */
const MAX_SIDE_SERIES = 5000;
const MAX_INCARNATIONS = 10_000;
const MAX_SIDECAR_REVISIONS = 1000;
const SAMPLES_PER_CHECK = 20;
const SAMPLE_BYTES = 16 * 2 ** 20;

export interface CheckSeries extends FailureName {
  readonly count: RollingCount;
  /** The latest samples of records that failed the check, oldest first. */
  readonly samples: QualitySample[];
}

/** One owner's counts on one topic, over time. `OwnerCounts` explains what each count means. */
export interface OwnerSeries {
  readonly topic: string;
  readonly owner: string;
  readonly valid: RollingCount;
  readonly invalid: RollingCount;
  readonly secondaryValid: RollingCount;
  readonly secondaryInvalid: RollingCount;
  readonly assignedElsewhere: Map<string, RollingCount>;
  readonly uninspected: RollingCount;
  readonly checks: Map<string, CheckSeries>;
}

export interface SkipSeries {
  readonly topic: string;
  readonly rule: string;
  readonly check: string;
  readonly count: RollingCount;
}

export interface ExemptSeries extends ExemptName {
  readonly topic: string;
  readonly count: RollingCount;
}

export type ClientSeries = Omit<FailingClient, 'violations'> & { readonly count: RollingCount };

type Editions = NonNullable<QualitySummary['editions']>;

export type Incarnation = Omit<ProxyReport, 'state'> & Pick<QualitySummary, 'sequence' | 'final'>;

/** The owner name for batches that a proxy could not inspect. No rule gives an empty owner. */
export const NO_OWNER = '';

const RECORD_COUNTS = ['valid', 'invalid', 'secondaryValid', 'secondaryInvalid'] as const;
const OTHER_FAILURE = { rule: OTHER_LABEL, check: OTHER_LABEL, reason: OTHER_LABEL };
const OTHER_SKIP = { topic: OTHER_LABEL, rule: OTHER_LABEL, check: OTHER_LABEL };
const OTHER_CLIENT = { ...OTHER_SKIP, owner: OTHER_LABEL, clientId: OTHER_LABEL };

const seriesKey = (topic: string, owner: string): string => `${topic}\0${owner}`;

/** Finds or adds the series of a name, or that of `overflow` once there is no room for more. */
function seriesIn<Name extends object>(
  table: Map<string, Name & { readonly count: RollingCount }>,
  name: Name,
  overflow: Name,
): RollingCount {
  const keyOf = (each: Name): string => Object.values(each).join('\0');
  const label = table.has(keyOf(name)) || table.size < MAX_SIDE_SERIES ? name : overflow;
  const series = table.get(keyOf(label)) ?? { ...label, count: new RollingCount() };
  table.set(keyOf(label), series);
  return series.count;
}

const isNamed = (owner: string): boolean => owner !== OTHER_LABEL && owner !== NO_OWNER;

const isEvictable = ({ owner, checks }: OwnerSeries): boolean =>
  isNamed(owner) && checks.size === 0;

const lastRecordAt = (series: OwnerSeries): number =>
  Math.max(...RECORD_COUNTS.map((name) => series[name].lastAt));

/** Roughly how much memory a sample takes. */
const sizeOf = ({ contents, violations }: QualitySample): number =>
  violations.reduce(
    (sum, { message }) => sum + 200 + message.length,
    400 + (contents?.text.length ?? 0),
  );

export class QualityStore {
  readonly series = new Map<string, OwnerSeries>();
  readonly skipped = new Map<string, SkipSeries>();
  readonly exempt = new Map<string, ExemptSeries>();
  readonly clients = new Map<string, ClientSeries>();
  /** The latest summary's details for each proxy process, by its id. The newest comes first. */
  readonly incarnations = new LRUCache<string, Incarnation>({ max: MAX_INCARNATIONS });
  /** The rules of sidecars, by revision, since many sidecars have the same ones. */
  readonly editions = new LRUCache<string, Editions>({ max: MAX_SIDECAR_REVISIONS });
  readonly unread = new RollingCount();
  #seriesCount = 0;
  #sampleBytes = 0;
  #prunedAt = 0;

  /**
   * Adds one summary from a proxy. `receivedAt` is its timestamp in Kafka. The counts are never
   * dated later than that, even if the proxy's clock is ahead.
   */
  add(summary: QualitySummary, receivedAt: number): void {
    const { incarnation, sequence, final, host, facility, revision, sidecar } = summary;
    const lastSequence = this.incarnations.peek(incarnation)?.sequence ?? -1;
    // A proxy repeats a write whose answer it missed, so a summary can arrive twice.
    if (sequence <= lastSequence) return;
    const report = {
      incarnation,
      sequence,
      final,
      host,
      facility,
      revision,
      sidecar,
      lastReportAt: receivedAt,
    };
    this.incarnations.set(incarnation, report);
    if (summary.editions) this.editions.set(revision, summary.editions);
    this.#prune(receivedAt);

    const time = Math.max(1, Math.min(summary.time, receivedAt));
    this.#addCounts(summary.counts, time);
    for (const { topic, batches } of summary.uninspected) {
      this.#series(topic, NO_OWNER).uninspected.add(time, batches);
    }
    for (const { count, ...name } of summary.skipped ?? [])
      seriesIn(this.skipped, name, OTHER_SKIP).add(time, count);
    for (const { count, ...name } of summary.exempt ?? [])
      seriesIn(this.exempt, name, { ...OTHER_EXEMPT, topic: OTHER_LABEL }).add(time, count);
    for (const { count, ...name } of summary.clients ?? [])
      seriesIn(this.clients, name, OTHER_CLIENT).add(time, count);
    for (const sample of summary.samples) this.#keepSample(sample);
  }

  #addCounts(rows: QualitySummary['counts'], time: number): void {
    let evictable: OwnerSeries[] | undefined;
    for (const { topic, owner, valid, invalid, secondary, assignedElsewhere, checks } of rows) {
      const isNew = isNamed(owner) && !this.series.has(seriesKey(topic, owner));
      if (isNew && checks.length > 0 && this.#seriesCount >= OWNER_SERIES) {
        evictable ??= this.#evictableSeries();
        this.#makeRoom(evictable);
      }
      const series = this.#series(topic, owner);
      series.valid.add(time, valid);
      series.invalid.add(time, invalid);
      series.secondaryValid.add(time, secondary?.valid ?? 0);
      series.secondaryInvalid.add(time, secondary?.invalid ?? 0);
      for (const check of checks) this.#check(series, check).count.add(time, check.count);
      for (const { rule, records } of assignedElsewhere ?? []) {
        this.#assignedElsewhere(series, rule)?.add(time, records);
      }
    }
  }

  /** The series of owners with no violation in the last day, with the longest idle one last. */
  #evictableSeries(): OwnerSeries[] {
    const evictable = [...this.series.values()].filter(isEvictable);
    const dated = evictable.map((series) => ({ series, lastAt: lastRecordAt(series) }));
    dated.sort((a, b) => b.lastAt - a.lastAt);
    return dated.map(({ series }) => series);
  }

  /**
   * Merges the series of owners without violations into `_other`, until there is room for a new
   * one. An owner with violations needs its own series, because alerts link to the owner's page.
   */
  #makeRoom(evictable: OwnerSeries[]): void {
    while (this.#seriesCount >= OWNER_SERIES && evictable.length > 0) {
      const idlest = evictable.pop()!;
      // The summary that is being added may have given this owner a violation.
      if (!isEvictable(idlest)) continue;
      this.series.delete(seriesKey(idlest.topic, idlest.owner));
      this.#seriesCount -= 1 + idlest.assignedElsewhere.size;
      const other = this.#series(idlest.topic, OTHER_LABEL);
      for (const name of RECORD_COUNTS) other[name].absorb(idlest[name]);
      for (const [rule, count] of idlest.assignedElsewhere) {
        this.#assignedElsewhere(other, rule)?.absorb(count);
      }
    }
  }

  #series(topic: string, owner: string): OwnerSeries {
    const key = seriesKey(topic, owner);
    const known = this.series.get(key);
    if (known) return known;
    if (isNamed(owner) && this.#seriesCount >= OWNER_SERIES)
      return this.#series(topic, OTHER_LABEL);
    if (topic !== OTHER_LABEL && this.#seriesCount >= MAX_SERIES)
      return this.#series(OTHER_LABEL, owner);
    const series: OwnerSeries = {
      topic,
      owner,
      valid: new RollingCount(),
      invalid: new RollingCount(),
      secondaryValid: new RollingCount(),
      secondaryInvalid: new RollingCount(),
      assignedElsewhere: new Map(),
      uninspected: new RollingCount(),
      checks: new Map(),
    };
    this.series.set(key, series);
    this.#seriesCount++;
    return series;
  }

  #check(series: OwnerSeries, name: FailureName): CheckSeries {
    const fits = series.checks.has(failureKey(name)) || this.#seriesCount < MAX_SERIES;
    const { rule, check, reason } = fits ? name : OTHER_FAILURE;
    const key = failureKey({ rule, check, reason });
    if (!series.checks.has(key)) {
      series.checks.set(key, { rule, check, reason, count: new RollingCount(), samples: [] });
      this.#seriesCount++;
    }
    return series.checks.get(key)!;
  }

  /**
   * Returns the count of an owner's records that `rule` assigns to another owner. At `MAX_SERIES` a
   * new rule gets undefined, and its failure rates are then based on all of the owner's records.
   */
  #assignedElsewhere({ assignedElsewhere }: OwnerSeries, rule: string): RollingCount | undefined {
    if (!assignedElsewhere.has(rule) && this.#seriesCount < OWNER_SERIES) {
      assignedElsewhere.set(rule, new RollingCount());
      this.#seriesCount++;
    }
    return assignedElsewhere.get(rule);
  }

  /** Each check keeps its own samples, so a frequent failure does not push out a rare one. */
  #keepSample(sample: QualitySample): void {
    for (const violation of sample.violations) {
      const series = this.series.get(seriesKey(sample.topic, violation.owner));
      const samples = series?.checks.get(failureKey(violation))?.samples;
      if (!samples) continue;
      // Once all samples together take `SAMPLE_BYTES`, a check keeps only its newest sample.
      const olderToKeep = this.#sampleBytes < SAMPLE_BYTES ? SAMPLES_PER_CHECK - 1 : 0;
      this.#dropOldestSamples(samples, olderToKeep);
      if (this.#sampleBytes >= 2 * SAMPLE_BYTES) continue;
      samples.push(sample);
      this.#sampleBytes += sizeOf(sample);
    }
  }

  #dropOldestSamples(samples: QualitySample[], keep: number): void {
    while (samples.length > keep) this.#sampleBytes -= sizeOf(samples.shift()!);
  }

  /** Deletes the series that have had no count for a day. */
  #prune(now: number): void {
    const { from } = stepsOfWindow('24h', now);
    if (from === this.#prunedAt) return;
    this.#prunedAt = from;
    for (const table of [this.skipped, this.exempt, this.clients]) {
      for (const [key, { count }] of table) if (count.lastAt < from) table.delete(key);
    }
    for (const [key, series] of this.series) {
      for (const [name, { count, samples }] of series.checks) {
        if (count.lastAt >= from) continue;
        this.#dropOldestSamples(samples, 0);
        series.checks.delete(name);
        this.#seriesCount--;
      }
      for (const [rule, count] of series.assignedElsewhere) {
        if (count.lastAt >= from) continue;
        series.assignedElsewhere.delete(rule);
        this.#seriesCount--;
      }
      const lastAt = Math.max(lastRecordAt(series), series.uninspected.lastAt);
      if (lastAt >= from || series.checks.size > 0) continue;
      this.series.delete(key);
      this.#seriesCount -= 1 + series.assignedElsewhere.size;
    }
  }
}
