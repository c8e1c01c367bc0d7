/**
 * What the ledger knows of one partition. It is plain JSON, and stored as it is in snapshots.
 *
 * A field named `at` is a position in the report topic. Such a fact is *ripe* once every live
 * reporter has flushed twice after it: from then on, what nobody has reported did not happen.
 * A field named `since` is a time on the ledger's own clock, and `time` is a reporter's.
 */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import type { Finding, JudgedRange } from '../view/schemas.ts';
import type { Span } from './spans.ts';

export type Policy = NonNullable<ReportOf<'log'>['policy']>;

/** A client, and the reporter that saw it. */
export interface Source {
  readonly client: string;
  readonly principal: string;
  readonly software: string;
  readonly host: string;
  readonly facility: string;
}

/** The smallest range that a tier has hashed. */
export interface Piece extends Span {
  readonly count: number;
  readonly summary: number;
  readonly at: number;
  /** Its records may have been aborted or quarantined. */
  readonly conditional: boolean;
  /** For how many rounds it has been ripe and awaited a comparison. Null when it awaits none. */
  waited: number | null;
}

export interface Check extends Span {
  readonly result: 'matched' | 'corrupt' | 'rewritten';
}

export interface Timed {
  readonly offset: number;
  readonly time: number;
}

/** `time` is null for the log reader's, which does not know just when it looked. */
export interface Sighting extends Mark {
  readonly time: number | null;
}

export interface Mark {
  readonly offset: number;
  readonly at: number;
}

/** All fetches under one identity, or all that one group's application has processed. */
export interface Reader {
  via: readonly Source[];
  group: string | null;
  since: number;
  served: readonly Span[];
  /** Served, and not yet compared. What is neither here nor in `checks` has nothing to match. */
  pieces: readonly Piece[];
  checks: readonly Check[];
  /** Where it first and last began to read without continuing a run. */
  starts: readonly Timed[];
  /** What an application says that it passed over. */
  jumps: readonly (Span & { at: number })[];
  /** Served although a verdict says otherwise. */
  revisits: readonly (Span & { at: number; time: number })[];
  /** Below this it may have been served more than `served` shows. */
  unseenBelow: number;
  redelivered: number;
  withheld: number;
}

export interface Group {
  readonly name: string;
  /** The identities that have asked for or committed its offsets, the latest last. */
  ties: readonly Source[];
  since: number;
  /** Its earliest and latest known positions. */
  first: Timed | null;
  committed: number | null;
  committedTime: number;
  /** When a member first learnt that the group had no offset. */
  freshTime: number | null;
  /** From where it owes records. Fixed when its first position is ripe. */
  start: number | null;
  /** The highest ripe position. */
  reached: number;
  marks: readonly Mark[];
  /** Offsets that it committed through the gateway; those of non-members are in `resets` too. */
  commits: readonly Timed[];
  resets: readonly number[];
  /** When it was last known to have gone back, or to stand below `reached`. */
  rewoundAt?: number;
  /** Positions that were only looked up. One that is not in `commits` shows a bypass. */
  sightings: readonly Sighting[];
  bypassBelow: number;
  /** It commits through a producer, whose identity is not that of its fetches. */
  transactional: boolean;
  /** From here on its members' fetches are known to have been watched. */
  watchedFrom: number | null;
  servedTo: number;
  /** The log reader's last sight of its offset, and since when there has been none. */
  polled: number | null;
  absentAt: number | null;
  retired: boolean;
  verdicts: readonly JudgedRange[];
  /** Gaps that are findings if the log holds a record there. */
  suspects: readonly Span[];
  /** It has not passed `end`, which existed at `since`. */
  behind: { end: number; since: number; position: number; stillSince: number } | null;
  stalled: boolean;
}

export interface History {
  readonly topic: string;
  readonly partition: number;
  /** Empty until a report names it. */
  topicId: string;
  state: 'unconfirmed' | ReportOf<'log'>['state'];
  stateAt: number;
  since: number;
  policy: Policy | null;
  /** Some reports came with no topic id. */
  anonymous: boolean;
  /** When it took over from a deleted topic of the same name. */
  succeededAt: number | null;

  /** The log start offset when the audit began, and now. */
  origin: number;
  start: number;
  highWatermark: number;
  end: number;
  epoch: number | null;
  expiries: readonly Mark[];
  /** The highest ripe log start offset. */
  expired: number;
  /** From `offset` to `until`, two leaders may have written different records. */
  elections: readonly (Mark & { until: number | null })[];
  /** Offsets known to hold nothing that a consumer is owed, and some that hold something. */
  hollow: readonly Span[];
  owed: readonly number[];

  producers: readonly Source[];
  produced: readonly Piece[];
  /** Acknowledged at offsets that `produced` has already: retries, or a second leader's. */
  rivals: readonly Piece[];
  /** Where the log has been read, and holds what was acknowledged. */
  confirmed: readonly Span[];
  faults: readonly JudgedRange[];
  /** Where an election may have dropped acknowledged records, and the log cannot tell. */
  unproven: readonly Span[];

  blindAt: number | null;
  blindBelow: number;
  readers: readonly Reader[];
  groups: readonly Group[];
  findings: readonly (Finding & { at: number })[];
}

/** What a step of the ledger may know and do beyond its own partition. */
export interface Moment {
  readonly at: number;
  readonly time: number;
  readonly clock: number;
  /** Facts from before this position are ripe. */
  readonly horizon: number;
  /** A proxy was written off lately, and may yet be serving. */
  readonly proxyMissing: boolean;
  allWatch(topic: string): boolean;
  publish(finding: Finding): void;
}

/** One empty list for all: most of the lists of a hundred thousand groups are empty. */
export const NONE: readonly never[] = [];

export function keep<T>(list: readonly T[], wanted: (item: T) => boolean): readonly T[] {
  if (list.every(wanted)) return list;
  const kept = list.filter(wanted);
  return kept.length === 0 ? NONE : kept.slice();
}

export function append<T>(list: readonly T[], item: T, limit = Infinity): readonly T[] {
  return (list.length < limit ? list : list.slice(1 - limit)).concat([item]);
}
