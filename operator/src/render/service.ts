import type { V1Service, V1ServicePort } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { labels, selectorLabels } from '../config/names.ts';
import { type Manifest, typeMeta } from '../kube/objects.ts';
import { BROKER_PORT_PREFIX } from '../plan/addressing.ts';

/** Most clouds give a load balancer a public address unless they are told otherwise. */
const INTERNAL = {
  'service.beta.kubernetes.io/aws-load-balancer-internal': 'true',
  'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal',
  'service.beta.kubernetes.io/azure-load-balancer-internal': 'true',
  'networking.gke.io/load-balancer-type': 'Internal',
  'service.beta.kubernetes.io/oci-load-balancer-internal': 'true',
  'service.beta.kubernetes.io/openstack-internal-load-balancer': 'true',
  'service.beta.kubernetes.io/alibaba-cloud-loadbalancer-address-type': 'intranet',
  'service.kubernetes.io/ibm-load-balancer-cloud-provider-ip-type': 'private',
};

/** The AWS Load Balancer Controller is the one that defaults to internal. */
const PUBLIC = { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internet-facing' };

export function renderService(config: Config, brokerIds: readonly number[]): Manifest<V1Service> {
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
        ...(balanced && (service.public ? PUBLIC : INTERNAL)),
        ...service.annotations,
      },
    },
    spec: {
      type: service.type,
      selector: selectorLabels(config, 'proxy'),
      ports: [port('bootstrap', 0), ...(tls.sniDomain ? [] : brokers)],
      ...(balanced && {
        externalTrafficPolicy: service.externalTrafficPolicy,
        loadBalancerSourceRanges: service.sourceRanges,
        loadBalancerClass: service.loadBalancerClass || undefined,
      }),
    },
  };
}
