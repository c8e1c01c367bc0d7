/**
 * Bounds the tap's memory. It is counted in entries: a stream, a run of hashes, a position, or a
 * partition of a member. When the proxy is full, the connection that holds the most gives way, so a
 * client that floods the tap clouds only itself.
 */

export interface Limits {
  /** For streams and positions. The extras have half as much again, and cannot crowd them out. */
  readonly perConnection: number;
  readonly perProxy: number;
  /** Lookups that wait for their member are counted apart, as most are never reported. */
  readonly heldPerConnection: number;
  readonly heldPerProxy: number;
}

export const DEFAULT_LIMITS: Limits = {
  perConnection: 150_000,
  perProxy: 600_000,
  heldPerConnection: 50_000,
  heldPerProxy: 200_000,
};

export class Allowance<Owner> {
  /** The accounts that hold something, or have been refused something since the last flush. */
  readonly accounts = new Set<Account<Owner>>();
  readonly perAccount: number;
  readonly total: number;
  used = 0;
  /** The entries that were refused or thrown out. */
  dropped = 0;
  /** Kept while the proxy is full, so that a refusal needs no search. */
  #largest: Account<Owner> | undefined;

  constructor(perAccount: number, total: number) {
    this.perAccount = perAccount;
    this.total = total;
  }

  makeRoom(taker: Account<Owner>, entries: number): boolean {
    if (taker.used + entries > this.perAccount) return false;
    if (this.used + entries <= this.total) return true;
    this.#largest ??= this.accounts.values().reduce((a, b) => (b.used > a.used ? b : a), taker);
    // The margin keeps connections of one size from throwing each other out in turn.
    if (this.#largest.used < 2 * (taker.used + entries)) return false;
    this.#largest.evict();
    return true;
  }

  release(entries: number): void {
    this.used -= entries;
    this.#largest = undefined;
  }
}

/** One connection's part of an allowance. */
export class Account<Owner = unknown> {
  readonly owner: Owner;
  used = 0;
  /** Something of this connection's has gone unrecorded since the last flush. */
  dropped = false;
  readonly #allowance: Allowance<Owner>;
  readonly #forgetAll: () => void;
  #untilFlush = 0;

  constructor(allowance: Allowance<Owner>, owner: Owner, forgetAll: () => void) {
    this.#allowance = allowance;
    this.owner = owner;
    this.#forgetAll = forgetAll;
  }

  /** False once the connection or the proxy is half full. What is optional then gives way. */
  get hasSpare(): boolean {
    const { used, total, perAccount } = this.#allowance;
    return 2 * this.used < perAccount && 2 * used < total;
  }

  take(entries: number): boolean {
    if (this.takeIfRoom(entries)) return true;
    this.drop(entries);
    return false;
  }

  /** For what the audit can do without, so that a refusal drops nothing. */
  takeIfRoom(entries: number): boolean {
    if (!this.#allowance.makeRoom(this, entries)) return false;
    if (this.used === 0) this.#allowance.accounts.add(this);
    this.used += entries;
    this.#allowance.used += entries;
    return true;
  }

  /** For what the next flush reports and lets go of. */
  takeUntilFlush(entries: number): boolean {
    if (!this.take(entries)) return false;
    this.#untilFlush += entries;
    return true;
  }

  give(entries: number): void {
    this.used -= entries;
    this.#allowance.release(entries);
  }

  drop(entries = 1): void {
    this.dropped = true;
    this.#allowance.dropped += entries;
    this.#allowance.accounts.add(this);
  }

  evict(): void {
    this.drop(this.used);
    this.clear();
  }

  clear(): void {
    this.#forgetAll();
    this.#untilFlush = 0;
    this.give(this.used);
  }

  flushed(): void {
    this.give(this.#untilFlush);
    this.#untilFlush = 0;
    this.dropped = false;
    if (this.used === 0) this.#allowance.accounts.delete(this);
  }
}
