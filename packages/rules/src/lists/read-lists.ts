/** Finds the entries of each rule's lists: in the rule, in a file or in a ConfigMap's manifest. */
import { dirname, isAbsolute, join, resolve } from 'node:path';
import {
  LIST_VOLUMES_FOLDER,
  type GatekeeperRule,
  type ListSource,
  type RenderedRule,
} from '@kafka-gatekeeper/crds';
import type { ResourceEntry } from '../load/parse-file.ts';
import { describeConfigMapKey, readConfigMapList, type ConfigMapManifest } from './config-maps.ts';
import type { ListFile, ListFiles } from './list-files.ts';
import {
  ListError,
  listSources,
  returnListError,
  sourceFault,
  type Entries,
} from './reference-lists.ts';

/** A list's entries, or a sentence that says why it has none. */
export type ListResult = Entries | string;

/** Gives the result for a list that is not in its rule. */
export type ListLookup = (list: DeclaredList) => ListResult;

export interface DeclaredList {
  readonly entry: ResourceEntry;
  readonly rule: RenderedRule;
  readonly name: string;
  readonly source: ListSource;
}

/** The lists of a resource, less those that `listProblems` reports. */
export function declaredLists(entry: ResourceEntry): DeclaredList[] {
  const rule = entry.resource;
  if (rule.kind !== 'GatekeeperRule') return [];
  const wellFormed = listSources(rule).filter(([, source]) => !sourceFault(source));
  return wellFormed.map(([name, source]) => ({ entry, rule, name, source }));
}

const sets = new WeakMap<readonly string[], Entries>();

/** The entries that the rule itself holds: its `values`, or what the operator has put there. */
export function ownEntries({ rule, name, source }: DeclaredList): Entries | undefined {
  const rendered = source.configMap && rule.listEntries?.[name];
  const values = source.values ?? rendered;
  if (!Array.isArray(values)) return undefined;
  if (!sets.has(values)) sets.set(values, new Set(values));
  return sets.get(values);
}

/** Why a rule from Kubernetes may not name this file, if it may not. */
export function volumePathFault(file: string): string | undefined {
  if (!isAbsolute(file) && !file.split('/').includes('..')) return undefined;
  return 'on Kubernetes, file must be a path inside the volume, with no leading "/" and no ".."';
}

/**
 * Where a list's file is. A hand-written rule may name any file. The operator's rules are written
 * by many teams, so each reads only the folder of its namespace.
 */
export function listFileOf({ entry, rule, source }: DeclaredList): ListFile | undefined {
  const { file, column, columnNumber } = source;
  if (file === undefined) return undefined;
  const folder = dirname(entry.file);
  if (!entry.rendered) return { path: resolve(folder, file), column, columnNumber };
  const confinedTo = resolve(folder, LIST_VOLUMES_FOLDER, rule.metadata.namespace ?? 'default');
  return { path: join(confinedTo, file), confinedTo, column, columnNumber };
}

/** A manifest or a rule without a namespace gets the one that `kubectl apply` is given. */
function manifestsFor(
  { metadata: { namespace } }: GatekeeperRule,
  name: string,
  manifests: readonly ConfigMapManifest[],
): ConfigMapManifest[] {
  const named = manifests.filter(({ metadata }) => metadata.name === name);
  const exact = named.filter(({ metadata }) => metadata.namespace === namespace);
  if (exact.length > 0) return exact;
  return named.filter(({ metadata }) => !metadata.namespace || !namespace);
}

const manifestResults = new WeakMap<ConfigMapManifest, Map<string, ListResult>>();

async function readManifest(manifest: ConfigMapManifest, source: ListSource): Promise<ListResult> {
  const results = manifestResults.get(manifest) ?? new Map<string, ListResult>();
  manifestResults.set(manifest, results);
  const key = JSON.stringify(source);
  if (!results.has(key)) {
    const result = await readConfigMapList(manifest, source).catch(returnListError);
    results.set(
      key,
      result instanceof ListError ? result.at(describeConfigMapKey(source)) : result,
    );
  }
  return results.get(key)!;
}

/** Reads the lists whose ConfigMap is among `manifests`. For other lists, `otherwise` answers. */
export async function readManifestLists(
  lists: readonly DeclaredList[],
  manifests: readonly ConfigMapManifest[],
  otherwise: ListLookup,
): Promise<ListLookup> {
  const results = new Map<ListSource, ListResult>();
  for (const { entry, rule, source } of lists) {
    if (!source.configMap || entry.rendered) continue;
    const { name } = source.configMap;
    const [manifest, second] = manifestsFor(rule, name, manifests);
    if (second) results.set(source, `several manifests could be the ConfigMap ${name}. Keep one`);
    else if (manifest) results.set(source, await readManifest(manifest, source));
  }
  return (list) => results.get(list.source) ?? otherwise(list);
}

function describeAbsentManifest({ rule, source }: DeclaredList): string {
  const { name } = source.configMap!;
  const { namespace } = rule.metadata;
  const command = `kubectl get configmap ${name}${namespace ? ` -n ${namespace}` : ''} -o yaml`;
  return `the ConfigMap ${name} is not among the rule files. Add its manifest to them, as "${command}" prints it`;
}

/** Reads the lists that are in files. The lookup has no entries for any other list. */
export async function readFileLists(
  lists: readonly DeclaredList[],
  files: ListFiles,
): Promise<ListLookup> {
  await files.refresh(lists.flatMap((list) => listFileOf(list) ?? []));
  return (list) => {
    const file = listFileOf(list);
    if (!file) return describeAbsentManifest(list);
    const result = files.get(file);
    return result instanceof ListError ? result.at(file.path) : result;
  };
}
