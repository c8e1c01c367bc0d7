import type { StoredRecord } from '@kafka-gatekeeper/wire';

/** A record that consumers were not given and that may be replayed, as its producer sent it. */
export interface Candidate extends Omit<StoredRecord, 'offset'> {
  readonly id: string;
  readonly partition: number;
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
  readonly violations: readonly { readonly rule: string; readonly reason: string }[];
}
