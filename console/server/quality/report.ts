/** Builds the quality report for a time window from the store. */
import { QUALITY_HEARTBEAT_MS, type QualitySample } from '@kafka-gatekeeper/stored';
import type { Staleness } from '../http/schemas.ts';
import { stepsOfWindow, type StepRange } from './rolling-count.ts';
import type {
  CheckCounts,
  QualityCounts,
  ProxyReport,
  QualityFilter,
  QualityReport,
  SkippedCheck,
  ViolationFilter,
} from './schemas.ts';
import { NO_OWNER, type CheckSeries, type OwnerSeries, type QualityStore } from './store.ts';

const SILENT_AFTER_MS = 3 * QUALITY_HEARTBEAT_MS;
const LISTED_RECORDS = 100;

interface Row {
  series: OwnerSeries;
  records: number;
  invalid: number;
  uninspected: number;
  checks: { of: CheckSeries; owner: string; topic: string; violations: number }[];
}

const sum = <Item>(items: readonly Item[], value: (item: Item) => number): number =>
  items.reduce((total, item) => total + value(item), 0);

const lastAt = (checks: Row['checks']): number =>
  checks.reduce((last, { of }) => Math.max(last, of.count.lastAt), 0);

const worstFirst = (a: QualityCounts, b: QualityCounts): number =>
  b.violations - a.violations || b.records - a.records;

function selected(store: QualityStore, { owner, topic }: QualityFilter): OwnerSeries[] {
  return [...store.series.values()].filter(
    (series) =>
      (owner ?? series.owner) === series.owner && (topic ?? series.topic) === series.topic,
  );
}

function countsOf(rows: readonly Row[]): QualityCounts {
  const checks = rows.flatMap((row) => row.checks);
  return {
    records: sum(rows, (row) => row.records),
    invalid: sum(rows, (row) => row.invalid),
    violations: sum(checks, (check) => check.violations),
    lastViolationAt: lastAt(checks) || null,
  };
}

function checksOf(rows: readonly Row[], topicRecords: ReadonlyMap<string, number>): CheckCounts[] {
  const groups = Map.groupBy(
    rows.flatMap((row) => row.checks),
    ({ of }) => `${of.reason}\0${of.rule}\0${of.check}`,
  );
  const checks = [...groups.values()].map((group) => {
    const { rule, check, reason } = group[0]!.of;
    const topics = [...new Set(group.map(({ topic }) => topic))].sort();
    const sample = group.find(({ of }) => of.samples.length > 0)?.of.samples.at(-1);
    const example = sample?.violations.find((each) => each.rule === rule && each.check === check);
    return {
      rule,
      check,
      reason,
      message: example?.message ?? null,
      violations: sum(group, ({ violations }) => violations),
      records: sum(topics, (topic) => topicRecords.get(topic) ?? 0),
      owners: new Set(group.map(({ owner }) => owner)).size,
      topics,
      lastViolationAt: lastAt(group),
    };
  });
  return checks.sort((a, b) => b.violations - a.violations);
}

function skippedChecksOf(
  store: QualityStore,
  filter: QualityFilter,
  span: StepRange,
  topicRecords: ReadonlyMap<string, number>,
): SkippedCheck[] {
  if (filter.owner !== undefined) return [];
  const counted = [...store.skipped.values()]
    .filter(({ topic }) => (filter.topic ?? topic) === topic)
    .map((series) => ({ ...series, skipped: series.count.total(span) }))
    .filter(({ skipped }) => skipped > 0);
  const groups = Map.groupBy(counted, ({ rule, check }) => `${rule}\0${check}`);
  const checks = [...groups.values()].map((group) => ({
    rule: group[0]!.rule,
    check: group[0]!.check,
    skipped: sum(group, ({ skipped }) => skipped),
    records: sum(group, ({ topic }) => topicRecords.get(topic) ?? 0),
    topics: group.map(({ topic }) => topic).sort(),
  }));
  return checks.sort((a, b) => b.skipped - a.skipped);
}

/**
 * A proxy's silence is measured up to `readUntil`, when the topic was last read to its end. A proxy
 * must not look silent only because the console cannot reach Kafka.
 */
function proxiesOf(store: QualityStore, { from }: StepRange, readUntil: number): ProxyReport[] {
  return [...store.incarnations.values()]
    .filter(({ lastReportAt }) => lastReportAt >= from)
    .map(({ incarnation, host, facility, revision, lastReportAt, final }): ProxyReport => {
      const running = readUntil - lastReportAt > SILENT_AFTER_MS ? 'silent' : 'reporting';
      return {
        incarnation,
        host,
        facility,
        revision,
        lastReportAt,
        state: final ? 'stopped' : running,
      };
    });
}

export function reportQuality(
  store: QualityStore,
  filter: QualityFilter,
  staleness: Staleness,
  now: number,
): QualityReport {
  const span = stepsOfWindow(filter.window, now);
  const records = Array.from({ length: span.last - span.first + 1 }, () => 0);
  const invalid = [...records];
  const rows = selected(store, filter)
    .map((series): Row => {
      const { owner, topic } = series;
      return {
        series,
        records: series.records.total(span, records),
        invalid: series.invalid.total(span, invalid),
        uninspected: series.uninspected.total(span),
        checks: [...series.checks.values()]
          .map((of) => ({ of, owner, topic, violations: of.count.total(span) }))
          .filter(({ violations }) => violations > 0),
      };
    })
    .filter((row) => row.records + row.uninspected + row.checks.length > 0);

  const withUninspected = (group: Row[]): QualityCounts & { uninspectedBatches: number } => {
    return { ...countsOf(group), uninspectedBatches: sum(group, (row) => row.uninspected) };
  };
  const topics = [...Map.groupBy(rows, ({ series }) => series.topic)].map(([topic, group]) => {
    return { topic, ...withUninspected(group) };
  });
  const topicRecords = new Map(topics.map((each) => [each.topic, each.records]));
  const owners = [...Map.groupBy(rows, ({ series }) => series.owner)]
    .filter(([owner]) => owner !== NO_OWNER)
    .map(([owner, group]) => {
      return {
        owner,
        ...countsOf(group),
        topCheck: checksOf(group, topicRecords)[0]?.check ?? null,
      };
    });
  const proxies = proxiesOf(store, span, staleness.updatedAt ?? 0);
  return {
    ...staleness,
    window: filter.window,
    from: span.from,
    totals: proxies.length > 0 ? withUninspected(rows) : null,
    owners: owners.sort(worstFirst),
    topics: topics.sort(worstFirst),
    checks: checksOf(rows, topicRecords),
    skippedChecks: skippedChecksOf(store, filter, span, topicRecords),
    timeline: records.map((count, step) => {
      return { at: span.from + step * span.scale.stepMs, records: count, invalid: invalid[step]! };
    }),
    proxies,
    unreadSummaries: store.unread.total(span),
  };
}

/** Returns the sampled bad records that match the filter, newest first. */
export function recentViolations(
  store: QualityStore,
  filter: ViolationFilter,
  now: number,
): QualitySample[] {
  const { from } = stepsOfWindow(filter.window, now);
  const samples = selected(store, filter)
    .flatMap(({ checks }) => [...checks.values()])
    .filter(
      ({ rule, check }) => (filter.rule ?? rule) === rule && (filter.check ?? check) === check,
    )
    .flatMap((check) => check.samples);
  return [...new Set(samples)]
    .filter(({ time }) => time >= from)
    .sort((a, b) => b.time - a.time || (b.offset ?? 0) - (a.offset ?? 0))
    .slice(0, LISTED_RECORDS);
}
