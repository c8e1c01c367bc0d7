/**
 * The audit of the partitions whose reports share one partition of the report topic. It is a pure
 * function of those reports in their order: it reads no clock, and does no I/O.
 */
import { reportKey, reportPartition, type Report, type ReportOf } from '@kafka-gatekeeper/audit';
import type { Parsed } from '@kafka-gatekeeper/audit/schema';
import { Clients } from './clients.ts';
import {
  Coverage,
  reportedTo,
  stampsOf,
  type CoverageState,
  type Flush,
  type Reporter,
} from './coverage.ts';
import type { Now } from './order.ts';
import { addOutage, addProxyOutage, removeOutage, totalGap, type Gap } from './outages.ts';
import { Partitions } from './partitions.ts';
import { matchesAny } from './policy.ts';
import { addInterval, addVersion1Position } from './record/intervals.ts';
import { addLog, addProbe, noteUnseenDeletion, setState } from './record/log.ts';
import { addTraffic } from './record/traffic.ts';
import { acknowledge } from './settle/findings.ts';
import { settle } from './settle/settle.ts';
import type { Client, Finding, Partition } from './state.ts';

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

export interface LedgerHead {
  /** The offset of the first report that it does not reflect. */
  next: number;
  /** Added to an offset to give a position, which goes on rising when the report topic starts over. */
  base: number;
  /** The log reader's time at its last round. */
  time: number | null;
  /** Those that are not final, and so concern a partition that is first heard of now. */
  gaps: Gap[];
  coverage: CoverageState;
}

export class Ledger {
  readonly shard: number;
  readonly shards: number;
  next: number;
  time: number | null;
  /** Findings that have changed since the caller last cleared this. */
  readonly changed = new Map<string, Finding>();
  readonly #base: number;
  readonly #coverage: Coverage;
  readonly #clients = new Clients();
  readonly #partitions: Partitions;
  readonly #publish = (finding: Finding): void => void this.changed.set(finding.id, finding);

  constructor(shard: number, shards: number, head?: LedgerHead) {
    [this.shard, this.shards] = [shard, shards];
    this.next = head?.next ?? 0;
    this.time = head?.time ?? null;
    this.#base = head?.base ?? 0;
    this.#coverage = new Coverage(head?.coverage);
    this.#partitions = new Partitions(head?.gaps ?? []);
  }

  /** Takes over from ledgers whose reports are gone. Whatever they had not read is an outage. */
  static carryOver(
    shard: number,
    shards: number,
    earlier: readonly { head: LedgerHead; partitions: Iterable<Partition> }[],
    next = 0,
  ): Ledger {
    const heads = earlier.map(({ head }) => head);
    const base = Math.max(0, ...heads.map((head) => head.base + head.next));
    const clock = Math.max(0, ...heads.map(({ coverage }) => coverage.clock));
    const horizon = Math.min(base, ...heads.map(({ coverage }) => coverage.horizon));
    const coverage = { clock, horizon, reporters: [] };
    const ledger = new Ledger(shard, shards, {
      next,
      base,
      time: heads[0]?.time ?? null,
      gaps: [],
      coverage,
    });
    // It is for partitions that are heard of later. The others count from their own ledger's horizon.
    ledger.#partitions.addGap(totalGap(horizon, base + next));
    for (const { head, partitions } of earlier) {
      for (const partition of partitions) {
        if (!ledger.#isOwn(partition)) continue;
        // Their proxies get new names here, and report these streams again.
        for (const stream of partition.streams)
          if (stream.state !== 'closed') stream.state = 'lost';
        addOutage(partition, totalGap(head.coverage.horizon, base + next));
        ledger.restore(partition);
      }
    }
    return ledger;
  }

  get clock(): number {
    return this.#coverage.clock;
  }

  /** Events before this position are final at the next round, if the log reader has looked since. */
  get reportedTo(): number {
    return Math.min(...this.#coverage.proxies().map(reportedTo));
  }

  head(): LedgerHead {
    const { next, time } = this;
    return {
      next,
      base: this.#base,
      time,
      gaps: this.#partitions.gaps,
      coverage: this.#coverage.state(),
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
    for (const holder of [...partition.streams, ...partition.holds]) {
      if (holder.client) Object.assign(holder, { client: this.#clients.intern(holder.client) });
    }
    partition.producers = partition.producers.map((client) => this.#clients.intern(client));
    this.#partitions.add(partition);
  }

  apply(offset: number, parsed: Parsed): Outcome {
    if (offset < this.next) return 'duplicate';
    const at = this.#base + offset;
    // Retention has removed reports that no auditor had read.
    if (offset > this.next) this.#partitions.addGap(totalGap(this.#coverage.horizon, at));
    this.next = offset + 1;
    if ('problem' in parsed) {
      if (parsed.problem === 'newer_version' && parsed.proxy !== undefined) {
        // Its traffic cannot be read, which is as if it watched no topic.
        this.#flush(this.#coverage.find(parsed.proxy, at), { interval_ms: 5000, topics: [] }, at);
      }
      return parsed.problem;
    }

    const { report } = parsed;
    const places =
      report.kind === 'traffic' ? report.partitions : 'topic' in report ? [report] : [];
    if (!places.every((place) => this.#isOwn(place))) return 'misrouted';
    const reporter = this.#coverage.admit(report, at);
    return reporter ? this.#take(report, reporter, this.#now(at, report.time)) : 'duplicate';
  }

  #isOwn({ topic, partition }: { topic: string; partition: number }): boolean {
    return reportPartition(reportKey(topic, partition), this.shards) === this.shard;
  }

  /** What a proxy reported before a carry-over was either read, or lies in the outage of that. */
  #reportedTo(proxy: Reporter): number {
    return Math.max(reportedTo(proxy), this.#base - 1);
  }

  #now(at: number, time: number): Now {
    return { at, time, clock: this.#coverage.clock, horizon: this.#coverage.horizon };
  }

  #take(report: Report, reporter: Reporter, now: Now): Outcome {
    const clientOf = (seen: Partial<Client>): Client => {
      const { host, facility } = report;
      return this.#clients.intern({ ...seen, host, facility, advertised: reporter.advertised });
    };
    switch (report.kind) {
      case 'mark':
        reporter.lastAt = now.at;
        return 'applied';
      case 'flush':
        this.#flush(reporter, report, now.at, report.blind, report.dropped?.map(clientOf));
        return 'applied';
      case 'round':
        this.#round(reporter, now);
        return 'applied';
      case 'traffic': {
        const clients = report.clients.map(clientOf);
        const origin = { proxy: reporter, clients, stampOf: stampsOf(reporter, now.at) };
        const hadRoom = report.partitions.map((traffic) =>
          addTraffic(this.#partitions.about(traffic, now), traffic, origin, now),
        );
        return hadRoom.includes(false) ? 'over_limit' : 'applied';
      }
      case 'acknowledgement': {
        const named = this.#partitions.named(report.topic, report.partition);
        return named.filter((it) => acknowledge(it, report, this.#publish)).length > 0
          ? 'applied'
          : 'late';
      }
      case 'log':
        return this.#log(report, now);
    }

    const partition = this.#partitions.about(report, now);
    if (report.kind === 'probe' || (report.kind === 'interval' && report.tier === 'broker')) {
      if (partition.state !== 'online' || report.leader_epoch !== partition.epoch) return 'late';
    } else if (report.topic_id === undefined && this.#partitions.isNewName(partition, now))
      return 'late';
    if (report.kind === 'probe') addProbe(partition, report);
    else {
      const client = clientOf({ ...report, id: report.client });
      if (report.kind === 'interval') addInterval(partition, report, client, now);
      else addVersion1Position(partition, report, client, reporter, now);
    }
    return 'applied';
  }

  #flush(proxy: Reporter, flush: Flush, at: number, blind = false, dropped: Client[] = []): void {
    const after = this.#reportedTo(proxy);
    const gap = { proxy: proxy.id, after, at, advertised: flush.advertised ?? '' };
    const isWhole = !blind && !proxy.lostReports;
    const earlierTopics = proxy.cuts.length > 0 ? proxy.topics : flush.topics;
    this.#coverage.flush(proxy, flush, at);
    const { silentAt } = proxy;
    const hasCaughtUp = silentAt !== null && (flush.final === true || reportedTo(proxy) > silentAt);
    if (hasCaughtUp || !isWhole) proxy.silentAt = null;
    if (!isWhole) this.#partitions.addGap(gap);

    const isMissing = new Map<string, boolean>();
    for (const partition of this.partitions()) {
      const { topic } = partition;
      for (const stream of isWhole && dropped.length === 0 ? partition.streams : []) {
        if (stream.first.proxy === proxy.id && stream.state === 'fetching')
          stream.fetchedAfter = after;
      }
      if (hasCaughtUp && isWhole) removeOutage(partition, proxy.id, silentAt);
      if (dropped.length > 0) addProxyOutage(partition, { ...gap, advertised: null }, dropped);
      if (!isMissing.has(topic)) isMissing.set(topic, this.#misses(proxy, earlierTopics, topic));
      if (isMissing.get(topic)) addOutage(partition, gap);
    }
  }

  /**
   * A policy reaches the replicas at different moments. A sidecar that has no grant for the topic
   * never gets it, and whoever reads the topic there goes around the gateway.
   */
  #misses(proxy: Reporter, earlierTopics: readonly string[], topic: string): boolean {
    const [watched, watches] = [earlierTopics, proxy.topics].map((it) => matchesAny(it, topic));
    if (watched || watches) return watched !== watches;
    const watchers = this.#coverage.proxies().filter(({ topics }) => matchesAny(topics, topic));
    const mayBeReplica = ({ advertised }: Reporter): boolean =>
      advertised === proxy.advertised || advertised === '' || proxy.advertised === '';
    return watchers.length === 0 || watchers.some(mayBeReplica);
  }

  #round(reader: Reporter, { at, time }: Now): void {
    for (const proxy of this.#coverage.round(reader, time, at)) {
      this.#partitions.addGap({
        proxy: proxy.id,
        after: this.#reportedTo(proxy),
        at,
        advertised: proxy.advertised,
      });
    }
    this.time = time;
    const now = this.#now(at, time);
    for (const partition of this.partitions()) {
      if (partition.state === 'unconfirmed')
        noteUnseenDeletion(partition, this.current(partition.topic, partition.partition), now);
      settle(partition, now, this.#publish);
    }
    this.#partitions.forget(now);
  }

  #log(report: ReportOf<'log'>, now: Now): Outcome {
    const partition = this.#partitions.about(report, now);
    const current = this.current(report.topic, report.partition);
    const { bounds, policy } = report;
    // An auditor that has lost this share may not know it yet.
    if (partition.state === 'deleted' && (current || !bounds)) return 'late';
    if (bounds && bounds.leader_epoch < (partition.epoch ?? -1)) return 'late';
    if (!policy && !partition.policy) return 'late';
    if (current && current !== partition) {
      if (!bounds) return 'late';
      setState(current, 'deleted', now);
    }
    // An auditor that was down cannot say that a topic is new, but its name had another id.
    const named = this.#partitions.named(report.topic, report.partition);
    const isMadeAgain = named.some((it) => it !== partition && it.epoch !== null);
    // Most requests name no topic id, so the latest of them may have been about the old topic.
    if (isMadeAgain && partition.epoch === null)
      addOutage(partition, totalGap(now.horizon, now.at));
    const created = isMadeAgain || report.created;
    return addLog(partition, { ...report, created }, now) ? 'applied' : 'over_limit';
  }
}
