/** Keeps a new operator from changing a running gateway in a way that nobody has asked for. */
import { gatewayLabels, labelSelector, nameOf, releaseLabels } from '../config/names.ts';
import { ignoring } from '../kube/api.ts';
import { pause } from '../kube/backoff.ts';
import { recordWarning } from '../kube/events.ts';
import { hasEnded, type Kind, type KubeObject, pathOf, type Pod } from '../kube/objects.ts';
import { isFor, judge, type LiveResource, type Submission } from '../plan/submission.ts';
import { isUpgrade, type Running, upgradeObstacles } from '../plan/upgrade.ts';
import { type ConfigMap, readConfigMaps } from '../render/config-maps.ts';
import { hasSidecar } from '../sidecar/inject.ts';
import type { Context } from './context.ts';

const RECHECK_MS = 5000;

type Cluster = Pick<Context, 'api' | 'config'>;

/** Says what stands in the way, or returns undefined. It only reads. */
export async function checkUpgrade(cluster: Cluster): Promise<string | undefined> {
  const { config } = cluster;
  const deployments = await listOfRelease<Running['proxies']>(cluster, 'Deployment');
  const proxies = named(deployments, nameOf(config, 'proxy'));
  if (!proxies || !isUpgrade(config, proxies)) return undefined;

  const configMaps = await listOfRelease<ConfigMap>(cluster, 'ConfigMap');
  const { shards } = readConfigMaps(config.name, (name) => named(configMaps, name));
  const obstacles = upgradeObstacles(config, {
    proxies,
    service: named(await listOfRelease(cluster, 'Service'), config.name),
    inForce: shards.flat(),
    submissions: await listSubmissions(cluster),
    sidecars: await listSidecars(cluster),
  });
  if (obstacles.length === 0) return undefined;
  return ['The upgrade has stopped, and the gateway runs as before.', ...obstacles].join('\n- ');
}

/**
 * For tools that only render the chart, this is the one check. The Deployment keeps the earlier
 * operator's pods for as long as this one is not ready.
 */
export async function waitUntilUpgradeIsSafe(
  context: Pick<Context, 'api' | 'config' | 'log' | 'signal'>,
): Promise<void> {
  const { api, config, log, signal } = context;
  let reported: string | undefined;
  while (!signal.aborted) {
    try {
      const message = await checkUpgrade(context);
      if (message === undefined) return;
      if (message !== reported) {
        log.error(message);
        const at = { namespace: config.namespace, name: nameOf(config, 'operator') };
        const owner = await api.get<KubeObject>(pathOf('ConfigMap', at));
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

function listOfRelease<T = KubeObject>({ api, config }: Cluster, kind: Kind): Promise<T[]> {
  const path = pathOf(kind, { namespace: config.namespace });
  return api.list<T>(path, { labelSelector: labelSelector(releaseLabels(config)) });
}

async function listSubmissions({ api, config }: Cluster): Promise<Submission[]> {
  const submissions: Submission[] = [];
  for (const kind of ['GatekeeperRule', 'AuditPolicy'] as const) {
    const all = await api.list<LiveResource>(pathOf(kind));
    const own = all.filter((live) => isFor(config.values.gateway, live));
    submissions.push(...own.map((live) => judge(kind, live)));
  }
  return submissions;
}

async function listSidecars({ api, config }: Cluster): Promise<Pod[]> {
  if (!config.values.sidecar.enabled) return [];
  const query = { labelSelector: labelSelector(gatewayLabels(config, 'sidecar')) };
  // Before an upgrade that turns sidecars on, there are none, and no right to list them.
  const pods = await api.list<Pod>(pathOf('Pod'), query).catch(ignoring(403));
  return (pods ?? []).filter((pod) => hasSidecar(pod) && !hasEnded(pod));
}
