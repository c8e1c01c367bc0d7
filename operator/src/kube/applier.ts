import { digest } from '../digest.ts';
import type { Api } from './api.ts';
import { covers, stamped } from './drift.ts';
import { type KubeObject, type Manifest, pathOf } from './objects.ts';

const content = ({ metadata, spec }: KubeObject & { spec?: unknown }): unknown => [
  metadata.uid,
  metadata.labels,
  metadata.annotations,
  spec,
];

export class Applier {
  readonly #api: Api;
  /** Objects that the server rewrote, as it does "0.5" to "500m". They would always look drifted. */
  readonly #rewritten = new Map<string, string>();

  constructor(api: Api) {
    this.#api = api;
  }

  /** Returns the server's answer, or undefined if nothing needed writing. */
  async ensure<T extends KubeObject>(
    object: Manifest,
    live: T | undefined,
  ): Promise<T | undefined> {
    const wanted = stamped(object);
    if (live && covers(live, wanted)) return undefined;
    const path = pathOf(wanted.kind, wanted.metadata);
    if (live && this.#rewritten.get(path) === digest([wanted, content(live)])) return undefined;

    const answer = await this.#api.apply<T>(path, wanted);
    if (covers(answer, wanted)) this.#rewritten.delete(path);
    else this.#rewritten.set(path, digest([wanted, content(answer)]));
    return answer;
  }
}
