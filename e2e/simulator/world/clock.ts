interface Timer {
  readonly at: number;
  readonly run: () => void | Promise<void>;
}

/** Simulated time, in milliseconds. Timers that are due together run in the order they were set. */
export class Clock {
  now = 0;
  /** The next one due is the last. */
  readonly #timers: Timer[] = [];

  after(delay: number, run: Timer['run']): void {
    const timer = { at: this.now + delay, run };
    const timers = this.#timers;
    let index = timers.length;
    for (; index > 0 && timers[index - 1]!.at <= timer.at; index--) {
      timers[index] = timers[index - 1]!;
    }
    timers[index] = timer;
  }

  async runUntil(isOver: () => boolean): Promise<void> {
    while (!isOver()) {
      const { at, run } = this.#timers.pop()!;
      this.now = at;
      const running = run();
      if (running) await running;
    }
  }
}
