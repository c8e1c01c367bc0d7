import type { TopicValidator, RecordVerdict, VerdictCounts } from '@kafka-gatekeeper/rules';
import type { SchemaQuery } from '@kafka-gatekeeper/serde';
import type { StoredRecord } from '@kafka-gatekeeper/wire';

export interface Lacking {
  readonly cause: string;
  /** What the first of the records needs from the registry. */
  readonly queries: readonly SchemaQuery[];
  readonly indexes: number[];
}

export interface BadRecord {
  /** The record's position in the batch, which is also its distance from the base offset. */
  readonly index: number;
  readonly verdict: RecordVerdict;
  /** A copy of the record, kept only if a violated rule asks for dead letters or samples. */
  readonly copy?: Omit<StoredRecord, 'offset'>;
}

export interface Producer {
  readonly id: number;
  readonly epoch: number;
  readonly baseSequence: number;
  readonly transactional: boolean;
}

/** The result of validating one partition's batch. It keeps no view into the request's bytes. */
export interface BatchResult {
  readonly topic: string;
  readonly partition: number;
  readonly validator: TopicValidator;
  /** Set only if the batch comes from an idempotent producer. */
  producer?: Producer;
  /** The counts of all the records that the producer sent in this batch. */
  counts: VerdictCounts;
  readonly bad: BadRecord[];
  /** Roughly how much memory the batch's violations take. */
  bytes: number;
  /** The memory of violations that are counted and not kept. It never gets a batch refused. */
  countOnlyBytes: number;
  /** Under `schema_unavailable`, the records that `counts.unchecked` leaves out were checked. */
  uninspected?: {
    readonly reason: 'too_large' | 'undecodable' | 'schema_unavailable';
    readonly cause: string;
  };
  /** Set if a rule that enforces could not check some records. */
  lacking?: Lacking;
  /** Why the gateway refuses this batch, in words for the producer. */
  refusal?: string;
}
