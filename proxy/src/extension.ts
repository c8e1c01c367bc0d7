/**
 * The hooks through which the audit and the console's summaries see traffic. An extension only
 * watches, and never changes a request or a response.
 */
import type { Registry } from 'prom-client';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';
import type { Directory } from './addressing/directory.ts';
import type { ProxyConfig } from './config.ts';
import type { BatchResult } from './produce/batch-result.ts';
import type { Withholding } from './quarantine/withholding.ts';
import type { Work } from './relay/work.ts';

export interface ExtensionContext {
  readonly config: ProxyConfig;
  readonly log: Logger;
  readonly registry: Registry;
  /**
   * Logs in with the gateway's own credentials. Broker discovery uses the same client, so no
   * request on it may take long.
   */
  readonly kafka: KafkaClient;
  readonly directory: Directory;
  readonly withholding: Withholding;
  /** The rules in force now. */
  readonly rules: () => RuleSet;
}

/** One object stands for a connection for its whole life, so it can be the key of a WeakMap. */
export interface ConnectedClient {
  readonly address: string;
  /** The name that the broker accepted in a SASL login. */
  principal?: string;
  /** The name of the client library, which clients send from ApiVersions v3 on. */
  software?: string;
  /** The key that the `replay` command presents in order to be served withheld records. */
  replayKey?: string;
}

export interface ProduceOutcome {
  /** `unconfirmed` covers acks=0, a time-out and a lost connection: the batch may be stored. */
  readonly fate: 'stored' | 'unconfirmed' | 'refused' | 'failed';
  /** -1 unless the batch is stored. */
  readonly baseOffset: number;
}

export interface ProducedBatch {
  readonly client: ConnectedClient;
  readonly clientId: string | null;
  readonly topic: string;
  readonly partition: number;
  /** The `acks` that the client sent. The gateway may have raised it from 0 to 1 for the broker. */
  readonly acks: number;
  readonly batch: RecordBatch;
  /**
   * The uncompressed, well-formed records. Read only the header of `batch`, because its payload may
   * be out of date. Both are valid only while `tapBatch` runs.
   */
  readonly records: Buffer;
  /** The indexes of the records that the gateway has marked as quarantined, in order. */
  readonly quarantined: readonly number[];
}

/**
 * An observer of traffic. `tapsTopic` is asked anew for every batch, so a reload applies to open
 * connections.
 */
export interface Extension {
  /** Awaited before the ports open. */
  start?(): Promise<void>;
  /** Awaited after the last connection has drained. */
  stop?(): Promise<void>;
  rulesChanged?(rules: RuleSet): void;

  tapsTopic?(topic: string): boolean;
  /**
   * Reads a produced batch. It may run more than once for one batch, so all effects belong in the
   * callback that it returns. The callback is called once, before the client sees the response.
   */
  tapBatch?(produced: ProducedBatch): Work<(outcome: ProduceOutcome) => void>;
  /**
   * Called once for each batch that counts, which leaves out retries and failed batches. Its counts
   * reach the metrics a moment later, through `RecentCounts`.
   */
  counted?(result: BatchResult, outcome: ProduceOutcome, clientId: string | null): void;
}
