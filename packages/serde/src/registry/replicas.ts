/** Gets an answer from any of a registry's URLs, and keeps track of whether the registry works. */
import { setMaxListeners } from 'node:events';
import { readCredentials } from './credentials.ts';
import { Forbidden, RegistryFailure, timedOut, type RequestResult } from './failure.ts';
import { httpGet } from './http.ts';
import { readResource, type Answer, type Resource } from './resource.ts';
import type { RegistrySettings } from './settings.ts';

/** For metrics and logs. */
export interface RegistryListener {
  /** Called for each request. A failure comes with its cause, and with the URL that was asked. */
  onRequest?(result: RequestResult, failure?: { cause: string; url: string }): void;
  /** Called when the registry stops answering, with the cause, and when it answers again. */
  onReachable?(isReachable: boolean, cause?: string): void;
}

/** After this long without an answer, the next URL is asked too. */
const FAILOVER_MS = 1000;
/** After this long the registry counts as down. The request goes on, and a late answer is used. */
const OVERDUE_MS = 3000;
/** The pause between requests to a registry that fails. */
export const PROBE_MS = 1000;
/** Longer than that pause, so that no check is added while lookups probe. */
const CHECK_AFTER_MS = 1200;

export class Replicas {
  readonly #settings: RegistrySettings;
  readonly #listener: RegistryListener;
  readonly #closing = new AbortController();
  /** The URL that answered last comes first. */
  #urls: readonly string[];
  #outage: RegistryFailure | undefined;
  #lastAnswer: { resource: Resource; at: number } | undefined;
  #running = 0;
  #check: NodeJS.Timeout | undefined;

  constructor(settings: RegistrySettings, listener: RegistryListener) {
    this.#settings = settings;
    this.#listener = listener;
    this.#urls = settings.urls;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Why the registry as a whole gives no answers. A failure of one schema alone is no outage. */
  get outage(): RegistryFailure | undefined {
    return this.#outage;
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  async get<T extends object>(
    resource: Resource<T>,
    onOverdue?: (failure: RegistryFailure) => void,
  ): Promise<Answer<T>> {
    const startedAt = performance.now();
    // A probe that hangs must not delay the next one.
    const patienceMs = this.#outage?.stopsRequests ? PROBE_MS : OVERDUE_MS;
    const overdue = setTimeout(() => {
      const failure = timedOut();
      this.#noteFailure(resource, failure, startedAt);
      onOverdue?.(failure);
    }, patienceMs).unref();
    // During an outage, any request serves as the check.
    if (this.#outage) this.#cancelCheck();
    this.#running++;
    try {
      const answer = await this.#askAny(resource);
      this.#lastAnswer = { resource, at: performance.now() };
      this.#cancelCheck();
      this.#setOutage(undefined);
      return answer;
    } catch (error) {
      this.#noteFailure(resource, error as RegistryFailure, startedAt);
      if (this.#outage || this.#lastAnswer) this.#checkSoon(resource);
      throw error;
    } finally {
      this.#running--;
      clearTimeout(overdue);
    }
  }

  close(): void {
    this.#closing.abort();
    this.#cancelCheck();
  }

  async #askAny<T extends object>(resource: Resource<T>): Promise<Answer<T>> {
    const requests: Promise<Answer<T>>[] = [];
    for (const url of this.#urls) {
      const request = this.#askOne(url, resource);
      requests.push(request);
      const answer = await Promise.race([Promise.any(requests), request, failoverPause()]).catch(
        () => undefined,
      );
      if (answer !== undefined) return answer;
    }
    return Promise.any(requests).catch(({ errors }: { errors: RegistryFailure[] }) => {
      // What a live replica said tells more than the silence of another.
      throw errors.find(({ result }) => result !== 'unreachable') ?? errors[0];
    });
  }

  async #askOne<T extends object>(url: string, resource: Resource<T>): Promise<Answer<T>> {
    try {
      const options = { ...readCredentials(this.#settings), signal: this.#closing.signal };
      const answer = await readResource(resource, (path) => httpGet(url, path, options));
      this.#urls = [url, ...this.#urls.filter((other) => other !== url)];
      this.#listener.onRequest?.(answer === 'missing' ? 'not_found' : 'found');
      return answer;
    } catch (error) {
      if (error instanceof RegistryFailure && !this.isClosed) {
        this.#listener.onRequest?.(error.result, { cause: error.message, url });
      }
      throw error;
    }
  }

  #noteFailure(resource: Resource, failure: RegistryFailure, startedAt: number): void {
    const last = this.#lastAnswer;
    if (this.isClosed || (last !== undefined && last.at > startedAt)) return;
    if (last === undefined && failure instanceof Forbidden) return this.#setOutage(undefined);
    const workedBefore = last === undefined || last.resource.path === resource.path;
    if (failure.stopsRequests || workedBefore || this.#outage) this.#setOutage(failure);
  }

  /**
   * Repeats the last request that worked. That tells an outage from one schema's failure, and shows
   * a recovery even if no record needs the registry.
   */
  #checkSoon(failed: Resource): void {
    if (this.isClosed || this.#check) return;
    this.#check = setTimeout(() => {
      this.#check = undefined;
      // A running request ends in an answer or in another check. Overlapping connection attempts
      // would keep the process alive.
      if (this.#outage && this.#running > 0) return;
      this.get(this.#lastAnswer?.resource ?? failed).catch(() => {});
    }, CHECK_AFTER_MS).unref();
  }

  #cancelCheck(): void {
    clearTimeout(this.#check);
    this.#check = undefined;
  }

  #setOutage(failure: RegistryFailure | undefined): void {
    const isChange = (failure === undefined) !== (this.#outage === undefined);
    this.#outage = failure;
    if (isChange) this.#listener.onReachable?.(failure === undefined, failure?.message);
  }
}

function failoverPause(): Promise<undefined> {
  return new Promise((resolve) => setTimeout(resolve, FAILOVER_MS, undefined).unref());
}
