/** Runs the auditor and the console in one process, and gives the console the auditor's results. */
import {
  AuditService,
  DailyHistory,
  MonitorService,
  registerHistoryMetrics,
  registerMonitorMetrics,
  policyStatuses,
  ShareGroups,
  type AuditOptions,
  type MonitorOptions,
} from '@kafka-gatekeeper/auditor';
import { startConsole, type AccessOptions } from '@kafka-gatekeeper/console';
import type { Address } from '@kafka-gatekeeper/kafka';
import { LiveRules, type RulesOptions } from '@kafka-gatekeeper/rules/live';
import { SchemaRegistry } from '@kafka-gatekeeper/serde';
import {
  createAdminServer,
  createLogger,
  listen,
  Unreadable,
  type AdminSource,
} from '@kafka-gatekeeper/service';
import { collectDefaultMetrics, Registry } from 'prom-client';

export interface AuditorOptions extends AuditOptions, MonitorOptions, RulesOptions {
  listen: Address;
  adminListen: Address | undefined;
  access: AccessOptions;
  console: boolean;
  grafanaUrl: URL | undefined;
}

export interface RunningAuditor {
  /** Resolves if the auditor cannot go on. The caller should then call `stop`. */
  readonly failed: Promise<Error>;
  stop(): Promise<void>;
}

export async function startAuditor(options: AuditorOptions): Promise<RunningAuditor> {
  const { connection, topicPrefix, adminListen } = options;
  const log = createLogger(options.logLevel);
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  const schemas = options.schemaRegistry && new SchemaRegistry(options.schemaRegistry);
  const decoding = { registry: schemas };
  const rules = await LiveRules.open({ ...options, decoding }, registry, log);
  const unreadable = new Unreadable(registry, log);
  const audit = new AuditService(options, rules, registry, unreadable, log);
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
  const unauditedGroups = () => shareGroups.onAuditedTopics();
  const monitors = new MonitorService(options, rules, log);
  registerMonitorMetrics(registry, monitors, rules);

  const adminSource: Required<AdminSource> = {
    registry,
    status: () => ({
      ...rules.status(),
      policies: audit.freshness().loaded ? policyStatuses(rules.policies, audit) : undefined,
    }),
    unready: () => audit.unready(),
    unhealthy: () => audit.unhealthy() ?? monitors.unhealthy(),
  };
  const webConsole = await startConsole({
    listen: options.listen,
    cluster: {
      connection,
      topicPrefix,
      rules,
      schemas,
      schemaRegistry: options.schemaRegistry,
      audit,
      history,
      unauditedGroups,
      monitors,
      unreadable,
    },
    access: options.access,
    auditApiOnly: !options.console,
    grafanaUrl: options.grafanaUrl,
    status: adminListen ? undefined : adminSource,
    log,
  });
  const adminServer = createAdminServer(adminSource);
  const adminAddress = adminListen && (await listen(adminServer, adminListen, '--admin-listen'));

  audit.start();
  history.start();
  shareGroups.start();
  monitors.start();
  log.info({ listen: webConsole.address, adminListen: adminAddress }, 'ready');

  return {
    failed: audit.failed,
    async stop() {
      rules.close();
      schemas?.close();
      webConsole.stop();
      adminServer.close();
      history.stop();
      shareGroups.stop();
      await Promise.all([audit.stop(), monitors.stop()]);
      webConsole.closeConnections();
      adminServer.closeAllConnections();
    },
  };
}
