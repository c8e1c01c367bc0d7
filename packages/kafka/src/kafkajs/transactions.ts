/** Writes to several topics atomically, with Kafka's transactions. */
import kafkajs, { type Message, type Producer } from 'kafkajs';
import { ErrorCode, KafkaError, messageOf, type NewRecord } from '@kafka-gatekeeper/wire';
import type { ConnectionOptions } from '../options.ts';
import { createKafkaJs } from './create.ts';

const CODECS = { none: kafkajs.CompressionTypes.None, gzip: kafkajs.CompressionTypes.GZIP };

export type TransactionCodec = keyof typeof CODECS;

export interface TransactionRecord extends NewRecord {
  /** By default the partition is chosen from the key, as the Java client chooses it. */
  partition?: number;
}

export interface Transaction {
  /**
   * Returns the offset of the first record in each partition. Throws a `KafkaError` if a broker
   * refuses the records.
   */
  send(
    topic: string,
    records: readonly TransactionRecord[],
    codec?: TransactionCodec,
  ): Promise<Map<number, number>>;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

export class TransactionalProducer {
  readonly #producer: Producer;

  constructor(connection: ConnectionOptions, transactionalId: string) {
    this.#producer = createKafkaJs(connection).producer({
      transactionalId,
      maxInFlightRequests: 1,
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      retry: { initialRetryTime: 100, maxRetryTime: 2000, retries: 20 },
    });
  }

  /** Fences every earlier producer with this transactional id, and aborts its open transaction. */
  async connect(): Promise<void> {
    await this.#producer.connect();
    // kafkajs asks for a new producer epoch only when its first transaction begins.
    const first = await this.#producer.transaction();
    await first.abort();
  }

  async begin(): Promise<Transaction> {
    const transaction = await this.#producer.transaction();
    return {
      async send(topic, records, codec = 'none') {
        const messages = records.map(toKafkaJsMessage);
        try {
          const stored = await transaction.send({ topic, messages, compression: CODECS[codec] });
          return new Map(
            stored.map(({ partition, baseOffset }) => [partition, Number(baseOffset)]),
          );
        } catch (error) {
          throw asKafkaError(error, `writing to ${topic}`);
        }
      },
      commit: () => transaction.commit(),
      abort: () => transaction.abort(),
    };
  }

  close(): Promise<void> {
    return this.#producer.disconnect();
  }
}

/** Whether a newer producer has taken the transactional id over. */
export function isFenced(error: unknown): boolean {
  const known = asKafkaError(error, 'writing');
  const codes: number[] = [ErrorCode.INVALID_PRODUCER_EPOCH, ErrorCode.PRODUCER_FENCED];
  return known instanceof KafkaError && codes.includes(known.code);
}

function toKafkaJsMessage(record: TransactionRecord): Message {
  const { partition, key, value, timestamp = -1 } = record;
  const headers = new Map<string, Buffer[]>();
  for (const header of record.headers ?? []) {
    // kafkajs writes a null header value as null, though its types do not say so.
    const values = headers.get(header.key) ?? [];
    values.push(header.value!);
    headers.set(header.key, values);
  }
  return {
    partition,
    key,
    value,
    timestamp: timestamp < 0 ? undefined : String(timestamp),
    headers: Object.fromEntries(headers),
  };
}

/**
 * Converts a kafkajs error that has a broker's error code to a `KafkaError`. After retries, kafkajs
 * keeps that code on the error's cause.
 */
function asKafkaError(error: unknown, action: string): unknown {
  const { code, cause } = error as { code?: unknown; cause?: { code?: unknown } };
  const errorCode = code ?? cause?.code;
  return typeof errorCode === 'number'
    ? new KafkaError(errorCode, action, messageOf(error))
    : error;
}
