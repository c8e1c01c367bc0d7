import type { V1Container, V1Deployment, V1PodDisruptionBudget } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { ADMIN_PORT, labels, nameOf, OBSERVE_ANNOTATION, selectorLabels } from '../config/names.ts';
import type { Values } from '../config/values.ts';
import { type Manifest, typeMeta } from '../kube/objects.ts';
import { proxyRanges } from '../plan/source-ranges.ts';
import { baseContainer, probe } from './container.ts';
import { renderDeployment } from './deployment.ts';
import { Invocation } from './invocation.ts';

/** The options that a sidecar has in common with the gateway's proxies. */
export function proxyInvocation(
  values: Values,
  rulesPrefix: string,
  listen: string,
  adminPort: number,
): Invocation {
  const invocation = new Invocation('proxy', rulesPrefix, values);
  invocation.credentials(values.kafka.credentials);
  invocation.option('listen', listen);
  invocation.option('admin-listen', `0.0.0.0:${adminPort}`);
  invocation.option('drain-timeout', `${values.proxy.drainSeconds}s`);
  invocation.toggle('publish-quality', values.console.enabled);
  invocation.certificate('relay', values.kafka.tls.relayCertificateSecret);
  return invocation;
}

export function renderProxyDeployment(
  config: Config,
  liveReplicas: number | undefined,
): Manifest<V1Deployment> {
  const { proxy, service, tls } = config.values;
  const listen = `0.0.0.0:${service.port}`;
  const invocation = proxyInvocation(config.values, config.name, listen, ADMIN_PORT);
  invocation.certificate('tls', tls.certificateSecret);
  invocation.secret('tls-client-ca', tls.clientCaSecret);
  invocation.option('sni-domain', tls.sniDomain);
  invocation.option('secured-by', tls.securedBy?.toLowerCase() ?? '');
  invocation.option('allow-from', proxyRanges(config).join(','));

  const base = baseContainer(config, 'proxy', ADMIN_PORT, proxy.resources);
  const overridden = new Set(proxy.extraEnv.map(({ name }) => name));
  const container: V1Container = {
    ...base,
    ...invocation.container(proxy.extraArgs),
    // Broker ports are left out: listing one more would restart every pod.
    ports: [...base.ports!, { name: 'bootstrap', containerPort: service.port }],
    env: [...base.env!.filter(({ name }) => !overridden.has(name)), ...proxy.extraEnv],
    readinessProbe: probe('/readyz', ADMIN_PORT, 2, 3),
    // New connections keep arriving until every node and the load balancer know of the stop.
    lifecycle: { preStop: { sleep: { seconds: proxy.preStopSeconds } } },
  };
  return renderDeployment(config, 'proxy', {
    annotations: { [OBSERVE_ANNOTATION]: config.values.tenancy.observe },
    // Leaving the field out would reset it to 1 at the moment that autoscaling is switched on.
    replicas: proxy.autoscaling.enabled ? (liveReplicas ?? proxy.replicas) : proxy.replicas,
    container,
    invocation,
    graceSeconds: proxy.preStopSeconds + proxy.drainSeconds + 10,
    zonesRequired: proxy.zoneSpread === 'Required',
  });
}

export function renderDisruptionBudget(config: Config): Manifest<V1PodDisruptionBudget> {
  return {
    ...typeMeta('PodDisruptionBudget'),
    metadata: {
      name: nameOf(config, 'proxy'),
      namespace: config.namespace,
      labels: labels(config, 'proxy'),
    },
    spec: {
      maxUnavailable: config.values.proxy.maxUnavailable,
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
      selector: { matchLabels: selectorLabels(config, 'proxy') },
    },
  };
}
