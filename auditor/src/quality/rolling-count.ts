/** A count over the last day in fixed memory: by the minute for an hour, then by the half hour. */
import type { TimeWindow } from './schemas.ts';

const MINUTE = 60_000;

interface Scale {
  readonly stepMs: number;
  readonly slots: number;
  readonly firstSlot: number;
}

// One slot more than the span needs, for the step that has only begun.
const FINE: Scale = { stepMs: MINUTE, slots: 61, firstSlot: 0 };
const COARSE: Scale = { stepMs: 30 * MINUTE, slots: 49, firstSlot: FINE.slots };
const MINUTES: Record<TimeWindow, number> = {
  '5m': 5,
  '15m': 15,
  '1h': 60,
  '6h': 360,
  '24h': 1440,
};

/** The steps of a window, counted from the epoch. Both ends belong to it. */
export interface Span {
  readonly scale: Scale;
  readonly first: number;
  readonly last: number;
  readonly from: number;
}

export function spanOf(window: TimeWindow, now: number): Span {
  const scale = MINUTES[window] <= 60 ? FINE : COARSE;
  const last = Math.floor(now / scale.stepMs);
  const first = last - (MINUTES[window] * MINUTE) / scale.stepMs;
  return { scale, first, last, from: first * scale.stepMs };
}

export class RollingCount {
  /** The time of the newest addition, or 0. */
  lastAt = 0;
  #slots: Float64Array | undefined;

  add(time: number, count: number): void {
    if (count === 0) return;
    const slots = (this.#slots ??= new Float64Array(FINE.slots + COARSE.slots));
    for (const { stepMs, slots: size, firstSlot } of [FINE, COARSE]) {
      const step = Math.floor(time / stepMs);
      const newest = Math.floor(this.lastAt / stepMs);
      for (let old = Math.max(newest, step - size) + 1; old <= step; old++) {
        slots[firstSlot + (old % size)] = 0;
      }
      if (step > newest - size) slots[firstSlot + (step % size)]! += count;
    }
    this.lastAt = Math.max(this.lastAt, time);
  }

  /** Also adds each step's count to `byStep`, if that is given. */
  total({ scale, first, last }: Span, byStep?: number[]): number {
    const newest = Math.floor(this.lastAt / scale.stepMs);
    let total = 0;
    for (
      let step = Math.max(first, newest - scale.slots + 1);
      step <= Math.min(last, newest);
      step++
    ) {
      const count = this.#slots![scale.firstSlot + (step % scale.slots)]!;
      total += count;
      if (byStep) byStep[step - first]! += count;
    }
    return total;
  }
}
