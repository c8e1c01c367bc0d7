/**
 * Asks the cluster for the topic names and ids that audit reports need. No client waits for this.
 */
import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { ErrorCode, Metadata, ZERO_UUID } from '@kafka-gatekeeper/wire';
import type { Directory } from '../addressing/directory.ts';
import type { TopicDirectory, TopicInUse, TopicLookup } from './core/topics.ts';

/**
 * A Metadata response lists every partition, and decoding it blocks the event loop, so each request
 * names few topics.
 */
const TOPICS_PER_REQUEST = 100;
const FIRST_VERSION_BY_ID = 12;
const ATTEMPTS = 5;
const ATTEMPT_GAP_MS = 400;

export class TopicLookups implements TopicDirectory {
  readonly #kafka: KafkaClient;
  readonly #directory: Directory;
  /** The newly seen topics whose lookup has not been sent yet. They will share one request. */
  #gathering: Map<string, TopicLookup> | undefined;
  #firstLookups: Promise<void> = Promise.resolve();

  constructor(kafka: KafkaClient, directory: Directory) {
    this.#kafka = kafka;
    this.#directory = directory;
  }

  nameOf(topicId: string): string | undefined {
    return this.#directory.topicName(topicId);
  }

  lookUp(name: string): TopicLookup {
    if (!this.#gathering) {
      const lookups = (this.#gathering = new Map<string, TopicLookup>());
      this.#firstLookups = this.#firstLookups.then(async () => {
        await setImmediate();
        this.#gathering = undefined;
        // A failure is ignored, because the same topics are looked up again at the next flush.
        await this.#findIds([...lookups.keys()], lookups).catch(() => {});
      });
    }
    const lookup = this.#gathering.get(name) ?? {};
    this.#gathering.set(name, lookup);
    return lookup;
  }

  /** Looks up the topics of a flush, and returns a function that gives the answer for each name. */
  async lookUpAll(topics: readonly TopicInUse[]): Promise<(name: string) => TopicLookup> {
    await this.#firstLookups;
    const names = topics.filter(({ id }) => id === undefined).map(({ key }) => key);
    const latest = new Map(names.map((name): [string, TopicLookup] => [name, {}]));
    const isUnknown = ({ key, id }: TopicInUse): boolean =>
      id === undefined ? latest.get(key)!.absent === true : this.nameOf(id) === undefined;

    let open = topics;
    for (let attempt = 1; attempt <= ATTEMPTS && open.length > 0; attempt++) {
      if (attempt > 1) await delay(ATTEMPT_GAP_MS);
      const openNames = open.filter(({ id }) => id === undefined).map(({ key }) => key);
      await this.#findIds(openNames, latest);
      await this.#findNames(open.flatMap(({ id }) => id ?? []));
      // A topic that has had traffic exists, but the broker that was asked may not know it yet.
      open = open.filter((topic) => topic.existed && isUnknown(topic));
    }
    return (name) => latest.get(name)!;
  }

  async #findIds(names: string[], lookups: ReadonlyMap<string, TopicLookup>): Promise<void> {
    for (const some of inRequests(names)) {
      const metadata = await this.#kafka.metadata(some);
      this.#directory.learn(metadata);
      for (const { name, topicId, errorCode } of metadata.topics) {
        const lookup = lookups.get(name ?? '');
        if (!lookup) continue;
        lookup.id = errorCode === ErrorCode.NONE ? topicId : undefined;
        lookup.absent =
          errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ||
          errorCode === ErrorCode.INVALID_TOPIC_EXCEPTION;
      }
    }
  }

  async #findNames(ids: string[]): Promise<void> {
    const unnamed = ids.filter((id) => id !== ZERO_UUID && this.nameOf(id) === undefined);
    for (const some of inRequests(unnamed)) {
      const connection = await this.#kafka.connection();
      // A broker too old to look up a topic by id does not serve fetches by topic id either.
      if (!connection.versionOf(Metadata, { minVersion: FIRST_VERSION_BY_ID })) return;
      const topics = some.map((topicId) => ({ topicId, name: null }));
      const request = { topics, allowAutoTopicCreation: false };
      this.#directory.learn(await connection.request(Metadata, request));
    }
  }
}

function* inRequests(all: string[]): Generator<string[]> {
  for (let at = 0; at < all.length; at += TOPICS_PER_REQUEST) {
    yield all.slice(at, at + TOPICS_PER_REQUEST);
  }
}
