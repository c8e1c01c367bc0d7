/**
 * Remembers which records were replayed, in a compacted topic. A record and its entry commit in one
 * transaction, so a run that is killed neither repeats a record nor forgets one.
 */
import {
  ensureTopic,
  readTable,
  retrying,
  partitionRanges,
  type KafkaClient,
  type OwnTopic,
} from '@kafka-gatekeeper/kafka';
import { decodeReplayEntry, encodeReplayEntry, replayJournalTopic } from '@kafka-gatekeeper/stored';
import type { NewRecord } from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';

const CREATE_TIMEOUT_MS = 20_000;

export class ReplayJournal {
  readonly topic: string;
  readonly #spec: OwnTopic;
  readonly #kafka: KafkaClient;
  /** Maps each replayed record's id to the id of its source topic. */
  readonly #replayed = new Map<string, string | undefined>();
  readonly #contents = new Set<string>();

  constructor(kafka: KafkaClient, topicPrefix: string) {
    this.#kafka = kafka;
    this.#spec = replayJournalTopic(topicPrefix);
    this.topic = this.#spec.name;
  }

  async create(): Promise<void> {
    await retrying(CREATE_TIMEOUT_MS, async () => {
      await ensureTopic(this.#kafka, this.#spec);
      await partitionRanges(this.#kafka, this.topic);
    });
  }

  /** Reads the journal. Call it after other replays are fenced, or it could miss their entries. */
  async load(): Promise<void> {
    for (const [key, value] of await readTable(this.#kafka, this.topic)) {
      const entry = decodeReplayEntry(key, value);
      this.add(entry, entry.topicId);
    }
  }

  /**
   * Whether the record was replayed. If `topicId` is given, an entry does not count if it was made
   * for another topic id, that is, for a deleted topic of the same name.
   */
  has(id: string, topicId?: string): boolean {
    if (!this.#replayed.has(id)) return false;
    const noted = this.#replayed.get(id);
    return topicId === undefined || noted === undefined || noted === topicId;
  }

  hasContent(content: string): boolean {
    return this.#contents.has(content);
  }

  /**
   * Notes a record as replayed, in memory only. To store that, produce the result of `entryFor`.
   */
  add({ id, content }: Pick<Candidate, 'id' | 'content'>, topicId: string | undefined): void {
    this.#replayed.set(id, topicId);
    if (content !== undefined) this.#contents.add(content);
  }

  entryFor({ foundIn, id, content }: Candidate, topicId: string): NewRecord {
    return encodeReplayEntry(foundIn, { id, topicId, content, fate: 'replayed' });
  }
}
