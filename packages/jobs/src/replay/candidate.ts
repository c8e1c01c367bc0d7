import type { StoredRecord } from '@kafka-gatekeeper/wire';

/** A record that consumers were not given and that may be replayed, as its producer sent it. */
export interface Candidate extends Omit<StoredRecord, 'offset'> {
  readonly id: string;
  readonly partition: number;
  /** The topic that it was read from: its source topic, or a dead-letter topic. */
  readonly foundIn: string;
  /** The first offset that is newer than this record. Undefined if only timestamps can tell. */
  readonly laterFrom?: number;
  /** When it reached the gateway, as far as that is known. */
  readonly arrivedAt: number;
  /** For a refused record, a hash of its key and value, which its producer's retries share. */
  readonly content?: string;
}
