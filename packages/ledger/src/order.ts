/**
 * Orders events without comparing clocks. All reporters write to one report topic, so offsets in
 * that topic serve as time. Every field named `at` or `after` is such a report offset.
 */

/** When a proxy saw an event, as closely as its reports can say. */
export interface Moment {
  /**
   * The id of the proxy that saw the event. It is -1 for what the auditor saw itself, and -2 or less
   * for a proxy that writes version 1 of the report format.
   */
  readonly proxy: number;
  /** The proxy's own count of events. Ticks of two proxies cannot be compared. */
  readonly tick: number;
  /** The event happened after the report at `after` was written, and before the one at `at`. */
  readonly after: number;
  readonly at: number;
}

/** How far the ledger has read its reports. */
export interface Now {
  /** The report-topic offset of the report that is being applied. */
  readonly at: number;
  /**
   * An event that was reported before this offset is final: every live proxy has reported all that
   * came before the event, and the log reader has looked at the cluster since.
   */
  readonly finalBefore: number;
  /** The ledger's clock: milliseconds for which the log reader has run. It only limits waiting. */
  readonly clock: number;
  /** The reporter's wall-clock time. Findings show this time, and no verdict depends on it. */
  readonly time: number;
}

/** Two report offsets below every real one. What preceded the audit happened between them. */
export const BEFORE_AUDIT = -2;
export const AUDIT_START = -1;

/** A moment before everything that the ledger has heard of. */
export const LONG_AGO: Moment = { proxy: -1, tick: 0, after: BEFORE_AUDIT, at: AUDIT_START };

/**
 * Whether the reports prove that `a` came before `b`. For events on different proxies they often
 * prove neither order. Null stands for an event that has not happened, and gives false.
 */
export function surelyBefore(a: Moment | null, b: Moment | null): boolean {
  if (a === null || b === null) return false;
  return a.proxy === b.proxy ? a.tick < b.tick : a.at <= b.after;
}

export function isSameMoment(a: Moment, b: Moment): boolean {
  return a.proxy === b.proxy && a.tick === b.tick;
}

/**
 * Whether `a` may have come before `b`: true unless the reports prove that `b` came first. So it is
 * true for a tie, and if either is null.
 */
export function maybeBefore(a: Moment | null, b: Moment | null): boolean {
  return !surelyBefore(b, a);
}
