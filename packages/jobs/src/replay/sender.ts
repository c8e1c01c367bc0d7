/** Produces records to one source topic, each in a transaction with its entry in the journal. */
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import {
  isFenced,
  TransactionalProducer,
  type Transaction,
  type TransactionRecord,
} from '@kafka-gatekeeper/kafka/transactions';
import { ErrorCode, errorName, KafkaError, messageOf } from '@kafka-gatekeeper/wire';
import { REPAIR_HEADER, REPLAY_HEADER, type RepairHeader } from '@kafka-gatekeeper/stored';
import type { Candidate } from './candidate.ts';
import type { ReplayJournal } from './journal.ts';

/**
 * The errors that a single record causes. After one of these, the other records can still be sent.
 */
const ABOUT_A_RECORD = new Set<number>([
  ErrorCode.MESSAGE_TOO_LARGE,
  ErrorCode.RECORD_LIST_TOO_LARGE,
  ErrorCode.INVALID_TIMESTAMP,
  ErrorCode.INVALID_RECORD,
]);

/**
 * The ways to send a record, tried in order. A record that barely fitted its topic's size limit has
 * no room for the replay header, or even for gzip's overhead.
 */
const PACKINGS = [
  { withHeader: true, compression: 'gzip' },
  { withHeader: false, compression: 'gzip' },
  { withHeader: false, compression: 'none' },
] as const;

export interface SendWatcher {
  /**
   * Called after the records are written and before the commit. Returns those that may be
   * committed.
   */
  stillWanted(records: Candidate[]): Promise<Candidate[]>;
  sent(records: Candidate[]): void;
  refused(record: Candidate, cause: string): void;
}

/** All that decides fates on one topic shares a transactional id, so that the latest fences the rest. */
export function producerOfFates(
  { upstream, topicPrefix }: { upstream: ConnectionOptions; topicPrefix: string },
  topic: string,
): TransactionalProducer {
  return new TransactionalProducer(upstream, `${topicPrefix}.replay.${topic}`);
}

export class ReplaySender {
  readonly #topic: { name: string; topicId: string };
  readonly #journal: ReplayJournal;
  readonly #by: string | undefined;
  readonly #producer: TransactionalProducer;

  constructor(
    options: { upstream: ConnectionOptions; topicPrefix: string; by?: string },
    topic: { name: string; topicId: string },
    journal: ReplayJournal,
  ) {
    this.#topic = topic;
    this.#journal = journal;
    this.#by = options.by;
    this.#producer = producerOfFates(options, topic.name);
  }

  /** Fences any other replay or discard on this topic, and aborts the transaction that it left open. */
  takeOver(): Promise<void> {
    return this.#producer.connect();
  }

  /**
   * Sends the records in one transaction. If they are refused, they are sent in halves, until the
   * record at fault is alone.
   */
  async send(records: Candidate[], watcher: SendWatcher): Promise<void> {
    if (records.length === 0) return;
    let code: number | undefined;
    // Only its headers tell a repaired record from one that a producer sent.
    const mayLoseHeader = records.length === 1 && !isRepaired(records[0]!);
    for (const packing of mayLoseHeader ? PACKINGS : PACKINGS.slice(0, 1)) {
      let wanted: Candidate[];
      try {
        wanted = await this.#transact(records, packing, watcher);
      } catch (error) {
        if (!(error instanceof KafkaError) || !ABOUT_A_RECORD.has(error.code))
          endTheRun(error, this.#topic.name);
        code = error.code;
        continue;
      }
      return wanted.length === records.length ? watcher.sent(records) : this.send(wanted, watcher);
    }
    if (records.length === 1) return watcher.refused(records[0]!, errorName(code!));
    const half = Math.ceil(records.length / 2);
    await this.send(records.slice(0, half), watcher);
    await this.send(records.slice(half), watcher);
  }

  /** Enters records in the journal without sending them. */
  async discard(records: Candidate[]): Promise<void> {
    if (records.length === 0) return;
    try {
      const transaction = await this.#producer.begin();
      await this.#addToJournal(transaction, records);
      await transaction.commit();
    } catch (error) {
      endTheRun(error, this.#topic.name);
    }
  }

  close(): Promise<void> {
    return this.#producer.close();
  }

  /** Commits only if all of the records are still wanted. Returns those that are. */
  async #transact(
    records: Candidate[],
    { withHeader, compression }: (typeof PACKINGS)[number],
    watcher: SendWatcher,
  ): Promise<Candidate[]> {
    const transaction = await this.#producer.begin();
    try {
      const outgoing = records.map((record) => toSend(record, withHeader));
      const offsets = await transaction.send(this.#topic.name, outgoing, compression);
      await this.#addToJournal(transaction, records, offsets);
      const wanted = await watcher.stillWanted(records);
      if (wanted.length === records.length) await transaction.commit();
      else await transaction.abort();
      return wanted;
    } catch (error) {
      // If the abort fails, the next replay or the broker's time-out aborts the transaction.
      await transaction.abort().catch(() => {});
      throw error;
    }
  }

  /** `nextOffsets` has the offset of the first copy in each partition, and is counted up. */
  async #addToJournal(
    transaction: Transaction,
    records: Candidate[],
    nextOffsets = new Map<number, number>(),
  ): Promise<void> {
    const entries = records.map((record) => {
      const { partition } = record;
      const offset = nextOffsets.get(partition) ?? -1;
      const copy = offset >= 0 ? { partition, offset } : undefined;
      if (copy) nextOffsets.set(partition, offset + 1);
      return this.#journal.recordFor(record, { topicId: this.#topic.topicId, by: this.#by, copy });
    });
    await transaction.send(this.#journal.topic, entries);
  }
}

/** Drops Kafka's error code, because callers take an authorization error for a missing Read ACL. */
function endTheRun(error: unknown, topic: string): never {
  const stopped = `another replay, discard or release of ${topic} has started, or this run's transaction timed out. What it had committed stands`;
  throw new Error(isFenced(error) ? stopped : messageOf(error), { cause: error });
}

function isRepaired({ decision }: Candidate): boolean {
  return decision?.fate === 'repaired';
}

function toSend(candidate: Candidate, withHeader: boolean): TransactionRecord {
  const { id, partition, key, value, headers, timestamp } = candidate;
  const own = withHeader ? [{ key: REPLAY_HEADER, value: Buffer.from(id) }] : [];
  if (isRepaired(candidate)) {
    const { topic, partition: fromPartition, offset } = candidate.original;
    const from: RepairHeader = { version: 1, topic, partition: fromPartition, offset };
    own.push({ key: REPAIR_HEADER, value: Buffer.from(JSON.stringify(from)) });
  }
  return { partition, key, value, timestamp, headers: [...headers, ...own] };
}
