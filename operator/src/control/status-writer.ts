import { isDeepStrictEqual } from 'node:util';
import {
  type AuditorStatus,
  type LoadedStatus,
  qualifiedName,
  type Resource,
  type ResourceStatus,
  type RuleNotice,
} from '@kafka-gatekeeper/crds';
import { ignoring } from '../kube/api.ts';
import { recordWarning } from '../kube/events.ts';
import { isServing, pathOf, typeMeta } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { bootstrapServer } from '../plan/addressing.ts';
import { hasLoaded, rolloutOf } from '../plan/proxy-state.ts';
import { conditionOf, type StatusInput, statusOf } from '../plan/status.ts';
import type { LiveResource } from '../plan/submission.ts';
import type { Caches } from './caches.ts';
import { type Context, createQueue } from './context.ts';
import type { Fleet, Member } from './fleet.ts';
import type { Gateway } from './gateway.ts';
import type { Mirrors } from './mirrors.ts';
import type { Entry, Submissions } from './submissions.ts';

export interface StatusSources {
  caches: Caches;
  submissions: Submissions;
  gateway: Gateway;
  mirrors: Mirrors;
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
    const { submissions, gateway, mirrors, proxies } = this.#sources;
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
      obstacle: gateway.failure ?? ready.map((proxy) => obstacleOf(proxy, entry)).find(Boolean),
      notices: statuses.flatMap((answer) => noticesFor(entry, answer)),
      olderSidecars: mirrors.podsHoldingBack(key),
      bootstrapServer: bootstrapServer(this.#context.config, plan.addressing),
      addressPending: plan.addressPending,
      audit: entry.kind === 'AuditPolicy' ? this.#auditOf(entry.live, outcome.inForce) : undefined,
      now: new Date().toISOString().replace(/\.\d+/, ''),
    });
    return isDeepStrictEqual(status, entry.live.status) ? undefined : { ...entry, status };
  }

  #auditOf({ metadata }: LiveResource, inForce: Resource | undefined): StatusInput['audit'] {
    // Always the same replica, so that two which differ for a moment cause no writes.
    const auditor = this.#sources.auditors.members.find(
      ({ pod, status, error }) => isServing(pod) && status && !error,
    );
    const answer = auditor?.status;
    const summary = answer?.policies?.find(
      ({ namespace, name }) => namespace === metadata.namespace && name === metadata.name,
    )?.summary;
    return { summary, lacking: answer && inForce && !hasLoaded(answer, inForce) };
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

function noticesFor({ kind, live }: Entry, status: LoadedStatus | undefined): RuleNotice[] {
  if (kind !== 'GatekeeperRule') return [];
  return (status?.notices ?? []).filter(
    ({ namespace, name }) => namespace === live.metadata.namespace && name === live.metadata.name,
  );
}

function obstacleOf(proxy: Member<LoadedStatus>, { kind, live }: Entry): string | undefined {
  const { name } = proxy.pod.metadata;
  if (proxy.error) return `The operator cannot reach ${name}: ${proxy.error}.`;
  const reloadError = proxy.status?.reloadError;
  if (!reloadError) return undefined;
  // The error can quote other teams' rules, so only the part about this resource is shown.
  const subject = `${kind} ${qualifiedName(live.metadata)} `;
  const own = reloadError.split('\n').find((line) => line.startsWith(subject));
  if (!own) return `${name} cannot load all of its files. Its log says why.`;
  return `${name} cannot read it: ${own.slice(0, 1000)}.`;
}
