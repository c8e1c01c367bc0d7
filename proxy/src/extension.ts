/** How the audit tap and the console's summaries see traffic. They watch, and never change it. */
import type { Registry } from 'prom-client';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';
import type { Directory } from './addressing/directory.ts';
import type { ProxyConfig } from './config.ts';
import type { Finding } from './produce/finding.ts';
import type { Withholding } from './quarantine/withholding.ts';
import type { Work } from './relay/work.ts';

export interface ExtensionContext {
  readonly config: ProxyConfig;
  readonly log: Logger;
  readonly registry: Registry;
  /** With the product's own credentials. Discovery shares it, so no request may wait long. */
  readonly kafka: KafkaClient;
  readonly directory: Directory;
  readonly withholding: Withholding;
  /** The rules in force now. */
  readonly rules: () => RuleSet;
}

/** One object for the life of a connection, so it can key a WeakMap. */
export interface Client {
  readonly address: string;
  /** The name that the broker accepted in a SASL login. */
  principal?: string;
  /** From ApiVersions v3 on. */
  software?: string;
  /** What `replay` has shown in order to be served withheld records. */
  replayKey?: string;
}

export interface ProduceOutcome {
  /** `unconfirmed` covers acks=0, a time-out and a lost connection: the batch may be stored. */
  readonly fate: 'stored' | 'unconfirmed' | 'refused' | 'failed';
  /** -1 unless it is stored. */
  readonly baseOffset: number;
}

export interface ProducedBatch {
  readonly client: Client;
  readonly clientId: string | null;
  readonly topic: string;
  readonly partition: number;
  /** As the client sent it. */
  readonly acks: number;
  readonly batch: RecordBatch;
  /** Uncompressed and well-formed. Like `batch`, of which only the header counts, they are lent. */
  readonly records: Buffer;
}

/** Every hook is asked anew each time, so a reload applies to open connections. */
export interface Extension {
  /** Awaited before the ports open. */
  start?(): Promise<void>;
  /** Awaited after the last connection has drained. */
  stop?(): Promise<void>;
  rulesChanged?(rules: RuleSet): void;

  tapsTopic?(topic: string): boolean;
  /**
   * May run twice for one batch, so all effects belong in the function that it returns. That is
   * called once, before the client sees the response.
   */
  tapBatch?(produced: ProducedBatch): Work<(outcome: ProduceOutcome) => void>;
  /** A batch whose verdicts were just counted. Retries and failed batches are left out. */
  counted?(finding: Finding, outcome: ProduceOutcome, clientId: string | null): void;
}
