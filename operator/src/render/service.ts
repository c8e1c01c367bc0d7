import type { V1Service, V1ServicePort, V1ServiceSpec } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import { INTERNAL_ANNOTATIONS, PUBLIC_ANNOTATIONS } from '../config/load-balancer.ts';
import { labels, selectorLabels } from '../config/names.ts';
import { type DesiredObject, typeMeta } from '../kube/objects.ts';
import { BROKER_PORT_PREFIX } from '../plan/addressing.ts';
import { loadBalancerRanges, trafficPolicy } from '../plan/source-ranges.ts';

/**
 * The Service through which clients reach the proxies. `families` is the live Service's
 * `spec.ipFamilies`. The API server chooses those, so IPv4 is assumed until the Service exists.
 */
export function renderService(
  config: OperatorConfig,
  brokerIds: readonly number[],
  families: readonly string[] = ['IPv4'],
): DesiredObject<V1Service> {
  const { service, tls } = config.values;
  const port = (name: string, offset: number): V1ServicePort => ({
    name,
    protocol: 'TCP',
    port: service.port + offset,
    targetPort: service.port + offset,
  });
  const ports = [port('bootstrap', 0)];
  // With SNI, the proxy tells brokers apart by host name, and they all share the bootstrap port.
  if (!tls.sniDomain) {
    ports.push(...brokerIds.map((id, index) => port(`${BROKER_PORT_PREFIX}${id}`, index + 1)));
  }
  const spec: V1ServiceSpec = {
    type: service.type,
    selector: selectorLabels(config, 'proxy'),
    ports,
  };
  let cloudAnnotations: Record<string, string> = {};
  if (service.type === 'LoadBalancer') {
    cloudAnnotations = service.public ? PUBLIC_ANNOTATIONS : INTERNAL_ANNOTATIONS;
    spec.externalTrafficPolicy = trafficPolicy(service);
    spec.loadBalancerSourceRanges = loadBalancerRanges(service, families);
    spec.loadBalancerClass = service.loadBalancerClass || undefined;
  }
  return {
    ...typeMeta('Service'),
    metadata: {
      name: config.name,
      namespace: config.namespace,
      labels: labels(config, 'proxy'),
      annotations: { ...cloudAnnotations, ...service.annotations },
    },
    spec,
  };
}
