/** Copies rules into each namespace that has a sidecar and a grant: a pod mounts only from its own. */
import { qualifiedName } from '@kafka-gatekeeper/crds';
import { clusterName } from '../config/names.ts';
import { digest } from '../digest.ts';
import { ignoring } from '../kube/api.ts';
import { Applier } from '../kube/applier.ts';
import { type KubeObject, ownerReference, pathOf, type Pod } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { sidecarAddressing } from '../plan/addressing.ts';
import { isOfFirstRelease } from '../plan/first-release.ts';
import type { Target } from '../plan/proxy-state.ts';
import { planSidecarRules } from '../plan/sidecar-rules.ts';
import { mayRunSidecars, policyOf } from '../plan/tenancy.ts';
import {
  type ConfigMap,
  configMapNames,
  readConfigMaps,
  renderConfigMaps,
} from '../render/config-maps.ts';
import { mirrorPrefix } from '../sidecar/inject.ts';
import { type Context, createQueue } from './context.ts';
import type { Plan } from './gateway.ts';

/** The operator may not list other teams' ConfigMaps, so it cannot watch its copies either. */
const RECHECK_MS = 60_000;

export interface MirrorOptions {
  plan(): Plan | undefined;
  /** The pods that have a sidecar now. */
  pods(): Pod[];
  onWritten(): void;
  /** Takes the keys of the resources for which `podsHoldingBack` may have a new answer. */
  onHeldBack(keys: string[]): void;
}

/** What has been written to one namespace. */
interface Copy {
  target: Target;
  heldBack: ReadonlySet<string>;
  olderPods: string[];
}

export class Mirrors {
  readonly #context: Context;
  readonly #options: MirrorOptions;
  readonly #applier: Applier;
  readonly #queue: WorkQueue;
  readonly #copies = new Map<string, Copy>();

  constructor(context: Context, options: MirrorOptions) {
    this.#context = context;
    this.#options = options;
    this.#applier = new Applier(context.api);
    this.#queue = createQueue(context, 'mirrors', 4, (namespace) => this.#mirror(namespace));
    this.#queue.start();
  }

  targetOf(namespace: string): Target | undefined {
    return this.#copies.get(namespace)?.target;
  }

  refresh(): void {
    for (const { metadata } of this.#options.pods()) this.#queue.add(metadata.namespace!);
  }

  add(namespace: string): void {
    this.#queue.add(namespace);
  }

  /** The pods, as `namespace/name`, for whose sake a namespace lacks a resource's newest version. */
  podsHoldingBack(key: string): string[] {
    const copies = [...this.#copies.values()].filter(({ heldBack }) => heldBack.has(key));
    return copies.flatMap(({ olderPods }) => olderPods);
  }

  async #mirror(namespace: string): Promise<number | void> {
    const { api, config } = this.#context;
    const plan = this.#options.plan();
    if (!plan) return;
    const policy = policyOf(config);
    const addressing = sidecarAddressing(plan.addressing);
    const location = { namespace, prefix: mirrorPrefix(config) };
    const paths = configMapNames(location.prefix).map((name) =>
      pathOf('ConfigMap', { namespace, name }),
    );

    const pods = this.#options.pods().filter(({ metadata }) => metadata.namespace === namespace);
    // A pod can get past the webhook by bringing a sidecar of its own, so the grant counts here too.
    if (pods.length === 0 || !mayRunSidecars(policy, namespace)) {
      // A later pod then waits for a fresh copy, and cannot start on a stale one.
      for (const path of paths.toReversed()) await api.delete(path);
      return this.#remember(namespace, undefined);
    }

    const found = await Promise.all(
      paths.map((path) => api.get<ConfigMap>(path).catch(ignoring(404))),
    );
    const find = (name: string): ConfigMap | undefined =>
      found.find((live) => live?.metadata.name === name);
    const olderPods = pods.filter(isOfFirstRelease).map(({ metadata }) => qualifiedName(metadata));
    const { shards, resources, heldBack } = planSidecarRules({
      namespace,
      policy,
      shards: plan.shards,
      olderCopy: olderPods.length > 0 ? readConfigMaps(location.prefix, find).shards : undefined,
    });
    const rendered = renderConfigMaps(config, location, shards, addressing);

    // Only a cluster-wide object can own objects in other namespaces.
    const kind = 'MutatingWebhookConfiguration';
    const owner = await api.get<KubeObject>(pathOf(kind, { name: clusterName(config) }));
    for (const { object, spare } of rendered) {
      const live = find(object.metadata.name);
      if (spare && !live) continue;
      const metadata = { ...object.metadata, ownerReferences: [ownerReference(kind, owner)] };
      await this.#applier.ensure({ ...object, metadata }, live);
    }
    const target = { revision: digest(rendered), resources, addressing };
    this.#remember(namespace, { target, heldBack, olderPods });
    return RECHECK_MS;
  }

  #remember(namespace: string, copy: Copy | undefined): void {
    const before = this.#copies.get(namespace);
    if (copy) this.#copies.set(namespace, copy);
    else this.#copies.delete(namespace);
    if (copy && copy.target.revision !== before?.target.revision) this.#options.onWritten();
    this.#options.onHeldBack([...(before?.heldBack ?? []), ...(copy?.heldBack ?? [])]);
  }
}
