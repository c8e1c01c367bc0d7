/** Builds the parts of the proxy, and starts and stops them in order. */
import type { Server } from 'node:http';
import type { LoadedStatus } from '@kafka-gatekeeper/crds';
import { loadRules, type RuleSet } from '@kafka-gatekeeper/rules';
import { LiveRules } from '@kafka-gatekeeper/rules/live';
import type { SchemaRegistry } from '@kafka-gatekeeper/serde';
import { createAdminServer, createLogger, listen, type Logger } from '@kafka-gatekeeper/service';
import { Certificates, formatAddress, KafkaClient } from '@kafka-gatekeeper/kafka';
import { AddressMap } from './addressing/address-map.ts';
import { resolveAddressing } from './addressing/addressing.ts';
import { Discovery } from './addressing/discovery.ts';
import { AuditTap } from './audit/tap.ts';
import type { ProxyConfig } from './config.ts';
import { DeadLetterWriter } from './dead-letters/writer.ts';
import type { Gateway } from './gateway.ts';
import { Metrics } from './metrics/metrics.ts';
import { registerRuleMetrics } from './metrics/rule-metrics.ts';
import { watchCertificates } from './net/certificate-watch.ts';
import { checkClientSecurity, checkRelayCertificate } from './net/front-security.ts';
import { Listeners } from './net/listeners.ts';
import { Peers } from './net/peers.ts';
import { RetryFilter } from './produce/retry-filter.ts';
import { QualityPublisher } from './quality/publisher.ts';
import { Quarantine } from './quarantine/quarantine.ts';
import { FrameMemory } from './relay/frame-memory.ts';
import { Sessions } from './relay/sessions.ts';
import { SchemaCheck } from './schemas/rule-check.ts';
import { openSchemaRegistry, refuseSubjects } from './schemas/registry.ts';
import { createClientLog } from './client-log.ts';

/** What must exist before the rules can be loaded. */
interface Foundation {
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly schemas: SchemaRegistry | undefined;
}

export class ProxyServer {
  readonly #config: ProxyConfig;
  readonly #log: Logger;
  readonly #rules: LiveRules<RuleSet>;
  readonly #discovery: Discovery;
  readonly #gateway: Gateway;
  readonly #sessions: Sessions;
  readonly #listeners: Listeners;
  readonly #admin: Server;
  readonly #schemaCheck: SchemaCheck;
  readonly #cleanUps: (() => void)[] = [];
  #unready: string | undefined = 'starting';
  #stopped: Promise<void> | undefined;

  /** Resolves once the ports are open. Readiness follows when the brokers are known. */
  static async start(config: ProxyConfig): Promise<ProxyServer> {
    checkClientSecurity(config);
    const { gateway, rulesPath, schemaRegistry } = config;
    const log = createLogger(config.logLevel);
    const metrics = new Metrics(config.limits.maxOwners);
    const schemas = schemaRegistry && openSchemaRegistry(schemaRegistry, metrics, log);
    const rules = await loadRules(rulesPath, { gateway, decoding: { registry: schemas } });
    if (!schemas) refuseSubjects(rules);
    const proxy = new ProxyServer(config, rules, { log, metrics, schemas });
    try {
      await proxy.#start();
    } catch (error) {
      await proxy.#shutDown();
      throw error;
    }
    return proxy;
  }

  private constructor(config: ProxyConfig, initialRules: RuleSet, foundation: Foundation) {
    const { log, metrics, schemas } = foundation;
    const { limits } = config;
    const clientCertificates = config.clientTls && new Certificates(config.clientTls);
    const relayCertificates =
      config.relayTls &&
      new Certificates(config.relayTls, (pem) => checkRelayCertificate(config, pem));
    const addresses = new AddressMap(
      config.listen.port,
      resolveAddressing(config, initialRules.gateway),
      config.sniDomain,
    );
    const kafka = new KafkaClient(config.upstream);
    // Dead letters get their own connections, so that a slow dead-letter topic delays nothing else.
    const deadLetterKafka = new KafkaClient(config.upstream);
    const clientLog = createClientLog(log);
    this.#config = config;
    this.#log = log;
    this.#rules = new LiveRules(initialRules, metrics.registry, log);
    this.#discovery = new Discovery(config, kafka, addresses, log, metrics);
    const { directory } = this.#discovery;
    const rules = (): RuleSet => this.#rules.current;
    const quarantine = new Quarantine(config, rules, log);
    const { registry } = metrics;
    const { withholding } = quarantine;
    const context = { config, log, registry, kafka, directory, withholding, rules };
    const audit = new AuditTap(context, addresses, clientLog);
    const quality = new QualityPublisher(context, metrics.recent);
    this.#schemaCheck = new SchemaCheck(context, schemas);

    this.#gateway = {
      limits,
      log: clientLog,
      metrics,
      memory: new FrameMemory(limits.maxBufferedBytes),
      peers: config.allowFrom && new Peers(config.allowFrom),
      addresses,
      directory,
      retries: new RetryFilter(),
      deadLetters: new DeadLetterWriter(deadLetterKafka, metrics, clientLog),
      quarantine,
      audit,
      extensions: [audit, quality, this.#schemaCheck],
      schemas,
      rules,
    };
    this.#sessions = new Sessions(this.#gateway, clientCertificates, relayCertificates);
    this.#listeners = new Listeners(
      config.listen,
      (socket) => this.#sessions.accept(socket),
      ({ message }) => clientLog.write('error', { cause: message }, 'cannot accept a connection'),
    );
    this.#admin = createAdminServer({
      registry: metrics.registry,
      unready: () => this.#unready,
      status: () => this.#status(),
    });
    const certificates = { server: clientCertificates, relay: relayCertificates };
    this.#cleanUps.push(
      watchCertificates(certificates, log, metrics, () => this.#sessions.tls?.refresh()),
      () => kafka.close(),
      () => deadLetterKafka.close(),
      () => schemas?.close(),
    );
  }

  /** Fails the readiness probe, delivers the responses that are in flight, and then closes. */
  stop(): Promise<void> {
    if (this.#stopped) return this.#stopped;
    this.#log.info({ connections: this.#sessions.count }, 'draining');
    return this.#shutDown().then(() => this.#log.info('stopped'));
  }

  async #start(): Promise<void> {
    const { addresses, extensions, quarantine } = this.#gateway;
    this.#exposeState();
    const admin = await listen(this.#admin, this.#config.adminListen, '--admin-listen');
    this.#discovery.start();
    const quarantineStarted = this.#discovery.ready.then(() =>
      this.#stopped ? undefined : quarantine.start(),
    );
    for (const extension of extensions) await extension.start?.();
    await this.#listeners.cover(addresses.addressing.brokerIds.length);
    this.#watchRules();
    const bound = { listen: formatAddress(this.#config.listen), admin };
    this.#log.info(bound, 'listening');
    this.#unready = 'the brokers are not known yet; the log says why';
    void quarantineStarted.then(() => {
      if (this.#stopped) return;
      this.#unready = undefined;
      this.#log.info(bound, 'ready');
    });
  }

  #watchRules(): void {
    const { addresses, extensions, metrics, quarantine } = this.#gateway;
    this.#rules.watch(this.#config, {
      prepare: async (rules) => {
        if (!this.#config.schemaRegistry) refuseSubjects(rules);
        // The operator can add broker ids along with the rules. Their ports must be open before
        // clients hear of them.
        const addressing = resolveAddressing(this.#config, rules.gateway, addresses.addressing);
        await this.#listeners.cover(addressing.brokerIds.length);
        addresses.addressing = addressing;
      },
      applied: (rules) => {
        for (const extension of extensions) extension.rulesChanged?.(rules);
        void quarantine.prepareAll();
      },
      finished: (result) => metrics.reloads.inc({ result }),
    });
  }

  #shutDown(): Promise<void> {
    this.#unready = 'draining';
    this.#stopped = this.#closeInOrder();
    return this.#stopped;
  }

  async #closeInOrder(): Promise<void> {
    this.#rules.close();
    this.#listeners.close();
    await this.#sessions.drain();
    await this.#gateway.deadLetters.close();
    for (const extension of this.#gateway.extensions) await extension.stop?.();
    await this.#gateway.quarantine.stop();
    this.#discovery.stop();
    for (const cleanUp of this.#cleanUps) cleanUp();
    this.#admin.close().closeAllConnections();
  }

  #exposeState(): void {
    const { metrics, memory, deadLetters, limits, quarantine } = this.#gateway;
    metrics.gauge(
      'rules_loaded',
      'The number of rules in force, by revision.',
      () => ({ [this.#rules.current.revision]: this.#rules.current.rules.length }),
      'revision',
    );
    registerRuleMetrics(metrics.registry, () => this.#rules.current.rules);
    metrics.gauge('connections', 'Open client connections.', () => this.#sessions.count);
    metrics.gauge('buffered_bytes', 'Memory held by frames in transit.', () => memory.used);
    metrics.gauge(
      'waiting_bytes',
      'Memory held by requests that wait for the schema registry.',
      () => memory.waiting.used,
    );
    metrics.gauge(
      'dead_letter_queue_bytes',
      'Dead letters not yet written.',
      () => deadLetters.queuedBytes,
    );
    metrics.gauge(
      'unmapped_brokers',
      'Brokers that have no port.',
      () => this.#discovery.unmappedBrokerIds.length,
    );
    metrics.gauge(
      'quarantine_rejecting_topics',
      'Topics on which Quarantine acts as Reject.',
      () => quarantine.obstacleCounts(),
      'reason',
    );
    const expiry = setInterval(
      () => metrics.expireOwners(Date.now() - limits.ownerExpiryMs),
      Math.min(limits.ownerExpiryMs, 60_000),
    );
    this.#cleanUps.push(() => clearInterval(expiry));
  }

  #status(): LoadedStatus {
    const { advertise, brokerIds, advertisedPorts } = this.#gateway.addresses.addressing;
    return {
      ...this.#rules.status(),
      notices: this.#gateway.quarantine.notices(),
      schemaReports: this.#schemaCheck.reports(),
      advertise,
      brokerIds: [...brokerIds],
      advertisedPorts,
      discoveredBrokerIds: [...this.#discovery.directory.brokerIds],
    };
  }
}
