/**
 * One memory budget, over all connections, for the frames that arrive in several reads.
 *
 * A frame is charged for the bytes that have arrived, not for the size that it announces. When the
 * budget is exceeded, only one frame at a time has the turn to grow. If all had to wait, half-read
 * frames could fill the budget and none could finish. Large frames have a separate half of the
 * budget, so that they cannot starve ordinary ones.
 */
import { BufferPool, ORDINARY_BYTES } from './buffer-pool.ts';

/** A frame up to this size never waits, so heartbeats and offset commits always get through. */
const SMALL_BYTES = 16 << 10;

const RELEASED = Buffer.alloc(0);

class Budget {
  used = 0;
  turn: { frame: PartialFrame; since: number } | undefined;
  readonly waiting = new Map<PartialFrame, () => void>();
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  admit(frame: PartialFrame, wake: () => void): boolean {
    if (this.used <= this.#limit) return true;
    this.turn ??= { frame, since: Date.now() };
    if (this.turn.frame === frame) return true;
    this.waiting.set(frame, wake);
    return false;
  }

  release(frame: PartialFrame, bytes: number): void {
    this.used -= bytes;
    this.waiting.delete(frame);
    if (this.turn?.frame === frame) this.turn = undefined;
    for (const [next, wake] of this.waiting) {
      if (!this.admit(next, wake)) break;
      this.waiting.delete(next);
      wake();
    }
  }
}

export class PartialFrame {
  readonly size: number;
  readonly #budget: Budget;
  readonly #pool: BufferPool;
  #buffer: Buffer;
  #filled = 0;

  constructor(size: number, budget: Budget, pool: BufferPool) {
    this.size = size;
    this.#budget = budget;
    this.#pool = pool;
    this.#buffer = pool.take(Math.min(size, ORDINARY_BYTES));
  }

  get missing(): number {
    return this.size - this.#filled;
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.#filled);
  }

  append(chunk: Buffer, start: number, end: number): void {
    const filled = this.#filled + end - start;
    if (filled > this.#buffer.length) {
      const grown = this.#pool.take(Math.min(this.size, Math.max(filled, 4 * this.#buffer.length)));
      this.#buffer.copy(grown, 0, 0, this.#filled);
      this.#pool.give(this.#buffer);
      this.#buffer = grown;
    }
    this.#budget.used += chunk.copy(this.#buffer, this.#filled, start, end);
    this.#filled = filled;
  }

  /** Whether more of the frame may be read now. If not, `wake` is called when that changes. */
  mayGrow(wake: () => void): boolean {
    return this.size <= SMALL_BYTES || this.#budget.admit(this, wake);
  }

  /**
   * Whether this frame has been the only one allowed to grow since before `time`, and others wait.
   */
  blocksOthersSince(time: number): boolean {
    const { turn, waiting } = this.#budget;
    return turn?.frame === this && turn.since < time && waiting.size > 0;
  }

  /** Frees the frame's memory. Call this once, when nothing reads `bytes` any more. */
  release(): void {
    this.#pool.give(this.#buffer);
    this.#buffer = RELEASED;
    this.#budget.release(this, this.#filled);
  }
}

/** The memory of requests that wait for the schema registry. Nothing ever waits for room in it. */
class WaitingBudget {
  used = 0;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Returns false, and charges nothing, if more than `share` of the budget would then be used. */
  charge(bytes: number, share: number): boolean {
    if (this.used + bytes > this.#limit * share) return false;
    this.used += bytes;
    return true;
  }

  release(bytes: number): void {
    this.used -= bytes;
  }
}

export class FrameMemory {
  /** This comes on top of the limit, so that an outage of the registry starves no other frame. */
  readonly waiting: WaitingBudget;
  readonly #pool = new BufferPool();
  readonly #ordinary: Budget;
  readonly #large: Budget;

  constructor(limit: number) {
    this.waiting = new WaitingBudget(limit / 2);
    this.#ordinary = new Budget(limit / 2);
    this.#large = new Budget(limit / 2);
  }

  get used(): number {
    return this.#ordinary.used + this.#large.used;
  }

  open(size: number): PartialFrame {
    return new PartialFrame(size, size > ORDINARY_BYTES ? this.#large : this.#ordinary, this.#pool);
  }
}
