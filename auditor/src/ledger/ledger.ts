/**
 * The audit of the partitions whose reports share one partition of the report topic. It is a pure
 * function of those reports in their order: it reads no clock, and does no I/O.
 */
import { reportKey, reportPartition, type Report, type ReportOf } from '@kafka-gatekeeper/audit';
import type { Parsed } from '@kafka-gatekeeper/audit/schema';
import { ZERO_UUID } from '@kafka-gatekeeper/wire';
import type { Finding } from '../view/schemas.ts';
import { examine } from './examine.ts';
import { acknowledge, reopen } from './findings.ts';
import { freshHistory } from './fresh.ts';
import { alone, Sources } from './identity.ts';
import { addLog, addProbe, setState } from './log-changes.ts';
import { addPosition } from './positions.ts';
import { Reporters, type Blindness, type ReportersSnapshot } from './reporters.ts';
import { isForgettable, settle, undelete } from './round.ts';
import type { History, Moment, Source } from './state.ts';
import { addProduced, addServed, readerFor } from './traffic.ts';

export const OUTCOMES = [
  'applied',
  'malformed',
  'duplicate',
  'late',
  'newer_version',
  'misrouted',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface LedgerHead {
  /** The offset of the first report that it does not reflect. */
  next: number;
  /** The log reader's time at its last round. */
  time: number | null;
  blindAt: number | null;
  reporters: ReportersSnapshot;
}

type AboutPartition = Exclude<Report, { kind: 'flush' | 'round' | 'mark' | 'traffic' }>;

export class Ledger {
  readonly shard: number;
  readonly shards: number;
  next: number;
  time: number | null;
  /** Findings that have changed since the caller last cleared this. */
  readonly changed = new Map<string, Finding>();
  readonly #reporters: Reporters;
  readonly #sources = new Sources();
  readonly #histories = new Map<string, History[]>();
  #blindAt: number | null;

  constructor(shard: number, shards: number, head?: LedgerHead) {
    [this.shard, this.shards] = [shard, shards];
    this.next = head?.next ?? 0;
    this.time = head?.time ?? null;
    this.#blindAt = head?.blindAt ?? null;
    this.#reporters = new Reporters(head?.reporters);
  }

  get clock(): number {
    return this.#reporters.clock;
  }

  head(): LedgerHead {
    const { next, time } = this;
    return { next, time, blindAt: this.#blindAt, reporters: this.#reporters.snapshot() };
  }

  *histories(): Generator<History> {
    for (const histories of this.#histories.values()) yield* histories;
  }

  /** The history of the topic that has this name now, as far as the log reader has said. */
  current(topic: string, partition: number): History | undefined {
    return this.#histories.get(reportKey(topic, partition))?.find(isCurrent);
  }

  /** Takes back a history from a snapshot. */
  restore(history: History): void {
    const intern = (list: readonly Source[]): readonly Source[] => {
      const sources = list.map((source) => this.#sources.intern(source));
      return sources.length === 1 ? alone(sources[0]!) : sources;
    };
    history.producers = intern(history.producers);
    for (const reader of history.readers) reader.via = intern(reader.via);
    for (const group of history.groups) group.ties = intern(group.ties);
    const key = reportKey(history.topic, history.partition);
    this.#histories.set(key, [...(this.#histories.get(key) ?? []), history]);
  }

  apply(at: number, parsed: Parsed): Outcome {
    if (at < this.next) return 'duplicate';
    const time = 'report' in parsed ? parsed.report.time : (this.time ?? 0);
    // Retention has removed reports that no auditor had read.
    if (at > this.next) this.#blind({}, this.#moment(at, time));
    this.next = at + 1;
    if ('problem' in parsed) {
      if (parsed.problem === 'newer_version' && parsed.proxy !== undefined) {
        // Its fetches cannot be read, which is as if it watched no topic.
        this.#reporters.flush({ incarnation: parsed.proxy, interval_ms: 5000, topics: [] }, at);
      }
      return parsed.problem;
    }

    const { report } = parsed;
    if ('topic' in report) {
      const home = reportPartition(reportKey(report.topic, report.partition), this.shards);
      if (home !== this.shard) return 'misrouted';
    }
    if (!this.#reporters.admit(report)) return 'duplicate';
    if (report.kind === 'flush')
      this.#blind(this.#reporters.flush(report, at), this.#moment(at, time));
    else if (report.kind === 'round') this.#round(report, at);
    else if (report.kind === 'mark' || report.kind === 'traffic') return 'newer_version';
    else if (!this.#applyToPartition(report, this.#moment(at, time))) return 'late';
    return 'applied';
  }

  #moment(at: number, time: number, proxyMissing = false): Moment {
    const { clock, horizon } = this.#reporters;
    return {
      at,
      time,
      clock,
      horizon,
      proxyMissing,
      allWatch: this.#allWatch,
      publish: this.#publish,
    };
  }

  readonly #allWatch = (topic: string): boolean => this.#reporters.allWatch(topic);
  readonly #publish = (finding: Finding): void => void this.changed.set(finding.id, finding);

  #blind(blindness: Blindness | undefined, now: Moment): void {
    if (!blindness) return;
    this.#blindAt = now.at;
    for (const history of this.histories()) {
      history.blindAt = now.at;
      for (const finding of history.findings) {
        const rested = finding.tier === 'consumer' && ['skipped', 'lost'].includes(finding.verdict);
        const group = history.groups.find(({ name }) => name === finding.group);
        if (!rested || !group || finding.at <= (blindness.withdrawFrom ?? Infinity)) continue;
        reopen(history, group, [{ begin: finding.begin, end: finding.end }], now);
      }
    }
  }

  #round(report: ReportOf<'round'>, at: number): void {
    const blindness = this.#reporters.round(report, at);
    const now = this.#moment(at, report.time, this.#reporters.proxyMissing);
    this.#blind(blindness, now);
    if (this.#blindAt !== null && this.#blindAt < now.horizon) this.#blindAt = null;
    this.time = report.time;
    for (const [key, histories] of this.#histories) {
      for (const history of histories) settle(history, now);
      const kept = histories.filter((history) => !isForgettable(history, now));
      if (kept.length === 0) this.#histories.delete(key);
      else if (kept.length < histories.length) this.#histories.set(key, kept);
    }
  }

  /** False for a report that comes too late to mean anything. */
  #applyToPartition(report: AboutPartition, now: Moment): boolean {
    if (report.kind === 'acknowledgement') {
      const histories = this.#histories.get(reportKey(report.topic, report.partition)) ?? [];
      return histories.some((history) => acknowledge(history, report, now));
    }
    const history = this.#historyOf(report, now);
    if (report.kind === 'log') return this.#applyLog(history, report, now);
    if (report.kind === 'probe' || (report.kind === 'interval' && report.tier === 'broker')) {
      if (history.state !== 'online' || report.leader_epoch !== history.epoch) return false;
      if (report.kind === 'probe') addProbe(history, report);
      else examine(history, report, now);
      return true;
    }
    if (report.topic_id === undefined) {
      // It may be about the deleted topic of the same name.
      if (history.succeededAt !== null && history.succeededAt >= now.horizon) return false;
      history.anonymous = true;
    }
    const source = this.#sources.intern(report);
    if (report.kind === 'interval') {
      (report.tier === 'producer' ? addProduced : addServed)(history, report, source, now);
    } else if (report.event === 'midstream') {
      const reader = readerFor(history, source, null, now);
      reader.unseenBelow = Math.max(reader.unseenBelow, ...report.offsets);
    } else addPosition(history, report, source, now);
    return true;
  }

  #applyLog(history: History, report: ReportOf<'log'>, now: Moment): boolean {
    const current = this.current(report.topic, report.partition);
    // An auditor that has lost this share may not know it yet.
    if (history.state === 'deleted' && (current || !report.bounds)) return false;
    if (report.bounds && report.bounds.leader_epoch < (history.epoch ?? -1)) return false;
    if (!report.policy && !history.policy) return false;
    if (history.state === 'deleted') undelete(history, now);
    if (current && current !== history) {
      if (!report.bounds) return false;
      setState(current, 'deleted', now);
    }
    const before = this.#histories.get(reportKey(report.topic, report.partition))!;
    const deleted = history.epoch === null ? before.filter(({ state }) => state === 'deleted') : [];
    // A proxy leaves out what it cannot assign to one of two topics of the same name.
    if (deleted.length > 0) history.blindAt = now.at;
    if (deleted.some(({ anonymous }) => anonymous)) history.succeededAt = now.at;
    addLog(history, report, now);
    return true;
  }

  #historyOf({ topic, partition, topic_id: id }: AboutPartition, now: Moment): History {
    const key = reportKey(topic, partition);
    const known = this.#histories.get(key) ?? [];
    let history =
      id === undefined || id === ZERO_UUID
        ? (known.find(isCurrent) ?? known.findLast(({ state }) => state === 'unconfirmed'))
        : (known.find(({ topicId }) => topicId === id) ?? known.find(({ topicId }) => !topicId));
    if (!history) {
      history = freshHistory(topic, partition, now);
      history.blindAt = this.#blindAt;
      this.#histories.set(key, known.concat([history]));
    }
    history.topicId ||= id ?? '';
    if (history.state === 'unconfirmed') history.since = now.clock;
    return history;
  }
}

function isCurrent({ state }: History): boolean {
  return state !== 'deleted' && state !== 'unconfirmed';
}
