import type { RequestHeader } from '@kafka-gatekeeper/wire';
import type { AddressRewriter } from '../addressing/rewrite.ts';
import type { Client, ProduceOutcome } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import type { Finding } from './finding.ts';
import type { MarkForm } from './mark.ts';

export interface ProduceContext {
  readonly gateway: Gateway;
  readonly client: Client;
  readonly rewriter: AddressRewriter;
  readonly header: RequestHeader;
  /** The topics that the broker has let this connection write to. Only they are counted. */
  readonly authorised: Set<string>;
  /** The topics that this request has waited for already. It waits for each only once. */
  readonly waitedFor: Set<string>;
}

/** What the gateway does about one partition's batch. */
export interface Judgement {
  readonly topic: string;
  readonly partition: number;
  /** Left out where the topic has no rule. */
  readonly finding?: Finding;
  readonly taps: ((outcome: ProduceOutcome) => void)[];
  /** Nothing is decided, because the topic must be prepared for marks first. */
  unprepared?: boolean;
  /** The batch to send in its place. */
  replacement?: Buffer;
  marks?: { readonly form: MarkForm; readonly count: number };
  /** The size of the producer's batch, if the replacement is larger and should still fit. */
  grewFrom?: number;
  /** The refused records that were taken out of the batch. `finding` has the others. */
  cut?: Finding;
  /** Where a compacted partition ended when its records were refused. */
  endOffset?: number;
}
