/** A token bucket: some requests may be made at once, and more as time passes. */
export class Allowance {
  readonly #burst: number;
  readonly #perSecond: number;
  #tokens: number;
  #countedAt = performance.now();

  constructor({ burst, perSecond }: { burst: number; perSecond: number }) {
    this.#burst = burst;
    this.#perSecond = perSecond;
    this.#tokens = burst;
  }

  get isSpent(): boolean {
    return this.#count() < 1;
  }

  get isFull(): boolean {
    return this.#count() === this.#burst;
  }

  take(): void {
    this.#tokens = this.#count() - 1;
  }

  giveBack(): void {
    this.#tokens = this.#count() + 1;
  }

  #count(): number {
    const now = performance.now();
    const earned = ((now - this.#countedAt) / 1000) * this.#perSecond;
    this.#tokens = Math.min(this.#burst, this.#tokens + earned);
    this.#countedAt = now;
    return this.#tokens;
  }
}
