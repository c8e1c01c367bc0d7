/** The result of a trial, as plain data that the command prints and the console shows. */
import type { Action } from '@kafka-gatekeeper/crds';
import type { Place } from '../source/source.ts';

/** What happens to a record: it passes, or it meets the strictest action of its violations. */
export type Outcome = Action | 'Pass';

/** One violation of one record. It holds field values, so it is as private as the record. */
export interface Example {
  readonly place: Place;
  readonly owner: string;
  readonly rule: string;
  readonly check: string;
  readonly reason: string;
  readonly message: string;
  readonly values: { readonly field: string; readonly value?: string }[];
  readonly hint?: string;
}

export interface Group {
  records: number;
  readonly examples: Example[];
}

/** Some bad records by check and by owner, each with the largest group first. */
export interface Breakdown {
  readonly records: number;
  readonly checks: (Group & { readonly rule: string; readonly check: string })[];
  readonly owners: (Group & { readonly owner: string })[];
  /** How many owners `owners` leaves out, at the least. */
  readonly moreOwners: number;
}

export interface OutcomeChange extends Group {
  readonly from: Outcome;
  readonly to: Outcome;
}

export interface CheckChange {
  readonly rule: string;
  readonly check: string;
  readonly before: number;
  readonly after: number;
}

export interface Comparison {
  /** Records that the rules in force pass, with their new violations. */
  readonly newlyFailing: Breakdown;
  /** Records that only the rules in force fail, with the violations that they lose. */
  readonly newlyPassing: Breakdown;
  readonly outcomes: OutcomeChange[];
  /** The checks that fail a different number of records. This includes records that fail both. */
  readonly checks: CheckChange[];
}

export interface TrialReport {
  readonly records: number;
  readonly failing: Breakdown;
  readonly comparison?: Comparison;
  /** Sentences on what the figures include or leave out. */
  readonly notes: string[];
}
