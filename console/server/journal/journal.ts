/**
 * The journal: a Kafka topic that all auditor replicas read. It stores partition moves, the logs of
 * admins' changes and of reads, and sign-outs.
 */
import {
  KafkaClient,
  offsetOf,
  TopicWriter,
  type ConnectionOptions,
  type RetryPolicy,
} from '@kafka-gatekeeper/kafka';
import type { Logger, Unreadable } from '@kafka-gatekeeper/service';
import { jsonOf, whyUnreadable } from '@kafka-gatekeeper/stored';
import {
  CONSOLE_JOURNAL_VERSION,
  consoleJournalTopic,
  journalEntry,
  journalKey,
  type JournalEntry,
  type LoggedChange,
  type LoggedRead,
  type SignOut,
  type StoredMove,
} from '@kafka-gatekeeper/stored/console-journal';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { isMoveActive } from '../cluster/moves/progress.ts';
import type { Staleness } from '../http/schemas.ts';
import { EndedSessions } from './ended-sessions.ts';
import { Follower } from './follower.ts';

const KEPT_LOG_ENTRIES = 1000;
const KEPT_MOVES = 20;

/** A write may first go to a former leader. Entries have ids, so a duplicate does no harm. */
const RETRY_ONCE: RetryPolicy = async ({ failures }) => failures < 2;

function keepLatest<Entry extends { id: string }>(log: Entry[], entry: Entry): void {
  if (!log.some(({ id }) => id === entry.id)) log.push(entry);
  if (log.length > KEPT_LOG_ENTRIES) log.shift();
}

export class ConsoleJournal {
  /** The latest changes that admins attempted, oldest first. */
  readonly changes: LoggedChange[] = [];
  /** The latest reads of records, oldest first. They are apart, so they never push out a change. */
  readonly reads: LoggedRead[] = [];
  readonly moves = new Map<string, StoredMove>();
  readonly endedSessions = new EndedSessions();
  readonly #topic: string;
  readonly #kafka: KafkaClient;
  readonly #writer: TopicWriter;
  readonly #follower: Follower;

  constructor(
    connection: ConnectionOptions,
    topicPrefix: string,
    unreadable: Unreadable,
    log: Logger,
  ) {
    const topic = consoleJournalTopic(topicPrefix);
    this.#topic = topic.name;
    this.#kafka = new KafkaClient(connection);
    this.#writer = new TopicWriter(this.#kafka, topic.name, { retry: RETRY_ONCE });
    this.#follower = new Follower(connection, topic, log, (record) => {
      const { data } = journalEntry.safeParse(jsonOf(record));
      if (data) return this.#apply(data);
      const place = { topic: topic.name, offset: record.offset };
      unreadable.add('journal', place, whyUnreadable(record, CONSOLE_JOURNAL_VERSION));
    });
  }

  start(): void {
    this.#follower.start();
  }

  stop(): void {
    this.#follower.stop();
    this.#kafka.close();
  }

  staleness(): Staleness {
    return this.#follower.staleness();
  }

  /** Resolves when the topic has been read to its end for the first time. */
  get loaded(): Promise<void> {
    return this.#follower.loaded;
  }

  /** Resolves when this auditor has read every entry that was written before the call. */
  async catchUp(): Promise<void> {
    const end = await offsetOf(this.#kafka, { topic: this.#topic, partition: 0 }, 'latest');
    await this.#follower.reach(end - 1);
  }

  addSignOut(signOut: SignOut): Promise<void> {
    return this.#write({ version: CONSOLE_JOURNAL_VERSION, signOut });
  }

  addChange(change: LoggedChange): Promise<void> {
    return this.#write({ version: CONSOLE_JOURNAL_VERSION, change });
  }

  addRead(read: LoggedRead): Promise<void> {
    return this.#write({ version: CONSOLE_JOURNAL_VERSION, read });
  }

  /** Writes the move, and resolves when this auditor has read it back, with all earlier entries. */
  saveMove(move: StoredMove): Promise<void> {
    return this.#write({ version: CONSOLE_JOURNAL_VERSION, move });
  }

  async #write(entry: JournalEntry): Promise<void> {
    const record = {
      key: Buffer.from(journalKey(entry)),
      value: Buffer.from(JSON.stringify(entry)),
    };
    const batch = buildBatch([record], { compression: 'gzip' });
    const offset = await this.#writer.writeBatch(batch);
    await this.#follower.reach(offset);
  }

  #apply(entry: JournalEntry): void {
    if ('signOut' in entry) return this.endedSessions.add(entry.signOut);
    if ('change' in entry) return keepLatest(this.changes, entry.change);
    if ('read' in entry) return keepLatest(this.reads, entry.read);
    const known = this.moves.get(entry.move.id);
    // A slow auditor may write an old state after a move has ended. The move must stay ended.
    if (known && !isMoveActive(known) && isMoveActive(entry.move)) return;
    this.moves.set(entry.move.id, entry.move);
    const settled = [...this.moves.values()].filter(
      (move) => !isMoveActive(move) && move.restore.length === 0,
    );
    for (const { id } of settled.slice(0, -KEPT_MOVES)) this.moves.delete(id);
  }
}
