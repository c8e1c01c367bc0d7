/**
 * Works out all the gateway's Kubernetes objects, and applies those that differ from the live ones.
 */
import type { LoadedStatus, Resource } from '@kafka-gatekeeper/crds';
import { COMPONENT_LABEL, objectName } from '../config/names.ts';
import { shortHash } from '../short-hash.ts';
import { Applier } from '../kube/applier.ts';
import { recordWarning } from '../kube/events.ts';
import type { Informer } from '../kube/informer.ts';
import {
  hasTerminated,
  type KubeObject,
  type DesiredObject,
  ownerReference,
  apiPath,
  type Pod,
} from '../kube/objects.ts';
import { type GatewayAddressing, isAddressPending, planAddressing } from '../plan/addressing.ts';
import { isOfFirstRelease } from '../plan/first-release.ts';
import { hasLoaded, type DesiredFiles, versionKey } from '../plan/proxy-state.ts';
import { planRules, type RulePlan } from '../plan/rule-plan.ts';
import type { Shards } from '../plan/shard-set.ts';
import { compileProblems, type ResourceValidation } from '../plan/validation.ts';
import { hasRegistry, type RegistryState } from '../plan/subjects.ts';
import { tenancyPolicyOf, tenancyRefusal } from '../plan/tenancy.ts';
import { needsAuditor, renderAuditorDeployment } from '../render/auditor.ts';
import { readConfigMaps, renderConfigMaps } from '../render/config-maps.ts';
import { renderDisruptionBudget, renderProxyDeployment } from '../render/proxy.ts';
import { renderService } from '../render/service.ts';
import type { Informers } from './informers.ts';
import type { LeaderContext } from './context.ts';
import type { ListConfigMaps } from './list-config-maps.ts';

export interface GatewayPlan extends RulePlan {
  validations: ReadonlySet<ResourceValidation>;
  addressing: GatewayAddressing;
  addressPending: boolean;
  desired: DesiredFiles;
}

export class GatewayReconciler {
  /** The latest plan. The ConfigMaps match it, unless writing them has failed. */
  plan: GatewayPlan | undefined;
  /** The first write error of the latest reconcile, if there was one. */
  failure: string | undefined;
  readonly #context: LeaderContext;
  readonly #informers: Informers;
  readonly #lists: ListConfigMaps;
  readonly #applier: Applier;

  constructor(context: LeaderContext, informers: Informers, lists: ListConfigMaps) {
    this.#context = context;
    this.#informers = informers;
    this.#lists = lists;
    this.#applier = new Applier(context.api);
  }

  async reconcile(
    validations: ResourceValidation[],
    proxies: (LoadedStatus | undefined)[],
  ): Promise<void> {
    const { config, api } = this.#context;
    const owner = this.#find('ConfigMap', objectName(config, 'operator'));
    // The operator's ConfigMap is the Kubernetes owner of every object written here. If it is gone,
    // Helm is uninstalling the gateway, and a new object would be left behind.
    if (!owner || owner.metadata.deletionTimestamp) return;

    // A rule that is refused for lack of a grant does not make the operator read anything.
    const policy = tenancyPolicyOf(config);
    const valid = validations.flatMap(({ resource }) => resource ?? []);
    await this.#lists.refresh(valid.filter((resource) => !tenancyRefusal(policy, resource)));

    const { plan, configMaps } = this.#makePlan(validations, proxies);
    const failures: string[] = [];
    // The loop goes on after an error, so that one rejected object does not hold back the others.
    for (const object of [...configMaps, ...this.#workloads(plan)]) {
      await this.#write(object, owner).catch(({ message }: Error) => {
        failures.push(`Cannot write ${object.kind} ${object.metadata.name}: ${message}.`);
      });
    }
    // After a failed write the revision gets a suffix. A successful retry then changes the revision
    // again, which makes `PodTracker` prompt the pods to load the files.
    if (failures.length > 0) plan.desired.revision += '-partial';
    this.plan = plan;
    this.failure = failures[0];
    const auditor = this.#find('Deployment', objectName(config, 'auditor'));
    if (auditor && !needsAuditor(this.#context.config.values, plan.desired.resources))
      await api.delete(apiPath('Deployment', auditor.metadata));
    if (this.failure) {
      const warning = { reason: 'WriteFailed', message: this.failure };
      await recordWarning(api, 'ConfigMap', owner, warning).catch(() => {});
      throw new Error(failures.join(' '));
    }
  }

  #makePlan(
    validations: ResourceValidation[],
    proxies: (LoadedStatus | undefined)[],
  ): { plan: GatewayPlan; configMaps: DesiredObject[] } {
    const { config } = this.#context;
    const { name, namespace, values } = config;
    const previous = this.plan ?? this.#recover(validations);
    const isLoaded = (resource: Resource): boolean =>
      proxies.length > 0 && proxies.every((status) => status && hasLoaded(status, resource));
    const rules = planRules({
      validations,
      previous: previous.shards,
      policy: tenancyPolicyOf(config),
      hasOlderPods: this.#ruleReaders().some(isOfFirstRelease),
      registry: this.#registryState(),
      lists: this.#lists,
      isLoaded,
    });
    const service = this.#informers.owned.Service.get({ namespace, name });
    const addressing = planAddressing({ config, previous: previous.addressing, service, proxies });
    const location = { namespace, prefix: name };
    const rendered = renderConfigMaps(config, location, rules.shards, addressing);
    const desired: DesiredFiles = {
      revision: shortHash(rendered),
      resources: [...rules.outcomes.values()].flatMap(({ inForce }) => inForce ?? []),
      addressing: values.tls.sniDomain ? undefined : addressing,
    };
    const plan: GatewayPlan = {
      ...rules,
      validations: new Set(validations),
      addressing,
      addressPending: isAddressPending(config, service),
      desired,
    };
    // A `spare` (empty) rule ConfigMap is not created, but if it exists it is written, to empty it.
    const configMaps = rendered
      .filter(({ object, spare }) => !spare || this.#find('ConfigMap', object.metadata.name))
      .map(({ object }) => object);
    return { plan, configMaps };
  }

  /** A new leader has no previous plan, so it reads one back from the gateway's ConfigMaps. */
  #recover(validations: ResourceValidation[]): {
    shards: Shards;
    addressing?: Partial<GatewayAddressing>;
  } {
    const { name: prefix, namespace } = this.#context.config;
    const { shards, addressing } = readConfigMaps(prefix, (name) =>
      this.#informers.owned.ConfigMap.get({ namespace, name }),
    );
    const knownValid = new Set(
      validations.flatMap(({ resource }) => (resource ? versionKey(resource.metadata) : [])),
    );
    // A newer operator may refuse a rule that an older one accepted. Such a rule is dropped, so
    // that its status does not report it as in force.
    const compiles = (stored: Resource): boolean =>
      knownValid.has(versionKey(stored.metadata)) || compileProblems(stored).length === 0;
    return { shards: shards.map((shard) => shard.filter(compiles)), addressing };
  }

  #workloads(plan: GatewayPlan): DesiredObject[] {
    const { config } = this.#context;
    const { namespace } = config;
    const { owned } = this.#informers;
    const service = owned.Service.get({ namespace, name: config.name });
    const proxies = owned.Deployment.get({ namespace, name: objectName(config, 'proxy') });
    const objects: DesiredObject[] = [
      renderService(config, plan.addressing.brokerIds, service?.spec?.ipFamilies),
      renderProxyDeployment(config, proxies?.spec?.replicas),
      renderDisruptionBudget(config),
    ];
    if (needsAuditor(config.values, plan.desired.resources))
      objects.push(renderAuditorDeployment(config));
    return objects;
  }

  /** The gateway's proxies and auditors. */
  #ruleReaders(): Pod[] {
    return this.#informers.pods.list().filter((pod) => {
      const component = pod.metadata.labels?.[COMPONENT_LABEL];
      return (component === 'proxy' || component === 'auditor') && !hasTerminated(pod);
    });
  }

  #registryState(): RegistryState {
    if (!this.#context.config.values.schemaRegistry?.url) return 'Absent';
    return this.#ruleReaders().every(hasRegistry) ? 'Present' : 'RollingOut';
  }

  #cache(kind: string): Informer<KubeObject> {
    return this.#informers.owned[kind as keyof Informers['owned']] as Informer<KubeObject>;
  }

  #find(kind: string, name: string): KubeObject | undefined {
    return this.#cache(kind).get({ namespace: this.#context.config.namespace, name });
  }

  async #write(object: DesiredObject, owner: KubeObject): Promise<void> {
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
