import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { encodeReport, reportKey, reportPartition, Signer } from '@kafka-gatekeeper/audit';
import {
  buildBatch,
  ensureTopic,
  KafkaClient,
  messageOf,
  type ConnectionOptions,
} from '@kafka-gatekeeper/wire';
import { waitAtMost, type Logger } from '@kafka-gatekeeper/service';
import { Counter, type Registry } from 'prom-client';
import { OUTCOMES } from '@kafka-gatekeeper/ledger';
import type { LiveRules } from './live-rules.ts';
import { KafkaCluster } from './log-reader/kafka-cluster.ts';
import { LogReader } from './log-reader/log-reader.ts';
import { Marks } from './log-reader/marks.ts';
import { Replica, type ReplicaContext } from './state/replica.ts';
import { Snapshots } from './state/snapshot.ts';
import { auditTopics } from './state/topics.ts';
import type { Unreadable } from './state/unreadable.ts';
import { registerViewMetrics } from './view/metrics.ts';
import type { AuditView, Finding, Freshness, PartitionView } from './view/schemas.ts';

const STALE_AFTER_MS = 60_000;
const ACKNOWLEDGE_WITHIN_MS = 45_000;
const CHECK_TOPICS_EVERY_MS = 10_000;
const LEAVE_WITHIN_MS = 5000;
const LOAD_WITHIN_MS = 30_000;
const WARN_EVERY_MS = 30_000;

export interface AuditOptions {
  connection: ConnectionOptions;
  topicPrefix: string;
  facility: string;
  readBytesPerSecond: number;
}

/** Runs the audit from the moment that a policy is loaded. Until then it leaves Kafka alone. */
export class AuditService implements AuditView {
  readonly #failure = Promise.withResolvers<Error>();
  /** Resolves if the audit has stopped for good, because going on would destroy stored verdicts. */
  readonly failed = this.#failure.promise;
  readonly #options: AuditOptions;
  readonly #unreadable: Unreadable;
  readonly #rules: LiveRules;
  readonly #log: Logger;
  readonly #kafka: KafkaClient;
  readonly #reader: LogReader;
  readonly #reports: Counter;
  readonly #warnedAt = new Map<string, number>();
  #active:
    | { replica: Replica; context: ReplicaContext; ids: string; ended: Promise<void> }
    | undefined;
  #stopped = false;
  /** Until this time, the auditor is not ready unless it has read its snapshots. */
  #loadBy = Date.now() + LOAD_WITHIN_MS;

  constructor(
    options: AuditOptions,
    rules: LiveRules,
    registry: Registry,
    unreadable: Unreadable,
    log: Logger,
  ) {
    this.#unreadable = unreadable;
    [this.#options, this.#rules, this.#log] = [options, rules, log];
    this.#kafka = new KafkaClient(options.connection);
    const marks = new Marks(this.#kafka, options.topicPrefix, () => rules.current);
    const reader = new LogReader({
      cluster: new KafkaCluster(this.#kafka, marks, this.#onTrouble),
      bytesPerSecond: options.readBytesPerSecond,
      now: Date.now,
      onTrouble: this.#onTrouble,
    });
    this.#reader = reader;
    registerViewMetrics(registry, this);
    this.#reports = new Counter({
      name: 'kafka_gatekeeper_audit_reports_total',
      help: 'Reports that this replica has read, by what became of them.',
      labelNames: ['result'],
      registers: [registry],
    });
    for (const result of OUTCOMES) this.#reports.inc({ result }, 0);
    new Counter({
      name: 'kafka_gatekeeper_audit_log_read_bytes_total',
      help: 'Bytes that this replica has read from audited topics.',
      registers: [registry],
      collect() {
        this.reset();
        this.inc(reader.bytesRead);
      },
    });
  }

  start(): void {
    // V8 sizes its heap by the machine's memory, and would let a large ledger's garbage fill it.
    setFlagsFromString('--heap-growing-percent=25');
    setFlagsFromString('--semi-space-growth-factor=1');
    void this.#supervise();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#active?.replica.stop();
    await waitAtMost(LEAVE_WITHIN_MS, this.#active?.ended);
    this.#kafka.close();
  }

  /**
   * A replica that is about to refuse the snapshots must not replace one that works. Without Kafka
   * it is ready all the same, since the pages then say what is stale.
   */
  unready(): string | undefined {
    if (this.#stopped) return 'the auditor is stopping';
    if (this.#rules.policies.length === 0 || this.#active?.replica.view.stateLoaded)
      this.#loadBy = 0;
    return Date.now() < this.#loadBy ? "reading the audit's snapshots" : undefined;
  }

  freshness(): Freshness {
    const policies = this.#rules.policies.length;
    const updatedAt = this.#active?.replica.view.updatedAt ?? null;
    const stale = policies > 0 && Date.now() - (updatedAt ?? 0) > STALE_AFTER_MS;
    return { policies, loaded: policies === 0 || updatedAt !== null, updatedAt, stale };
  }

  partitions(): readonly PartitionView[] {
    return this.#active?.replica.view.partitions() ?? [];
  }

  findings(): readonly Finding[] {
    return this.#active?.replica.view.findings() ?? [];
  }

  /** It travels as a report, so any replica can take it, and a replay gives the same result. */
  async acknowledge(id: string, by: string, note: string): Promise<Finding | undefined> {
    const find = (): Finding | undefined => this.findings().find((each) => each.id === id);
    const finding = find();
    if (finding?.state !== 'open') return finding;
    const { topics, shards } = this.#active!.context;
    const { topic, partition } = finding;
    const home = reportPartition(reportKey(topic, partition), shards);
    const fact = { kind: 'acknowledgement', topic, partition, finding: id, by, note } as const;
    const report = new Signer({ facility: this.#options.facility }).sign(fact, home);
    await this.#kafka.produce(topics.reports.name, home, buildBatch([encodeReport(report)]));
    for (const end = Date.now() + ACKNOWLEDGE_WITHIN_MS; Date.now() < end; await delay(100)) {
      const now = find();
      if (now && now.state !== 'open') return now;
    }
    throw new Error('the acknowledgement is stored, but no auditor has applied it yet');
  }

  /** Makes sure of the topics, and starts over when one of them has been re-created. */
  async #supervise(): Promise<void> {
    let checkAt = 0;
    for (; !this.#stopped; await delay(250, undefined, { ref: false })) {
      const due = this.#active ? Date.now() >= checkAt : this.#rules.policies.length > 0;
      if (!due) continue;
      checkAt = Date.now() + CHECK_TOPICS_EVERY_MS;
      await this.#ensureReplica().catch((error: unknown) => {
        this.#loadBy = 0;
        this.#onTrouble(error);
      });
    }
  }

  async #ensureReplica(): Promise<void> {
    const topics = auditTopics(this.#options.topicPrefix);
    const found = await Promise.all(
      Object.values(topics).map((it) => ensureTopic(this.#kafka, it)),
    );
    const ids = JSON.stringify(found);
    if (this.#stopped || this.#active?.ids === ids) return;
    this.#active?.replica.stop();
    const { topicId: reportTopicId, partitions: shards } = found[0]!;
    const context: ReplicaContext = {
      ...this.#options,
      kafka: this.#kafka,
      reader: this.#reader,
      topics,
      reportTopicId,
      shards,
      unreadable: this.#unreadable,
      snapshots: new Snapshots(reportTopicId, {
        onNewer: (version, readable) => this.#refuse(topics.state.name, version, readable),
        onDamaged: (cause) => this.#unreadable.add('snapshot', { topic: topics.state.name }, cause),
      }),
      policies: () => this.#rules.policies,
      onAssigned: (partitions) => this.#log.info({ partitions }, 'auditing report partitions'),
      onTrouble: this.#onTrouble,
      onReport: (result, place) => {
        this.#reports.inc({ result });
        if (place.cause || result === 'misrouted')
          this.#warn(result, { result, ...place }, 'set a report aside');
      },
    };
    const replica = new Replica(context);
    const ended = replica.run().finally(() => {
      if (this.#active?.replica === replica) this.#active = undefined;
    });
    this.#active = { replica, context, ids, ended };
  }

  /** It stops at once, so that it writes no snapshot over the newer one. */
  #refuse(topic: string, version: number, readable: number): void {
    this.#stopped = true;
    this.#active?.replica.stop();
    this.#failure.resolve(
      new Error(
        `the topic ${topic} holds a snapshot of version ${version}, and this auditor reads up to version ${readable}. Run the release that wrote it, or a later one. To go back all the same, delete that topic, which gives up the verdicts and open findings that are older than the reports`,
      ),
    );
  }

  readonly #onTrouble = (error: unknown): void => {
    const cause = messageOf(error);
    if (!this.#stopped) this.#warn(cause, { cause }, 'the audit is held up, and will try again');
  };

  #warn(kind: string, fields: object, message: string): void {
    if (Date.now() - (this.#warnedAt.get(kind) ?? 0) < WARN_EVERY_MS) return;
    if (this.#warnedAt.size > 1000) this.#warnedAt.clear();
    this.#warnedAt.set(kind, Date.now());
    this.#log.warn(fields, message);
  }
}
