/** Makes a period's report from the daily history, reading one day at a time. */
import type {
  EvidenceGap,
  Finding,
  PeriodReport,
  RangeAcknowledgement,
  ReportFilter,
  TopicReport,
} from '@kafka-gatekeeper/ledger/view';
import {
  ALL_BUCKETS,
  FINDINGS_BUCKET,
  identityOf,
  type PartitionDay,
  type ReplayEntry,
} from '@kafka-gatekeeper/stored';
import { messageOf } from '@kafka-gatekeeper/wire';
import { addDays, dayOf, oldestKept } from '../days/calendar.ts';
import { keepLatest } from '../days/finding-days.ts';
import { readDay } from '../days/list-days.ts';
import { ownOffsets } from '../days/record-counts.ts';
import { CORRECTED_DAYS } from '../days/roll-up.ts';
import type { DayReader } from '../days/store.ts';
import type { Acknowledgements } from './losses.ts';
import { objectionsTo, type Objection } from './objections.ts';
import { periodOf, type ReportPeriod } from './period.ts';
import { TopicSum } from './topic-sum.ts';

export interface ReportSources {
  store: DayReader;
  now: number;
  /** The findings as the audit shows them now, which may be ahead of the history. */
  findings: readonly Finding[];
  journal(): AsyncIterable<ReplayEntry>;
  /** Why the history may be behind. */
  problems: readonly string[];
}

export async function makeReport(
  sources: ReportSources,
  filter: ReportFilter,
): Promise<PeriodReport> {
  const period = periodOf(filter, sources.now);
  const draft = new Draft(sources, filter, period);
  await draft.addDays();
  const { findings, acknowledgedRanges } = await draft.findings();
  const topics = await draft.topics({ findings, acknowledgedRanges });

  const { from, to } = period;
  const { gaps, notes } = draft;
  const today = dayOf(sources.now);
  const finalOn = addDays(to, CORRECTED_DAYS + 1);
  const final = today >= finalOn;
  if (period.widened) notes.unshift('The period was widened to whole days in UTC.');
  if (from <= today && today <= to)
    notes.push('Today is not over. It counts up to the last update.');
  const truncated = findings.filter(({ reason }) => reason === 'truncated');
  for (const topic of new Set(truncated.map((each) => each.topic))) {
    notes.push(
      `${topic}: the log was truncated. An offset that was used again counts once, so "produced" may be too low.`,
    );
  }
  if (!final) notes.push(`The figures may change until ${finalOn}.`);

  const behind = final ? [] : sources.problems;
  const others = [...draft.objections, ...behind].map((text): Objection => ({ text }));
  const all = [...objectionsTo({ gaps, topics, findings }), ...others];
  const accountedFor = all.length === 0;
  const acknowledged = !accountedFor && all.every((each) => each.acknowledged);
  const objections = all.map(({ text }) => text);
  const verdict = { final, accountedFor, acknowledged, objections, notes };
  return { from, to, madeAt: sources.now, ...verdict, gaps, topics, findings, acknowledgedRanges };
}

class Draft {
  readonly gaps: EvidenceGap[] = [];
  readonly notes: string[] = [];
  readonly objections: string[] = [];
  readonly #sources: ReportSources;
  readonly #filter: ReportFilter;
  readonly #period: ReportPeriod;
  readonly #sums = new Map<string, TopicSum>();
  readonly #lastGaps = new Map<string | null, EvidenceGap>();

  constructor(sources: ReportSources, filter: ReportFilter, period: ReportPeriod) {
    this.#sources = sources;
    this.#filter = filter;
    this.#period = period;
  }

  async addDays(): Promise<void> {
    const { store, now } = this.#sources;
    const { from, to } = this.#period;
    const today = dayOf(now);
    const oldest = oldestKept(today);
    const stored = new Set(ALL_BUCKETS.flatMap((bucket) => store.days(bucket)));
    const [began] = [...stored].sort();
    const whole: string[] = [];
    if (this.#filter.topic !== undefined) this.#sumOf(this.#filter.topic, whole);

    this.#addGap(null, 'expired', from, earlier(to, addDays(oldest, -1)));
    for (let day = later(from, oldest); day <= earlier(to, today); day = addDays(day, 1)) {
      if (stored.has(day)) await this.#addDay(day, whole);
      else this.#addGap(null, began && began < day ? 'no-history' : 'before-history', day);
    }
    this.#addGap(null, 'future', later(from, addDays(today, 1)), to);
  }

  /** `whole` collects the days on which a topic that is not listed was not audited. */
  async #addDay(day: string, whole: string[]): Promise<void> {
    const { partitions, damaged } = await readDay(this.#sources.store, day, this.#filter.topic);
    const audited = new Set<string>();
    for (const entry of partitions) {
      if (entry.audited !== day && entry.begin === entry.end) continue;
      this.#sumOf(entry.topic, whole).add(entry);
      audited.add(entry.topic);
      if (!ownOffsets(entry)) this.#addGap(entry.topic, 'first-day', day);
    }
    if (damaged) return this.#addGap(null, 'damaged', day);
    if (day === this.#period.to && day < dayOf(this.#sources.now)) {
      await this.#checkEnd(
        day,
        partitions.filter(({ topic }) => audited.has(topic)),
      );
    }
    whole.push(day);
    for (const topic of this.#sums.keys()) {
      if (!audited.has(topic)) this.#addGap(topic, 'not-audited', day);
    }
  }

  /** A day holds all of its records only once the history has gone on to the next. */
  async #checkEnd(day: string, partitions: readonly PartitionDay[]): Promise<void> {
    const nextDay = addDays(day, 1);
    const next = await readDay(this.#sources.store, nextDay, this.#filter.topic);
    const continued = new Set(next.partitions.map(identityOf));
    const audited = next.partitions.filter((each) => each.audited === nextDay);
    const topics = new Set(audited.map(({ topic }) => topic));
    for (const each of partitions) {
      const hasEnded =
        topics.has(each.topic) && (each.audited < day || continued.has(identityOf(each)));
      if (!hasEnded) this.#addGap(each.topic, 'last-day', day);
    }
  }

  #sumOf(topic: string, daysWithoutIt: readonly string[]): TopicSum {
    if (!this.#sums.has(topic)) {
      this.#sums.set(topic, new TopicSum(topic));
      for (const day of daysWithoutIt) this.#addGap(topic, 'not-audited', day);
    }
    return this.#sums.get(topic)!;
  }

  #addGap(topic: string | null, cause: EvidenceGap['cause'], from: string, to = from): void {
    if (from > to) return;
    const last = this.#lastGaps.get(topic);
    if (last?.cause === cause && addDays(last.to, 1) >= from) {
      last.to = to;
      return;
    }
    const gap = { topic, from, to, cause };
    this.gaps.push(gap);
    this.#lastGaps.set(topic, gap);
  }

  async topics(acknowledgements: Acknowledgements): Promise<TopicReport[]> {
    const { group } = this.#filter;
    const topics: TopicReport[] = [];
    for (const name of [...this.#sums.keys()].sort()) {
      const sum = this.#sums.get(name)!;
      const report = sum.report(acknowledgements);
      report.groups = report.groups.filter((each) => group === undefined || each.group === group);
      if (group !== undefined && report.groups.length === 0) this.#leaveOut(name);
      else if (sum.hasDays) topics.push(report);
      const unread = sum.unreadPartitions;
      if (report.groups.length > 0 && unread.length > 0) {
        this.objections.push(`${name}: no group was audited on partition ${unread.join(', ')}.`);
      }
      if (sum.earlierOffsets > 0 && this.#sums.has(name)) {
        this.notes.push(
          `${name}: offsets from before its first day in the history are left out (${sum.earlierOffsets}).`,
        );
      }
    }
    const quarantining = topics.filter(({ quarantined }) => quarantined > 0);
    if (quarantining.length > 0) await this.#addFates(quarantining);
    return topics;
  }

  /** Leaves out a topic that the wanted group does not read, unless it was asked for by name. */
  #leaveOut(topic: string): void {
    if (this.#filter.topic !== undefined) return;
    this.#sums.delete(topic);
    const kept = this.gaps.filter((gap) => gap.topic !== topic);
    this.gaps.splice(0, Infinity, ...kept);
  }

  async #addFates(topics: readonly TopicReport[]): Promise<void> {
    const fates = new Map(topics.map(({ topic }) => [topic, new Map<string, boolean>()]));
    let unplaced = 0;
    try {
      for await (const { id, fate, original, topicId, time = 0 } of this.#sources.journal()) {
        const isUnplaced = !original || (original.state === 'withheld' && original.offset === null);
        if (isUnplaced && dayOf(time) >= this.#period.from) unplaced++;
        if (original?.state !== 'withheld' || original.offset === null) continue;
        const at = { begin: original.offset, end: original.offset + 1 };
        if (!this.#sums.get(original.topic)?.holds(original.partition, at, topicId)) continue;
        fates.get(original.topic)?.set(id, fate === 'discarded');
      }
    } catch (error) {
      this.notes.push(`The replay journal cannot be read: ${messageOf(error)}.`);
      for (const topic of topics) Object.assign(topic, { replayed: null, discarded: null });
      return;
    }
    for (const topic of topics) {
      const all = [...fates.get(topic.topic)!.values()];
      topic.discarded = all.filter(Boolean).length;
      topic.replayed = all.length - topic.discarded;
    }
    if (unplaced > 0) {
      this.notes.push(
        `Entries of the replay journal that name no offset are left out (${unplaced}), so "replayed" may be too low.`,
      );
    }
  }

  /** What concerns the period's records, whenever it was found, and what was found in the period. */
  async findings(): Promise<Acknowledgements> {
    const { store } = this.#sources;
    const findings = new Map<string, Finding>();
    const acknowledgedRanges: RangeAcknowledgement[] = [];
    const addFindings = (all: readonly Finding[]): void => {
      for (const each of all) {
        const isWanted = findings.has(each.id) || this.#concerns(each, [each], each.foundAt);
        if (isWanted) keepLatest(findings, each);
      }
    };
    for (const day of store.days(FINDINGS_BUCKET)) {
      const stored = await store.readWhole(day, FINDINGS_BUCKET);
      if (!stored && day >= this.#period.from) {
        this.objections.push(`The record of the findings that changed on ${day} is damaged.`);
      }
      addFindings(stored?.findings ?? []);
      for (const each of stored?.acknowledgedRanges ?? []) {
        if (this.#concerns(each, each.ranges, each.at)) acknowledgedRanges.push(each);
      }
    }
    addFindings(this.#sources.findings);
    const oldestFirst = [...findings.values()].sort((a, b) => a.foundAt - b.foundAt);
    return { findings: oldestFirst, acknowledgedRanges };
  }

  #concerns(
    about: Pick<Finding, 'topic' | 'partition' | 'group'> & { topicId?: string },
    ranges: RangeAcknowledgement['ranges'],
    time: number,
  ): boolean {
    const { topic = about.topic, group = about.group } = this.#filter;
    if (topic !== about.topic || (about.group !== null && group !== about.group)) return false;
    if (this.#period.from <= dayOf(time) && dayOf(time) <= this.#period.to) return true;
    const sum = this.#sums.get(topic);
    return ranges.some((range) => sum?.holds(about.partition, range, about.topicId));
  }
}

function earlier(a: string, b: string): string {
  return a < b ? a : b;
}

function later(a: string, b: string): string {
  return a > b ? a : b;
}
