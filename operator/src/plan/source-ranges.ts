/** Which addresses may connect to the gateway. */
import type { Config } from '../config/config.ts';
import { PRIVATE_RANGES } from '../config/load-balancer.ts';
import type { Values } from '../config/values.ts';

type Service = Values['service'];

export function isLimited(service: Service): boolean {
  return service.type === 'LoadBalancer' && (!service.public || service.sourceRanges.length > 0);
}

/** Some clouds refuse to make a load balancer with a range of an IP family that it lacks. */
export function balancerRanges(service: Service, families: readonly string[]): string[] {
  if (!isLimited(service)) return [];
  const privateRanges = families.flatMap((family) => PRIVATE_RANGES[family] ?? []);
  if (service.sourceRanges.length === 0) return privateRanges;
  return service.sourceRanges.flatMap((range) => (range === 'private' ? privateRanges : range));
}

/**
 * Not every load balancer honours the ranges, so the proxy checks them too. Its peers also include
 * pods, and nodes and load balancers that put their own address in place of the client's.
 */
export function proxyRanges({ values: { service }, clusterRanges }: Config): string[] {
  if (!isLimited(service)) return [];
  const own = service.sourceRanges.filter((range) => range !== 'private');
  return [...new Set([...Object.values(PRIVATE_RANGES).flat(), ...clusterRanges, ...own])];
}

/** Under Cluster a node puts its own address in place of the client's, and the proxy lets it in. */
export function trafficPolicy(service: Service): string {
  return service.externalTrafficPolicy || (isLimited(service) ? 'Local' : 'Cluster');
}
