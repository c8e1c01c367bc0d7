import type { RenderedGateway } from '@kafka-gatekeeper/crds';
import type { ProxyConfig } from '../config.ts';
import type { Addressing } from './address-map.ts';
import { formatBrokerIds } from './broker-ids.ts';

const WILDCARDS = new Set(['0.0.0.0', '::']);

/**
 * Works out the advertised host and each broker's port. The operator's `rendered` settings override
 * the flags. Throws if a broker in `previous` would get another port, or a port would pass 65535.
 */
export function resolveAddressing(
  config: ProxyConfig,
  rendered?: RenderedGateway,
  previous?: Addressing,
): Addressing {
  if (config.sniDomain) return { brokerIds: [], advertisedPorts: 0 };
  if (previous && !rendered) return previous;
  const { host, port } = config.listen;
  const listed = rendered?.brokerIds ?? config.brokerIds;
  const known = previous?.brokerIds ?? [];
  if (known.some((id, index) => index < listed.length && listed[index] !== id)) {
    throw new Error(
      `broker ids may only be added at the end, or clients' cached addresses would go wrong: ` +
        `${formatBrokerIds(known)} cannot become ${formatBrokerIds(listed)} without a restart`,
    );
  }
  const brokerIds = listed.length < known.length ? known : listed;
  if (port + brokerIds.length > 0xffff) {
    throw new Error(
      `${brokerIds.length} broker ports do not fit above port ${port} (see --listen)`,
    );
  }
  return {
    advertise: rendered?.advertise ?? config.advertise ?? (WILDCARDS.has(host) ? undefined : host),
    brokerIds,
    advertisedPorts: Math.min(rendered?.advertisedPorts ?? Infinity, listed.length),
  };
}
