import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { Logger, Unreadable } from '@kafka-gatekeeper/service';
import { ClusterAdmin } from './cluster/admin.ts';
import { ClusterView } from './cluster/cluster-view.ts';
import { ConsoleJournal } from './journal/journal.ts';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { Mover } from './cluster/moves/mover.ts';
import { MoveSupervisor } from './cluster/moves/supervisor.ts';
import { QualityService } from './quality/quality-service.ts';

/** All that the console adds to the auditor. None of it touches Kafka before `start`. */
export class ConsoleServices {
  readonly journal: ConsoleJournal;
  readonly quality: QualityService;
  readonly view: ClusterView;
  readonly admin: ClusterAdmin;
  readonly mover: Mover;
  readonly #running: { start(): void; stop(): void }[];

  constructor(
    connection: ConnectionOptions,
    topicPrefix: string,
    rules: LiveRules,
    unreadable: Unreadable,
    log: Logger,
  ) {
    this.journal = new ConsoleJournal(connection, topicPrefix, unreadable, log);
    this.quality = new QualityService(connection, topicPrefix, rules, unreadable, log);
    this.view = new ClusterView(connection, topicPrefix);
    this.admin = new ClusterAdmin(connection);
    this.mover = new Mover(this.view, this.admin, this.journal);
    const supervisor = new MoveSupervisor(this.view, this.admin, this.journal, log);
    this.#running = [this.journal, this.quality, this.view, supervisor];
  }

  start(): void {
    for (const service of this.#running) service.start();
  }

  stop(): void {
    for (const service of this.#running) service.stop();
    this.admin.close();
  }
}
