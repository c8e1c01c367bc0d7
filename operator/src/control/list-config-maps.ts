/**
 * Follows the ConfigMaps that rules name as reference lists. A watch needs the right to read every
 * ConfigMap without knowing its name, so the operator polls each one's metadata instead, and
 * fetches the data only when that has changed.
 */
import { qualifiedName, type ListSource, type Resource } from '@kafka-gatekeeper/crds';
import {
  describeConfigMapKey,
  ListError,
  readConfigMapList,
  returnListError,
} from '@kafka-gatekeeper/rules';
import { objectName } from '../config/names.ts';
import { hasHttpStatus } from '../kube/api.ts';
import { apiPath } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import { configMapSources, type ListContents, type ListSupply } from '../plan/lists.ts';
import type { ConfigMap } from '../render/config-maps.ts';
import { createQueue, type LeaderContext } from './context.ts';

const POLL_MS = 3000;

/** One ConfigMap, and the lists that rules read from it, by `sourceKey`. */
interface Wanted {
  readonly at: { namespace: string; name: string };
  readonly sources: Map<string, ListSource>;
}

/** What was read from a ConfigMap. The rest of its data is not kept. */
interface Reading {
  /** The ConfigMap's `resourceVersion`, or else the reason why it could not be fetched. */
  readonly version: string;
  readonly lists: ReadonlyMap<string, ListContents>;
}

const sourceKey = (source: ListSource): string => JSON.stringify(source);

export class ListConfigMaps implements ListSupply {
  readonly mounted: readonly string[];
  readonly #context: LeaderContext;
  readonly #onChange: () => void;
  readonly #queue: WorkQueue;
  readonly #readings = new Map<string, Reading>();
  /** The ConfigMaps that a poll has found changed since they were read. */
  readonly #changed = new Set<string>();
  #wanted = new Map<string, Wanted>();

  constructor(context: LeaderContext, onChange: () => void, pollMs = POLL_MS) {
    this.mounted = Object.keys(context.config.values.lists?.volumes ?? {});
    this.#context = context;
    this.#onChange = onChange;
    this.#queue = createQueue(context, 'lists', 4, async (key) => {
      if (!this.#wanted.has(key)) return;
      await this.#poll(key);
      return pollMs;
    });
    this.#queue.start();
  }

  /** Reads the lists of these resources that are new or have changed, and forgets all others. */
  async refresh(resources: readonly Resource[]): Promise<void> {
    this.#wanted = wantedBy(resources);
    for (const key of this.#readings.keys()) if (!this.#wanted.has(key)) this.#readings.delete(key);
    for (const [key, wanted] of this.#wanted) {
      const known = this.#readings.get(key)?.lists;
      const isComplete = wanted.sources.keys().every((source) => known?.has(source));
      if (!this.#changed.delete(key) && isComplete) continue;
      this.#readings.set(key, await this.#read(wanted));
      this.#queue.add(key);
    }
  }

  /** The contents of a list of one of the resources that the last `refresh` was given. */
  fromConfigMap(namespace: string, source: ListSource): ListContents {
    const key = qualifiedName({ namespace, name: source.configMap!.name });
    return this.#readings.get(key)!.lists.get(sourceKey(source))!;
  }

  async #poll(key: string): Promise<void> {
    const { at } = this.#wanted.get(key)!;
    const version = await this.#context.api.getMetadata(apiPath('ConfigMap', at)).then(
      ({ resourceVersion }) => resourceVersion,
      (error: Error) => this.#describeRefusal(error, at) ?? Promise.reject(error),
    );
    if (version === this.#readings.get(key)?.version) return;
    this.#changed.add(key);
    this.#onChange();
  }

  async #read({ at, sources }: Wanted): Promise<Reading> {
    const lists = new Map<string, ListContents>();
    let configMap: ConfigMap;
    try {
      configMap = await this.#context.api.get<ConfigMap>(apiPath('ConfigMap', at));
    } catch (error) {
      const failure = `cannot read the ConfigMap ${at.name}: ${(error as Error).message}`;
      const cause = this.#describeRefusal(error, at) ?? failure;
      for (const key of sources.keys()) lists.set(key, cause);
      return { version: cause, lists };
    }
    for (const [key, source] of sources) {
      const result = await readConfigMapList(configMap, source).catch(returnListError);
      const isError = result instanceof ListError;
      lists.set(key, isError ? result.at(describeConfigMapKey(source)) : [...result]);
    }
    return { version: configMap.metadata.resourceVersion!, lists };
  }

  /** Explains the API server's answer if it is final. Returns undefined for a passing failure. */
  #describeRefusal(error: unknown, { namespace, name }: Wanted['at']): string | undefined {
    if (hasHttpStatus(error, 404)) return `namespace ${namespace} has no ConfigMap ${name}`;
    if (!hasHttpStatus(error, 403)) return undefined;
    const { config } = this.#context;
    const account = `${config.namespace}:${objectName(config, 'operator')}`;
    return `the operator may not read the ConfigMap ${name}. Bind a Role that allows get on it to the service account ${account}, or set the chart's lists.readConfigMaps`;
  }
}

/** A ConfigMap is only ever looked for in the namespace of the rule that names it. */
function wantedBy(resources: readonly Resource[]): Map<string, Wanted> {
  const wanted = new Map<string, Wanted>();
  for (const resource of resources) {
    for (const source of configMapSources(resource)) {
      const at = { namespace: resource.metadata.namespace!, name: source.configMap!.name };
      const key = qualifiedName(at);
      if (!wanted.has(key)) wanted.set(key, { at, sources: new Map() });
      wanted.get(key)!.sources.set(sourceKey(source), source);
    }
  }
  return wanted;
}
