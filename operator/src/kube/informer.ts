/**
 * A cache of one collection, kept by list and watch. The client library's informer stops for good
 * after one error and never lists again, so this one is written out.
 */
import { qualifiedName } from '@kafka-gatekeeper/crds';
import type { Logger } from '@kafka-gatekeeper/service';
import { type Api, ApiError, hasStatus } from './api.ts';
import { backoffMs, pause } from './backoff.ts';
import type { KubeObject } from './objects.ts';

export interface InformerOptions<T> {
  path: string;
  query?: Record<string, string>;
  /** Either side is undefined when the object appears or goes. */
  onChange(before: T | undefined, after: T | undefined): void;
  /** How long the server keeps one watch. A mute one is cut a quarter later. */
  watchSeconds?: number;
  /** How often to list again, in case a watch that looks healthy has missed something. */
  resyncMs?: number;
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: T }
  | { type: 'ERROR'; object: { code: number; message: string } };

export class Informer<T extends KubeObject> {
  readonly #api: Api;
  readonly #log: Logger;
  readonly #options: Required<InformerOptions<T>>;
  readonly #objects = new Map<string, T>();
  readonly #listed = Promise.withResolvers<void>();
  #resourceVersion: string | undefined;
  #listedAt = 0;

  constructor(api: Api, log: Logger, options: InformerOptions<T>) {
    this.#api = api;
    this.#log = log;
    this.#options = { query: {}, watchSeconds: 20, resyncMs: 600_000, ...options };
  }

  /** Resolves after the first complete list. Before it, absence means nothing. */
  get synced(): Promise<void> {
    return this.#listed.promise;
  }

  get(at: { namespace?: string; name: string }): T | undefined {
    return this.#objects.get(qualifiedName(at));
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  /** Takes the answer to a write, so that the next pass does not act on the state before it. */
  update(object: T): void {
    // An object that is not here may just have been deleted, and must not come back.
    if (this.get(object.metadata)?.metadata.uid === object.metadata.uid) this.#store(object);
  }

  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      const started = performance.now();
      try {
        if (started - this.#listedAt > this.#options.resyncMs) this.#resourceVersion = undefined;
        if (this.#resourceVersion === undefined) await this.#list();
        await this.#watch();
      } catch (error) {
        if (signal.aborted) return;
        // Only an expired position is sure to need a list, but a restored etcd needs one too.
        if (hasStatus(error, 410) || failures >= 3) this.#resourceVersion = undefined;
        const cause = (error as Error).message;
        this.#log.warn({ path: this.#options.path, cause }, 'lost a watch, trying again');
      }
      // A server that ends each watch at once, however politely, must not cause a busy loop.
      const lasted = performance.now() - started > this.#options.watchSeconds * 500;
      failures = lasted ? 0 : failures + 1;
      if (failures > 0) await pause(backoffMs(failures), signal);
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
      items.push(...page.items.map(slim));
    } while (page.metadata.continue);

    const present = new Set(items.map(({ metadata }) => qualifiedName(metadata)));
    for (const [key, object] of this.#objects) if (!present.has(key)) this.#remove(object);
    for (const item of items) this.#store(item, { authoritative: true });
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
    for await (const line of this.#api.watch(url, watchSeconds * 1250)) {
      const event = line as WatchEvent<T>;
      if (event.type === 'ERROR') throw new ApiError(event.object.code, event.object.message);
      if (event.type === 'DELETED') this.#remove(event.object);
      else if (event.type !== 'BOOKMARK') this.#store(event.object);
      this.#resourceVersion = event.object.metadata.resourceVersion;
    }
  }

  #store(object: T, { authoritative = false } = {}): void {
    const before = this.get(object.metadata);
    const lead = before ? version(object) - version(before) : 1n;
    if (lead === 0n || (lead < 0n && !authoritative)) return;
    this.#objects.set(qualifiedName(object.metadata), slim(object));
    this.#options.onChange(before, object);
  }

  #remove(object: T): void {
    const before = this.get(object.metadata);
    this.#objects.delete(qualifiedName(object.metadata));
    if (before) this.#options.onChange(before, undefined);
  }
}

const version = ({ metadata }: KubeObject): bigint => BigInt(metadata.resourceVersion!);

/** Drops the bookkeeping that is two thirds of a typical object. */
function slim<T extends KubeObject>(object: T): T {
  delete object.metadata.managedFields;
  delete object.metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration'];
  return object;
}
