import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { formatAddress, messageOf } from '@kafka-gatekeeper/wire';
import type { Address } from '@kafka-gatekeeper/wire';
import { createLogger } from '@kafka-gatekeeper/service';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { Access, type AccessOptions } from './access/access.ts';
import { AuditService, type AuditOptions } from './audit-service.ts';
import { ConsoleServices } from './console-services.ts';
import { createApp } from './http/app.ts';
import { pageRoutes } from './http/pages.ts';
import { serverFor } from './http/server.ts';
import { LiveRules } from './live-rules.ts';
import { policyStatuses } from './view/policy-status.ts';

export interface AuditorOptions extends AuditOptions {
  rulesPath: string | undefined;
  listen: Address;
  access: AccessOptions;
  console: boolean;
  grafanaUrl: URL | undefined;
  logLevel: string;
}

export async function startAuditor(options: AuditorOptions): Promise<{ stop(): Promise<void> }> {
  const log = createLogger(options.logLevel);

  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const access = new Access(options.access, log);
  const pages = options.console ? pageRoutes() : undefined;

  const rules = await LiveRules.open(options.rulesPath, log);
  const audit = new AuditService(options, rules, registry, log);
  const status = (): object => ({
    ...rules.status(),
    policies: audit.freshness().loaded ? policyStatuses(rules.policies, audit) : undefined,
  });

  const { connection, topicPrefix, grafanaUrl } = options;
  const services = new ConsoleServices(connection, topicPrefix, rules, log);
  const app = createApp({
    audit,
    rules,
    services,
    access,
    registry,
    log,
    grafanaUrl,
    pages,
    status,
  });
  const server = serverFor(app.fetch);
  await once(server.listen(options.listen), 'listening').catch((error: unknown) => {
    throw new Error(
      `cannot listen on ${formatAddress(options.listen)} (see --listen): ${messageOf(error)}`,
    );
  });
  audit.start();
  if (options.console) services.start();
  const { address: host, port } = server.address() as AddressInfo;
  log.info({ listen: formatAddress({ host, port }) }, 'ready');

  return {
    async stop() {
      rules.close();
      server.close();
      services.stop();
      await audit.stop();
      server.closeAllConnections();
    },
  };
}
