/** The memory that the monitors of all topics share. */
export class MemoryBudget {
  readonly limitBytes: number;
  #usedBytes = 0;

  constructor(limitBytes: number) {
    this.limitBytes = limitBytes;
  }

  get usedBytes(): number {
    return this.#usedBytes;
  }

  /** Takes the bytes, unless more than `share` of the budget would then be in use. */
  take(bytes: number, share = 1): boolean {
    if (this.#usedBytes + bytes > this.limitBytes * share) return false;
    this.#usedBytes += bytes;
    return true;
  }

  release(bytes: number): void {
    this.#usedBytes -= bytes;
  }
}
