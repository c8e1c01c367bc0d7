import { startProxy, uniqueName } from '../../src/index.ts';
import type { Authority } from '../../src/index.ts';
import type { Contender } from './contender.ts';

interface GatewayOptions {
  /** Issues a certificate for TLS between the clients and the proxy. */
  authority?: Authority;
  /** The kafka-gatekeeper.js of another build. */
  command?: string;
  /** The URL of a schema registry. */
  registry?: string;
}

/** Starts Kafka Gatekeeper's built command, with its default settings. */
export async function startGateway(
  broker: string,
  rules: object[],
  { authority, command, registry }: GatewayOptions = {},
): Promise<Contender & { adminUrl: string }> {
  const identity = await authority?.issue('gateway');
  const tls = identity
    ? ['--tls-cert-file', identity.certFile, '--tls-key-file', identity.keyFile]
    : [];
  // Proxies with the same prefix share a quarantine log, so one's Quarantine rule would slow all.
  const args = ['--topic-prefix', uniqueName('bench'), ...tls];
  if (registry) args.push('--schema-registry', registry);
  const proxy = await startProxy({ upstream: broker, brokerIds: [1], rules, args, command });
  return {
    child: proxy,
    port: proxy.brokerPort(1),
    adminUrl: proxy.adminUrl,
    ca: authority?.cert,
    warmUpSeconds: 5,
    async counts(topic) {
      const metrics = await proxy.metrics();
      return {
        records: metrics.sum('records_total', { topic }),
        violations: metrics.sum('violations_total', { topic }),
      };
    },
  };
}
