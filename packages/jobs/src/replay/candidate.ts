import type { Fate, OriginalRecord } from '@kafka-gatekeeper/stored';
import type { StoredRecord } from '@kafka-gatekeeper/wire';

export interface FailedCheck {
  readonly rule: string;
  readonly check: string;
  readonly reason: string;
  /** A mark has no room for it. */
  readonly message?: string;
}

/** A record that consumers were not given and that may be replayed, as its producer sent it. */
export interface Candidate extends Omit<StoredRecord, 'offset'> {
  readonly id: string;
  readonly partition: number;
  readonly original: OriginalRecord;
  /** Undefined if the record's batch had no room for a full mark. */
  readonly owner?: string;
  /** The topic that the record was read from: its source topic, or a dead-letter topic. */
  readonly foundIn: string;
  /**
   * The offset in the source partition from which records are newer than this one. Undefined if
   * only timestamps can tell.
   */
  readonly laterFrom?: number;
  /** When the record reached the gateway: its dead letter's timestamp, or else its own. */
  readonly arrivedAt: number;
  /** For a refused record, a hash of its key and value, which its producer's retries share. */
  readonly content?: string;
  /** What the gateway found wrong with the record, as far as its mark or its dead letter says. */
  readonly violations: readonly FailedCheck[];
  /** What this run does with the record. By default it is replayed as it is. */
  readonly decision?: { readonly fate: Fate; readonly reason?: string };
}
