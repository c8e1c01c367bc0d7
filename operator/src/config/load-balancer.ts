/**
 * The source ranges and annotations that keep a cloud load balancer private. `make generate` copies
 * them into the chart, which creates the console's Service itself.
 */

/**
 * The private ranges of RFC 1918, RFC 6598 and RFC 4193, keyed as in a Service's `spec.ipFamilies`.
 */
export const PRIVATE_RANGES: Record<string, string[]> = {
  IPv4: ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'],
  IPv6: ['fc00::/7'],
};

/**
 * The annotations that ask each cloud for a private load balancer. Most default to a public one.
 */
export const INTERNAL_ANNOTATIONS = {
  'service.beta.kubernetes.io/aws-load-balancer-internal': 'true',
  'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal',
  'service.beta.kubernetes.io/azure-load-balancer-internal': 'true',
  'networking.gke.io/load-balancer-type': 'Internal',
  'service.beta.kubernetes.io/oci-load-balancer-internal': 'true',
  'service.beta.kubernetes.io/openstack-internal-load-balancer': 'true',
  'service.beta.kubernetes.io/alibaba-cloud-loadbalancer-address-type': 'intranet',
  'service.kubernetes.io/ibm-load-balancer-cloud-provider-ip-type': 'private',
};

/**
 * The AWS Load Balancer Controller defaults to internal, so a public load balancer must be asked
 * for.
 */
export const PUBLIC_ANNOTATIONS = {
  'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internet-facing',
};
