/**
 * What outlives a restart. Every time is in milliseconds. The series are most of it, so a stored
 * state gives them one by one, and those for which the budget has no room are never held.
 */
import type { OffsetRange } from './view.ts';

export interface Place {
  readonly partition: number;
  readonly offset: number;
}

/** An offset for each partition, indexed by partition, as of a time on the reader's clock. */
export interface Mark {
  readonly time: number;
  readonly offsets: readonly number[];
}

export type Span = [from: number, to: number];

/** A point of a chart: when it starts, the highest value in it, and the limit at that time. */
export type Peak = [start: number, value: number, limit: number | null];

/** The duplicates or outliers of one owner that came close together. */
export interface Incident {
  owner: string | null;
  since: number;
  /** When it clears. Null until the reader has caught up, because only then is it shown. */
  until: number | null;
  count: number;
  offsets: OffsetRange[];
  /** For outliers: the one that was furthest from the usual high value. */
  worst?: { magnitude: number; usual: number };
}

export interface Series {
  /** Null for the whole topic. */
  owner: string | null;
  /** When the series came into its state. */
  since: number;
}

/**
 * Where other records name their owners, one that names none is a mistake, and nobody waits for
 * more of those. So the default owner is expected only if a record names it, or none names anyone.
 */
export interface ExpectedSeries extends Series {
  /** Whether a record has named this owner. */
  named: boolean;
}

export interface FreshnessSeries extends ExpectedSeries {
  /** The latest time at which the last record can have come, or when the first became due. */
  last: number;
  heard: boolean;
  peaks: Peak[];
}

export interface FreshnessState {
  kind: 'freshness';
  /** Whether a record has named any owner. */
  anyNamed: boolean;
  series: Iterable<FreshnessSeries>;
}

export interface OpenWindow {
  index: number;
  count: number;
  total: string;
  squares: number;
}

/** How the timestamps lay of the records that were in the log before the monitors first looked. */
export interface Past {
  /** When the monitors first looked. */
  end: number;
  newest: number;
  /** The furthest that any lay from the start of its window. */
  reach: number;
  /** How many records there were, and how many of them have a timestamp outside the past. */
  count: number;
  strays: number;
}

/** Windows are numbered from the epoch. The lists end with the last window that was closed. */
export interface WindowSeries extends ExpectedSeries {
  /** The window in which the series began, and the one with its first record. */
  born: number;
  firstRecord: number | null;
  /** NaN for a window that was not seen whole. With a null in it, the list would take thrice the memory. */
  totals: number[];
  /** The root of the sum of each window's squared values. Empty for `volume`, where each is 1. */
  norms: number[];
  /** The total of the last closed window, with every digit. */
  exact: string;
  failed: number[];
  open: OpenWindow[];
  /** Records that came at an unknown time in a span. */
  strays: { count: number; span: Span } | null;
  /** The last window from which a record was dropped for want of memory. */
  droppedIn: number | null;
  past: Past | null;
}

export interface WindowsState {
  kind: 'windows';
  /** Whether a record has named any owner. */
  anyNamed: boolean;
  /** The oldest window that is still open. */
  next: number;
  offsets: [index: number, ranges: OffsetRange[]][];
  series: Iterable<WindowSeries>;
}

/** Counts of magnitudes in buckets of equal ratio, largest first. */
export interface Sketch {
  buckets: number[];
  counts: number[];
}

export interface OutlierSeries extends Series {
  days: { day: number; usual: Sketch; outliers: Sketch }[];
  peaks: Peak[];
}

export interface OutlierState {
  kind: 'outlier';
  series: Iterable<OutlierSeries>;
  incidents: Incident[];
}

/** Matches of hashes that stand or fall with one pair of records, which is still to be read. */
export interface Suspect {
  /** The owner of the record that was being read when the hashes matched. */
  owner: string;
  first: Place;
  second: Place;
  count: number;
  offsets: OffsetRange[];
}

export interface UniqueSeries extends Series {
  peaks: Peak[];
}

/** The keys themselves are not stored. They are read again from the oldest checkpoint. */
export interface UniqueState {
  kind: 'unique';
  checkpoints: Mark[];
  /** A pair of records that both lie before these offsets has been compared. */
  comparedTo: readonly number[];
  suspects: Suspect[];
  series: Iterable<UniqueSeries>;
  incidents: Incident[];
}

export type KindState = FreshnessState | WindowsState | OutlierState | UniqueState;

export interface SavedMonitor {
  name: string;
  /** A digest of all that decides what the monitor counts. */
  meaning: string;
  since: number;
  state: KindState;
}

export interface SavedRule {
  name: string;
  /** The next offset of each partition that the rule's monitors have not counted. */
  countedTo: readonly number[];
  ownerMap: [name: string, owner: string][];
  monitors: SavedMonitor[];
}

export interface TimelineState {
  /** The time of the mark at which the monitors began to read the topic. */
  origin: number;
  positions: readonly number[];
  /** The newest mark that has been read up to, and those that are still ahead. */
  marks: Mark[];
  outages: Span[];
}

/** `@kafka-gatekeeper/stored/monitor-state` writes and reads this. */
export interface TopicState extends TimelineState {
  topic: string;
  rules: SavedRule[];
}
