/** Builds the data quality figures for a time window from the counts in `QualityStore`. */
import { failureKey, OwnerCounts, VerdictCounts } from '@kafka-gatekeeper/rules';
import { QUALITY_HEARTBEAT_MS, type QualitySample } from '@kafka-gatekeeper/stored';
import type { Staleness } from '../http/schemas.ts';
import { failingClientsOf } from './clients.ts';
import { stepsOfWindow, type StepRange } from './rolling-count.ts';
import type {
  CheckCounts,
  ExemptViolations,
  QualityCounts,
  ProxyReport,
  QualityFilter,
  QualityReport,
  SkippedCheck,
  TopicCheckResult,
  ViolationFilter,
} from './schemas.ts';
import {
  NO_OWNER,
  type CheckSeries,
  type ExemptSeries,
  type OwnerSeries,
  type QualityStore,
} from './store.ts';

const SILENT_AFTER_MS = 3 * QUALITY_HEARTBEAT_MS;
const LISTED_RECORDS = 100;

/** The counts of one owner on one topic, in the chosen time window. */
interface Row {
  series: OwnerSeries;
  counts: OwnerCounts;
  uninspected: number;
  failures: Failures[];
}

/** The violations of one check by one owner on one topic, in the chosen time window. */
interface Failures {
  row: Row;
  series: CheckSeries;
  violations: number;
}

/** The exempt violations of one check by one owner on one topic, in the chosen time window. */
interface ExemptRow {
  series: ExemptSeries;
  violations: number;
}

/** Gives how many records a rule checked on a topic: only the chosen owner's, if one is chosen. */
type RecordsChecked = (topic: string, rule: string) => number;

const sum = <Item>(items: readonly Item[], value: (item: Item) => number): number =>
  items.reduce((total, item) => total + value(item), 0);

const lastViolationAt = (failures: readonly (Failures | ExemptRow)[]): number =>
  failures.reduce((last, { series }) => Math.max(last, series.count.lastAt), 0);

const worstFirst = (a: QualityCounts, b: QualityCounts): number =>
  b.violations - a.violations || b.records - a.records;

/** A filter that is not set matches every value. */
const matches = (wanted: string | undefined, value: string): boolean =>
  wanted === undefined || wanted === value;

function selectedSeries(store: QualityStore, { owner, topic }: QualityFilter): OwnerSeries[] {
  const all = [...store.series.values()];
  return all.filter((series) => matches(owner, series.owner) && matches(topic, series.topic));
}

function rowOf(series: OwnerSeries, steps: StepRange): Row {
  const counts = new OwnerCounts();
  counts.valid = series.valid.total(steps);
  counts.invalid = series.invalid.total(steps);
  counts.secondaryValid = series.secondaryValid.total(steps);
  counts.secondaryInvalid = series.secondaryInvalid.total(steps);
  for (const [rule, records] of series.assignedElsewhere) {
    counts.addAssignedElsewhere(rule, records.total(steps));
  }
  const row: Row = { series, counts, uninspected: series.uninspected.total(steps), failures: [] };
  for (const check of series.checks.values()) {
    const violations = check.count.total(steps);
    if (violations === 0) continue;
    counts.addFailures(check, violations);
    row.failures.push({ row, series: check, violations });
  }
  return row;
}

/**
 * Adds up the rows. With `ofOneOwner`, every record that any rule assigns to the owner counts.
 * Otherwise a record with several owners counts only once, under its primary owner.
 */
function totalsOf(rows: readonly Row[], ofOneOwner: boolean): QualityCounts {
  return {
    records: sum(rows, ({ counts }) =>
      ofOneOwner ? counts.ownedRecords : counts.valid + counts.invalid,
    ),
    invalid: sum(rows, ({ counts }) => (ofOneOwner ? counts.ownedInvalid : counts.invalid)),
    violations: sum(rows, ({ counts }) => counts.violations),
    lastViolationAt: lastViolationAt(rows.flatMap(({ failures }) => failures)) || null,
  };
}

function timelineOf(
  rows: readonly Row[],
  steps: StepRange,
  ofOneOwner: boolean,
): QualityReport['timeline'] {
  const valid = Array.from({ length: steps.last - steps.first + 1 }, () => 0);
  const invalid = [...valid];
  for (const { series } of rows) {
    series.valid.total(steps, valid);
    series.invalid.total(steps, invalid);
    if (!ofOneOwner) continue;
    series.secondaryValid.total(steps, valid);
    series.secondaryInvalid.total(steps, invalid);
  }
  return invalid.map((count, step) => {
    const at = steps.from + step * steps.scale.stepMs;
    return { at, records: valid[step]! + count, invalid: count };
  });
}

function failingChecksOf(rows: readonly Row[], recordsChecked: RecordsChecked): CheckCounts[] {
  const failures = rows.flatMap((row) => row.failures);
  const groups = Map.groupBy(failures, ({ series }) => failureKey(series));
  const checks = [...groups.values()].map((group) => {
    const { rule, check, reason } = group[0]!.series;
    const topics = [...new Set(group.map(({ row }) => row.series.topic))].sort();
    const sample = group.find(({ series }) => series.samples.length > 0)?.series.samples.at(-1);
    const example = sample?.violations.find((each) => each.rule === rule && each.check === check);
    return {
      rule,
      check,
      reason,
      message: example?.message ?? null,
      violations: sum(group, ({ violations }) => violations),
      records: sum(topics, (topic) => recordsChecked(topic, rule)),
      owners: new Set(group.map(({ row }) => row.series.owner)).size,
      topics,
      lastViolationAt: lastViolationAt(group),
    };
  });
  return checks.sort((a, b) => b.violations - a.violations);
}

function exemptRowsOf(store: QualityStore, filter: QualityFilter, steps: StepRange): ExemptRow[] {
  return [...store.exempt.values()]
    .filter(({ owner, topic }) => matches(filter.owner, owner) && matches(filter.topic, topic))
    .map((series) => ({ series, violations: series.count.total(steps) }))
    .filter(({ violations }) => violations > 0);
}

function exemptViolationsOf(rows: readonly ExemptRow[]): ExemptViolations[] {
  const groups = Map.groupBy(
    rows,
    ({ series: { rule, check, owner } }) => `${rule}\0${check}\0${owner}`,
  );
  const exempt = [...groups.values()].map((group) => {
    const { owner, rule, check } = group[0]!.series;
    return {
      owner,
      rule,
      check,
      violations: sum(group, ({ violations }) => violations),
      topics: [...new Set(group.map(({ series }) => series.topic))].sort(),
      lastViolationAt: lastViolationAt(group),
    };
  });
  return exempt.sort((a, b) => b.violations - a.violations);
}

function checkResultsOf(
  store: QualityStore,
  filter: QualityFilter,
  steps: StepRange,
  rows: readonly Row[],
  exemptRows: readonly ExemptRow[],
): TopicCheckResult[] {
  const byTopic = new Map<string, VerdictCounts>();
  function countsOf(topic: string): VerdictCounts {
    if (!byTopic.has(topic)) byTopic.set(topic, new VerdictCounts());
    return byTopic.get(topic)!;
  }

  for (const series of store.skipped.values()) {
    const skipped = matches(filter.topic, series.topic) ? series.count.total(steps) : 0;
    if (skipped > 0) countsOf(series.topic).skipped.set(series, skipped);
  }
  for (const { series, counts } of rows) countsOf(series.topic).owners.set(series.owner, counts);
  for (const { series, violations } of exemptRows)
    countsOf(series.topic).addExempt(series, violations);
  return [...byTopic].flatMap(([topic, counts]) =>
    counts.checkResults().map((result) => ({ topic, ...result })),
  );
}

function skippedChecksOf(
  results: readonly TopicCheckResult[],
  recordsChecked: RecordsChecked,
): SkippedCheck[] {
  const withSkips = results.filter(({ skipped }) => skipped > 0);
  const groups = Map.groupBy(withSkips, ({ rule, check }) => `${rule}\0${check}`);
  const checks = [...groups.values()].map((group) => ({
    rule: group[0]!.rule,
    check: group[0]!.check,
    skipped: sum(group, ({ skipped }) => skipped),
    records: sum(group, ({ topic, rule }) => recordsChecked(topic, rule)),
    topics: group.map(({ topic }) => topic).sort(),
  }));
  return checks.sort((a, b) => b.skipped - a.skipped);
}

/**
 * Lists the proxies that reported in the window. Silence is measured up to `readUntil`, when the
 * quality topic was last read to its end, so that no proxy looks silent while Kafka is down.
 */
function proxiesOf(store: QualityStore, { from }: StepRange, readUntil: number): ProxyReport[] {
  return [...store.incarnations.values()]
    .filter(({ lastReportAt }) => lastReportAt >= from)
    .map(({ incarnation, host, facility, revision, sidecar, lastReportAt, final }): ProxyReport => {
      const running = readUntil - lastReportAt > SILENT_AFTER_MS ? 'silent' : 'reporting';
      return {
        incarnation,
        host,
        facility,
        revision,
        sidecar,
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
  const steps = stepsOfWindow(filter.window, now);
  const ofOneOwner = filter.owner !== undefined;
  const rows = selectedSeries(store, filter)
    .map((series) => rowOf(series, steps))
    .filter((row) => row.counts.ownedRecords + row.uninspected + row.failures.length > 0);

  function totalsWithBatches(group: Row[]): QualityCounts & { uninspectedBatches: number } {
    return {
      ...totalsOf(group, ofOneOwner),
      uninspectedBatches: sum(group, (row) => row.uninspected),
    };
  }
  const rowsByTopic = Map.groupBy(rows, ({ series }) => series.topic);
  const topics = [...rowsByTopic].map(([topic, group]) => ({ topic, ...totalsWithBatches(group) }));

  const topicRecords = new Map(topics.map(({ topic, records }) => [topic, records]));
  const knownChecked = new Map<string, number>();
  function recordsChecked(topic: string, rule: string): number {
    const key = `${topic}\0${rule}`;
    if (!knownChecked.has(key)) {
      const ofOwners = sum(rowsByTopic.get(topic) ?? [], ({ counts }) => counts.recordsUnder(rule));
      // Past a limit on names, a record with several owners can be in that sum for each of them.
      knownChecked.set(key, Math.min(ofOwners, topicRecords.get(topic) ?? 0));
    }
    return knownChecked.get(key)!;
  }

  const rowsByOwner = Map.groupBy(rows, ({ series }) => series.owner);
  rowsByOwner.delete(NO_OWNER);
  const owners = [...rowsByOwner].map(([owner, group]) => {
    const [mostFailed] = failingChecksOf(group, recordsChecked);
    return { owner, ...totalsOf(group, true), topCheck: mostFailed?.check ?? null };
  });

  const exemptRows = exemptRowsOf(store, filter, steps);
  // Skipped checks are not counted by owner, so the records that passed are unknown for one owner.
  const checkResults = ofOneOwner ? [] : checkResultsOf(store, filter, steps, rows, exemptRows);
  const proxies = proxiesOf(store, steps, staleness.updatedAt ?? 0);
  const clients = failingClientsOf(store, filter, steps);
  const unlisted =
    sum(rows, ({ counts }) => counts.violations) - sum(clients, (it) => it.violations);
  return {
    ...staleness,
    window: filter.window,
    from: steps.from,
    totals: proxies.length > 0 ? totalsWithBatches(rows) : null,
    owners: owners.sort(worstFirst),
    topics: topics.sort(worstFirst),
    checks: failingChecksOf(rows, recordsChecked),
    clients,
    unlistedClientViolations: Math.max(0, unlisted),
    skippedChecks: skippedChecksOf(checkResults, recordsChecked),
    exempt: exemptViolationsOf(exemptRows),
    checkResults,
    timeline: timelineOf(rows, steps, ofOneOwner),
    proxies,
    unreadSummaries: store.unread.total(steps),
  };
}

/** Returns the newest samples of bad records that match the filter, newest first. */
export function recentViolations(
  store: QualityStore,
  filter: ViolationFilter,
  now: number,
): QualitySample[] {
  const { from } = stepsOfWindow(filter.window, now);
  const samples = selectedSeries(store, filter)
    .flatMap(({ checks }) => [...checks.values()])
    .filter(({ rule, check }) => matches(filter.rule, rule) && matches(filter.check, check))
    .flatMap((check) => check.samples);
  return [...new Set(samples)]
    .filter(({ time }) => time >= from)
    .sort((a, b) => b.time - a.time || (b.offset ?? 0) - (a.offset ?? 0))
    .slice(0, LISTED_RECORDS);
}
