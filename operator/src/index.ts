import { randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import { hostname } from 'node:os';
import { KubeConfig } from '@kubernetes/client-node';
import { createAdminServer, createLogger, type Logger } from '@kafka-gatekeeper/service';
import { type OperatorConfig, loadConfig } from './config/config.ts';
import { objectName } from './config/names.ts';
import { Controller } from './control/controller.ts';
import { checkUpgrade, waitUntilUpgradeIsSafe } from './control/upgrade-check.ts';
import { KubeApi } from './kube/api.ts';
import { LeaderElection } from './kube/leader-election.ts';
import { type KubeObject, ownerReference, apiPath } from './kube/objects.ts';
import { OperatorMetrics } from './metrics.ts';
import { consoleUrl } from './render/auditor.ts';
import { createWebhookCertificate } from './sidecar/certificate.ts';
import { CaBundlePublisher } from './sidecar/ca-bundle-publisher.ts';
import { createWebhookServer } from './sidecar/webhook.ts';

export interface OperatorOptions {
  config: string;
  /**
   * The path of a kubeconfig file. Without it the pod's service account is used, and never
   * $KUBECONFIG or ~/.kube/config.
   */
  kubeconfig?: string;
  adminPort: number;
  webhookPort: number;
}

/** Returns why upgrading the running gateway to this configuration is unsafe, or undefined. */
export async function findUpgradeObstacles(
  options: OperatorOptions,
  stop: AbortSignal,
): Promise<string | undefined> {
  const config = await loadConfig(options.config);
  return checkUpgrade({ config, api: new KubeApi(loadKubeConfig(options.kubeconfig), stop) });
}

/** Runs the operator until `stop` fires, and then releases the leader election Lease. */
export async function runOperator(options: OperatorOptions, stop: AbortSignal): Promise<void> {
  const config = await loadConfig(options.config);
  // Each watch and each API request adds a listener to one abort signal, so Node.js would warn of a
  // listener leak that is not one.
  setMaxListeners(0);
  const log = createLogger(config.values.logLevel);
  const metrics = new OperatorMetrics(consoleUrl(config.values));
  const api = new KubeApi(loadKubeConfig(options.kubeconfig), stop, (path) =>
    metrics.countWrite(path),
  );
  const podName = process.env.POD_NAME ?? hostname();

  const servers: Server[] = [];
  const listen = async (server: Server, port: number): Promise<void> => {
    servers.push(server);
    await once(server.listen(port), 'listening');
  };
  try {
    let waitingFor: string | undefined = 'the operator has not taken over yet: see its log';
    let caBundle: CaBundlePublisher | undefined;
    const unready = (): string | undefined => {
      if (caBundle && !caBundle.isPublished) return 'the webhook is not yet trusted';
      return waitingFor;
    };
    await listen(createAdminServer({ registry: metrics.registry, unready }), options.adminPort);
    await waitUntilUpgradeIsSafe({ api, config, log, signal: stop });
    if (stop.aborted) return;

    if (config.values.sidecar.enabled) {
      const dnsName = `${objectName(config, 'operator')}.${config.namespace}.svc`;
      const certificate = await createWebhookCertificate(podName, dnsName);
      await listen(createWebhookServer(config, certificate, log), options.webhookPort);
      caBundle = new CaBundlePublisher(api, log, config, certificate, stop);
    }
    waitingFor = undefined;
    log.info({ gateway: config.values.gateway }, 'ready');
    const election = createElection(api, log, config, metrics, podName);
    await election.run(stop);
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
}

function createElection(
  api: KubeApi,
  log: Logger,
  config: OperatorConfig,
  metrics: OperatorMetrics,
  podName: string,
): LeaderElection {
  const lease = { namespace: config.namespace, name: objectName(config, 'operator') };
  return new LeaderElection(api, log, {
    lease,
    // A restarted container keeps its pod's name. The random suffix keeps the new process from
    // treating the old process's Lease as its own.
    identity: `${podName}_${randomUUID().slice(0, 8)}`,
    owner: async () => {
      // The operator's ConfigMap has the same name as the Lease.
      const configMap = await api.get<KubeObject>(apiPath('ConfigMap', lease));
      return ownerReference('ConfigMap', configMap);
    },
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
