/** What the reader of a topic gives to its monitors, and what it gets back. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { MemoryBudget } from './budget.ts';
import type { Mark, Place, TopicState } from './state.ts';

/** A record as a rule sees it. `values` follows the order of the feed's `fields`. */
export interface RecordValues {
  readonly owner: string;
  /** Whether the record names no owner, so that `owner` is the rule's default. */
  readonly defaulted?: boolean;
  readonly values: readonly (string | undefined)[];
}

export interface MonitoredRule {
  /** The rule's name in metrics and views. */
  readonly name: string;
  readonly spec: GatekeeperRule['spec'];
}

/** The way in for the records of one rule. */
export interface Feed {
  readonly rule: string;
  /** The fields that the rule's monitors need. */
  readonly fields: readonly string[];
  /** Takes a committed record that is not withheld. Each partition's records come in order. */
  add(partition: number, offset: number, timestamp: number, record: RecordValues): void;
}

/** Two records whose keys have the same hash. */
export interface Candidate {
  readonly rule: string;
  readonly first: Place;
  readonly second: Place;
  /** Takes both records as the rule's feed would get them, or undefined for one that is gone. */
  resolve(first: RecordValues | undefined, second: RecordValues | undefined): void;
}

export interface TopicOptions {
  readonly topic: string;
  readonly rules: readonly MonitoredRule[];
  readonly budget: MemoryBudget;
  /** Random text that keys the hashes, so that no producer can craft keys that collide. */
  readonly secret: string;
  /**
   * What `save` returned before a restart, which the monitors take over. For a topic that is new to
   * them, the offsets to begin at, and the time since which those offsets hold every record.
   */
  readonly from: TopicState | Mark;
  /** How old the newest mark that has been read may be before all is `behind`. Default: 16 minutes. */
  readonly behindAfterMs?: number;
  /** How long a duplicate or an outlier keeps its series failing. Default: 15 minutes. */
  readonly holdMs?: number;
}
