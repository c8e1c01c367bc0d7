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
 *   close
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
