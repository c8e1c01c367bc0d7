import type { SlowStep } from '@kafka-gatekeeper/rules';
import type { RequestHeader } from '@kafka-gatekeeper/wire';
import type { AddressRewriter } from '../addressing/rewrite.ts';
import type { ConnectedClient, ProduceOutcome } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import type { Connection } from '../relay/exchange.ts';
import type { BatchResult } from './batch-result.ts';
import type { MarkForm } from './mark.ts';
import type { RequestWaits } from './request-waits.ts';
import type { Hold, SchemaWait } from './schema-wait.ts';

/** What all the batches of one Produce request share. */
export interface ProduceContext {
  readonly gateway: Gateway;
  readonly client: ConnectedClient;
  readonly connection: Connection;
  readonly rewriter: AddressRewriter;
  readonly header: RequestHeader;
  /**
   * The topics that the broker has let this connection write to. Records for any other topic are
   * left out of the metrics and get no dead letters.
   */
  readonly authorised: Set<string>;
  readonly waits: RequestWaits;
  /** Set once the request has had to wait for the schema registry. */
  schemaWait?: SchemaWait;
}

/** One of these is set. */
export interface BatchWait {
  /** The batch needs the registry, and the broker has not yet authorised the client for its topic. */
  readonly authorisation?: true;
  /** Fetches the schemas that the batch names. */
  readonly fetch?: SlowStep;
  readonly hold?: Hold;
  readonly topicSettings?: SlowStep;
}

/** What the gateway does with one partition's batch. */
export interface BatchPlan {
  readonly topic: string;
  readonly partition: number;
  /** The result of validating the records. Undefined if the topic has no rule. */
  readonly result?: BatchResult;
  /** Callbacks from extensions, which want to know what became of the batch. */
  readonly taps: ((outcome: ProduceOutcome) => void)[];
  /** What must end before the batch can be decided. The whole request is checked again afterwards. */
  wait?: BatchWait;
  /** The error with which the broker has denied the client this partition. The batch is emptied. */
  readonly denial?: number;
  /** Set if records with acks=0 are dropped, because they were held in vain. */
  lost?: { readonly records: number; readonly cause: string };
  /** The batch that the broker gets in place of the producer's. */
  replacement?: Buffer;
  marks?: { readonly form: MarkForm; readonly count: number };
  /** The size of the producer's batch, if marks made it larger and it is still expected to fit. */
  grewFrom?: number;
  /** The refused records that were cut out of an acks=0 batch. `result` has the other records. */
  cut?: BatchResult;
  /** The end offset of a compacted partition at the time when its records were refused. */
  endOffset?: number;
}
