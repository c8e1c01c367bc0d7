/**
 * Keeps a count in fixed memory: the last hour by the minute, and the last day by the half hour.
 */
import type { TimeWindow } from './schemas.ts';

const MINUTE = 60_000;

/** Divides time into steps of `stepMs`. The latest steps each have a slot in an array of counts. */
interface Scale {
  readonly stepMs: number;
  readonly slots: number;
  readonly firstSlot: number;
}

// Each scale has one extra slot, for the step that is still in progress.
const FINE: Scale = { stepMs: MINUTE, slots: 61, firstSlot: 0 };
const COARSE: Scale = { stepMs: 30 * MINUTE, slots: 49, firstSlot: FINE.slots };
const MINUTES: Record<TimeWindow, number> = {
  '5m': 5,
  '15m': 15,
  '1h': 60,
  '6h': 360,
  '24h': 1440,
};

/**
 * The time steps that a window covers, numbered from the epoch. `first` and `last` are included.
 */
export interface StepRange {
  readonly scale: Scale;
  readonly first: number;
  readonly last: number;
  readonly from: number;
}

export function stepsOfWindow(window: TimeWindow, now: number): StepRange {
  const scale = MINUTES[window] <= 60 ? FINE : COARSE;
  const last = Math.floor(now / scale.stepMs);
  const first = last - (MINUTES[window] * MINUTE) / scale.stepMs;
  return { scale, first, last, from: first * scale.stepMs };
}

const slotOf = ({ firstSlot, slots }: Scale, step: number): number => firstSlot + (step % slots);

export class RollingCount {
  /** The latest time for which a count was added, or 0 if none was. */
  lastAt = 0;
  #slots: Float64Array | undefined;

  add(time: number, count: number): void {
    if (count === 0) return;
    const slots = this.#advance(time);
    for (const scale of [FINE, COARSE]) {
      const step = Math.floor(time / scale.stepMs);
      if (this.#holds(scale, step)) slots[slotOf(scale, step)]! += count;
    }
  }

  /** Adds the counts of `other` to this one's, each at its original time. */
  absorb(other: RollingCount): void {
    if (other.#slots === undefined) return;
    const slots = this.#advance(other.lastAt);
    for (const scale of [FINE, COARSE]) {
      const newest = Math.floor(other.lastAt / scale.stepMs);
      for (let step = newest; step >= 0 && this.#holds(scale, step); step--) {
        slots[slotOf(scale, step)]! += other.#slots[slotOf(scale, step)]!;
      }
    }
  }

  #holds({ stepMs, slots }: Scale, step: number): boolean {
    return step > Math.floor(this.lastAt / stepMs) - slots;
  }

  /**
   * Moves the ring of slots forward to `time`, zeroes the slots that are reused, and returns it.
   */
  #advance(time: number): Float64Array {
    const slots = (this.#slots ??= new Float64Array(FINE.slots + COARSE.slots));
    for (const scale of [FINE, COARSE]) {
      const step = Math.floor(time / scale.stepMs);
      const newest = Math.floor(this.lastAt / scale.stepMs);
      for (let old = Math.max(newest, step - scale.slots) + 1; old <= step; old++) {
        slots[slotOf(scale, old)] = 0;
      }
    }
    this.lastAt = Math.max(this.lastAt, time);
    return slots;
  }

  /** Sums the counts of a window. If given, `byStep` also has each step's count added to it. */
  total({ scale, first, last }: StepRange, byStep?: number[]): number {
    if (this.#slots === undefined) return 0;
    const newest = Math.floor(this.lastAt / scale.stepMs);
    const oldest = newest - scale.slots + 1;
    let total = 0;
    for (let step = Math.max(first, oldest); step <= Math.min(last, newest); step++) {
      const count = this.#slots[slotOf(scale, step)]!;
      total += count;
      if (byStep) byStep[step - first]! += count;
    }
    return total;
  }
}
