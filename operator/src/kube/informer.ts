/**
 * An informer: a cache of one collection of objects, kept current by list and watch. The informer
 * of @kubernetes/client-node is not used, because it stops after one error and never lists again.
 */
import { qualifiedName } from '@kafka-gatekeeper/crds';
import type { Logger } from '@kafka-gatekeeper/service';
import { type KubeApi, KubeApiError, hasHttpStatus } from './api.ts';
import { retryDelayMs, pause } from './backoff.ts';
import { type KubeObject, LAST_APPLIED_ANNOTATION } from './objects.ts';

export interface InformerOptions<T> {
  path: string;
  query?: Record<string, string>;
  /** `before` is undefined for an added object, and `after` is undefined for a deleted one. */
  onChange(before: T | undefined, after: T | undefined): void;
  /**
   * The `timeoutSeconds` of each watch. If the server overruns it by a quarter, the client closes
   * the watch.
   */
  watchSeconds?: number;
  /** How often to list again, in case a watch that looks healthy has missed something. */
  resyncMs?: number;
  /** Whether to keep kubectl's last-applied copy of an object. By default it is dropped. */
  keepsLastApplied?(text: string): boolean;
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: T }
  | { type: 'ERROR'; object: { code: number; message: string } };

export class Informer<T extends KubeObject> {
  readonly #api: KubeApi;
  readonly #log: Logger;
  readonly #options: Required<InformerOptions<T>>;
  readonly #objects = new Map<string, T>();
  readonly #listed = Promise.withResolvers<void>();
  #resourceVersion: string | undefined;
  #listedAt = 0;

  constructor(api: KubeApi, log: Logger, options: InformerOptions<T>) {
    this.#api = api;
    this.#log = log;
    this.#options = {
      query: {},
      watchSeconds: 20,
      resyncMs: 600_000,
      keepsLastApplied: () => false,
      ...options,
    };
  }

  /**
   * Resolves after the first complete list. Until then, an object that the cache lacks may still
   * exist.
   */
  get synced(): Promise<void> {
    return this.#listed.promise;
  }

  get(at: { namespace?: string; name: string }): T | undefined {
    return this.#objects.get(qualifiedName(at));
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  /**
   * Caches the object that a write returned, so that the next reconcile does not act on the old
   * state while the watch event is still on its way.
   */
  update(object: T): void {
    // An object that the cache lacks may just have been deleted, so it must not be added again.
    const cached = this.get(object.metadata);
    if (cached?.metadata.uid === object.metadata.uid) this.#store(object);
  }

  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      const started = performance.now();
      try {
        const relistIsDue = started - this.#listedAt > this.#options.resyncMs;
        if (relistIsDue) this.#resourceVersion = undefined;
        if (this.#resourceVersion === undefined) await this.#list();
        await this.#watch();
      } catch (error) {
        if (signal.aborted) return;
        // 410 Gone means that the resourceVersion has expired, so the informer must list again. It
        // also does so after repeated failures, in case etcd has been restored from a backup.
        if (hasHttpStatus(error, 410) || failures >= 3) this.#resourceVersion = undefined;
        const cause = (error as Error).message;
        this.#log.warn({ path: this.#options.path, cause }, 'lost a watch, trying again');
      }
      // A watch that ends in under half its timeout counts as a failure even without an error.
      // A server that closes every watch at once would otherwise cause a busy loop.
      const halfTimeoutMs = (this.#options.watchSeconds * 1000) / 2;
      const endedEarly = performance.now() - started <= halfTimeoutMs;
      failures = endedEarly ? failures + 1 : 0;
      if (failures > 0) await pause(retryDelayMs(failures), signal);
    }
  }

  #url(query: Record<string, string>): string {
    const search = new URLSearchParams({ ...this.#options.query, ...query });
    return `${this.#options.path}?${search.toString()}`;
  }

  async #list(): Promise<void> {
    const items: T[] = [];
    let page: Page<T> | undefined;
    do {
      const url = this.#url({ limit: '250', continue: page?.metadata.continue ?? '' });
      page = await this.#api.get<Page<T>>(url);
      items.push(...page.items.map((item) => this.#withoutApplyMetadata(item)));
    } while (page.metadata.continue);

    const present = new Set(items.map(({ metadata }) => qualifiedName(metadata)));
    for (const [key, object] of this.#objects) if (!present.has(key)) this.#remove(object);
    for (const item of items) this.#store(item, { fromList: true });
    this.#resourceVersion = page.metadata.resourceVersion;
    this.#listedAt = performance.now();
    this.#listed.resolve();
  }

  async #watch(): Promise<void> {
    const { watchSeconds } = this.#options;
    const url = this.#url({
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: this.#resourceVersion!,
      timeoutSeconds: String(watchSeconds),
    });
    const deadlineMs = watchSeconds * 1000 * 1.25;
    for await (const line of this.#api.watch(url, deadlineMs)) {
      const event = line as WatchEvent<T>;
      if (event.type === 'ERROR') throw new KubeApiError(event.object.code, event.object.message);
      if (event.type === 'DELETED') this.#remove(event.object);
      else if (event.type !== 'BOOKMARK') this.#store(event.object);
      this.#resourceVersion = event.object.metadata.resourceVersion;
    }
  }

  /**
   * Caches an object, unless it is older than the cached one. An object from a list replaces even a
   * newer one, because resource versions go backwards when etcd is restored.
   */
  #store(object: T, { fromList = false } = {}): void {
    const before = this.get(object.metadata);
    if (before) {
      if (version(object) === version(before)) return;
      if (version(object) < version(before) && !fromList) return;
    }
    this.#objects.set(qualifiedName(object.metadata), this.#withoutApplyMetadata(object));
    this.#options.onChange(before, object);
  }

  /** Drops `managedFields` and kubectl's last-applied copy, which take two thirds of the memory. */
  #withoutApplyMetadata(object: T): T {
    const { annotations = {} } = object.metadata;
    delete object.metadata.managedFields;
    if (!this.#options.keepsLastApplied(annotations[LAST_APPLIED_ANNOTATION] ?? ''))
      delete annotations[LAST_APPLIED_ANNOTATION];
    return object;
  }

  #remove(object: T): void {
    const before = this.get(object.metadata);
    this.#objects.delete(qualifiedName(object.metadata));
    if (before) this.#options.onChange(before, undefined);
  }
}

const version = ({ metadata }: KubeObject): bigint => BigInt(metadata.resourceVersion!);
