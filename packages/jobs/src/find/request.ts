/** What a caller asks of a search or a trace. */
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { PartitionList } from '@kafka-gatekeeper/ledger/view';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { RecordView, SchemaLookup } from '@kafka-gatekeeper/serde';
import type { Progress } from '../source/source.ts';

/** The request is at fault: its expression, its cursor or its partition. */
export class BadSearch extends Error {}

/** A search ends at the first of these that it reaches. */
export interface Bounds {
  readonly records: number;
  readonly matches: number;
  /** Of the keys and values that are read, after decompression. */
  readonly bytes: number;
  readonly ms: number;
  /** The most characters that one key, value or header is shown with. */
  readonly shownCharacters: number;
}

export const DEFAULT_BOUNDS: Bounds = {
  records: 10_000_000,
  matches: 100,
  bytes: 2 ** 30,
  ms: 60_000,
  shownCharacters: Infinity,
};

export interface SearchProgress extends Progress {
  readonly scanned: number;
  readonly matched: number;
}

/** Gets each match as it is found. The search waits for it, so a slow reader costs no memory. */
export type OnFound<Found> = (found: Found) => unknown;

export interface Query {
  readonly topic: string;
  /** A CEL condition. */
  readonly where?: string;
  /** The key, as `kafka.key` gives it. */
  readonly key?: string;
  /** They give the schemas of unframed records. A trace also takes their dead-letter topics. */
  readonly rules?: RuleSet;
  readonly registry?: SchemaLookup;
  /**
   * Whether the caller may see a record. It is asked before `key` and `where`, once the record's
   * schemas have been fetched. For a dead letter it is given the original record.
   */
  readonly maySee?: (record: RecordView) => boolean;
  /** Awaited before `maySee`, to fetch any other schemas that it needs. */
  readonly prepare?: (records: RecordView[]) => Promise<void> | undefined;
  readonly bounds?: Partial<Bounds>;
  /** Ends the search, which then returns what it has found. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: SearchProgress) => void;
}

export interface SearchRequest extends Query {
  readonly upstream: ConnectionOptions;
  readonly topicPrefix: string;
  readonly order: 'newest' | 'oldest';
  readonly partition?: number;
  /** The offset to start at, in either order. It needs `partition`. */
  readonly offset?: number;
  /** Whether to read `offset` alone. */
  readonly onlyOffset?: boolean;
  readonly since?: number;
  readonly until?: number;
  /** From the result of the same request. */
  readonly cursor?: string;
}

export type TopicAudit = Pick<PartitionList, 'partitions' | 'notAudited'>;

export interface TraceRequest extends SearchRequest {
  /** Searches only the dead letters, for the one with this id. */
  readonly letterId?: string;
  /** The audit of a topic, with only the groups that the caller may see. */
  readonly audit?: (topic: string) => TopicAudit | Promise<TopicAudit>;
}
