/**
 * Packs resources into ConfigMaps. A pod sees each ConfigMap change at its own moment, so a
 * resource that left one for another could be in neither. It therefore stays where it is, and if
 * it has outgrown the place, its old version remains there until the new one is loaded.
 */
import type { Resource } from '@kafka-gatekeeper/crds';
import { keyOf } from './submission.ts';

export const SHARD_COUNT = 16;
/** Less a margin for the envelope. */
export const SHARD_BYTES = 511 * 1024;
/** Newcomers leave room for the residents to grow. */
const FILL_BYTES = 384 * 1024;

export type Shards = readonly (readonly Resource[])[];

const sizes = new WeakMap<Resource, number>();

export function sizeOf(resource: Resource | undefined): number {
  if (!resource) return 0;
  if (!sizes.has(resource)) sizes.set(resource, Buffer.byteLength(JSON.stringify(resource)) + 2);
  return sizes.get(resource)!;
}

const generationOf = (resource: Resource): number => resource.metadata.generation ?? 0;

interface Shard {
  resources: Map<string, Resource>;
  bytes: number;
}

export class ShardSet {
  readonly #shards: Shard[];

  constructor(previous: Shards) {
    this.#shards = Array.from({ length: SHARD_COUNT }, () => ({ resources: new Map(), bytes: 0 }));
    previous.forEach((resources, index) => {
      for (const resource of resources) set(this.#shards[index]!, keyOf(resource), resource);
    });
  }

  /** The version that a proxy uses: the newest. */
  get(key: string): Resource | undefined {
    return this.#holders(key)[0]?.resources.get(key);
  }

  /** False if there is no room, and then nothing has changed. */
  put(resource: Resource): boolean {
    const key = keyOf(resource);
    const size = sizeOf(resource);
    const [holder] = this.#holders(key);
    const fits = (limit: number) => (shard: Shard) =>
      shard.bytes - sizeOf(shard.resources.get(key)) + size <= limit;
    const target =
      holder && fits(SHARD_BYTES)(holder)
        ? holder
        : (this.#shards.find(fits(FILL_BYTES)) ?? this.#shards.find(fits(SHARD_BYTES)));
    if (target) set(target, key, resource);
    return target !== undefined;
  }

  /** Drops the versions that a move left behind. */
  settle(key: string): void {
    for (const shard of this.#holders(key).slice(1)) set(shard, key, undefined);
  }

  toArray(): Shards {
    return this.#shards.map(({ resources }) =>
      [...resources.keys()].sort().map((key) => resources.get(key)!),
    );
  }

  #holders(key: string): Shard[] {
    const generation = (shard: Shard): number => generationOf(shard.resources.get(key)!);
    return this.#shards
      .filter((shard) => shard.resources.has(key))
      .sort((a, b) => generation(b) - generation(a));
  }
}

function set(shard: Shard, key: string, resource: Resource | undefined): void {
  shard.bytes += sizeOf(resource) - sizeOf(shard.resources.get(key));
  if (resource) shard.resources.set(key, resource);
  else shard.resources.delete(key);
}
