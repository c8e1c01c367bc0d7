import type { V1Service, V1ServicePort } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { INTERNAL_ANNOTATIONS, PUBLIC_ANNOTATIONS } from '../config/load-balancer.ts';
import { labels, selectorLabels } from '../config/names.ts';
import { type Manifest, typeMeta } from '../kube/objects.ts';
import { BROKER_PORT_PREFIX } from '../plan/addressing.ts';
import { balancerRanges, trafficPolicy } from '../plan/source-ranges.ts';

/** The API server chooses the IP families, so they are known only once the Service exists. */
export function renderService(
  config: Config,
  brokerIds: readonly number[],
  families: readonly string[] = ['IPv4'],
): Manifest<V1Service> {
  const { service, tls } = config.values;
  const port = (name: string, offset: number): V1ServicePort => ({
    name,
    protocol: 'TCP',
    port: service.port + offset,
    targetPort: service.port + offset,
  });
  const brokers = brokerIds.map((id, index) => port(`${BROKER_PORT_PREFIX}${id}`, index + 1));
  const balanced = service.type === 'LoadBalancer';
  return {
    ...typeMeta('Service'),
    metadata: {
      name: config.name,
      namespace: config.namespace,
      labels: labels(config, 'proxy'),
      annotations: {
        ...(balanced && (service.public ? PUBLIC_ANNOTATIONS : INTERNAL_ANNOTATIONS)),
        ...service.annotations,
      },
    },
    spec: {
      type: service.type,
      selector: selectorLabels(config, 'proxy'),
      ports: [port('bootstrap', 0), ...(tls.sniDomain ? [] : brokers)],
      ...(balanced && {
        externalTrafficPolicy: trafficPolicy(service),
        loadBalancerSourceRanges: balancerRanges(service, families),
        loadBalancerClass: service.loadBalancerClass || undefined,
      }),
    },
  };
}
