import { randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import { hostname } from 'node:os';
import { KubeConfig } from '@kubernetes/client-node';
import { createAdminServer, createLogger, type Logger } from '@kafka-gatekeeper/service';
import { type Config, loadConfig } from './config/config.ts';
import { nameOf } from './config/names.ts';
import { Controller } from './control/controller.ts';
import { checkUpgrade, waitUntilUpgradeIsSafe } from './control/upgrade-check.ts';
import { Api } from './kube/api.ts';
import { Election } from './kube/leader-election.ts';
import { type KubeObject, ownerReference, pathOf } from './kube/objects.ts';
import { OperatorMetrics } from './metrics.ts';
import { consoleUrl } from './render/auditor.ts';
import { createIdentity } from './sidecar/certificate.ts';
import { Trust } from './sidecar/trust.ts';
import { createWebhookServer } from './sidecar/webhook.ts';

export interface OperatorOptions {
  config: string;
  /** Without it, the pod's service account is used. The ambient kubeconfig never is. */
  kubeconfig?: string;
  adminPort: number;
  webhookPort: number;
}

/** Says why an operator with this configuration would not take over, or returns undefined. */
export async function findUpgradeObstacles(
  options: OperatorOptions,
  stop: AbortSignal,
): Promise<string | undefined> {
  const config = await loadConfig(options.config);
  return checkUpgrade({ config, api: new Api(loadKubeConfig(options.kubeconfig), stop) });
}

/** Runs until the signal fires, and then hands over the lease. */
export async function runOperator(options: OperatorOptions, stop: AbortSignal): Promise<void> {
  const config = await loadConfig(options.config);
  // Every watch and every call in flight listens to a signal.
  setMaxListeners(0);
  const log = createLogger(config.values.logLevel);
  const metrics = new OperatorMetrics(consoleUrl(config.values));
  const api = new Api(loadKubeConfig(options.kubeconfig), stop, (path) => metrics.countWrite(path));
  const podName = process.env.POD_NAME ?? hostname();

  const servers: Server[] = [];
  const listen = async (server: Server, port: number): Promise<void> => {
    servers.push(server);
    await once(server.listen(port), 'listening');
  };
  try {
    let waitingFor: string | undefined = 'the operator has not taken over yet: see its log';
    let trust: Trust | undefined;
    const unready = (): string | undefined =>
      trust && !trust.established ? 'the webhook is not yet trusted' : waitingFor;
    await listen(createAdminServer({ registry: metrics.registry, unready }), options.adminPort);
    await waitUntilUpgradeIsSafe({ api, config, log, signal: stop });
    if (stop.aborted) return;

    if (config.values.sidecar.enabled) {
      const dnsName = `${nameOf(config, 'operator')}.${config.namespace}.svc`;
      const identity = await createIdentity(podName, dnsName);
      await listen(createWebhookServer(config, identity, log), options.webhookPort);
      trust = new Trust(api, log, config, identity, stop);
    }
    waitingFor = undefined;
    log.info({ gateway: config.values.gateway }, 'ready');
    await campaign(api, log, config, metrics, podName).run(stop);
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
}

function campaign(
  api: Api,
  log: Logger,
  config: Config,
  metrics: OperatorMetrics,
  podName: string,
): Election {
  const lease = { namespace: config.namespace, name: nameOf(config, 'operator') };
  return new Election(api, log, {
    lease,
    // A container that restarts has the same name, and must not take its old self's term for its own.
    identity: `${podName}_${randomUUID().slice(0, 8)}`,
    owner: async () =>
      ownerReference('ConfigMap', await api.get<KubeObject>(pathOf('ConfigMap', lease))),
    lead: async (signal) => {
      metrics.leader.set(1);
      const controller = new Controller({ config, api: api.until(signal), log, metrics, signal });
      await controller.run().finally(() => metrics.leader.set(0));
    },
  });
}

function loadKubeConfig(path: string | undefined): KubeConfig {
  const kubeConfig = new KubeConfig();
  if (path) kubeConfig.loadFromFile(path);
  else if (process.env.KUBERNETES_SERVICE_HOST) kubeConfig.loadFromCluster();
  else
    throw new Error('this is not a Kubernetes pod. Install the Helm chart, or pass --kubeconfig.');
  return kubeConfig;
}
