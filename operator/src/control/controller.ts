/**
 * The leader's work. Changes flow one way:
 *
 *   caches -> gateway (plan, write) -> mirrors -> fleets (nudge, ask) -> status
 *
 * and what the proxies answer goes back to the gateway, which learns of new brokers that way.
 */
import { once } from 'node:events';
import {
  type AuditorStatus,
  auditorStatus,
  type LoadedStatus,
  loadedStatus,
} from '@kafka-gatekeeper/crds';
import { COMPONENT_LABEL, type Component } from '../config/names.ts';
import { isServing, type Pod } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { hasPolicies, hasTarget } from '../plan/proxy-state.ts';
import { keyOf } from '../plan/submission.ts';
import { hasSidecar } from '../sidecar/inject.ts';
import { Caches } from './caches.ts';
import { type Context, createQueue } from './context.ts';
import { Fleet } from './fleet.ts';
import { Gateway } from './gateway.ts';
import { Mirrors } from './mirrors.ts';
import { StatusWriter } from './status-writer.ts';
import { Submissions } from './submissions.ts';

export class Controller {
  readonly #context: Context;
  readonly #queue: WorkQueue;
  readonly #submissions: Submissions;
  readonly #caches: Caches;
  readonly #gateway: Gateway;
  readonly #proxies: Fleet<LoadedStatus>;
  readonly #sidecars: Fleet<LoadedStatus>;
  readonly #auditors: Fleet<AuditorStatus>;
  readonly #mirrors: Mirrors;
  readonly #statuses: StatusWriter;

  constructor(context: Context) {
    this.#context = context;
    this.#queue = createQueue(context, 'gateway', 1, () => this.#reconcile());
    this.#submissions = new Submissions(context.config.values.gateway);
    this.#caches = this.#createCaches();
    this.#gateway = new Gateway(context, this.#caches);

    const ofGateway = {
      targetOf: () => this.#gateway.plan?.target,
      keepPolling: true,
      onChange: () => this.#replan(),
    };
    const ofProxies = { schema: loadedStatus, isCurrent: hasTarget };
    this.#proxies = new Fleet(context, { name: 'proxies', ...ofGateway, ...ofProxies });
    this.#auditors = new Fleet(context, {
      name: 'auditors',
      ...ofGateway,
      schema: auditorStatus,
      isCurrent: hasPolicies,
    });
    // Readiness never waits for sidecars: one team's pod could then hold up every team's rules.
    this.#sidecars = new Fleet(context, {
      name: 'sidecars',
      ...ofProxies,
      targetOf: (pod) => this.#mirrors.targetOf(pod.metadata.namespace!),
      keepPolling: false,
      onChange: () => {},
    });
    this.#mirrors = new Mirrors(context, {
      plan: () => this.#gateway.plan,
      pods: () => this.#sidecars.members.map(({ pod }) => pod),
      onWritten: () => this.#sidecars.refresh(),
      onHeldBack: (keys) => this.#statuses.refresh(keys),
    });
    this.#statuses = new StatusWriter(context, {
      caches: this.#caches,
      submissions: this.#submissions,
      gateway: this.#gateway,
      mirrors: this.#mirrors,
      proxies: this.#proxies,
      auditors: this.#auditors,
    });
  }

  /** Resolves when the term is over. */
  async run(): Promise<void> {
    const { signal, metrics } = this.#context;
    await this.#caches.start(signal);
    this.#replan();
    this.#queue.start();
    if (!signal.aborted) await once(signal, 'abort');
    metrics.forgetGateway();
  }

  #replan(): void {
    this.#queue.add('gateway');
  }

  #createCaches(): Caches {
    const only = (component: Component, pod: Pod | undefined): Pod | undefined =>
      pod?.metadata.labels?.[COMPONENT_LABEL] === component ? pod : undefined;
    return new Caches(this.#context, {
      onResource: (kind) => (before, after) => {
        const key = keyOf({ kind, metadata: (after ?? before)!.metadata });
        if (this.#submissions.observe(kind, key, after)) this.#replan();
        else this.#statuses.refresh([key]);
      },
      onOwned: () => this.#replan(),
      onPod: (before, after) => {
        this.#proxies.observe(only('proxy', before), only('proxy', after));
        this.#auditors.observe(only('auditor', before), only('auditor', after));
      },
      onSidecar: (before, after) => {
        const count = this.#sidecars.members.length;
        this.#sidecars.observe(before, after && hasSidecar(after) ? after : undefined);
        if (this.#sidecars.members.length === count) return;
        this.#mirrors.add((after ?? before)!.metadata.namespace!);
      },
    });
  }

  async #reconcile(): Promise<void> {
    const submissions = await this.#submissions.all();
    const before = this.#gateway.plan?.target.revision;
    const { members } = this.#proxies;
    const running = members.filter(
      ({ pod, status, error }) =>
        isServing(pod) || (status && !error && !pod.metadata.deletionTimestamp),
    );
    try {
      await this.#gateway.reconcile(
        submissions,
        running.map(({ status }) => status),
      );
    } finally {
      const { plan } = this.#gateway;
      if (plan && plan.target.revision !== before) {
        this.#proxies.refresh();
        this.#auditors.refresh();
        this.#mirrors.refresh();
      }
      this.#statuses.refresh();
      const ready = members.filter(({ pod }) => isServing(pod)).length;
      if (plan && !this.#context.signal.aborted) this.#context.metrics.showGateway(plan, ready);
    }
  }
}
