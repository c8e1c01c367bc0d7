import type { V1Container, V1Deployment, V1PodDisruptionBudget } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import {
  ADMIN_PORT,
  labels,
  objectName,
  OBSERVE_ANNOTATION,
  selectorLabels,
} from '../config/names.ts';
import type { ChartValues } from '../config/values.ts';
import { type DesiredObject, typeMeta } from '../kube/objects.ts';
import { proxyRanges } from '../plan/source-ranges.ts';
import { baseContainer, httpProbe } from './container.ts';
import { renderDeployment } from './deployment.ts';
import { ContainerCommand } from './container-command.ts';

/** The options that a sidecar has in common with the gateway's proxies. */
export function proxyContainerCommand(
  values: ChartValues,
  rulesPrefix: string,
  listen: string,
  adminPort: number,
): ContainerCommand {
  const command = new ContainerCommand('proxy', rulesPrefix, values);
  command.credentials(values.kafka.credentials);
  command.option('listen', listen);
  command.option('admin-listen', `0.0.0.0:${adminPort}`);
  command.option('drain-timeout', `${values.proxy.drainSeconds}s`);
  command.toggle('publish-quality', values.console.enabled);
  command.certificate('relay', values.kafka.tls.relayCertificateSecret);
  return command;
}

export function renderProxyDeployment(
  config: OperatorConfig,
  liveReplicas: number | undefined,
): DesiredObject<V1Deployment> {
  const { proxy, service, tls } = config.values;
  const listen = `0.0.0.0:${service.port}`;
  const command = proxyContainerCommand(config.values, config.name, listen, ADMIN_PORT);
  command.certificate('tls', tls.certificateSecret);
  command.secret('tls-client-ca', tls.clientCaSecret);
  command.option('sni-domain', tls.sniDomain);
  command.option('secured-by', tls.securedBy?.toLowerCase() ?? '');
  command.option('allow-from', proxyRanges(config).join(','));

  const base = baseContainer(config, 'proxy', ADMIN_PORT, proxy.resources);
  const overridden = new Set(proxy.extraEnv.map(({ name }) => name));
  const container: V1Container = {
    ...base,
    ...command.container(proxy.extraArgs),
    // The broker ports are not declared, because declaring one for each new broker would restart
    // every pod.
    ports: [...base.ports!, { name: 'bootstrap', containerPort: service.port }],
    env: [...base.env!.filter(({ name }) => !overridden.has(name)), ...proxy.extraEnv],
    readinessProbe: httpProbe('/readyz', ADMIN_PORT, 2, 3),
    // A terminating pod gets new connections until every node and the load balancer have removed
    // its endpoint, so the proxy keeps serving for a while before it is sent SIGTERM.
    lifecycle: { preStop: { sleep: { seconds: proxy.preStopSeconds } } },
  };
  // With autoscaling, the live count is applied again. Leaving `replicas` out of a server-side
  // apply would reset it to 1 at the moment when autoscaling is turned on.
  const replicas = proxy.autoscaling.enabled ? (liveReplicas ?? proxy.replicas) : proxy.replicas;
  return renderDeployment(config, 'proxy', {
    annotations: { [OBSERVE_ANNOTATION]: config.values.tenancy.observe },
    replicas,
    container,
    command,
    graceSeconds: proxy.preStopSeconds + proxy.drainSeconds + 10,
    zonesRequired: proxy.zoneSpread === 'Required',
  });
}

export function renderDisruptionBudget(
  config: OperatorConfig,
): DesiredObject<V1PodDisruptionBudget> {
  return {
    ...typeMeta('PodDisruptionBudget'),
    metadata: {
      name: objectName(config, 'proxy'),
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
