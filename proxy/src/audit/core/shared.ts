import type { Account } from './allowance.ts';
import type { CommitRuns } from './commit-runs.ts';
import type { Source } from './notes.ts';
import type { Topics } from './topics.ts';

/** What all the connections of one tap share. */
export interface Shared {
  readonly topics: Topics;
  readonly commitRuns: CommitRuns;
  /** Counts the requests. */
  tick: number;
  /** Asks for a flush before the interval is over. */
  hurry(): void;
}

/** What the parts of one connection share. */
export interface Scope {
  readonly shared: Shared;
  readonly source: Source;
  /** For streams and positions. */
  readonly account: Account;
  /** For hashes and members. Without them the audit can still tell what a group has skipped. */
  readonly extras: Account;
}
