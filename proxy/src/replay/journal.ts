/**
 * Remembers which records were replayed, in a compacted topic. A record and its entry commit in one
 * transaction, so a run that is killed neither repeats a record nor forgets one.
 */
import { z } from 'zod';
import {
  ensureTopic,
  readTable,
  retrying,
  partitionRanges,
  type KafkaClient,
} from '@kafka-gatekeeper/kafka';
import type { NewRecord } from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';

const ENTRY_VERSION = 1;
const CREATE_PATIENCE_MS = 20_000;

/** Its key is the topic that the record was read from, a slash, and the record's id. */
const journalEntry = z.looseObject({
  /** Of the source topic. One that is made again can hold a new record with an old id. */
  topicId: z.string().optional(),
  content: z.string().optional(),
});

export class Journal {
  readonly topic: string;
  readonly #kafka: KafkaClient;
  /** The source topic's id, by the record's. */
  readonly #replayed = new Map<string, string | undefined>();
  readonly #contents = new Set<string>();

  constructor(kafka: KafkaClient, topicPrefix: string) {
    this.#kafka = kafka;
    this.topic = `${topicPrefix}.replays`;
  }

  async create(): Promise<void> {
    const topic = { name: this.topic, partitions: 1, config: { 'cleanup.policy': 'compact' } };
    await retrying(CREATE_PATIENCE_MS, async () => {
      await ensureTopic(this.#kafka, topic);
      await partitionRanges(this.#kafka, this.topic);
    });
  }

  /** Call it after other runs are fenced, or they could add entries that this one misses. */
  async load(): Promise<void> {
    for (const [key, value] of await readTable(this.#kafka, this.topic)) {
      const { topicId, content } = journalEntry.parse(JSON.parse(value));
      this.add({ id: key.slice(key.indexOf('/') + 1), content }, topicId);
    }
  }

  /** With `topicId`, only an entry for that incarnation of the source topic counts. */
  has(id: string, topicId?: string): boolean {
    if (!this.#replayed.has(id)) return false;
    const noted = this.#replayed.get(id);
    return topicId === undefined || noted === undefined || noted === topicId;
  }

  hasContent(content: string): boolean {
    return this.#contents.has(content);
  }

  /** For this run alone. What `entryFor` returns makes it last. */
  add({ id, content }: Pick<Candidate, 'id' | 'content'>, topicId: string | undefined): void {
    this.#replayed.set(id, topicId);
    if (content !== undefined) this.#contents.add(content);
  }

  entryFor({ foundIn, id, content }: Candidate, topicId: string): NewRecord {
    const entry = { version: ENTRY_VERSION, time: Date.now(), topicId, content };
    return { key: Buffer.from(`${foundIn}/${id}`), value: Buffer.from(JSON.stringify(entry)) };
  }
}
