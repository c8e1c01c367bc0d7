import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Fact } from '@kafka-gatekeeper/audit';
import { OUTCOMES, type PartitionTallies } from '@kafka-gatekeeper/ledger';
import { ensureTopic, KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import { ThrottledLog, waitAtMost, type Logger, type Unreadable } from '@kafka-gatekeeper/service';
import { Counter, Gauge, type Registry } from 'prom-client';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { ConnectedCluster } from './log-reader/connected-cluster.ts';
import { LogReader } from './log-reader/log-reader.ts';
import { QuarantineMarks } from './log-reader/quarantine-marks.ts';
import type { ReadAllowance } from './log-reader/read-allowance.ts';
import type { WithheldIn } from './days/record-counter.ts';
import { sendAcknowledgements } from './state/acknowledgements.ts';
import { AuditRun, type AuditRunContext } from './state/audit-run.ts';
import type { StuckShard } from './state/shard.ts';
import { Snapshots } from './state/snapshots.ts';
import { auditTopics } from './state/topics.ts';
import { registerViewMetrics } from './view/metrics.ts';
import {
  takesAcknowledgement,
  unacknowledgedIn,
  type AuditView,
  type Finding,
  type Freshness,
  type PartitionView,
  type RangeAcknowledgement,
  type UnverifiableRanges,
} from '@kafka-gatekeeper/ledger/view';
import type { WholeView } from './view/whole-view.ts';

const STALE_AFTER_MS = 60_000;
const CHECK_TOPICS_EVERY_MS = 10_000;
const RECHECK_TOPICS_MS = 1000;
const LEAVE_WITHIN_MS = 5000;
const LOAD_WITHIN_MS = 30_000;
const ACKNOWLEDGED_RANGES_KEPT = 10_000;

export interface AuditOptions {
  connection: ConnectionOptions;
  topicPrefix: string;
  facility: string;
  readBytesPerSecond: number;
}

interface Active {
  readonly run: AuditRun;
  readonly context: AuditRunContext;
  readonly ended: Promise<void>;
  /**
   * The ids and partition counts of the audit's own topics when `run` started, as JSON. Undefined
   * once one of those topics is found to be recreated or truncated, which forces a new `AuditRun`.
   */
  topics: string | undefined;
}

/** Runs the audit once a policy is loaded. Until then the service makes no request to Kafka. */
export class AuditService implements AuditView {
  readonly #failure = Promise.withResolvers<Error>();
  /** Resolves if the audit has stopped for good, because going on would destroy stored verdicts. */
  readonly failed = this.#failure.promise;
  readonly readAllowance: ReadAllowance;
  readonly withheldIn: WithheldIn;
  /**
   * The latest unverifiable ranges that were acknowledged at this replica. A ledger does not keep
   * who acknowledged them, so the daily history takes that from here.
   */
  acknowledgedRanges: readonly RangeAcknowledgement[] = [];
  /** Awaited before such an acknowledgement is confirmed, so that a restart does not lose it. */
  onRangesAcknowledged: (() => Promise<void>) | undefined;
  readonly #options: AuditOptions;
  readonly #unreadable: Unreadable;
  readonly #rules: LiveRules;
  readonly #log: Logger;
  readonly #kafka: KafkaClient;
  readonly #reader: LogReader;
  readonly #reports: Counter;
  readonly #warnings: ThrottledLog;
  #active: Active | undefined;
  /** The previous `AuditRun`'s view, which is shown until the new one has read the snapshots. */
  #earlierView: WholeView | undefined;
  #checkTopicsAt = 0;
  #stopped = false;
  /** The time at which the auditor becomes ready even if it has not read its snapshots yet. */
  #loadBy = Date.now() + LOAD_WITHIN_MS;

  constructor(
    options: AuditOptions,
    rules: LiveRules,
    registry: Registry,
    unreadable: Unreadable,
    log: Logger,
  ) {
    this.#unreadable = unreadable;
    this.#options = options;
    this.#rules = rules;
    this.#log = log;
    this.#warnings = new ThrottledLog(log);
    this.#kafka = new KafkaClient(options.connection);
    const marks = new QuarantineMarks(this.#kafka, options.topicPrefix, () => rules.current);
    this.withheldIn = (topic) => marks.everOf(topic);
    const reader = new LogReader({
      cluster: new ConnectedCluster(this.#kafka, marks, this.#onTrouble),
      bytesPerSecond: options.readBytesPerSecond,
      now: Date.now,
      onTrouble: this.#onTrouble,
    });
    this.#reader = reader;
    this.readAllowance = reader.allowance;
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
    const stuck: Gauge = new Gauge({
      name: 'kafka_gatekeeper_audit_stuck_report_partitions',
      help: "Report partitions on which this replica's ledger has failed.",
      registers: [registry],
      collect: () => stuck.set(this.#active?.run.stuck.length ?? 0),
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
    this.#active?.run.stop();
    await waitAtMost(LEAVE_WITHIN_MS, this.#active?.ended);
    this.#kafka.close();
  }

  /**
   * Why the auditor is not ready, if it is not. It is unready while it reads the snapshots, so that
   * a rolling update keeps the old pod if they come from a newer release. If Kafka is down it is
   * ready all the same, so that the console can show that its data is stale.
   */
  unready(): string | undefined {
    if (this.#stopped) return 'the auditor is stopping';
    if (this.#rules.policies.length === 0 || this.#active?.run.view.stateLoaded) this.#loadBy = 0;
    return Date.now() < this.#loadBy ? "reading the audit's snapshots" : undefined;
  }

  unhealthy(): string | undefined {
    const [stuck] = this.#active?.run.stuck ?? [];
    if (!stuck) return undefined;
    const { name } = this.#active!.context.topics.reports;
    const place = stuck.offset === undefined ? 'the snapshot' : `offset ${stuck.offset}`;
    return `the audit is stuck at ${place} of ${name}-${stuck.partition}: ${messageOf(stuck.error)}`;
  }

  freshness(): Freshness {
    const policies = this.#rules.policies.length;
    const updatedAt = this.#view()?.updatedAt ?? null;
    const staleCause = this.unhealthy();
    const late = Date.now() - (updatedAt ?? 0) > STALE_AFTER_MS;
    const stale = policies > 0 && (late || staleCause !== undefined);
    return { policies, loaded: policies === 0 || updatedAt !== null, updatedAt, stale, staleCause };
  }

  partitions(): readonly PartitionView[] {
    return this.#view()?.partitions() ?? [];
  }

  tallies(): ReadonlyMap<string, PartitionTallies> {
    return this.#view()?.tallies() ?? new Map();
  }

  findings(): readonly Finding[] {
    return this.#view()?.findings() ?? [];
  }

  #view(): WholeView | undefined {
    return this.#earlierView ?? this.#active?.run.view;
  }

  async acknowledge(id: string, by: string, note: string): Promise<Finding | undefined> {
    const find = (): Finding | undefined => this.findings().find((each) => each.id === id);
    const finding = find();
    if (!finding || !takesAcknowledgement(finding, by, note)) return finding;
    const { topic, partition } = finding;
    const fact = { kind: 'acknowledgement', topic, partition, finding: id, by, note } as const;
    const isShown = (): boolean => !takesAcknowledgement(find() ?? finding, by, note);
    await sendAcknowledgements(this.#active!.context, [fact], isShown);
    return find();
  }

  async acknowledgeUnverifiable(
    wanted: readonly UnverifiableRanges[],
    by: string,
    note: string,
  ): Promise<void> {
    if (wanted.length === 0) return;
    const facts = wanted.map(({ topic, partition, group, ranges }): Fact<'acknowledgement'> => {
      const pairs = ranges.map(({ begin, end }): [number, number] => [begin, end]);
      const unverifiable = { group, ranges: pairs };
      return { kind: 'acknowledgement', topic, partition, unverifiable, by, note };
    });
    const isShown = (): boolean => unacknowledgedIn(this.partitions(), wanted).length === 0;
    await sendAcknowledgements(this.#active!.context, facts, isShown);
    const added = wanted.map((each) => ({ ...each, by, at: Date.now(), note }));
    this.acknowledgedRanges = [...this.acknowledgedRanges, ...added].slice(
      -ACKNOWLEDGED_RANGES_KEPT,
    );
    await this.onRangesAcknowledged?.();
  }

  /**
   * Creates the audit's own topics and starts an `AuditRun`. Starts a new `AuditRun` whenever one
   * of those topics is recreated or gains partitions.
   */
  async #supervise(): Promise<void> {
    while (!this.#stopped) {
      if (this.#topicCheckIsDue()) await this.#checkTopics();
      await delay(250, undefined, { ref: false });
    }
  }

  #topicCheckIsDue(): boolean {
    if (this.#active) return Date.now() >= this.#checkTopicsAt;
    return this.#rules.policies.length > 0;
  }

  async #checkTopics(): Promise<void> {
    this.#checkTopicsAt = Date.now() + CHECK_TOPICS_EVERY_MS;
    try {
      await this.#ensureRun();
    } catch (error) {
      this.#loadBy = 0;
      this.#checkTopicsAt = Date.now() + RECHECK_TOPICS_MS;
      this.#onTrouble(error);
    }
  }

  async #ensureRun(): Promise<void> {
    const topics = auditTopics(this.#options.topicPrefix);
    const [reportTopic, state, findings] = await Promise.all([
      ensureTopic(this.#kafka, topics.reports),
      ensureTopic(this.#kafka, topics.state),
      ensureTopic(this.#kafka, topics.findings),
    ]);
    const found = JSON.stringify([reportTopic, state, findings]);
    if (this.#stopped || this.#active?.topics === found) return;
    // The ledgers are saved before the old `AuditRun` stops. The new one starts from snapshots, and
    // cannot read the reports again if their topic was recreated.
    await this.#active?.run.save();
    if (this.#stopped) return;
    this.#active?.run.stop();
    this.#earlierView = this.#view();

    const context: AuditRunContext = {
      ...this.#options,
      kafka: this.#kafka,
      reader: this.#reader,
      topics,
      reportTopic,
      topicIds: { state: state.topicId, findings: findings.topicId },
      unreadable: this.#unreadable,
      snapshots: new Snapshots(reportTopic, {
        onNewer: (version, readable) => this.#refuse(topics.state.name, version, readable),
        onDamaged: (cause) => this.#unreadable.add('snapshot', { topic: topics.state.name }, cause),
      }),
      policies: () => this.#rules.policies,
      onAssigned: (partitions) => this.#log.info({ partitions }, 'auditing report partitions'),
      onLoaded: () => void (this.#earlierView = undefined),
      onTrouble: this.#onTrouble,
      onStuck: (stuck) => this.#logStuck(topics.reports.name, stuck),
      onCarriedOver: (partition) =>
        this.#log.warn(
          { topic: topics.reports.name, partition },
          'the report topic was made again, grew or lost reports. What was judged stays, and what had not been read is unverifiable',
        ),
      onTopicReplaced: () => {
        if (this.#active?.context !== context) return;
        this.#active.topics = undefined;
        this.#checkTopicsAt = 0;
      },
      onReport: (result, place) => {
        this.#reports.inc({ result });
        if (place.cause || result === 'misrouted')
          this.#warnings.write('warn', { result, ...place }, 'set a report aside', result);
      },
    };
    const run = new AuditRun(context);
    this.#active = { run, context, topics: found, ended: run.start() };
  }

  #logStuck(topic: string, { partition, offset, error }: StuckShard): void {
    const stack = error instanceof Error ? error.stack : undefined;
    this.#log.error(
      { topic, partition, offset, cause: messageOf(error), stack },
      'the audit is stuck, because its ledger has failed. It will try the same report again',
    );
  }

  /** Stops the audit at once, so that no snapshot is written over a newer release's snapshot. */
  #refuse(topic: string, version: number, readable: number): void {
    this.#stopped = true;
    this.#active?.run.stop();
    this.#failure.resolve(
      new Error(
        `the topic ${topic} holds a snapshot of version ${version}, and this auditor reads up to version ${readable}. Run the release that wrote it, or a later one. To go back all the same, delete that topic, which gives up the verdicts and open findings that are older than the reports`,
      ),
    );
  }

  readonly #onTrouble = (error: unknown): void => {
    const cause = messageOf(error);
    if (this.#stopped) return;
    this.#warnings.write('warn', { cause }, 'the audit is held up, and will try again', cause);
  };
}
