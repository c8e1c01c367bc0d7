/**
 * Packs rules and policies into a fixed number of ConfigMaps, called shards.
 *
 * A pod may see two ConfigMaps change at different times, so a resource that moved between shards
 * could briefly be in neither. A resource therefore stays in its shard. If it outgrows the shard,
 * the new version goes into another one, and the old version stays until every proxy has loaded the
 * new.
 */
import { compareVersions, type Resource, type ResourceMetadata } from '@kafka-gatekeeper/crds';
import { keyOfResource } from './validation.ts';

export const SHARD_COUNT = 16;
/** The most bytes of resources in one shard: 512 KiB, less 1 KiB for the JSON around them. */
export const SHARD_BYTES = 511 * 1024;
/**
 * While other shards have room, new resources fill a shard only to this size, so that the resources
 * already in it can grow without moving.
 */
const FILL_BYTES = 384 * 1024;

export type Shards = readonly (readonly Resource[])[];

const sizes = new WeakMap<Resource, number>();

/** The bytes that a resource takes in a shard's JSON, with an allowance for the separator. */
export function resourceBytes(resource: Resource | undefined): number {
  if (!resource) return 0;
  if (!sizes.has(resource)) sizes.set(resource, Buffer.byteLength(JSON.stringify(resource)) + 2);
  return sizes.get(resource)!;
}

interface Shard {
  resources: Map<string, Resource>;
  bytes: number;
}

export class ShardSet {
  readonly #shards: Shard[];

  constructor(previous: Shards) {
    this.#shards = Array.from({ length: SHARD_COUNT }, () => ({ resources: new Map(), bytes: 0 }));
    previous.forEach((resources, index) => {
      for (const resource of resources)
        set(this.#shards[index]!, keyOfResource(resource), resource);
    });
  }

  /** Returns the newest version of a resource, which is the one that a proxy uses. */
  get(key: string): Resource | undefined {
    return this.#holders(key)[0]?.resources.get(key);
  }

  /** Stores a resource. Returns false, and changes nothing, if no shard has room for it. */
  put(resource: Resource): boolean {
    const key = keyOfResource(resource);
    const shard = this.#chooseShard(key, resourceBytes(resource));
    if (!shard) return false;
    set(shard, key, resource);
    return true;
  }

  /** Removes the older versions that a resource left behind when it moved to another shard. */
  dropOlderVersions(key: string): void {
    for (const shard of this.#holders(key).slice(1)) set(shard, key, undefined);
  }

  toArray(): Shards {
    return this.#shards.map(({ resources }) =>
      [...resources.keys()].sort().map((key) => resources.get(key)!),
    );
  }

  #chooseShard(key: string, size: number): Shard | undefined {
    const fits = (shard: Shard, limit: number): boolean => {
      const replacedBytes = resourceBytes(shard.resources.get(key));
      return shard.bytes - replacedBytes + size <= limit;
    };
    const [current] = this.#holders(key);
    if (current && fits(current, SHARD_BYTES)) return current;
    const withRoomToGrow = this.#shards.find((shard) => fits(shard, FILL_BYTES));
    return withRoomToGrow ?? this.#shards.find((shard) => fits(shard, SHARD_BYTES));
  }

  /** The shards that hold a version of the resource, the newest version first. */
  #holders(key: string): Shard[] {
    const version = (shard: Shard): ResourceMetadata => shard.resources.get(key)!.metadata;
    return this.#shards
      .filter((shard) => shard.resources.has(key))
      .sort((a, b) => compareVersions(version(b), version(a)));
  }
}

function set(shard: Shard, key: string, resource: Resource | undefined): void {
  shard.bytes += resourceBytes(resource) - resourceBytes(shard.resources.get(key));
  if (resource) shard.resources.set(key, resource);
  else shard.resources.delete(key);
}
