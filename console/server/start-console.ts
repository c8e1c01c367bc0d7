import { lookup } from 'node:dns/promises';
import type { Address } from '@kafka-gatekeeper/kafka';
import {
  isLoopback,
  listen,
  listenError,
  type AdminSource,
  type Logger,
} from '@kafka-gatekeeper/service';
import { Access, type AccessOptions } from './access/access.ts';
import { LoginSessions } from './access/sessions.ts';
import { createApp } from './app.ts';
import { ClusterContext, type ClusterSource } from './cluster-context.ts';
import { serverFor } from './http/server.ts';
import { readWebFiles } from './web-pages.ts';

export interface ConsoleOptions {
  listen: Address;
  cluster: ClusterSource;
  access: AccessOptions;
  /**
   * Whether to serve only the API of the audit and the monitors, without pages, browser login or
   * the console's topics.
   */
  auditApiOnly: boolean;
  grafanaUrl: URL | undefined;
  /** If given, the console's port serves the health probes, the metrics and the status. */
  status: Required<AdminSource> | undefined;
  log: Logger;
}

export interface RunningConsole {
  /** The address that the console listens on, as host:port. */
  readonly address: string;
  /** Stops accepting connections and using Kafka. Requests in flight can still be answered. */
  stop(): void;
  closeConnections(): void;
}

/** Rejects if the settings cannot work or the port cannot be opened. Kafka need not be reachable. */
export async function startConsole(options: ConsoleOptions): Promise<RunningConsole> {
  const { listen: wanted, auditApiOnly, grafanaUrl, status, log } = options;
  const webFiles = auditApiOnly ? undefined : readWebFiles();
  const cluster = new ClusterContext(options.cluster, log);
  const sessions = auditApiOnly ? undefined : new LoginSessions(cluster.journal, log);

  // The host name is resolved only once, so the loopback test and the listener use one address.
  const { address: ip } = await lookup(wanted.host).catch((error: unknown) => {
    throw listenError(wanted, '--listen', error);
  });
  const listener = { host: wanted.host, loopback: isLoopback(ip) };
  const access = new Access(options.access, listener, sessions, log);

  const app = createApp({ cluster, access, log, grafanaUrl, webFiles, status });
  const server = serverFor(app.fetch);
  const address = await listen(server, { host: ip, port: wanted.port }, '--listen');
  if (status && access.metricsNeedLogin)
    log.warn('/metrics and /status need a token. --admin-listen gives them a port with no login');
  if (!auditApiOnly) cluster.start();

  return {
    address,
    stop() {
      server.close();
      cluster.stop();
    },
    closeConnections: () => server.closeAllConnections(),
  };
}
