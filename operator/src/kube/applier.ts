import { shortHash } from '../short-hash.ts';
import type { KubeApi } from './api.ts';
import { containsDesired, withAppliedHash } from './drift.ts';
import { type KubeObject, type DesiredObject, apiPath } from './objects.ts';

const content = ({ metadata, spec }: KubeObject & { spec?: unknown }): unknown => [
  metadata.uid,
  metadata.labels,
  metadata.annotations,
  spec,
];

/**
 * Writes an object by server-side apply, but only if the live object differs from the desired one.
 */
export class Applier {
  readonly #api: KubeApi;
  /**
   * The API server normalizes some values, such as a CPU quantity of "0.5" to "500m", so some
   * objects never match what was applied. For each such object's path, this holds a hash of the
   * desired object and the server's result. While the hash stays the same, the object is not
   * applied again.
   */
  readonly #normalized = new Map<string, string>();

  constructor(api: KubeApi) {
    this.#api = api;
  }

  /** Returns the object as the API server stored it, or undefined if no write was needed. */
  async ensure<T extends KubeObject>(
    object: DesiredObject,
    live: T | undefined,
  ): Promise<T | undefined> {
    const desired = withAppliedHash(object);
    if (live && containsDesired(live, desired)) return undefined;
    const path = apiPath(desired.kind, desired.metadata);
    if (live && this.#normalized.get(path) === shortHash([desired, content(live)]))
      return undefined;

    const applied = await this.#api.apply<T>(path, desired);
    if (containsDesired(applied, desired)) this.#normalized.delete(path);
    else this.#normalized.set(path, shortHash([desired, content(applied)]));
    return applied;
  }
}
