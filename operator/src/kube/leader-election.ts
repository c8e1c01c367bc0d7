/** Leader election on a Lease, by the protocol of client-go. */
import type { V1OwnerReference } from '@kubernetes/client-node';
import type { Logger } from '@kafka-gatekeeper/service';
import { type Api, hasStatus, ignoring } from './api.ts';
import { pause } from './backoff.ts';
import { type KubeObject, type ObjectMeta, pathOf, typeMeta } from './objects.ts';

interface Lease extends KubeObject {
  spec: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface ElectionOptions {
  lease: ObjectMeta;
  identity: string;
  /** The object whose removal takes the Lease with it. */
  owner(): Promise<V1OwnerReference>;
  leaseSeconds?: number;
  /** Runs for one term, which ends with the signal. */
  lead(term: AbortSignal): Promise<void>;
}

/** The API server wants exactly six decimals. */
const microTime = (): string => new Date().toISOString().replace('Z', '000Z');

export class Election {
  readonly #api: Api;
  readonly #log: Logger;
  readonly #options: Required<ElectionOptions>;
  /** Expiry is judged by how long the Lease has looked the same here, so clocks need not agree. */
  #seen = { version: '', at: 0 };

  constructor(api: Api, log: Logger, options: ElectionOptions) {
    this.#api = api;
    this.#log = log;
    this.#options = { leaseSeconds: 15, ...options };
  }

  async run(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      const attempted = performance.now();
      if (await this.#claim(stop)) await this.#serveTerm(attempted, stop);
      await pause(this.#retryMs, stop);
    }
    await this.#release();
  }

  get #retryMs(): number {
    return (this.#options.leaseSeconds * 1000) / 7.5;
  }

  async #serveTerm(claimedAt: number, stop: AbortSignal): Promise<void> {
    const term = new AbortController();
    const end = (): void => term.abort();
    // A leader steps down a third of the lease before anyone else may step up.
    const deadlineFrom = (start: number): NodeJS.Timeout =>
      setTimeout(end, start + (this.#options.leaseSeconds * 2000) / 3 - performance.now());
    let deadline = deadlineFrom(claimedAt);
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
      const held = await this.#claim(term.signal);
      if (held === false) end();
      if (held) {
        clearTimeout(deadline);
        deadline = deadlineFrom(attempted);
      }
    }
    clearTimeout(deadline);
    stop.removeEventListener('abort', end);
    await work;
    this.#log.info('stopped leading');
  }

  /** Takes or renews the Lease. Undefined means that the attempt settled nothing. */
  async #claim(signal: AbortSignal): Promise<boolean | undefined> {
    const { lease: metadata, identity, leaseSeconds } = this.#options;
    // Short enough that one dead connection leaves time for another attempt.
    const api = this.#api.until(signal, (leaseSeconds * 1000) / 3);
    try {
      const lease = await api.get<Lease>(pathOf('Lease', metadata)).catch(ignoring(404));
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
      // Either write fails with a conflict if another replica came first.
      if (lease) await api.replace(pathOf('Lease', metadata), { ...lease, spec });
      else {
        const collection = pathOf('Lease', { namespace: metadata.namespace });
        const owned = { ...metadata, ownerReferences: [await this.#options.owner()] };
        await api.create(collection, { ...typeMeta('Lease'), metadata: owned, spec });
      }
      return true;
    } catch (error) {
      if (!signal.aborted && !hasStatus(error, 409)) {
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

  /** Spares the next leader the wait. If it fails, the Lease expires by itself. */
  async #release(): Promise<void> {
    const api = this.#api.until(AbortSignal.timeout(3000));
    const path = pathOf('Lease', this.#options.lease);
    try {
      const lease = await api.get<Lease>(path);
      if (lease.spec.holderIdentity !== this.#options.identity) return;
      await api.replace(path, { ...lease, spec: { ...lease.spec, holderIdentity: '' } });
    } catch (error) {
      this.#log.debug({ cause: (error as Error).message }, 'could not release the lease');
    }
  }
}
