/** Shares `--read-rate` out. The audit's own questions come first, and counting gets the rest. */
const BURST_SECONDS = 3;
/** The longest pause between two updates of the daily history. */
const SPARE_SECONDS = 600;

export class ReadAllowance {
  /** All that has been read from audited topics. */
  bytesRead = 0;
  readonly bytesPerSecond: number;
  /** A read is never cut short, so this can turn negative. */
  #left: number;
  #spare = 0;
  #refilledAt: number | undefined;
  readonly #now: () => number;

  constructor(bytesPerSecond: number, now: () => number) {
    this.bytesPerSecond = bytesPerSecond;
    this.#left = bytesPerSecond;
    this.#now = now;
  }

  get isSpent(): boolean {
    return this.#left <= 0;
  }

  spend(bytes: number): void {
    this.#left -= bytes;
    this.bytesRead += bytes;
  }

  refill(): void {
    const now = this.#now();
    const earned = ((now - (this.#refilledAt ?? now)) / 1000) * this.bytesPerSecond;
    this.#refilledAt = now;
    const overflow = Math.max(0, this.#left + earned - BURST_SECONDS * this.bytesPerSecond);
    this.#left += earned - overflow;
    this.#spare = Math.min(this.#spare + overflow, SPARE_SECONDS * this.bytesPerSecond);
  }

  /** Takes the bytes that the audit has had no use for. Add those that are read to `bytesRead`. */
  takeSpare(): number {
    this.refill();
    const spare = this.#spare;
    this.#spare = 0;
    return spare;
  }
}
