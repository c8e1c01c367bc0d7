/**
 * Keeps a new operator from taking over a running gateway if that would lock out clients or drop
 * rules. This file reads the cluster, and plan/upgrade.ts decides.
 */
import { gatewayLabels, labelSelector, objectName, releaseLabels } from '../config/names.ts';
import { ignoreHttpStatus } from '../kube/api.ts';
import { pause } from '../kube/backoff.ts';
import { recordWarning } from '../kube/events.ts';
import {
  hasTerminated,
  type KubeKind,
  type KubeObject,
  apiPath,
  type Pod,
} from '../kube/objects.ts';
import {
  belongsToGateway,
  validateResource,
  type LiveResource,
  type ResourceValidation,
} from '../plan/validation.ts';
import { isUpgrade, type RunningGateway, upgradeObstacles } from '../plan/upgrade.ts';
import { type ConfigMap, readConfigMaps } from '../render/config-maps.ts';
import { hasSidecar } from '../sidecar/inject.ts';
import type { LeaderContext } from './context.ts';

const RECHECK_MS = 5000;

type Cluster = Pick<LeaderContext, 'api' | 'config'>;

/**
 * Returns a message that lists what blocks the upgrade, or undefined. It writes nothing to the
 * cluster.
 */
export async function checkUpgrade(cluster: Cluster): Promise<string | undefined> {
  const { config } = cluster;
  const deployments = await listOfRelease<RunningGateway['proxies']>(cluster, 'Deployment');
  const proxies = named(deployments, objectName(config, 'proxy'));
  if (!proxies || !isUpgrade(config, proxies)) return undefined;

  const configMaps = await listOfRelease<ConfigMap>(cluster, 'ConfigMap');
  const { shards } = readConfigMaps(config.name, (name) => named(configMaps, name));
  const obstacles = upgradeObstacles(config, {
    proxies,
    service: named(await listOfRelease(cluster, 'Service'), config.name),
    inForce: shards.flat(),
    validations: await listValidations(cluster),
    sidecars: await listSidecars(cluster),
  });
  if (obstacles.length === 0) return undefined;
  return ['The upgrade has stopped, and the gateway runs as before.', ...obstacles].join('\n- ');
}

/**
 * Repeats the upgrade check until it passes. Tools that only render the chart, such as Argo CD,
 * cannot run the chart's own checks against the cluster, so they rely on this one. The new pod
 * stays unready meanwhile, so the Deployment keeps the earlier operator's pods running.
 */
export async function waitUntilUpgradeIsSafe(
  context: Pick<LeaderContext, 'api' | 'config' | 'log' | 'signal'>,
): Promise<void> {
  const { api, config, log, signal } = context;
  let reported: string | undefined;
  while (!signal.aborted) {
    try {
      const message = await checkUpgrade(context);
      if (message === undefined) return;
      if (message !== reported) {
        log.error(message);
        const at = { namespace: config.namespace, name: objectName(config, 'operator') };
        const owner = await api.get<KubeObject>(apiPath('ConfigMap', at));
        await recordWarning(api, 'ConfigMap', owner, { reason: 'UpgradeStopped', message });
        reported = message;
      }
    } catch (error) {
      const cause = (error as Error).message;
      if (!signal.aborted) log.warn({ cause }, 'cannot look at the running gateway, trying again');
    }
    await pause(RECHECK_MS, signal);
  }
}

function named<T extends KubeObject>(objects: T[], name: string): T | undefined {
  return objects.find(({ metadata }) => metadata.name === name);
}

function listOfRelease<T = KubeObject>({ api, config }: Cluster, kind: KubeKind): Promise<T[]> {
  const path = apiPath(kind, { namespace: config.namespace });
  return api.list<T>(path, { labelSelector: labelSelector(releaseLabels(config)) });
}

async function listValidations({ api, config }: Cluster): Promise<ResourceValidation[]> {
  const validations: ResourceValidation[] = [];
  for (const kind of ['GatekeeperRule', 'AuditPolicy'] as const) {
    const all = await api.list<LiveResource>(apiPath(kind));
    const own = all.filter((live) => belongsToGateway(config.values.gateway, live));
    validations.push(...own.map((live) => validateResource(kind, live)));
  }
  return validations;
}

async function listSidecars({ api, config }: Cluster): Promise<Pod[]> {
  if (!config.values.sidecar.enabled) return [];
  const query = { labelSelector: labelSelector(gatewayLabels(config, 'sidecar')) };
  // If this upgrade is what turns sidecars on, the operator may not yet list pods in all
  // namespaces. There are no sidecars then, so a 403 counts as an empty list.
  const pods = await api.list<Pod>(apiPath('Pod'), query).catch(ignoreHttpStatus(403));
  return (pods ?? []).filter((pod) => hasSidecar(pod) && !hasTerminated(pod));
}
