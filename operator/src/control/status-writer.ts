import { isDeepStrictEqual } from 'node:util';
import {
  type AuditorStatus,
  type LoadedStatus,
  qualifiedName,
  type Resource,
  type ResourceStatus,
  type RuleNotice,
} from '@kafka-gatekeeper/crds';
import { ignoreHttpStatus } from '../kube/api.ts';
import { recordWarning } from '../kube/events.ts';
import { isPodReady, apiPath, typeMeta } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { bootstrapServer } from '../plan/addressing.ts';
import { hasLoaded, rolloutOf } from '../plan/proxy-state.ts';
import { schemaStateOf } from '../plan/schema-condition.ts';
import { conditionOf, type StatusInput, buildResourceStatus } from '../plan/status.ts';
import type { LiveResource } from '../plan/validation.ts';
import type { Informers } from './informers.ts';
import { type LeaderContext, createQueue } from './context.ts';
import type { PodTracker, TrackedPod } from './pod-tracker.ts';
import type { GatewayReconciler } from './gateway-reconciler.ts';
import type { SidecarConfigMaps } from './sidecar-config-maps.ts';
import type { CachedResource, ValidationCache } from './validation-cache.ts';

export interface StatusSources {
  informers: Informers;
  validations: ValidationCache;
  gateway: GatewayReconciler;
  sidecarConfigMaps: SidecarConfigMaps;
  proxies: PodTracker<LoadedStatus>;
  auditors: PodTracker<AuditorStatus>;
}

/** The conditions that get a Warning Event when they become true, each with its line in the log. */
const WARNINGS = [
  ['Stalled', 'refused a resource'],
  ['SchemaMismatch', 'a rule does not fit its schema'],
] as const;

/** Writes each rule's and policy's status, and records a Warning Event when it turns bad. */
export class StatusWriter {
  readonly #context: LeaderContext;
  readonly #sources: StatusSources;
  readonly #queue: WorkQueue;

  constructor(context: LeaderContext, sources: StatusSources) {
    this.#context = context;
    this.#sources = sources;
    this.#queue = createQueue(context, 'status', 4, (key) => this.#write(key));
    this.#queue.start();
  }

  /**
   * Queues each resource whose status is out of date. By default every resource in the plan is
   * checked.
   */
  refresh(keys: Iterable<string> = this.#sources.gateway.plan?.outcomes.keys() ?? []): void {
    for (const key of keys) if (this.#change(key)) this.#queue.add(key);
  }

  /**
   * Returns the resource with the status that it should have, or undefined if there is nothing to
   * write.
   */
  #change(key: string): (CachedResource & { status: ResourceStatus }) | undefined {
    const { validations, gateway, sidecarConfigMaps, proxies } = this.#sources;
    const { plan } = gateway;
    const entry = validations.get(key);
    // If the resource has changed since the plan was made, its status waits for the next plan.
    if (!entry?.validation || !plan?.validations.has(entry.validation)) return undefined;

    const outcome = plan.outcomes.get(key)!;
    const ready = proxies.tracked.filter(({ pod }) => isPodReady(pod));
    const statuses = ready.map(({ status }) => status);
    const proxyObstacle = ready.map((proxy) => obstacleOf(proxy, entry)).find(Boolean);
    const nowInWholeSeconds = new Date().toISOString().replace(/\.\d+/, '');
    const status = buildResourceStatus({
      live: entry.live,
      outcome,
      rollout: rolloutOf(outcome.inForce, statuses, plan.desired.addressing),
      obstacle: gateway.failure ?? proxyObstacle,
      listFailure: ready.map((proxy) => listFailureOf(proxy, entry)).find(Boolean),
      notices: statuses.flatMap((response) => noticesFor(entry, response)),
      schemaState: schemaStateOf(outcome.inForce, statuses),
      olderSidecars: sidecarConfigMaps.podsHoldingBack(key),
      bootstrapServer: bootstrapServer(this.#context.config, plan.addressing),
      addressPending: plan.addressPending,
      audit: entry.kind === 'AuditPolicy' ? this.#auditOf(entry.live, outcome.inForce) : undefined,
      now: nowInWholeSeconds,
    });
    return isDeepStrictEqual(status, entry.live.status) ? undefined : { ...entry, status };
  }

  #auditOf({ metadata }: LiveResource, inForce: Resource | undefined): StatusInput['audit'] {
    // The summary always comes from the first healthy auditor, so that a brief difference between
    // two replicas causes no status writes.
    const auditor = this.#sources.auditors.tracked.find(
      ({ pod, status, error }) => isPodReady(pod) && status && !error,
    );
    const response = auditor?.status;
    const summary = response?.policies?.find(
      ({ namespace, name }) => namespace === metadata.namespace && name === metadata.name,
    )?.summary;
    return { summary, lacking: response && inForce && !hasLoaded(response, inForce) };
  }

  async #write(key: string): Promise<void> {
    const change = this.#change(key);
    if (!change) return;
    const { api, log } = this.#context;
    const { kind, live, status } = change;
    for (const [type, logLine] of WARNINGS) {
      const condition = conditionOf({ ...live, status }, type);
      const isNew = !isDeepStrictEqual(condition, conditionOf(live, type));
      if (condition?.status !== 'True' || !isNew) continue;
      log.info({ resource: key, reason: condition.reason }, logLine);
      // A failure to record the Event must not stop the status write, which carries the same
      // message.
      await recordWarning(api, kind, live, condition).catch(({ message }: Error) =>
        log.warn({ resource: key, cause: message }, 'cannot record an event'),
      );
    }
    const { namespace, name, uid } = live.metadata;
    const written = await api
      .apply<LiveResource>(`${apiPath(kind, live.metadata)}/status`, {
        ...typeMeta(kind),
        // If the resource has been deleted and created again under the same name, the uid makes the
        // API server reject this write.
        metadata: { namespace, name, uid },
        status,
      })
      .catch(ignoreHttpStatus(404));
    if (written) this.#sources.informers.resources[kind].update(written);
  }
}

function noticesFor(
  { kind, live }: CachedResource,
  status: LoadedStatus | undefined,
): RuleNotice[] {
  if (kind !== 'GatekeeperRule') return [];
  return (status?.notices ?? []).filter(
    ({ namespace, name }) => namespace === live.metadata.namespace && name === live.metadata.name,
  );
}

/**
 * The line of a proxy's reload error that is about one resource. The other lines can quote other
 * teams' rules, so they are never shown.
 */
function ownReloadError(
  { status }: TrackedPod<LoadedStatus>,
  { kind, live }: CachedResource,
): string | undefined {
  const subject = `${kind} ${qualifiedName(live.metadata)} `;
  const own = status?.reloadError?.split('\n').find((line) => line.startsWith(subject));
  return own?.slice(0, 1000);
}

/**
 * A sentence for the status message on why a proxy may not have loaded the resource, if a cause is
 * known.
 */
function obstacleOf(proxy: TrackedPod<LoadedStatus>, entry: CachedResource): string | undefined {
  const { name } = proxy.pod.metadata;
  if (proxy.error) return `The operator cannot reach ${name}: ${proxy.error}.`;
  if (!proxy.status?.reloadError) return undefined;
  const own = ownReloadError(proxy, entry);
  if (!own) return `${name} cannot load all of its files. Its log says why.`;
  return `${name} cannot read it: ${own}.`;
}

/** Once a proxy has loaded a rule, only a list file can be the cause of an error about that rule. */
function listFailureOf(proxy: TrackedPod<LoadedStatus>, entry: CachedResource): string | undefined {
  const own = ownReloadError(proxy, entry);
  return own && `On ${proxy.pod.metadata.name}, ${own}.`;
}
