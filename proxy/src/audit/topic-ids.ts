/**
 * Most requests name a topic, but a deleted topic's name can be used again. So each name is looked
 * up when its first record is seen and again before it is reported. If the ids agree, it was that
 * topic throughout.
 */
import { setImmediate } from 'node:timers/promises';
import type { Observation } from '@kafka-gatekeeper/audit';
import { ErrorCode, type KafkaClient, type MetadataResponse } from '@kafka-gatekeeper/wire';
import type { Directory } from '../addressing/directory.ts';

/** No topic name holds this. It stands before an id whose name is not known yet. */
const UNNAMED = '#';
const MOST_FOREIGN = 100_000;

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

  /** Gives each observation its topic's name and id, and leaves out those that are in doubt. */
  async stamp(
    observations: readonly Observation[],
    first: FirstLookups,
  ): Promise<{ stamped: Observation[]; doubtful: number }> {
    const byTopic = Map.groupBy(observations, ({ topic }) => topic);
    const names = [...byTopic.keys()];
    if (names.length === 0) return { stamped: [], doubtful: 0 };
    const now = await this.#kafka.metadata(names.some(isUnnamed) ? undefined : names);
    this.#directory.learn(now);

    let stamped: Observation[] = [];
    let doubtful = 0;
    for (const [topic, own] of byTopic) {
      const identity = isUnnamed(topic)
        ? this.#named(topic.slice(1))
        : agreed(topic, await first.get(topic), now);
      if (identity === 'doubtful') doubtful += own.length;
      else if (identity !== 'absent')
        stamped = stamped.concat(own.map((each) => ({ ...each, ...identity })));
    }
    return { stamped, doubtful };
  }

  #named(topicId: string): Identity {
    const topic = this.#directory.topicName(topicId);
    if (topic !== undefined) return { topic, topic_id: topicId };
    if (this.#foreign.size >= MOST_FOREIGN) this.#foreign.clear();
    this.#foreign.add(topicId);
    return 'doubtful';
  }
}

type Identity = { topic: string; topic_id?: string } | 'doubtful' | 'absent';

export function isUnnamed(topic: string): boolean {
  return topic.startsWith(UNNAMED);
}

function agreed(
  topic: string,
  first: MetadataResponse | undefined,
  now: MetadataResponse,
): Identity {
  const [before, after] = [first, now].map((each) =>
    each?.topics.find(({ name }) => name === topic),
  );
  const ids = [before, after].flatMap((each) => (each?.errorCode === 0 ? [each.topicId] : []));
  if (new Set(ids).size > 1) return 'doubtful';
  if (ids.length > 0) return { topic, topic_id: ids[0] };
  // Without the right to describe the topic, the auditor takes it for the current one.
  return after?.errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ? 'absent' : { topic };
}
