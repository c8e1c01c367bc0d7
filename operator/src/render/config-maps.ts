/**
 * Renders the ConfigMaps that proxies and auditors read, and the projected volume that mounts them.
 */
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
import type { OperatorConfig } from '../config/config.ts';
import { labels } from '../config/names.ts';
import { type DesiredObject, typeMeta, type KubeJson } from '../kube/objects.ts';
import type { GatewayAddressing } from '../plan/addressing.ts';
import { forFirstRelease } from '../plan/first-release.ts';
import { SHARD_COUNT, type Shards } from '../plan/shard-set.ts';

export type ConfigMap = KubeJson<V1ConfigMap>;

/** Where one set of ConfigMaps is: in the gateway's namespace, or in a namespace with sidecars. */
export interface ConfigMapLocation {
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

/**
 * Returns the ConfigMaps in the order in which to write them. The addressing ConfigMap comes last:
 * a pod cannot start until it exists, so no pod starts with only some of the shards. `spare` marks
 * an empty shard, which need not be created.
 */
export function renderConfigMaps(
  config: OperatorConfig,
  { namespace, prefix }: ConfigMapLocation,
  shards: Shards,
  addressing: GatewayAddressing,
): { object: DesiredObject<V1ConfigMap>; spare: boolean }[] {
  const configMap = (name: string, file: string, document: object): DesiredObject<V1ConfigMap> => ({
    ...typeMeta('ConfigMap'),
    metadata: { name, namespace, labels: labels(config, 'rules') },
    data: { [file]: JSON.stringify({ ...ENVELOPE, ...document }) },
  });
  const rules = shards.map((resources, index) => ({
    object: configMap(shardName(prefix, index), shardFile(index), {
      kind: 'RenderedShard',
      resources: resources.map((resource) => forFirstRelease(resource) ?? resource),
    }),
    // The first rule ConfigMap exists even when it is empty, so that a proxy can tell an empty rule
    // set from missing files.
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
  const shards = Array.from({ length: SHARD_COUNT }, (_, index) => {
    const shard = read(renderedShard, shardName(prefix, index), shardFile(index));
    return shard?.resources ?? [];
  });
  const addressing = read(renderedGateway, addressingName(prefix), GATEWAY_FILE);
  return { shards, addressing };
}

/**
 * The projected volume with the rule ConfigMaps. It lists even those that do not exist yet, so that
 * adding rules never restarts a pod.
 */
export function rulesVolume(name: string, prefix: string): V1Volume {
  const shards = Array.from({ length: SHARD_COUNT }, (_, index) => ({
    configMap: { name: shardName(prefix, index), optional: index > 0 },
  }));
  return {
    name,
    projected: { sources: [{ configMap: { name: addressingName(prefix) } }, ...shards] },
  };
}
