/**
 * The order of events, with no clock. A *position* is an offset in the report topic.
 * An event is *final* once every proxy has reported all that came before it.
 */
export interface Stamp {
  /** The position of the proxy's first report, which serves as its name. */
  readonly proxy: number;
  /** The proxy's own count of events. */
  readonly tick: number;
  /** The event happened after this position was written, and before `at` was. */
  readonly after: number;
  readonly at: number;
}

/** True only where it is certain. Of two events on different proxies, often neither is first. */
export function before(a: Stamp | null, b: Stamp | null): boolean {
  if (a === null || b === null) return false;
  return a.proxy === b.proxy ? a.tick < b.tick : a.at <= b.after;
}

/** Where the ledger stands in its reports. */
export interface Now {
  readonly at: number;
  /** Events reported before this position are final. */
  readonly horizon: number;
  /** Milliseconds for which the log reader has been running. It only bounds waiting. */
  readonly clock: number;
  /** The reporter's time. It is shown, and never compared. */
  readonly time: number;
}

/** Earlier than all that the ledger has heard of. */
export const LONG_AGO: Stamp = { proxy: -1, tick: 0, after: -2, at: -1 };
