import { LRUCache } from 'lru-cache';
import type { Logger } from './log.ts';

const MOST_KEYS = 1000;

/** At most `lines` lines with the same key are written in each window of `windowMs`. */
export interface LogRate {
  readonly lines: number;
  readonly windowMs: number;
}

/**
 * Limits lines that could flood the log. A key's first line in a new time window says how many of
 * its lines were left out in the window before.
 */
export class ThrottledLog {
  readonly #log: Logger;
  readonly #rate: LogRate;
  readonly #windows = new LRUCache<string, { start: number; lines: number }>({ max: MOST_KEYS });

  constructor(log: Logger, rate: LogRate = { lines: 1, windowMs: 30_000 }) {
    this.#log = log;
    this.#rate = rate;
  }

  /** Each key has a limit of its own, so one frequent problem does not hide the others. */
  write(level: 'warn' | 'error', fields: object, message: string, key = message): void {
    const now = Date.now();
    const window = this.#windows.get(key);
    if (window && now - window.start < this.#rate.windowMs) {
      window.lines++;
      if (window.lines <= this.#rate.lines) this.#log[level](fields, message);
      return;
    }
    const suppressed = (window?.lines ?? 0) - this.#rate.lines;
    this.#windows.set(key, { start: now, lines: 1 });
    this.#log[level](suppressed > 0 ? { ...fields, suppressed } : fields, message);
  }
}
