/**
 * What every driver speaks. A driver wraps one client library in a process. It reads a line
 * `{id, op, handle, ...}` for each call, runs calls concurrently, and answers each with a line
 * `{id, result}` or `{id, error}`.
 *
 *   op        further fields             result
 *   producer  ProducerSettings
 *   send      records                    one Delivery a record, once all are settled
 *   begin, commit, abort
 *   consumer  ConsumerSettings
 *   poll      max                        ConsumedRecord[], empty after a short wait
 *   seek      topic, partition, offset
 *   store     offsets                    (commits them for the group)
 *   close                                ConsumedRecord[] that came after the last poll, if any
 *   reset     OffsetReset                (Java and librdkafka; it needs no handle)
 */

export type Codec = 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd';
export type ProducerMode = 'plain' | 'idempotent' | 'transactional';
export type GroupProtocol = 'classic' | 'consumer' | 'share';
export type SaslMechanism = 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512' | 'OAUTHBEARER';

export interface ConnectionSettings {
  /** Java, kafkajs and franz-go resolve the names in java/hosts to 127.0.0.1. */
  bootstrap: string;
  tls?: { caFile: string; certFile?: string; keyFile?: string };
  /** For OAUTHBEARER the password is the token. */
  sasl?: { mechanism: SaslMechanism; username: string; password: string };
  /** Native settings, for Java and librdkafka. */
  properties?: Record<string, string>;
}

export interface ProducerSettings extends ConnectionSettings {
  mode: ProducerMode;
  codec: Codec;
  transactionalId: string;
  /** The size at which a batch closes. Up to five requests are in flight. */
  batchBytes: number;
  lingerMs: number;
}

export interface ConsumerSettings extends ConnectionSettings {
  topics: string[];
  group: string;
  protocol: GroupProtocol;
  readCommitted: boolean;
  /** For each partition. A broker returns one batch, whatever its size. */
  fetchBytes: number;
  /**
   * Leaves commits, isolation and fetch sizes to the library's defaults. A poll then returns all
   * that the library has handed over, which for Java may be more than `max`.
   */
  defaults?: boolean;
  /** Where the group has no offset, starts at the log's end. */
  fromLatest?: boolean;
  /** Seeks there when it is first given partitions. */
  startAt?: Position[];
  /** Takes these partitions of each topic without joining the group. Java and librdkafka only. */
  assigned?: number[];
  /** Pauses every partition that it is given, and so never fetches. Java only. */
  paused?: boolean;
  /** Its polls fail after a crash. kafkajs only, which can otherwise restart and never fetch again. */
  replacedOnCrash?: boolean;
}

/** Sets a group's offsets with the library's admin client. */
export interface OffsetReset extends ConnectionSettings {
  group: string;
  offsets: Position[];
}

/** Keys, values and headers are UTF-8. */
export interface OutgoingRecord {
  topic: string;
  partition: number;
  key: string | null;
  value: string | null;
  headers: [string, string][];
}

export interface Position {
  topic: string;
  partition: number;
  offset: number;
}

export type ConsumedRecord = OutgoingRecord & Position;

/** The offset if the client reports success, else its error, as its user would see it. */
export type Delivery =
  | { offset: number; error?: undefined }
  | { offset?: undefined; error: string };
