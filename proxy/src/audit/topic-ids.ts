/**
 * Most requests name a topic, but a deleted topic's name can be used again. So each name is looked
 * up when its first record is seen and again before it is reported. If the ids agree, it was that
 * topic throughout.
 */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import { inDoubt, type Observation } from '@kafka-gatekeeper/audit';
import { ErrorCode, type KafkaClient, type MetadataResponse } from '@kafka-gatekeeper/wire';
import type { Directory } from '../addressing/directory.ts';

/** No topic name holds this. It stands before an id whose name is not known yet. */
const UNNAMED = '#';
const MOST_FOREIGN = 100_000;
const LOOKUPS = 5;
const LOOKUP_GAP_MS = 400;

type Lookup = Promise<MetadataResponse | undefined>;
export type FirstLookups = ReadonlyMap<string, Lookup>;

export class TopicIds {
  readonly #kafka: KafkaClient;
  readonly #directory: Directory;
  /** Ids that the cluster will not name to the proxy's own principal. */
  readonly #foreign = new Set<string>();
  #first = new Map<string, Lookup>();
  #gathering: { names: string[]; lookup: Lookup } | undefined;

  constructor(kafka: KafkaClient, directory: Directory) {
    this.#kafka = kafka;
    this.#directory = directory;
  }

  /** A stand-in where the name is not known yet: waiting for it would delay the client. */
  nameOf(name: string | undefined, topicId: string): string | undefined {
    if (name) return name;
    return (
      this.#directory.topicName(topicId) ??
      (this.#foreign.has(topicId) ? undefined : UNNAMED + topicId)
    );
  }

  touch(topic: string): void {
    if (this.#first.has(topic) || isUnnamed(topic)) return;
    if (!this.#gathering) {
      const names: string[] = [];
      const lookup = setImmediate().then(() => {
        this.#gathering = undefined;
        return this.#kafka.metadata(names).catch(() => undefined);
      });
      this.#gathering = { names, lookup };
    }
    this.#gathering.names.push(topic);
    this.#first.set(topic, this.#gathering.lookup);
  }

  /** Pass true when the recorder holds nothing more, so that its next records are looked up anew. */
  firstLookups(reset: boolean): FirstLookups {
    const first = this.#first;
    if (reset) this.#first = new Map();
    return first;
  }

  /** Gives each observation its topic's name and id. `nameless` counts those that had to go. */
  async stamp(
    observations: readonly Observation[],
    first: FirstLookups,
  ): Promise<{ stamped: Observation[]; nameless: number }> {
    if (observations.length === 0) return { stamped: [], nameless: 0 };
    const byTopic = Map.groupBy(observations, ({ topic }) => topic);
    const now = await this.#lookUp(byTopic);
    const stamped: Observation[][] = [];
    let nameless = 0;
    for (const [topic, own] of byTopic) {
      if (!isUnnamed(topic)) {
        const entries = [await first.get(topic), now].map((it) => entryOf(it, topic));
        stamped.push(withId(own, entries));
        continue;
      }
      const topic_id = topic.slice(UNNAMED.length);
      const name = this.#directory.topicName(topic_id);
      if (name !== undefined) {
        stamped.push(own.map((each) => ({ ...each, topic: name, topic_id })));
        continue;
      }
      if (this.#foreign.size >= MOST_FOREIGN) this.#foreign.clear();
      this.#foreign.add(topic_id);
      nameless += own.length;
    }
    return { stamped: stamped.flat(), nameless };
  }

  /** A topic that has had traffic exists, but the broker that is asked may not know it yet. */
  async #lookUp(byTopic: Map<string, Observation[]>): Promise<MetadataResponse> {
    const names = [...byTopic.keys()];
    const used = names.filter((name) => byTopic.get(name)!.some(({ kind }) => kind === 'interval'));
    for (let attempt = 1; ; attempt++) {
      const now = await this.#kafka.metadata(names.some(isUnnamed) ? undefined : names);
      this.#directory.learn(now);
      const known = (name: string): boolean =>
        isUnnamed(name)
          ? this.#directory.topicName(name.slice(UNNAMED.length)) !== undefined
          : entryOf(now, name)?.errorCode !== ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
      if (attempt === LOOKUPS || used.every(known)) return now;
      await delay(LOOKUP_GAP_MS);
    }
  }
}

type Entry = MetadataResponse['topics'][number] | undefined;

export function isUnnamed(topic: string): boolean {
  return topic.startsWith(UNNAMED);
}

const BY_NAME = new WeakMap<MetadataResponse, Map<string | null, Entry>>();

function entryOf(metadata: MetadataResponse | undefined, topic: string): Entry {
  if (!metadata) return undefined;
  if (!BY_NAME.has(metadata))
    BY_NAME.set(metadata, new Map(metadata.topics.map((entry) => [entry.name, entry])));
  return BY_NAME.get(metadata)!.get(topic);
}

function withId(observations: Observation[], entries: Entry[]): Observation[] {
  const ids = [...new Set(entries.flatMap((it) => (it?.errorCode === 0 ? [it.topicId] : [])))];
  if (ids.length === 1) return observations.map((each) => ({ ...each, topic_id: ids[0] }));
  const absent = entries.at(-1)?.errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
  // Without the right to describe the topic, the auditor takes it for the current one.
  if (ids.length === 0 && !absent) return observations;
  return observations.flatMap((each) =>
    (ids.length > 0 ? ids : [undefined]).flatMap((id) => inDoubt(each, id)),
  );
}
