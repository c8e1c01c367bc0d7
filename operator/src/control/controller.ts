/**
 * The controller that runs on the leader. A change passes through its parts in this order:
 *
 * 1. Informers notice the change, or ListConfigMaps does if it is to a reference list.
 * 2. GatewayReconciler plans the gateway, and applies its ConfigMaps, Service and Deployments.
 * 3. SidecarConfigMaps copies the rules into the namespaces that run sidecars.
 * 4. A PodTracker for each kind of pod polls the pods until they have loaded the new files.
 * 5. StatusWriter updates the conditions of each GatekeeperRule and AuditPolicy.
 *
 * The proxies' `/status` responses also trigger a reconcile, because they list the Kafka brokers
 * that the proxies have discovered, and a new broker needs a port on the Service.
 */
import { once } from 'node:events';
import {
  type AuditorStatus,
  auditorStatus,
  type LoadedStatus,
  loadedStatus,
} from '@kafka-gatekeeper/crds';
import { COMPONENT_LABEL, type Component } from '../config/names.ts';
import { isPodReady, type Pod } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { hasDesiredFiles, hasResources } from '../plan/proxy-state.ts';
import { keyOfResource } from '../plan/validation.ts';
import { hasSidecar } from '../sidecar/inject.ts';
import { Informers } from './informers.ts';
import { ListConfigMaps } from './list-config-maps.ts';
import { type LeaderContext, createQueue } from './context.ts';
import { PodTracker, type TrackedPod } from './pod-tracker.ts';
import { GatewayReconciler } from './gateway-reconciler.ts';
import { SidecarConfigMaps } from './sidecar-config-maps.ts';
import { StatusWriter } from './status-writer.ts';
import { ValidationCache } from './validation-cache.ts';

export class Controller {
  readonly #context: LeaderContext;
  readonly #queue: WorkQueue;
  readonly #validations: ValidationCache;
  readonly #informers: Informers;
  readonly #gateway: GatewayReconciler;
  readonly #proxies: PodTracker<LoadedStatus>;
  readonly #sidecars: PodTracker<LoadedStatus>;
  readonly #auditors: PodTracker<AuditorStatus>;
  readonly #sidecarConfigMaps: SidecarConfigMaps;
  readonly #statuses: StatusWriter;

  constructor(context: LeaderContext) {
    this.#context = context;
    this.#queue = createQueue(context, 'gateway', 1, () => this.#reconcile());
    this.#validations = new ValidationCache(context.config.values.gateway);
    this.#informers = this.#createInformers();
    const lists = new ListConfigMaps(context, () => this.#replan());
    this.#gateway = new GatewayReconciler(context, this.#informers, lists);

    this.#proxies = new PodTracker(context, {
      name: 'proxies',
      schema: loadedStatus,
      isCurrent: hasDesiredFiles,
      desiredFilesOf: () => this.#gateway.plan?.desired,
      keepPolling: true,
      onChange: () => this.#replan(),
    });
    this.#auditors = new PodTracker(context, {
      name: 'auditors',
      schema: auditorStatus,
      isCurrent: hasResources,
      desiredFilesOf: () => this.#gateway.plan?.desired,
      keepPolling: true,
      onChange: () => this.#replan(),
    });
    // `onChange` does nothing, because a resource's Ready condition never waits for sidecars.
    // Otherwise one team's pod could hold up every team's rules.
    this.#sidecars = new PodTracker(context, {
      name: 'sidecars',
      schema: loadedStatus,
      isCurrent: hasDesiredFiles,
      desiredFilesOf: (pod) => this.#sidecarConfigMaps.desiredFilesOf(pod.metadata.namespace!),
      keepPolling: false,
      onChange: () => {},
    });
    this.#sidecarConfigMaps = new SidecarConfigMaps(context, {
      plan: () => this.#gateway.plan,
      pods: () => this.#sidecars.tracked.map(({ pod }) => pod),
      onWritten: () => this.#sidecars.refresh(),
      onHeldBack: (keys) => this.#statuses.refresh(keys),
    });
    this.#statuses = new StatusWriter(context, {
      informers: this.#informers,
      validations: this.#validations,
      gateway: this.#gateway,
      sidecarConfigMaps: this.#sidecarConfigMaps,
      proxies: this.#proxies,
      auditors: this.#auditors,
    });
  }

  /** Resolves when this replica stops being the leader. */
  async run(): Promise<void> {
    const { signal, metrics } = this.#context;
    await this.#informers.start(signal);
    this.#replan();
    this.#queue.start();
    if (!signal.aborted) await once(signal, 'abort');
    metrics.resetGatewayGauges();
  }

  #replan(): void {
    this.#queue.add('gateway');
  }

  #createInformers(): Informers {
    const only = (component: Component, pod: Pod | undefined): Pod | undefined =>
      pod?.metadata.labels?.[COMPONENT_LABEL] === component ? pod : undefined;
    return new Informers(this.#context, {
      onResource: (kind) => (before, after) => {
        const key = keyOfResource({ kind, metadata: (after ?? before)!.metadata });
        const affectsPlan = this.#validations.observe(kind, key, after);
        if (affectsPlan) this.#replan();
        else this.#statuses.refresh([key]);
      },
      onOwned: () => this.#replan(),
      onPod: (before, after) => {
        this.#proxies.observe(only('proxy', before), only('proxy', after));
        this.#auditors.observe(only('auditor', before), only('auditor', after));
      },
      onSidecar: (before, after) => {
        const countBefore = this.#sidecars.tracked.length;
        const withSidecar = after && hasSidecar(after) ? after : undefined;
        this.#sidecars.observe(before, withSidecar);
        const cameOrWent = this.#sidecars.tracked.length !== countBefore;
        if (cameOrWent) this.#sidecarConfigMaps.add((after ?? before)!.metadata.namespace!);
      },
    });
  }

  async #reconcile(): Promise<void> {
    const validations = await this.#validations.all();
    const revisionBefore = this.#gateway.plan?.desired.revision;
    const proxies = this.#proxies.tracked;
    const proxyStatuses = proxies.filter(isRunning).map(({ status }) => status);
    try {
      await this.#gateway.reconcile(validations, proxyStatuses);
    } finally {
      const { plan } = this.#gateway;
      if (plan && plan.desired.revision !== revisionBefore) {
        this.#proxies.refresh();
        this.#auditors.refresh();
        this.#sidecarConfigMaps.refresh();
      }
      this.#statuses.refresh();
      const ready = proxies.filter(({ pod }) => isPodReady(pod)).length;
      if (plan && !this.#context.signal.aborted)
        this.#context.metrics.setGatewayGauges(plan, ready);
    }
  }
}

/** Whether a proxy is ready, or else answers `/status` and is not terminating. */
function isRunning({ pod, status, error }: TrackedPod<LoadedStatus>): boolean {
  if (isPodReady(pod)) return true;
  return status !== undefined && !error && !pod.metadata.deletionTimestamp;
}
