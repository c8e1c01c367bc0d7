/** What the reader of a topic gives to its monitors, and what it gets back. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { MemoryBudget } from './budget.ts';
import type { SeriesId, SeriesView } from './view.ts';

export interface Place {
  readonly partition: number;
  readonly offset: number;
}

/** A record as a rule sees it. `values` follows the order of the feed's `fields`. */
export interface RecordValues {
  readonly owner: string;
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
  /** The declared fields that the rule's monitors need. */
  readonly fields: readonly string[];
  /** Takes a committed record that is not withheld. Each partition's records come in order. */
  add(partition: number, offset: number, timestamp: number, record: RecordValues): void;
}

/** An offset for each partition, indexed by partition, as of a time on the reader's clock. */
export interface Mark {
  readonly time: number;
  readonly offsets: readonly number[];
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
   * What `save` returned before a restart. For a topic that is new to the monitors, the offsets to
   * begin at, and the time since which those offsets hold every record.
   */
  readonly from: TopicState | Mark;
  /** How old the newest mark that has been read may be before all is `behind`. Default: 60 s. */
  readonly behindAfterMs?: number;
  /** How long a duplicate or an outlier keeps its series failing. Default: 15 minutes. */
  readonly holdMs?: number;
}

/** Plain data, which `@kafka-gatekeeper/stored/monitor-state` writes and reads. */
export interface TopicState {
  readonly topic: string;
  readonly positions: readonly number[];
}

/** The monitors of one topic. */
export declare class TopicMonitors {
  constructor(options: TopicOptions);
  /** One for each rule with monitors. `configure` replaces them. */
  readonly feeds: readonly Feed[];
  /** Takes changed rules. A monitor whose meaning is the same keeps its state. */
  configure(rules: readonly MonitoredRule[]): void;
  /** The next offset to read. After a restart it goes back, to fill the tables of `unique`. */
  nextOffset(partition: number): number;
  /** Takes the high watermarks, with the time just before they were asked for. */
  mark(ends: Mark): void;
  /** Says that every record before `offset` has been added, or is not to be counted. */
  readTo(partition: number, offset: number): void;
  /** Says that reading goes on at `offset`, because the log was deleted or truncated. */
  skipTo(partition: number, offset: number): void;
  /** Says that producers may have been unable to write. Call it before the mark that follows. */
  outage(from: number, to: number): void;
  /** The pairs of records to read and resolve. A pair is listed until it is resolved. */
  candidates(): Candidate[];
  /** Stops expecting an owner until its next record. Returns false if it cannot be forgotten. */
  acknowledgeGone(id: SeriesId): boolean;
  /** The time up to which every partition has been read and judged. */
  readonly readUpTo: number;
  /** Every series, each with at most `windows` of its newest windows. */
  view(now: number, windows?: number): SeriesView[];
  /** One series with all the windows of its chart. */
  viewOf(id: SeriesId, now: number): SeriesView | undefined;
  /** The state with the offsets that it covers. It may be taken between any two calls. */
  save(): TopicState;
  /** Gives the memory back to the budget. */
  close(): void;
}

/** How much of the log's past would spare these rules' monitors their wait for history. */
export declare function lookBackMs(rules: readonly MonitoredRule[]): number;
