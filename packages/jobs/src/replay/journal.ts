/**
 * Remembers each letter's one fate, in a compacted topic. A record and its entry commit in one
 * transaction, so a run that is killed neither repeats a record nor forgets one.
 */
import {
  ensureTopic,
  retrying,
  partitionRanges,
  type KafkaClient,
  type OwnTopic,
} from '@kafka-gatekeeper/kafka';
import { encodeReplayEntry, replayJournalTopic, type ReplayEntry } from '@kafka-gatekeeper/stored';
import type { NewRecord } from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';
import { readFates } from './fates.ts';
import type { WithheldRecord } from './source-log.ts';

type WithheldIds = Pick<WithheldRecord, 'id' | 'unconfirmedId'>;

/** The reason in the entry of a letter that `--repeats discard` settled. */
export const A_REPEAT = "a producer's retry of a record that was stored or replayed";

/** Whether the letter was given up, so that consumers have no record of it. */
export function isGivenUp({ fate, reason }: ReplayEntry): boolean {
  return fate === 'discarded' && reason !== A_REPEAT;
}

const CREATE_TIMEOUT_MS = 20_000;

export class ReplayJournal {
  readonly topic: string;
  readonly #spec: OwnTopic;
  readonly #kafka: KafkaClient;
  readonly #topicPrefix: string;
  readonly #entries = new Map<string, ReplayEntry>();
  readonly #contents = new Set<string>();

  constructor(kafka: KafkaClient, topicPrefix: string) {
    this.#kafka = kafka;
    this.#topicPrefix = topicPrefix;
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
    for (const entry of (await readFates(this.#kafka, this.#topicPrefix)).values()) this.add(entry);
  }

  /**
   * The record's fate, if it has one. If `topicId` is given, an entry does not count if it was made
   * for another topic id, that is, for a deleted topic of the same name.
   */
  entryOf(id: string, topicId?: string): ReplayEntry | undefined {
    const entry = this.#entries.get(id);
    const noted = entry?.topicId;
    return topicId === undefined || noted === undefined || noted === topicId ? entry : undefined;
  }

  entryOfWithheld(record: WithheldIds, topicId: string): ReplayEntry | undefined {
    return this.entryOf(record.id, topicId) ?? this.entryOf(record.unconfirmedId, topicId);
  }

  /** The first release's entries do not name their source topic, so they may be of any. */
  mayHaveEntriesOf(topic: string): boolean {
    return this.#entries.values().some(({ original }) => (original?.topic ?? topic) === topic);
  }

  hasContent(content: string): boolean {
    return this.#contents.has(content);
  }

  /** Notes a fate in memory only. To store it, produce the result of `recordFor`. */
  add(entry: ReplayEntry): void {
    this.#entries.set(entry.id, entry);
    if (entry.content !== undefined && !isGivenUp(entry)) this.#contents.add(entry.content);
  }

  recordFor(
    { foundIn, id, content, original, decision }: Candidate,
    facts: Pick<ReplayEntry, 'topicId' | 'by' | 'copy'>,
  ): NewRecord {
    const entry = { id, content, original, fate: 'replayed' as const, ...decision, ...facts };
    return encodeReplayEntry(foundIn, entry);
  }
}
