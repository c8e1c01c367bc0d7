/** Copies the rules into each namespace that has a sidecar: a pod mounts only from its own. */
import { clusterName } from '../config/names.ts';
import { digest } from '../digest.ts';
import { ignoring } from '../kube/api.ts';
import { Applier } from '../kube/applier.ts';
import { type KubeObject, ownerReference, pathOf } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { sidecarAddressing } from '../plan/addressing.ts';
import type { Target } from '../plan/proxy-state.ts';
import { renderConfigMaps } from '../render/config-maps.ts';
import { mirrorPrefix } from '../sidecar/inject.ts';
import { type Context, createQueue } from './context.ts';
import type { Plan } from './gateway.ts';

/** The operator may not list other teams' ConfigMaps, so it cannot watch its copies either. */
const RECHECK_MS = 60_000;

export interface MirrorOptions {
  plan(): Plan | undefined;
  /** The namespaces that have a sidecar now. */
  namespaces(): ReadonlySet<string>;
  onWritten(): void;
}

export class Mirrors {
  readonly #context: Context;
  readonly #options: MirrorOptions;
  readonly #applier: Applier;
  readonly #queue: WorkQueue;
  readonly #targets = new Map<string, Target>();

  constructor(context: Context, options: MirrorOptions) {
    this.#context = context;
    this.#options = options;
    this.#applier = new Applier(context.api);
    this.#queue = createQueue(context, 'mirrors', 4, (namespace) => this.#mirror(namespace));
    this.#queue.start();
  }

  /** What has been written to a namespace. */
  targetOf(namespace: string): Target | undefined {
    return this.#targets.get(namespace);
  }

  refresh(): void {
    for (const namespace of this.#options.namespaces()) this.#queue.add(namespace);
  }

  add(namespace: string): void {
    this.#queue.add(namespace);
  }

  async #mirror(namespace: string): Promise<number | void> {
    const { api, config } = this.#context;
    const plan = this.#options.plan();
    if (!plan) return;
    const addressing = sidecarAddressing(plan.addressing);
    const location = { namespace, prefix: mirrorPrefix(config) };
    const rendered = renderConfigMaps(config, location, plan.shards, addressing);
    const pathTo = ({ metadata }: KubeObject): string => pathOf('ConfigMap', metadata);

    if (!this.#options.namespaces().has(namespace)) {
      // A later pod then waits for a fresh copy, and cannot start on a stale one.
      for (const { object } of rendered.toReversed()) await api.delete(pathTo(object));
      this.#targets.delete(namespace);
      return;
    }
    // Only a cluster-wide object can own objects in other namespaces.
    const kind = 'MutatingWebhookConfiguration';
    const owner = await api.get<KubeObject>(pathOf(kind, { name: clusterName(config) }));
    const found = await Promise.all(
      rendered.map(({ object }) => api.get<KubeObject>(pathTo(object)).catch(ignoring(404))),
    );
    for (const [index, { object, spare }] of rendered.entries()) {
      const live = found[index];
      if (spare && !live) continue;
      const metadata = { ...object.metadata, ownerReferences: [ownerReference(kind, owner)] };
      await this.#applier.ensure({ ...object, metadata }, live);
    }
    const revision = digest(rendered);
    if (this.#targets.get(namespace)?.revision !== revision) {
      this.#targets.set(namespace, { revision, resources: plan.target.resources, addressing });
      this.#options.onWritten();
    }
    return RECHECK_MS;
  }
}
