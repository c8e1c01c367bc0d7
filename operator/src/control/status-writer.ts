import { isDeepStrictEqual } from 'node:util';
import type { AuditorStatus, LoadedStatus, ResourceStatus } from '@kafka-gatekeeper/crds';
import { ignoring } from '../kube/api.ts';
import { recordWarning } from '../kube/events.ts';
import { isServing, pathOf, typeMeta } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { bootstrapServer } from '../plan/addressing.ts';
import { rolloutOf } from '../plan/proxy-state.ts';
import { conditionOf, statusOf } from '../plan/status.ts';
import type { LiveResource } from '../plan/submission.ts';
import type { Caches } from './caches.ts';
import { type Context, createQueue } from './context.ts';
import type { Fleet, Member } from './fleet.ts';
import type { Gateway } from './gateway.ts';
import type { Entry, Submissions } from './submissions.ts';

export interface StatusSources {
  caches: Caches;
  submissions: Submissions;
  gateway: Gateway;
  proxies: Fleet<LoadedStatus>;
  auditors: Fleet<AuditorStatus>;
}

/** Writes each resource's status, and a Warning event when it is refused. */
export class StatusWriter {
  readonly #context: Context;
  readonly #sources: StatusSources;
  readonly #queue: WorkQueue;

  constructor(context: Context, sources: StatusSources) {
    this.#context = context;
    this.#sources = sources;
    this.#queue = createQueue(context, 'status', 4, (key) => this.#write(key));
    this.#queue.start();
  }

  refresh(keys: Iterable<string> = this.#sources.gateway.plan?.outcomes.keys() ?? []): void {
    for (const key of keys) if (this.#change(key)) this.#queue.add(key);
  }

  #change(key: string): (Entry & { status: ResourceStatus }) | undefined {
    const { submissions, gateway, proxies } = this.#sources;
    const { plan } = gateway;
    const entry = submissions.get(key);
    // An outcome says nothing of a generation that came after the plan.
    if (!entry?.submission || !plan?.submissions.has(entry.submission)) return undefined;

    const outcome = plan.outcomes.get(key)!;
    const ready = proxies.members.filter(({ pod }) => isServing(pod));
    const statuses = ready.map(({ status }) => status);
    const status = statusOf({
      live: entry.live,
      outcome,
      rollout: rolloutOf(outcome.inForce, statuses, plan.target.addressing),
      obstacle: gateway.failure ?? ready.map(obstacleOf).find(Boolean),
      bootstrapServer: bootstrapServer(this.#context.config, plan.addressing),
      addressPending: plan.addressPending,
      audit: entry.kind === 'AuditPolicy' ? { summary: this.#summaryOf(entry.live) } : undefined,
      now: new Date().toISOString().replace(/\.\d+/, ''),
    });
    return isDeepStrictEqual(status, entry.live.status) ? undefined : { ...entry, status };
  }

  #summaryOf({ metadata }: LiveResource): ResourceStatus['summary'] {
    // Always the same replica, so that two which differ for a moment cause no writes.
    const auditor = this.#sources.auditors.members.find(
      ({ pod, status, error }) => isServing(pod) && status && !error,
    );
    return auditor?.status?.policies?.find(
      ({ namespace, name }) => namespace === metadata.namespace && name === metadata.name,
    )?.summary;
  }

  async #write(key: string): Promise<void> {
    const change = this.#change(key);
    if (!change) return;
    const { api, log } = this.#context;
    const { kind, live, status } = change;
    const stalled = conditionOf({ ...live, status }, 'Stalled')!;
    if (stalled.status === 'True' && !isDeepStrictEqual(stalled, conditionOf(live, 'Stalled'))) {
      log.info({ resource: key, reason: stalled.reason }, 'refused a resource');
      // The status says the same, and matters more.
      await recordWarning(api, kind, live, stalled).catch(({ message }: Error) =>
        log.warn({ resource: key, cause: message }, 'cannot record an event'),
      );
    }
    const { namespace, name, uid } = live.metadata;
    const written = await api
      .apply<LiveResource>(`${pathOf(kind, live.metadata)}/status`, {
        ...typeMeta(kind),
        // The uid keeps this status off a namesake that has replaced the resource meanwhile.
        metadata: { namespace, name, uid },
        status,
      })
      .catch(ignoring(404));
    if (written) this.#sources.caches.resources[kind].update(written);
  }
}

function obstacleOf({ pod, status, error }: Member<LoadedStatus>): string | undefined {
  const { name } = pod.metadata;
  if (error) return `The operator cannot reach ${name}: ${error}.`;
  return (
    status?.reloadError && `${name} cannot load its files: ${status.reloadError.slice(0, 1000)}`
  );
}
