/** Records the traffic on audited topics. That traffic never waits for a report to be written. */
import { hostname } from 'node:os';
import { digestRecords } from '@kafka-gatekeeper/audit';
import { isReplay } from '@kafka-gatekeeper/stored';
import { durationMs } from '@kafka-gatekeeper/crds';
import { KafkaClient } from '@kafka-gatekeeper/kafka';
import { Counter, Gauge } from 'prom-client';
import type { ThrottledLog } from '@kafka-gatekeeper/service';
import type { AddressMap } from '../addressing/address-map.ts';
import type {
  ConnectedClient,
  Extension,
  ExtensionContext,
  ProducedBatch,
  ProduceOutcome,
} from '../extension.ts';
import { yieldToOthers, sliceIsSpent, type Work } from '../relay/work.ts';
import type { StoredBatch } from './core/produced.ts';
import { ConnectionTap } from './connection-tap.ts';
import { TapCore } from './core/tap-core.ts';
import { advertisedAs, trueAddressOf, type Origin } from './origin.ts';
import { Publisher } from './publisher.ts';
import { ReportWriter } from './report-writer.ts';
import { TopicLookups } from './topic-lookups.ts';

export class AuditTap implements Extension {
  readonly #context: ExtensionContext;
  readonly #addresses: AddressMap;
  readonly #clientLog: ThrottledLog;
  readonly #hostName = hostname();
  /** The audit has its own connections, because its writes wait for the in-sync replicas. */
  readonly #kafka: KafkaClient;
  readonly #core: TapCore;
  readonly #publisher: Publisher;
  readonly #connections = new WeakMap<ConnectedClient, ConnectionTap>();

  constructor(context: ExtensionContext, addresses: AddressMap, clientLog: ThrottledLog) {
    this.#context = context;
    this.#addresses = addresses;
    this.#clientLog = clientLog;
    this.#kafka = new KafkaClient(context.config.upstream);
    const lookups = new TopicLookups(this.#kafka, context.directory);
    this.#core = new TapCore({
      advertised: advertisedAs(this.#origin),
      topics: lookups,
      flushEarly: () => this.#publisher.flushEarly(),
    });
    const writer = new ReportWriter(context, this.#kafka, () => this.#core.reportAgain());
    this.#publisher = new Publisher(this.#core, writer, lookups, clientLog);
    this.#loadPolicies();
    this.#exposeState(writer);
  }

  start(): Promise<void> {
    return this.#publisher.start();
  }

  async stop(): Promise<void> {
    await this.#publisher.stop();
    this.#kafka.close();
  }

  rulesChanged(): void {
    this.#core.advertised = advertisedAs(this.#origin);
    this.#loadPolicies();
    this.#publisher.flushNow();
  }

  connect(client: ConnectedClient): ConnectionTap {
    const address = trueAddressOf(client.address, this.#origin);
    const tap = new ConnectionTap(this.#core, client, address, this.#clientLog);
    this.#connections.set(client, tap);
    return tap;
  }

  tapsTopic(topic: string): boolean {
    return this.#core.watched.of(topic) !== undefined;
  }

  *tapBatch(produced: ProducedBatch): Work<(outcome: ProduceOutcome) => void> {
    const { client, clientId, topic, partition, acks, batch, records, quarantined } = produced;
    if (sliceIsSpent()) yield yieldToOthers;
    const { count, isTransactional } = batch;
    const digests = digestRecords(records, count);
    return ({ fate, baseOffset }) => {
      if (fate !== 'stored' || !digests) return;
      const origin = isTransactional ? 'transaction' : 'plain';
      const conditional = isTransactional || this.#context.withholding.covers(topic);
      const stored: StoredBatch = {
        topic,
        partition,
        baseOffset,
        digests,
        conditional,
        leaderOnly: acks !== -1,
        origin: isReplay(clientId) ? 'replay' : origin,
        quarantined,
      };
      this.#connections.get(client)!.connection.produced(clientId, stored);
    };
  }

  get #origin(): Origin {
    const { advertise } = this.#addresses.addressing;
    return { config: this.#context.config, advertise, hostName: this.#hostName };
  }

  #loadPolicies(): void {
    const policies = this.#context.rules().policies.map(({ spec: { topics, reportEvery } }) => {
      return { topics, grid: reportEvery.offsets, intervalMs: durationMs(reportEvery.interval) };
    });
    this.#core.watch(policies);
  }

  #exposeState(writer: ReportWriter): void {
    const core = this.#core;
    const registers = [this.#context.registry];
    const counter = (name: string, help: string, total: () => number): Counter =>
      new Counter({
        name: `kafka_gatekeeper_audit_${name}`,
        help,
        registers,
        collect() {
          this.reset();
          this.inc(total());
        },
      });
    counter('reports_sent_total', 'Reports that Kafka has acknowledged.', () => writer.sent);
    counter('reports_dropped_total', 'Entries that the tap gave up.', () => core.entries.dropped);
    new Gauge({
      name: 'kafka_gatekeeper_audit_tap_entries',
      help: 'Streams and positions that the tap holds in memory.',
      registers,
      collect() {
        this.set(core.entries.used);
      },
    });
  }
}
