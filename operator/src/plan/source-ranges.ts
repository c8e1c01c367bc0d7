/** Which addresses may connect to the gateway. */
import type { OperatorConfig } from '../config/config.ts';
import { PRIVATE_RANGES } from '../config/load-balancer.ts';
import type { ChartValues } from '../config/values.ts';

type Service = ChartValues['service'];

export function limitsSourceRanges(service: Service): boolean {
  return service.type === 'LoadBalancer' && (!service.public || service.sourceRanges.length > 0);
}

/**
 * The Service's `loadBalancerSourceRanges`. Private ranges are listed only for the Service's IP
 * families, because some clouds refuse to create a load balancer with a range of another family.
 */
export function loadBalancerRanges(service: Service, families: readonly string[]): string[] {
  if (!limitsSourceRanges(service)) return [];
  const privateRanges = families.flatMap((family) => PRIVATE_RANGES[family] ?? []);
  if (service.sourceRanges.length === 0) return privateRanges;
  return service.sourceRanges.flatMap((range) => (range === 'private' ? privateRanges : range));
}

/**
 * The ranges for the proxy's `--allow-from`, which is needed because some load balancers ignore
 * `loadBalancerSourceRanges`. Private and cluster ranges are always included: pods connect
 * directly, and nodes and load balancers may replace the client's source address with their own.
 */
export function proxyRanges({ values: { service }, clusterRanges }: OperatorConfig): string[] {
  if (!limitsSourceRanges(service)) return [];
  const privateRanges = Object.values(PRIVATE_RANGES).flat();
  const configured = service.sourceRanges.filter((range) => range !== 'private');
  return [...new Set([...privateRanges, ...clusterRanges, ...configured])];
}

/**
 * The Service's `externalTrafficPolicy`. The default is Local while source ranges apply, because
 * under Cluster a node replaces the client's source address with its own, which the proxy always
 * accepts.
 */
export function trafficPolicy(service: Service): string {
  return service.externalTrafficPolicy || (limitsSourceRanges(service) ? 'Local' : 'Cluster');
}
