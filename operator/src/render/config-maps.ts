/** The files that proxies and auditors read, as ConfigMaps, and the volume that joins them. */
import {
  API_VERSION,
  RENDERED_FORMAT_VERSION,
  renderedGateway,
  renderedShard,
  type RenderedGateway,
  type Resource,
} from '@kafka-gatekeeper/crds';
import type { V1ConfigMap, V1Volume } from '@kubernetes/client-node';
import type { z } from 'zod';
import type { Config } from '../config/config.ts';
import { labels } from '../config/names.ts';
import { type Manifest, typeMeta, type Wire } from '../kube/objects.ts';
import type { Addressing } from '../plan/addressing.ts';
import { forFirstRelease } from '../plan/first-release.ts';
import { SHARD_COUNT, type Shards } from '../plan/shard-set.ts';

export type ConfigMap = Wire<V1ConfigMap>;

/** Where one set of ConfigMaps lives: beside the gateway, or mirrored beside sidecars. */
export interface Location {
  namespace: string;
  prefix: string;
}

const ENVELOPE = { apiVersion: API_VERSION, formatVersion: RENDERED_FORMAT_VERSION } as const;
const GATEWAY_FILE = 'gateway.json';

const number = (index: number): string => String(index).padStart(2, '0');
const shardFile = (index: number): string => `shard-${number(index)}.json`;
const shardName = (prefix: string, index: number): string => `${prefix}-rules-${number(index)}`;
const addressingName = (prefix: string): string => `${prefix}-addressing`;

export function configMapNames(prefix: string): string[] {
  const shards = Array.from({ length: SHARD_COUNT }, (_, index) => shardName(prefix, index));
  return [...shards, addressingName(prefix)];
}

/** In the order to write them: a pod waits for the last, and so starts with all the others. */
export function renderConfigMaps(
  config: Config,
  { namespace, prefix }: Location,
  shards: Shards,
  addressing: Addressing,
): { object: Manifest<V1ConfigMap>; spare: boolean }[] {
  const configMap = (name: string, file: string, document: object): Manifest<V1ConfigMap> => ({
    ...typeMeta('ConfigMap'),
    metadata: { name, namespace, labels: labels(config, 'rules') },
    data: { [file]: JSON.stringify({ ...ENVELOPE, ...document }) },
  });
  const rules = shards.map((resources, index) => ({
    object: configMap(shardName(prefix, index), shardFile(index), {
      kind: 'RenderedShard',
      resources: resources.map((resource) => forFirstRelease(resource) ?? resource),
    }),
    // The first shard always exists, so that having no rules is said and not guessed.
    spare: index > 0 && resources.length === 0,
  }));
  const gateway = { kind: 'RenderedGateway', ...addressing };
  return [
    ...rules,
    { object: configMap(addressingName(prefix), GATEWAY_FILE, gateway), spare: false },
  ];
}

/** Reads back what an earlier leader wrote. A file that does not parse counts as absent. */
export function readConfigMaps(
  prefix: string,
  find: (name: string) => ConfigMap | undefined,
): { shards: Resource[][]; addressing: RenderedGateway | undefined } {
  const read = <T>(schema: z.ZodType<T>, name: string, file: string): T | undefined => {
    try {
      return schema.parse(JSON.parse(find(name)?.data?.[file] ?? ''));
    } catch {
      return undefined;
    }
  };
  return {
    shards: Array.from(
      { length: SHARD_COUNT },
      (_, i) => read(renderedShard, shardName(prefix, i), shardFile(i))?.resources ?? [],
    ),
    addressing: read(renderedGateway, addressingName(prefix), GATEWAY_FILE),
  };
}

/** Every shard is mounted from the start, so that more rules never need a restart. */
export function rulesVolume(name: string, prefix: string): V1Volume {
  const shards = Array.from({ length: SHARD_COUNT }, (_, index) => ({
    configMap: { name: shardName(prefix, index), optional: index > 0 },
  }));
  return {
    name,
    projected: { sources: [{ configMap: { name: addressingName(prefix) } }, ...shards] },
  };
}
