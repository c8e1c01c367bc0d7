/** Reads a list from a ConfigMap, whether the operator has fetched it or a rule file holds it. */
import { metadata, type ListSource } from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import { didYouMean } from '../did-you-mean.ts';
import { parseList, parseListBytes } from './parse-list.ts';
import { ListError, type Entries } from './reference-lists.ts';

/** The operator copies the entries into one of its own ConfigMaps, beside the rule. */
const MAX_COPIED_LIST_BYTES = 500 * 1024;

export const HOW_TO_MOUNT =
  "Mount it with the chart's lists.volumes, and name it in the rule as a file";

export const configMapManifest = z.object({
  metadata,
  data: z.record(z.string(), z.string()).optional(),
  /** `kubectl create configmap --from-file` puts a file here if it is not UTF-8. */
  binaryData: z.record(z.string(), z.string()).optional(),
});

export type ConfigMapManifest = z.infer<typeof configMapManifest>;

export function describeConfigMapKey({ configMap }: ListSource): string {
  return `ConfigMap ${configMap!.name}, key ${configMap!.key}`;
}

function parseKey(manifest: ConfigMapManifest, source: ListSource): Promise<Entries> {
  const { data = {}, binaryData = {} } = manifest;
  const { key } = source.configMap!;
  const format = { ...source, name: key };
  if (Object.hasOwn(data, key)) return parseList(data[key]!, format);
  if (Object.hasOwn(binaryData, key)) {
    return parseListBytes(Buffer.from(binaryData[key]!, 'base64'), format);
  }
  const hint = didYouMean(key, Object.keys({ ...data, ...binaryData }));
  throw new ListError(`the ConfigMap has no such key${hint}`);
}

/** Throws a ListError if the key is absent, cannot be parsed, or has too many entries. */
export async function readConfigMapList(
  manifest: ConfigMapManifest,
  source: ListSource,
): Promise<Entries> {
  const entries = await parseKey(manifest, source);
  const bytes = Buffer.byteLength(JSON.stringify([...entries]));
  if (bytes <= MAX_COPIED_LIST_BYTES) return entries;
  const sizes = `${Math.ceil(bytes / 1024)} KiB, and the limit is ${MAX_COPIED_LIST_BYTES / 1024} KiB`;
  throw new ListError(`the list is too large for a configMap: it takes ${sizes}. ${HOW_TO_MOUNT}`);
}
