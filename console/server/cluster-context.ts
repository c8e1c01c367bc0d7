import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { AuditView, DayHistory, UnauditedGroup } from '@kafka-gatekeeper/ledger/view';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import type { RegistrySettings, SchemaLookup } from '@kafka-gatekeeper/serde';
import type { Logger, Unreadable } from '@kafka-gatekeeper/service';
import { staleWhenKafkaIsDown } from './audit/stale-when-down.ts';
import { ClusterAdmin } from './cluster/admin.ts';
import { ClusterView } from './cluster/cluster-view.ts';
import { Mover } from './cluster/moves/mover.ts';
import { MoveSupervisor } from './cluster/moves/supervisor.ts';
import { ConsoleJournal } from './journal/journal.ts';
import type { MonitorsSource } from './monitors/source.ts';
import { QualityService } from './quality/quality-service.ts';
import { RecordReads } from './records/record-reads.ts';

/** What the console is given about one Kafka cluster. The caller starts and stops these parts. */
export interface ClusterSource {
  connection: ConnectionOptions;
  topicPrefix: string;
  rules: LiveRules;
  /** Undefined if no schema registry is set. */
  schemas: SchemaLookup | undefined;
  /** For threads, which need a registry client of their own. */
  schemaRegistry: RegistrySettings | undefined;
  audit: AuditView;
  history: DayHistory;
  unauditedGroups: () => readonly UnauditedGroup[];
  monitors: MonitorsSource;
  unreadable: Unreadable;
}

/**
 * The services through which all request handlers reach one Kafka cluster. No connection is opened
 * until `start` is called or a request needs one.
 */
export class ClusterContext {
  readonly rules: LiveRules;
  readonly schemas: SchemaLookup | undefined;
  readonly audit: AuditView;
  readonly history: DayHistory;
  readonly unauditedGroups: () => readonly UnauditedGroup[];
  readonly monitors: MonitorsSource;
  /** Reads brokers, topics and consumer groups. */
  readonly view: ClusterView;
  /** Sends Kafka's admin requests. */
  readonly admin: ClusterAdmin;
  readonly mover: Mover;
  readonly journal: ConsoleJournal;
  readonly quality: QualityService;
  readonly reads: RecordReads;
  readonly #services: { start(): void; stop(): void }[];

  constructor(source: ClusterSource, log: Logger) {
    const { connection, topicPrefix, rules, unreadable } = source;
    this.rules = rules;
    this.schemas = source.schemas;
    this.history = source.history;
    this.unauditedGroups = source.unauditedGroups;
    this.monitors = source.monitors;
    this.journal = new ConsoleJournal(connection, topicPrefix, unreadable, log);
    this.audit = staleWhenKafkaIsDown(source.audit, this.journal);
    this.quality = new QualityService(connection, topicPrefix, rules, unreadable, log);
    this.reads = new RecordReads(source, this.journal, log);
    this.view = new ClusterView(connection, topicPrefix);
    this.admin = new ClusterAdmin(connection);
    this.mover = new Mover(this.view, this.admin, this.journal);
    const supervisor = new MoveSupervisor(this.view, this.admin, this.journal, log);
    this.#services = [this.journal, this.quality, this.view, supervisor];
  }

  start(): void {
    for (const service of this.#services) service.start();
  }

  stop(): void {
    for (const service of this.#services) service.stop();
    this.admin.close();
  }
}
