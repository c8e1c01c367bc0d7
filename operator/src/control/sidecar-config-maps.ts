/**
 * Copies the rules into each namespace that has a sidecar and a tenancy grant, because a pod can
 * mount ConfigMaps only from its own namespace.
 */
import { qualifiedName } from '@kafka-gatekeeper/crds';
import { clusterScopedName } from '../config/names.ts';
import { shortHash } from '../short-hash.ts';
import { ignoreHttpStatus } from '../kube/api.ts';
import { Applier } from '../kube/applier.ts';
import { recordWarning } from '../kube/events.ts';
import { type KubeObject, ownerReference, apiPath, type Pod } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { sidecarAddressing } from '../plan/addressing.ts';
import { isOfFirstRelease } from '../plan/first-release.ts';
import type { DesiredFiles } from '../plan/proxy-state.ts';
import { planSidecarRules } from '../plan/sidecar-rules.ts';
import { hasRegistry } from '../plan/subjects.ts';
import { mayRunSidecars, tenancyPolicyOf } from '../plan/tenancy.ts';
import {
  type ConfigMap,
  configMapNames,
  readConfigMaps,
  renderConfigMaps,
} from '../render/config-maps.ts';
import { sidecarConfigMapPrefix } from '../sidecar/inject.ts';
import { type LeaderContext, createQueue } from './context.ts';
import type { GatewayPlan } from './gateway-reconciler.ts';

/**
 * How often the ConfigMaps in sidecars' namespaces are checked for drift. The operator has no RBAC
 * permission to list ConfigMaps there, so it cannot watch them.
 */
const RECHECK_MS = 60_000;

const NO_REGISTRY = {
  reason: 'SidecarLacksRegistry',
  message:
    "The pod's sidecar was added before the gateway had a schema registry. It takes Avro and Protobuf records for malformed, and keeps rules that name a subject out of this namespace. Replace the pod.",
};

export interface SidecarConfigMapsOptions {
  plan(): GatewayPlan | undefined;
  /** The pods that have a sidecar now. */
  pods(): Pod[];
  onWritten(): void;
  /**
   * Called with the keys of the resources for which the result of `podsHoldingBack` may have
   * changed.
   */
  onHeldBack(keys: string[]): void;
}

/** What has been written to one namespace. */
interface Copy {
  desired: DesiredFiles;
  heldBack: ReadonlySet<string>;
  olderPods: string[];
}

export class SidecarConfigMaps {
  readonly #context: LeaderContext;
  readonly #options: SidecarConfigMapsOptions;
  readonly #applier: Applier;
  readonly #queue: WorkQueue;
  readonly #copies = new Map<string, Copy>();
  readonly #warnedPods = new WeakSet<Pod>();

  constructor(context: LeaderContext, options: SidecarConfigMapsOptions) {
    this.#context = context;
    this.#options = options;
    this.#applier = new Applier(context.api);
    this.#queue = createQueue(context, 'mirrors', 4, (namespace) => this.#reconcile(namespace));
    this.#queue.start();
  }

  desiredFilesOf(namespace: string): DesiredFiles | undefined {
    return this.#copies.get(namespace)?.desired;
  }

  refresh(): void {
    for (const { metadata } of this.#options.pods()) this.#queue.add(metadata.namespace!);
  }

  add(namespace: string): void {
    this.#queue.add(namespace);
  }

  /**
   * The pods, as `namespace/name`, whose sidecars are too old to read the version in force of a
   * resource, and so keep their whole namespace from getting that version.
   */
  podsHoldingBack(key: string): string[] {
    const copies = [...this.#copies.values()].filter(({ heldBack }) => heldBack.has(key));
    return copies.flatMap(({ olderPods }) => olderPods);
  }

  async #reconcile(namespace: string): Promise<number | void> {
    const { api, config } = this.#context;
    const plan = this.#options.plan();
    if (!plan) return;
    const policy = tenancyPolicyOf(config);
    const addressing = sidecarAddressing(plan.addressing);
    const location = { namespace, prefix: sidecarConfigMapPrefix(config) };
    const paths = configMapNames(location.prefix).map((name) =>
      apiPath('ConfigMap', { namespace, name }),
    );

    const pods = this.#options.pods().filter(({ metadata }) => metadata.namespace === namespace);
    // The admission webhook refuses sidecars without a grant, but a pod can avoid the webhook by
    // declaring the sidecar container itself. So the grant is checked again here.
    if (pods.length === 0 || !mayRunSidecars(policy, namespace)) {
      // With the ConfigMaps deleted, a later pod waits for fresh ones and cannot start on stale
      // rules.
      for (const path of paths.toReversed()) await api.delete(path);
      return this.#remember(namespace, undefined);
    }

    const found = await Promise.all(
      paths.map((path) => api.get<ConfigMap>(path).catch(ignoreHttpStatus(404))),
    );
    const find = (name: string): ConfigMap | undefined =>
      found.find((live) => live?.metadata.name === name);
    const ofFirstRelease = pods.filter(isOfFirstRelease);
    const withoutRegistry = config.values.schemaRegistry?.url
      ? pods.filter((pod) => !hasRegistry(pod))
      : [];
    const onlyLacksRegistry = ofFirstRelease.length === 0;
    const older = onlyLacksRegistry ? withoutRegistry : ofFirstRelease;
    const olderPods = older.map(({ metadata }) => qualifiedName(metadata));
    const olderCopy =
      olderPods.length > 0 ? readConfigMaps(location.prefix, find).shards : undefined;
    const { shards, resources, heldBack } = planSidecarRules({
      namespace,
      policy,
      shards: plan.shards,
      olderCopy,
      onlyLacksRegistry,
    });
    const rendered = renderConfigMaps(config, location, shards, addressing);

    // An owner reference cannot cross namespaces, so the cluster-scoped webhook configuration owns
    // these ConfigMaps. Uninstalling the Helm release then deletes them.
    const kind = 'MutatingWebhookConfiguration';
    const owner = await api.get<KubeObject>(apiPath(kind, { name: clusterScopedName(config) }));
    for (const { object, spare } of rendered) {
      const live = find(object.metadata.name);
      if (spare && !live) continue;
      const metadata = { ...object.metadata, ownerReferences: [ownerReference(kind, owner)] };
      await this.#applier.ensure({ ...object, metadata }, live);
    }
    const desired = { revision: shortHash(rendered), resources, addressing };
    this.#remember(namespace, { desired, heldBack, olderPods });
    for (const pod of withoutRegistry) await this.#warnOfNoRegistry(pod);
    return RECHECK_MS;
  }

  async #warnOfNoRegistry(pod: Pod): Promise<void> {
    if (this.#warnedPods.has(pod)) return;
    await recordWarning(this.#context.api, 'Pod', pod, NO_REGISTRY);
    this.#warnedPods.add(pod);
  }

  #remember(namespace: string, copy: Copy | undefined): void {
    const before = this.#copies.get(namespace);
    if (copy) this.#copies.set(namespace, copy);
    else this.#copies.delete(namespace);
    if (copy && copy.desired.revision !== before?.desired.revision) this.#options.onWritten();
    this.#options.onHeldBack([...(before?.heldBack ?? []), ...(copy?.heldBack ?? [])]);
  }
}
