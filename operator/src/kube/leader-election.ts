/** Leader election on a Lease, by the protocol of client-go. */
import type { V1OwnerReference } from '@kubernetes/client-node';
import type { Logger } from '@kafka-gatekeeper/service';
import { type KubeApi, hasHttpStatus, ignoreHttpStatus } from './api.ts';
import { pause } from './backoff.ts';
import { type KubeObject, type ObjectMeta, apiPath, typeMeta } from './objects.ts';

interface Lease extends KubeObject {
  spec: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface LeaderElectionOptions {
  lease: ObjectMeta;
  identity: string;
  /**
   * Gives the Lease's owner reference, so that Kubernetes deletes the Lease along with that owner.
   */
  owner(): Promise<V1OwnerReference>;
  leaseSeconds?: number;
  /** Does the leader's work. The `term` signal fires when this replica stops being the leader. */
  lead(term: AbortSignal): Promise<void>;
}

/** The current time as a Kubernetes MicroTime, which must have exactly six decimals. */
const microTime = (): string => new Date().toISOString().replace('Z', '000Z');

export class LeaderElection {
  readonly #api: KubeApi;
  readonly #log: Logger;
  readonly #options: Required<LeaderElectionOptions>;
  /**
   * The Lease's latest resourceVersion, and when this replica first saw it. The Lease has expired
   * once it has stayed unchanged for its duration by the local clock, so the replicas' clocks need
   * not agree.
   */
  #seen = { version: '', at: 0 };

  constructor(api: KubeApi, log: Logger, options: LeaderElectionOptions) {
    this.#api = api;
    this.#log = log;
    this.#options = { leaseSeconds: 15, ...options };
  }

  async run(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      const attempted = performance.now();
      if (await this.#acquireOrRenew(stop)) await this.#leadAndRenew(attempted, stop);
      await pause(this.#retryMs, stop);
    }
    await this.#release();
  }

  get #retryMs(): number {
    return (this.#options.leaseSeconds * 1000) / 7.5;
  }

  async #leadAndRenew(acquiredAt: number, stop: AbortSignal): Promise<void> {
    const term = new AbortController();
    const end = (): void => term.abort();
    // A leader that cannot renew stops after two thirds of the lease duration. That leaves a third
    // as a margin before another replica may take the Lease.
    const renewDeadlineMs = (this.#options.leaseSeconds * 1000 * 2) / 3;
    const deadlineFrom = (start: number): NodeJS.Timeout =>
      setTimeout(end, start + renewDeadlineMs - performance.now());
    let deadline = deadlineFrom(acquiredAt);
    stop.addEventListener('abort', end);
    if (stop.aborted) end();
    this.#log.info('started leading');
    const work = this.#options
      .lead(term.signal)
      .catch((error: Error) => this.#log.error({ cause: error.message }, 'the term failed'))
      .finally(end);

    while (!term.signal.aborted) {
      await pause(this.#retryMs, term.signal);
      const attempted = performance.now();
      const renewed = await this.#acquireOrRenew(term.signal);
      if (renewed === false) end();
      if (renewed) {
        clearTimeout(deadline);
        deadline = deadlineFrom(attempted);
      }
    }
    clearTimeout(deadline);
    stop.removeEventListener('abort', end);
    await work;
    this.#log.info('stopped leading');
  }

  /**
   * Acquires or renews the Lease. Returns true on success, false if another replica holds the
   * Lease, and undefined if a request failed.
   */
  async #acquireOrRenew(signal: AbortSignal): Promise<boolean | undefined> {
    const { lease: metadata, identity, leaseSeconds } = this.#options;
    // The timeout is short, so that one dead connection leaves time for another attempt to renew.
    const api = this.#api.until(signal, (leaseSeconds * 1000) / 3);
    try {
      const lease = await api.get<Lease>(apiPath('Lease', metadata)).catch(ignoreHttpStatus(404));
      const mine = lease?.spec.holderIdentity === identity;
      if (lease && !mine && !this.#isFree(lease)) return false;
      const now = microTime();
      const spec: Lease['spec'] = {
        holderIdentity: identity,
        leaseDurationSeconds: leaseSeconds,
        acquireTime: mine ? lease.spec.acquireTime : now,
        renewTime: now,
        leaseTransitions: (lease?.spec.leaseTransitions ?? -1) + (mine ? 0 : 1),
      };
      // Both the update and the create fail with a conflict if another replica wrote the Lease
      // first.
      if (lease) await api.replace(apiPath('Lease', metadata), { ...lease, spec });
      else {
        const collection = apiPath('Lease', { namespace: metadata.namespace });
        const owned = { ...metadata, ownerReferences: [await this.#options.owner()] };
        await api.create(collection, { ...typeMeta('Lease'), metadata: owned, spec });
      }
      return true;
    } catch (error) {
      if (!signal.aborted && !hasHttpStatus(error, 409)) {
        this.#log.warn({ cause: (error as Error).message }, 'cannot reach the lease');
      }
      return undefined;
    }
  }

  #isFree({ metadata, spec }: Lease): boolean {
    if (metadata.resourceVersion !== this.#seen.version) {
      this.#seen = { version: metadata.resourceVersion!, at: performance.now() };
    }
    const unchangedMs = performance.now() - this.#seen.at;
    return !spec.holderIdentity || unchangedMs > (spec.leaseDurationSeconds ?? 0) * 1000;
  }

  /** Clears the Lease's holder, so that the next leader need not wait for the Lease to expire. */
  async #release(): Promise<void> {
    const api = this.#api.until(AbortSignal.timeout(3000));
    const path = apiPath('Lease', this.#options.lease);
    try {
      const lease = await api.get<Lease>(path);
      if (lease.spec.holderIdentity !== this.#options.identity) return;
      await api.replace(path, { ...lease, spec: { ...lease.spec, holderIdentity: '' } });
    } catch (error) {
      this.#log.debug({ cause: (error as Error).message }, 'could not release the lease');
    }
  }
}
