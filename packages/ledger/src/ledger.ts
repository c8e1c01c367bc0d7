/**
 * The audit of the partitions whose reports share one partition of the report topic, called a
 * shard. A ledger is a pure function of those reports in their order: it has no clock and no I/O.
 */
import { reportKey, reportPartition, type Report, type ReportOf } from '@kafka-gatekeeper/audit';
import type { Parsed } from '@kafka-gatekeeper/audit/schema';
import { ClientPool } from './clients.ts';
import { addGap, addProxyGap, droppedClientsGap, gapForEveryone, removeGap } from './gaps.ts';
import type { GapSpan } from './gaps.ts';
import { addInterval, addVersion1Position } from './intake/intervals.ts';
import { addLog, addProbe, noteUnseenDeletion, setState } from './intake/log.ts';
import { addTraffic } from './intake/traffic.ts';
import type { Now } from './order.ts';
import { Partitions } from './partitions.ts';
import { matchesAny } from './policy.ts';
import { momentsOf, reportedTo, Reporters } from './reporters.ts';
import type { Flush, ReporterState, ReportingState } from './reporters.ts';
import { acknowledge } from './round/findings.ts';
import { runRound } from './round/round.ts';
import type { ClientIdentity, Partition } from './state.ts';
import type { Finding } from './view/schemas.ts';

/** What can become of a report. */
export const OUTCOMES = [
  'applied',
  'malformed',
  'duplicate',
  'late',
  'newer_version',
  'misrouted',
  'over_limit',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A ledger's state apart from its partitions. */
export interface LedgerHead {
  /** The Kafka offset of the first report that the ledger has not applied. */
  next: number;
  /**
   * Added to each Kafka offset, so that report offsets still rise after the report topic is
   * recreated.
   */
  base: number;
  /** The log reader's wall-clock time at its last round. */
  time: number | null;
  /** The gaps that are not final yet. */
  recentGaps: GapSpan[];
  reporting: ReportingState;
}

export class Ledger {
  readonly shard: number;
  readonly shards: number;
  next: number;
  time: number | null;
  /** The findings that have changed since the caller last cleared this map. */
  readonly changed = new Map<string, Finding>();
  readonly #base: number;
  readonly #reporters: Reporters;
  readonly #clients = new ClientPool();
  readonly #partitions: Partitions;
  readonly #publish = (finding: Finding): void => void this.changed.set(finding.id, finding);

  constructor(shard: number, shards: number, head?: LedgerHead) {
    this.shard = shard;
    this.shards = shards;
    this.next = head?.next ?? 0;
    this.time = head?.time ?? null;
    this.#base = head?.base ?? 0;
    this.#reporters = new Reporters(head?.reporting);
    this.#partitions = new Partitions(head?.recentGaps ?? []);
  }

  /**
   * Takes over the partitions of earlier ledgers, after the report topic was recreated,
   * repartitioned or truncated. The reports that those ledgers had not read count as a gap.
   */
  static carryOver(
    shard: number,
    shards: number,
    earlier: readonly { head: LedgerHead; partitions: Iterable<Partition> }[],
    next = 0,
  ): Ledger {
    const heads = earlier.map(({ head }) => head);
    const base = Math.max(0, ...heads.map((head) => head.base + head.next));
    const clock = Math.max(0, ...heads.map(({ reporting }) => reporting.clock));
    const finalBefore = Math.min(base, ...heads.map(({ reporting }) => reporting.finalBefore));
    const reporting = { clock, finalBefore, reporters: [] };
    const ledger = new Ledger(shard, shards, {
      next,
      base,
      time: heads[0]?.time ?? null,
      recentGaps: [],
      reporting,
    });
    // The ledger is still empty, so this gap goes only to partitions that are first heard of later.
    ledger.#partitions.addGapToAll(gapForEveryone(finalBefore, base + next));
    for (const { head, partitions } of earlier) {
      for (const partition of partitions) {
        if (!ledger.#isOwn(partition)) continue;
        // The proxies get new ids in this ledger, and will report their open streams again.
        for (const stream of partition.streams)
          if (stream.state !== 'closed') stream.state = 'lost';
        addGap(partition, gapForEveryone(head.reporting.finalBefore, base + next));
        ledger.restore(partition);
      }
    }
    return ledger;
  }

  get clock(): number {
    return this.#reporters.clock;
  }

  /** Every live proxy has reported all that it saw before this report offset was written. */
  get reportedTo(): number {
    return Math.min(...this.#reporters.liveProxies().map(reportedTo));
  }

  head(): LedgerHead {
    const { next, time } = this;
    return {
      next,
      base: this.#base,
      time,
      recentGaps: this.#partitions.recentGaps,
      reporting: this.#reporters.state(),
    };
  }

  partitions(): Generator<Partition> {
    return this.#partitions.all();
  }

  /** The partition of the topic that has this name now, as far as the log reader has said. */
  current(topic: string, partition: number): Partition | undefined {
    return this.#partitions.current(topic, partition);
  }

  /** Takes back a partition from a snapshot. */
  restore(partition: Partition): void {
    for (const holder of [...partition.streams, ...partition.assignments]) {
      if (holder.client) Object.assign(holder, { client: this.#clients.intern(holder.client) });
    }
    partition.producers = partition.producers.map((client) => this.#clients.intern(client));
    this.#partitions.add(partition);
  }

  apply(offset: number, parsed: Parsed): Outcome {
    if (offset < this.next) return 'duplicate';
    const at = this.#base + offset;
    // A skipped offset means that retention has deleted reports which no auditor had read.
    if (offset > this.next)
      this.#partitions.addGapToAll(gapForEveryone(this.#reporters.finalBefore, at));
    this.next = offset + 1;
    if ('problem' in parsed) {
      if (parsed.problem === 'newer_version' && parsed.proxy !== undefined) {
        // A newer proxy's traffic cannot be read, so it counts as a proxy that watches no topic.
        const proxy = this.#reporters.findOrAdd(parsed.proxy, at);
        this.#applyFlush(proxy, { interval_ms: 5000, topics: [] }, at);
      }
      return parsed.problem;
    }

    const { report } = parsed;
    if (!this.#isRoutedRightly(report)) return 'misrouted';
    const reporter = this.#reporters.admit(report, at);
    if (!reporter) return 'duplicate';
    return this.#applyReport(report, reporter, this.#now(at, report.time));
  }

  #isRoutedRightly(report: Report): boolean {
    if (report.kind === 'traffic') return report.partitions.every((each) => this.#isOwn(each));
    return !('topic' in report) || this.#isOwn(report);
  }

  #isOwn({ topic, partition }: { topic: string; partition: number }): boolean {
    return reportPartition(reportKey(topic, partition), this.shards) === this.shard;
  }

  /**
   * The report offset at which a new gap in the proxy's reports begins. It need not lie further
   * back than `base`, since `carryOver` has added a gap for that time.
   */
  #gapStart(proxy: ReporterState): number {
    return Math.max(reportedTo(proxy), this.#base - 1);
  }

  #now(at: number, time: number): Now {
    return { at, time, clock: this.#reporters.clock, finalBefore: this.#reporters.finalBefore };
  }

  #applyReport(report: Report, reporter: ReporterState, now: Now): Outcome {
    const clientOf = (seen: Partial<ClientIdentity>): ClientIdentity => {
      const { host, facility } = report;
      return this.#clients.intern({ ...seen, host, facility, advertised: reporter.advertised });
    };
    switch (report.kind) {
      case 'mark':
        reporter.lastAt = now.at;
        return 'applied';
      case 'flush':
        this.#applyFlush(reporter, report, now.at, report.blind, report.dropped?.map(clientOf));
        return 'applied';
      case 'round':
        this.#applyRound(reporter, now);
        return 'applied';
      case 'traffic': {
        const clients = report.clients.map(clientOf);
        const context = { proxy: reporter, clients, momentOf: momentsOf(reporter, now.at) };
        const hadRoom = report.partitions.map((traffic) =>
          addTraffic(this.#partitions.findOrAdd(traffic, now), traffic, context, now),
        );
        return hadRoom.includes(false) ? 'over_limit' : 'applied';
      }
      case 'acknowledgement': {
        const named = this.#partitions.named(report.topic, report.partition);
        const changed = named.filter((partition) => acknowledge(partition, report, this.#publish));
        return changed.length > 0 ? 'applied' : 'late';
      }
      case 'log':
        return this.#applyLog(report, now);
    }

    const partition = this.#partitions.findOrAdd(report, now);
    if (this.#isLate(report, partition, now)) return 'late';
    if (report.kind === 'probe') {
      addProbe(partition, report);
      return 'applied';
    }
    const client = clientOf({ ...report, id: report.client });
    if (report.kind === 'interval') addInterval(partition, report, client, now);
    else addVersion1Position(partition, report, client, reporter, now);
    return 'applied';
  }

  /** Whether the report may be about the log of an earlier leader, or about a deleted topic. */
  #isLate(
    report: ReportOf<'probe' | 'interval' | 'position'>,
    partition: Partition,
    now: Now,
  ): boolean {
    if (report.kind === 'probe' || (report.kind === 'interval' && report.tier === 'broker'))
      return partition.state !== 'online' || report.leader_epoch !== partition.epoch;
    return report.topic_id === undefined && this.#partitions.mayMeanDeletedTopic(partition, now);
  }

  #applyFlush(
    proxy: ReporterState,
    flush: Flush,
    at: number,
    blind = false,
    dropped: ClientIdentity[] = [],
  ): void {
    const after = this.#gapStart(proxy);
    const gap = { proxy: proxy.id, after, at, advertised: flush.advertised ?? '' };
    const hasAllReports = !blind && !proxy.lostReports;
    const earlierTopics = proxy.flushes.length > 0 ? proxy.topics : flush.topics;
    this.#reporters.flush(proxy, flush, at);
    const { writtenOffAt } = proxy;
    const hasCaughtUp =
      writtenOffAt !== null && (flush.final === true || reportedTo(proxy) > writtenOffAt);
    if (hasCaughtUp || !hasAllReports) proxy.writtenOffAt = null;
    if (!hasAllReports) this.#partitions.addGapToAll(gap);

    const lackedPolicy = new Map<string, boolean>();
    for (const partition of this.partitions()) {
      const { topic } = partition;
      if (hasAllReports && dropped.length === 0) {
        // A proxy reports each stream that changes, so a stream with no new report still fetches.
        for (const stream of partition.streams) {
          if (stream.firstFetch.proxy === proxy.id && stream.state === 'fetching')
            stream.fetchingAfter = after;
        }
      }
      if (hasCaughtUp && hasAllReports) removeGap(partition, proxy.id, writtenOffAt);
      if (dropped.length > 0)
        addProxyGap(partition, droppedClientsGap(proxy.id, after, at), dropped);
      if (!lackedPolicy.has(topic))
        lackedPolicy.set(topic, this.#lackedPolicy(proxy, earlierTopics, topic));
      if (lackedPolicy.get(topic)) addGap(partition, gap);
    }
  }

  /**
   * Whether the proxy may have served the topic unwatched since its last flush, because a policy
   * reaches the replicas at different moments. False for a sidecar with no grant for the topic,
   * which never gets the policy: its clients count as going around the gateway.
   */
  #lackedPolicy(proxy: ReporterState, earlierTopics: readonly string[], topic: string): boolean {
    const watchedBefore = matchesAny(earlierTopics, topic);
    const watchesNow = matchesAny(proxy.topics, topic);
    if (watchedBefore || watchesNow) return watchedBefore !== watchesNow;
    const watchers = this.#reporters
      .liveProxies()
      .filter(({ topics }) => matchesAny(topics, topic));
    const mayBeReplica = ({ advertised }: ReporterState): boolean =>
      advertised === proxy.advertised || advertised === '' || proxy.advertised === '';
    return watchers.length === 0 || watchers.some(mayBeReplica);
  }

  #applyRound(logReader: ReporterState, { at, time }: Now): void {
    const writtenOff = this.#reporters.round(logReader, time, at);
    for (const proxy of writtenOff) {
      this.#partitions.addGapToAll({
        proxy: proxy.id,
        after: this.#gapStart(proxy),
        at,
        advertised: proxy.advertised,
      });
    }
    this.time = time;
    const now = this.#now(at, time);
    for (const partition of this.partitions()) {
      if (partition.state === 'unconfirmed')
        noteUnseenDeletion(partition, this.current(partition.topic, partition.partition), now);
      runRound(partition, now, this.#publish);
    }
    this.#partitions.forget(now);
  }

  #applyLog(report: ReportOf<'log'>, now: Now): Outcome {
    const partition = this.#partitions.findOrAdd(report, now);
    const current = this.current(report.topic, report.partition);
    const { bounds, policy } = report;
    // An auditor that has lost this shard may not know so yet, and may write outdated reports.
    if (partition.state === 'deleted' && (current || !bounds)) return 'late';
    if (bounds && bounds.leader_epoch < (partition.epoch ?? -1)) return 'late';
    if (!policy && !partition.policy) return 'late';
    if (current && current !== partition) {
      if (!bounds) return 'late';
      setState(current, 'deleted', now);
    }
    // An auditor that was down cannot report a topic as created, but a new id for a name shows it.
    const named = this.#partitions.named(report.topic, report.partition);
    const isRecreated = named.some((other) => other !== partition && other.epoch !== null);
    // Most requests name no topic id, so the latest of them may have been about the old topic.
    if (isRecreated && partition.epoch === null)
      addGap(partition, gapForEveryone(now.finalBefore, now.at));
    const created = isRecreated || report.created;
    return addLog(partition, { ...report, created }, now) ? 'applied' : 'over_limit';
  }
}
