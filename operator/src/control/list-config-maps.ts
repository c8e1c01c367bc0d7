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
const OVER_QUOTA = "is not read, because the namespace's other lists fill its quota";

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
  /** About how much of the namespace's quota the lists take. */
  readonly bytes: number;
  /** If a list was left unread for lack of room in the quota, how much room there was. */
  readonly tooLittleRoom?: number;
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
      const known = this.#readings.get(key);
      const isComplete = wanted.sources.keys().every((source) => known?.lists.has(source));
      const hasMoreRoom =
        known?.tooLittleRoom !== undefined && this.#roomFor(key) > known.tooLittleRoom;
      if (!this.#changed.delete(key) && isComplete && !hasMoreRoom) continue;
      this.#readings.set(key, await this.#read(key, isComplete ? known : undefined));
      // Once begun, the polling goes on at its own pace.
      if (!known) this.#queue.add(key);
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

  /**
   * What the namespace's other ConfigMaps leave of its quota. The plan applies the quota only to
   * lists that are already in memory, which is too late to protect the operator.
   */
  #roomFor(key: string): number {
    const { config } = this.#context;
    const { namespace } = this.#wanted.get(key)!.at;
    if (namespace === config.namespace) return Infinity;
    let room = config.values.tenancy.namespaceQuotaKiB * 1024;
    for (const [other, { bytes }] of this.#readings) {
      if (other !== key && this.#wanted.get(other)!.at.namespace === namespace) room -= bytes;
    }
    return room;
  }

  /** After a passing failure it returns `lastReading`, so that the next poll asks for another try. */
  async #read(configMapKey: string, lastReading: Reading | undefined): Promise<Reading> {
    const { at, sources } = this.#wanted.get(configMapKey)!;
    const lists = new Map<string, ListContents>();
    let configMap: ConfigMap;
    try {
      configMap = await this.#context.api.get<ConfigMap>(apiPath('ConfigMap', at));
    } catch (error) {
      const refusal = this.#describeRefusal(error, at);
      if (refusal === undefined && lastReading) return lastReading;
      const cause = refusal ?? `cannot read the ConfigMap ${at.name}: ${(error as Error).message}`;
      for (const key of sources.keys()) lists.set(key, cause);
      return { version: cause, lists, bytes: 0 };
    }
    const room = this.#roomFor(configMapKey);
    let bytes = 0;
    let tooLittleRoom: number | undefined;
    for (const [key, source] of sources) {
      if (bytes >= room) {
        lists.set(key, new ListError(OVER_QUOTA).at(describeConfigMapKey(source)));
        tooLittleRoom = room;
        continue;
      }
      const result = await readConfigMapList(configMap, source).catch(returnListError);
      const isError = result instanceof ListError;
      const contents = isError ? result.at(describeConfigMapKey(source)) : [...result];
      lists.set(key, contents);
      bytes += JSON.stringify(contents).length;
    }
    return { version: configMap.metadata.resourceVersion!, lists, bytes, tooLittleRoom };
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
