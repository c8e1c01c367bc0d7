/** How audit reports identify a client's machine, and the set of proxies that serve one address. */
import { formatAddress } from '@kafka-gatekeeper/kafka';
import { isLoopback } from '@kafka-gatekeeper/service';
import type { ProxyConfig } from '../config.ts';

export interface Origin {
  readonly config: Pick<ProxyConfig, 'listen' | 'sniDomain' | 'trustClientAddresses'>;
  /** The host that is advertised to clients, if one is set. */
  readonly advertise: string | undefined;
  /** The name of the proxy's own machine or pod. */
  readonly hostName: string;
}

/**
 * A name that is the same for all proxies behind one address. Every sidecar has the same loopback
 * address, so a sidecar's name includes its host name.
 */
export function advertisedAs({ config, advertise, hostName }: Origin): string {
  const host = config.sniDomain ? `bootstrap.${config.sniDomain}` : advertise;
  const address = formatAddress({ host: host ?? '', port: config.listen.port });
  return host === undefined || isLoopback(host) ? `${hostName}/${address}` : address;
}

/**
 * The client's address for reports, or undefined if it cannot be trusted. A load balancer or a mesh
 * may show each of a client's connections from another address, and the auditor would take them for
 * different clients.
 */
export function trueAddressOf(
  peer: string,
  { config, advertise, hostName }: Origin,
): string | undefined {
  if (advertise !== undefined && isLoopback(advertise)) return hostName;
  if (!config.trustClientAddresses) return undefined;
  const host = peer.slice(0, peer.lastIndexOf(':')).replace(/^\[(.*)\]$/, '$1');
  return host.replace(/^::ffff:/, '');
}
