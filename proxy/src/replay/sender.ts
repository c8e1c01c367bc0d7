/** Produces records to one source topic, each in a transaction with its entry in the journal. */
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import { ErrorCode, errorName } from '@kafka-gatekeeper/wire';
import {
  createKafkaJs,
  kafkajs,
  type Message,
  type Producer,
} from '@kafka-gatekeeper/kafka/kafkajs';
import { REPLAY_HEADER, type Candidate } from './candidate.ts';
import type { Journal } from './journal.ts';

const { GZIP, None } = kafkajs.CompressionTypes;

/** Errors that are about a record, so that the others can still be sent. */
const ABOUT_A_RECORD = new Set<number | undefined>([
  ErrorCode.MESSAGE_TOO_LARGE,
  ErrorCode.RECORD_LIST_TOO_LARGE,
  ErrorCode.INVALID_TIMESTAMP,
  ErrorCode.INVALID_RECORD,
]);

/** A record that only just fitted its topic has no room for our header, or for gzip's. */
const PACKINGS = [
  { withHeader: true, compression: GZIP },
  { withHeader: false, compression: GZIP },
  { withHeader: false, compression: None },
];

export interface SendWatcher {
  /** Asked when the records are in the log. Returns those that may still be committed. */
  stillWanted(records: Candidate[]): Promise<Candidate[]>;
  sent(records: Candidate[]): void;
  refused(cause: string): void;
}

export class Sender {
  readonly #topic: { name: string; topicId: string };
  readonly #journal: Journal;
  readonly #producer: Producer;

  constructor(
    options: { upstream: ConnectionOptions; topicPrefix: string },
    topic: { name: string; topicId: string },
    journal: Journal,
  ) {
    this.#topic = topic;
    this.#journal = journal;
    this.#producer = createKafkaJs(options.upstream).producer({
      transactionalId: `${options.topicPrefix}.replay.${topic.name}`,
      maxInFlightRequests: 1,
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      retry: { initialRetryTime: 100, maxRetryTime: 2000, retries: 20 },
    });
  }

  /** Fences any other run on this topic, and aborts what it left open. */
  async takeOver(): Promise<void> {
    await this.#producer.connect();
    await (await this.#producer.transaction()).abort();
  }

  /** A group that is refused is halved, until the record that causes it stands alone. */
  async send(records: Candidate[], watcher: SendWatcher): Promise<void> {
    if (records.length === 0) return;
    let code: number | undefined;
    for (const packing of records.length === 1 ? PACKINGS : PACKINGS.slice(0, 1)) {
      let wanted: Candidate[];
      try {
        wanted = await this.#transact(records, packing, watcher);
      } catch (error) {
        code = codeOf(error);
        if (!ABOUT_A_RECORD.has(code)) throw error;
        continue;
      }
      return wanted.length === records.length ? watcher.sent(records) : this.send(wanted, watcher);
    }
    if (records.length === 1) return watcher.refused(errorName(code!));
    const half = Math.ceil(records.length / 2);
    await this.send(records.slice(0, half), watcher);
    await this.send(records.slice(half), watcher);
  }

  /** Enters records in the journal without sending them. */
  async discard(records: Candidate[]): Promise<void> {
    if (records.length === 0) return;
    const transaction = await this.#producer.transaction();
    await transaction.send(this.#entriesFor(records));
    await transaction.commit();
  }

  close(): Promise<void> {
    return this.#producer.disconnect();
  }

  /** Commits only if all of the records are still wanted. Returns those that are. */
  async #transact(
    records: Candidate[],
    { withHeader, compression }: (typeof PACKINGS)[number],
    watcher: SendWatcher,
  ): Promise<Candidate[]> {
    const transaction = await this.#producer.transaction();
    try {
      const messages = records.map((record) => messageOf(record, withHeader));
      await transaction.send({ topic: this.#topic.name, messages, compression });
      await transaction.send(this.#entriesFor(records));
      const wanted = await watcher.stillWanted(records);
      if (wanted.length === records.length) await transaction.commit();
      else await transaction.abort();
      return wanted;
    } catch (error) {
      // If this fails too, the next run or the broker's time-out aborts it.
      await transaction.abort().catch(() => {});
      throw error;
    }
  }

  #entriesFor(records: Candidate[]): { topic: string; messages: Message[] } {
    const messages = records.map((record) => this.#journal.entryFor(record, this.#topic.topicId));
    return { topic: this.#journal.topic, messages };
  }
}

function codeOf(error: unknown): number | undefined {
  const { code, cause } = error as { code?: number; cause?: { code?: number } };
  return code ?? cause?.code;
}

function messageOf(
  { id, partition, key, value, headers, timestamp }: Candidate,
  withHeader: boolean,
): Message {
  const own = withHeader ? [{ key: REPLAY_HEADER, value: Buffer.from(id) }] : [];
  const byName = Map.groupBy([...headers, ...own], (header) => header.key);
  return {
    partition,
    key,
    value,
    timestamp: timestamp < 0 ? undefined : String(timestamp),
    // kafkajs writes a null value as null, though its types do not say so.
    headers: Object.fromEntries(
      [...byName].map(([name, all]) => [name, all.map((header) => header.value!)]),
    ),
  };
}
