/** Plans the whole gateway from the caches, and writes the objects that differ. */
import type { LoadedStatus, Resource } from '@kafka-gatekeeper/crds';
import { COMPONENT_LABEL, nameOf } from '../config/names.ts';
import { digest } from '../digest.ts';
import { Applier } from '../kube/applier.ts';
import { recordWarning } from '../kube/events.ts';
import type { Informer } from '../kube/informer.ts';
import {
  hasEnded,
  type KubeObject,
  type Manifest,
  ownerReference,
  pathOf,
} from '../kube/objects.ts';
import { type Addressing, isPending, planAddressing } from '../plan/addressing.ts';
import { isOfFirstRelease } from '../plan/first-release.ts';
import { hasLoaded, type Target, versionOf } from '../plan/proxy-state.ts';
import { planRules, type RulePlan } from '../plan/rule-plan.ts';
import type { Shards } from '../plan/shard-set.ts';
import { problemsOf, type Submission } from '../plan/submission.ts';
import { policyOf } from '../plan/tenancy.ts';
import { renderAuditorDeployment } from '../render/auditor.ts';
import { readConfigMaps, renderConfigMaps } from '../render/config-maps.ts';
import { renderDisruptionBudget, renderProxyDeployment } from '../render/proxy.ts';
import { renderService } from '../render/service.ts';
import type { Caches } from './caches.ts';
import type { Context } from './context.ts';

export interface Plan extends RulePlan {
  submissions: ReadonlySet<Submission>;
  addressing: Addressing;
  addressPending: boolean;
  target: Target;
}

export class Gateway {
  /** The last plan. It is ahead of the ConfigMaps only while a write fails. */
  plan: Plan | undefined;
  /** Why the last pass did not get everything written. */
  failure: string | undefined;
  readonly #context: Context;
  readonly #caches: Caches;
  readonly #applier: Applier;

  constructor(context: Context, caches: Caches) {
    this.#context = context;
    this.#caches = caches;
    this.#applier = new Applier(context.api);
  }

  async reconcile(submissions: Submission[], proxies: (LoadedStatus | undefined)[]): Promise<void> {
    const { config, api } = this.#context;
    const owner = this.#find('ConfigMap', nameOf(config, 'operator'));
    // The release is being uninstalled, and whatever was written now would be left behind.
    if (!owner || owner.metadata.deletionTimestamp) return;

    const { plan, configMaps } = this.#decide(submissions, proxies);
    const failures: string[] = [];
    // One object that the server refuses must not hold back the others.
    for (const object of [...configMaps, ...this.#workloads(plan)]) {
      await this.#write(object, owner).catch(({ message }: Error) => {
        failures.push(`Cannot write ${object.kind} ${object.metadata.name}: ${message}.`);
      });
    }
    // Pods must be told again when the write that failed has gone through.
    if (failures.length > 0) plan.target.revision += '-partial';
    this.plan = plan;
    this.failure = failures[0];
    const auditor = this.#find('Deployment', nameOf(config, 'auditor'));
    if (auditor && !this.#needsAuditor(plan))
      await api.delete(pathOf('Deployment', auditor.metadata));
    if (this.failure) {
      const warning = { reason: 'WriteFailed', message: this.failure };
      await recordWarning(api, 'ConfigMap', owner, warning).catch(() => {});
      throw new Error(failures.join(' '));
    }
  }

  #decide(
    submissions: Submission[],
    proxies: (LoadedStatus | undefined)[],
  ): { plan: Plan; configMaps: Manifest[] } {
    const { config } = this.#context;
    const { name, namespace, values } = config;
    const previous = this.plan ?? this.#recover(submissions);
    const rules = planRules({
      submissions,
      previous: previous.shards,
      policy: policyOf(config),
      hasOlderPods: this.#hasOlderPods(),
      isLoaded: (resource) =>
        proxies.length > 0 && proxies.every((status) => status && hasLoaded(status, resource)),
    });
    const service = this.#caches.owned.Service.get({ namespace, name });
    const addressing = planAddressing({ config, previous: previous.addressing, service, proxies });
    const rendered = renderConfigMaps(
      config,
      { namespace, prefix: name },
      rules.shards,
      addressing,
    );
    const target: Target = {
      revision: digest(rendered),
      resources: [...rules.outcomes.values()].flatMap(({ inForce }) => inForce ?? []),
      addressing: values.tls.sniDomain ? undefined : addressing,
    };
    return {
      plan: {
        ...rules,
        submissions: new Set(submissions),
        addressing,
        addressPending: isPending(config, service),
        target,
      },
      configMaps: rendered
        .filter(({ object, spare }) => !spare || this.#find('ConfigMap', object.metadata.name))
        .map(({ object }) => object),
    };
  }

  /** A new leader's only memory is what the last one wrote. */
  #recover(submissions: Submission[]): { shards: Shards; addressing?: Partial<Addressing> } {
    const { name: prefix, namespace } = this.#context.config;
    const { shards, addressing } = readConfigMaps(prefix, (name) =>
      this.#caches.owned.ConfigMap.get({ namespace, name }),
    );
    const judged = new Set(
      submissions.flatMap(({ resource }) => (resource ? versionOf(resource.metadata) : [])),
    );
    // An upgrade may refuse what was once good, and the status must not call that in force.
    const compiles = (held: Resource): boolean =>
      judged.has(versionOf(held.metadata)) || problemsOf(held).length === 0;
    return { shards: shards.map((shard) => shard.filter(compiles)), addressing };
  }

  #workloads(plan: Plan): Manifest[] {
    const { config } = this.#context;
    const at = { namespace: config.namespace, name: nameOf(config, 'proxy') };
    const service = this.#caches.owned.Service.get({ ...at, name: config.name });
    return [
      renderService(config, plan.addressing.brokerIds, service?.spec?.ipFamilies),
      renderProxyDeployment(config, this.#caches.owned.Deployment.get(at)?.spec?.replicas),
      renderDisruptionBudget(config),
      ...(this.#needsAuditor(plan) ? [renderAuditorDeployment(config)] : []),
    ];
  }

  #hasOlderPods(): boolean {
    return this.#caches.pods.list().some((pod) => {
      const component = pod.metadata.labels?.[COMPONENT_LABEL];
      const readsRules = component === 'proxy' || component === 'auditor';
      return readsRules && !hasEnded(pod) && isOfFirstRelease(pod);
    });
  }

  #needsAuditor({ target }: Plan): boolean {
    return (
      this.#context.config.values.console.enabled ||
      target.resources.some(({ kind }) => kind === 'AuditPolicy')
    );
  }

  #cache(kind: string): Informer<KubeObject> {
    return this.#caches.owned[kind as keyof Caches['owned']] as Informer<KubeObject>;
  }

  #find(kind: string, name: string): KubeObject | undefined {
    return this.#cache(kind).get({ namespace: this.#context.config.namespace, name });
  }

  async #write(object: Manifest, owner: KubeObject): Promise<void> {
    const { kind, metadata } = object;
    const owned = {
      ...object,
      metadata: { ...metadata, ownerReferences: [ownerReference('ConfigMap', owner)] },
    };
    const written = await this.#applier.ensure(owned, this.#find(kind, metadata.name));
    if (!written) return;
    this.#cache(kind).update(written);
    this.#context.log.info({ kind, name: metadata.name }, 'applied');
  }
}
