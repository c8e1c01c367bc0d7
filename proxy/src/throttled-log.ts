import type { Logger } from '@kafka-gatekeeper/service';

const WINDOW_MS = 10_000;
const LINES_PER_WINDOW = 20;

/** For lines that clients can cause at will. The next line says how many were left out. */
export class ThrottledLog {
  readonly #log: Logger;
  readonly #windows = new Map<string, { start: number; lines: number }>();

  constructor(log: Logger) {
    this.#log = log;
  }

  /** `message` must be a constant: there is one allowance for each. */
  write(level: 'warn' | 'error', fields: object, message: string): void {
    const now = Date.now();
    const window = this.#windows.get(message);
    if (window && now - window.start < WINDOW_MS) {
      if (++window.lines <= LINES_PER_WINDOW) this.#log[level](fields, message);
      return;
    }
    const suppressed = (window?.lines ?? 0) - LINES_PER_WINDOW;
    this.#windows.set(message, { start: now, lines: 1 });
    this.#log[level](suppressed > 0 ? { ...fields, suppressed } : fields, message);
  }
}
