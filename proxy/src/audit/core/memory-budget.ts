/**
 * Limits the tap's memory, which is counted in entries: a stream, a run of hashes, a lookup, a
 * commit, or a partition of a member. When the proxy is full, the connection with the most entries
 * loses them, so a client that floods the tap makes only its own offsets unverifiable.
 */

export interface TapLimits {
  /**
   * The most entries that one connection may hold for streams, lookups, listings and commits.
   * Hashes and group members have a separate budget of half this size.
   */
  readonly perConnection: number;
  readonly perProxy: number;
  /**
   * The most entries that one connection may hold for lookups whose group member is not known yet.
   * These have a separate budget, because most are never reported.
   */
  readonly heldPerConnection: number;
  readonly heldPerProxy: number;
}

export const DEFAULT_LIMITS: TapLimits = {
  perConnection: 150_000,
  perProxy: 600_000,
  heldPerConnection: 50_000,
  heldPerProxy: 200_000,
};

export class MemoryBudget<Owner> {
  /** The accounts that hold entries, or have left traffic unrecorded since the last flush. */
  readonly accounts = new Set<Account<Owner>>();
  readonly perAccount: number;
  readonly total: number;
  used = 0;
  /** How many entries were refused or evicted. */
  dropped = 0;
  /** The largest account. It is remembered while the proxy is full, so that refusing is cheap. */
  #largest: Account<Owner> | undefined;

  constructor(perAccount: number, total: number) {
    this.perAccount = perAccount;
    this.total = total;
  }

  makeRoom(taker: Account<Owner>, entries: number): boolean {
    if (taker.used + entries > this.perAccount) return false;
    if (this.used + entries <= this.total) return true;
    this.#largest ??= this.accounts.values().reduce((a, b) => (b.used > a.used ? b : a), taker);
    // The factor of two keeps connections of one size from evicting each other in turn.
    if (this.#largest.used < 2 * (taker.used + entries)) return false;
    this.#largest.evict();
    return true;
  }

  release(entries: number): void {
    this.used -= entries;
    this.#largest = undefined;
  }
}

/** One connection's part of a memory budget. */
export class Account<Owner = unknown> {
  readonly owner: Owner;
  used = 0;
  /** True if some of the connection's traffic has gone unrecorded since the last flush. */
  dropped = false;
  readonly #budget: MemoryBudget<Owner>;
  readonly #forgetAll: () => void;
  #untilFlush = 0;

  constructor(budget: MemoryBudget<Owner>, owner: Owner, forgetAll: () => void) {
    this.#budget = budget;
    this.owner = owner;
    this.#forgetAll = forgetAll;
  }

  /**
   * Whether both this account and the whole budget are under half full. Optional detail is kept
   * only while they are.
   */
  get isUnderHalfFull(): boolean {
    const { used, total, perAccount } = this.#budget;
    return 2 * this.used < perAccount && 2 * used < total;
  }

  take(entries: number): boolean {
    if (this.takeIfRoom(entries)) return true;
    this.drop(entries);
    return false;
  }

  /**
   * Takes entries for optional detail, and returns whether there was room. A refusal does not count
   * as unrecorded traffic.
   */
  takeIfRoom(entries: number): boolean {
    if (!this.#budget.makeRoom(this, entries)) return false;
    if (this.used === 0) this.#budget.accounts.add(this);
    this.used += entries;
    this.#budget.used += entries;
    return true;
  }

  /** Takes entries that the next flush releases, and returns whether there was room. */
  takeUntilFlush(entries: number): boolean {
    if (!this.take(entries)) return false;
    this.#untilFlush += entries;
    return true;
  }

  release(entries: number): void {
    this.used -= entries;
    this.#budget.release(entries);
  }

  drop(entries = 1): void {
    this.dropped = true;
    this.#budget.dropped += entries;
    this.#budget.accounts.add(this);
  }

  evict(): void {
    this.drop(this.used);
    this.clear();
  }

  clear(): void {
    this.#forgetAll();
    this.#untilFlush = 0;
    this.release(this.used);
  }

  flushed(): void {
    this.release(this.#untilFlush);
    this.#untilFlush = 0;
    this.dropped = false;
    if (this.used === 0) this.#budget.accounts.delete(this);
  }
}
