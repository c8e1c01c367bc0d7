import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { formatAddress, type Address } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import { createAdminServer, createLogger, isLoopback, Unreadable } from '@kafka-gatekeeper/service';
import { collectDefaultMetrics, Registry } from 'prom-client';
import {
  Access,
  LoginSessions,
  ConsoleServices,
  createApp,
  pageRoutes,
  serverFor,
  type AccessOptions,
} from '@kafka-gatekeeper/console';
import {
  AuditService,
  DailyHistory,
  registerHistoryMetrics,
  policyStatuses,
  ShareGroups,
  type AuditOptions,
} from '@kafka-gatekeeper/auditor';
import { LiveRules, type RulesOptions } from '@kafka-gatekeeper/rules/live';

export interface AuditorOptions extends AuditOptions, RulesOptions {
  listen: Address;
  adminListen: Address | undefined;
  access: AccessOptions;
  console: boolean;
  grafanaUrl: URL | undefined;
  logLevel: string;
}

export interface RunningAuditor {
  /** Resolves if it cannot go on. The caller should then stop it. */
  readonly failed: Promise<Error>;
  stop(): Promise<void>;
}

function cannotListen(flag: string, address: Address): (error: unknown) => never {
  return (error) => {
    throw new Error(
      `cannot listen on ${formatAddress(address)} (see ${flag}): ${messageOf(error)}`,
    );
  };
}

/** Resolves to the address that it got. */
async function listenOn(server: Server, address: Address, flag: string): Promise<string> {
  await once(server.listen(address), 'listening').catch(cannotListen(flag, address));
  const { address: host, port } = server.address() as AddressInfo;
  return formatAddress({ host, port });
}

export async function startAuditor(options: AuditorOptions): Promise<RunningAuditor> {
  const log = createLogger(options.logLevel);

  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const pages = options.console ? pageRoutes() : undefined;

  const rules = await LiveRules.open(options, registry, log);
  const unreadable = new Unreadable(registry, log);
  const audit = new AuditService(options, rules, registry, unreadable, log);
  const status = (): object => ({
    ...rules.status(),
    policies: audit.freshness().loaded ? policyStatuses(rules.policies, audit) : undefined,
  });

  const adminSource = {
    registry,
    status,
    unready: () => audit.unready(),
    unhealthy: () => audit.unhealthy(),
  };

  const { connection, topicPrefix, grafanaUrl } = options;
  const history = new DailyHistory({
    connection,
    topicPrefix,
    view: audit,
    unreadable,
    log,
    now: Date.now,
  });
  registerHistoryMetrics(registry, audit, history);
  const shareGroups = new ShareGroups(connection, audit, log);
  const services = new ConsoleServices(connection, topicPrefix, rules, unreadable, log);
  const sessions = options.console ? new LoginSessions(services.journal, log) : undefined;
  // A name is looked up once, so that access is decided for the very address that is bound.
  const { host, port } = options.listen;
  const { address } = await lookup(host).catch(cannotListen('--listen', options.listen));
  const access = new Access(options.access, { host, loopback: isLoopback(address) }, sessions, log);
  const app = createApp({
    audit,
    unaudited: () => shareGroups.onAuditedTopics(),
    history,
    rules,
    services,
    access,
    log,
    grafanaUrl,
    pages,
    status: options.adminListen ? undefined : adminSource,
  });
  const server = serverFor(app.fetch);
  const listen = await listenOn(server, { host: address, port }, '--listen');
  const adminServer = options.adminListen && createAdminServer(adminSource);
  const adminListen =
    adminServer && (await listenOn(adminServer, options.adminListen!, '--admin-listen'));
  if (!adminServer && access.metricsNeedLogin)
    log.warn('/metrics and /status need a token. --admin-listen gives them a port with no login');
  audit.start();
  history.start();
  shareGroups.start();
  if (options.console) services.start();
  log.info({ listen, adminListen }, 'ready');

  return {
    failed: audit.failed,
    async stop() {
      rules.close();
      server.close();
      adminServer?.close();
      services.stop();
      history.stop();
      shareGroups.stop();
      await audit.stop();
      server.closeAllConnections();
      adminServer?.closeAllConnections();
    },
  };
}
