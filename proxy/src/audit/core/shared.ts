import type { Account } from './memory-budget.ts';
import type { RisingCommits } from './rising-commits.ts';
import type { NoteSource } from './notes.ts';
import type { Topics } from './topics.ts';

/** What all the connections of one tap share. */
export interface TapState {
  readonly topics: Topics;
  readonly risingCommits: RisingCommits;
  /** Counts the watched requests of all connections, and so puts them in order. */
  tick: number;
  /** Asks for a flush before the interval is over. */
  flushEarly(): void;
}

/** What the parts of one connection share. */
export interface ConnectionScope {
  readonly shared: TapState;
  readonly source: NoteSource;
  /** The connection's memory budget for streams, lookups, listings and commits. */
  readonly account: Account;
  /**
   * The connection's memory budget for hashes and group members. It is separate because the auditor
   * can find a skipped range without them.
   */
  readonly extras: Account;
}
