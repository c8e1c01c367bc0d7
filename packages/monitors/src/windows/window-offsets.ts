import type { Place, WindowsState } from '../state.ts';
import type { OffsetRange } from '../view.ts';

const MOST_PARTITIONS = 64;

/** Where the records of the open windows lie, and those of the last one that was closed. */
export class WindowOffsets {
  readonly #byWindow: Map<number, OffsetRange[]>;

  constructor(saved: WindowsState['offsets'] = []) {
    this.#byWindow = new Map(saved);
  }

  add(index: number, { partition, offset }: Place): void {
    const ranges = this.#byWindow.get(index) ?? [];
    if (ranges.length === 0) this.#byWindow.set(index, ranges);
    const range = ranges.find((each) => each.partition === partition);
    if (range) range.end = offset + 1;
    else if (ranges.length < MOST_PARTITIONS)
      ranges.push({ partition, begin: offset, end: offset + 1 });
  }

  of(index: number): OffsetRange[] {
    return this.#byWindow.get(index) ?? [];
  }

  dropBefore(first: number): void {
    for (const index of this.#byWindow.keys()) if (index < first) this.#byWindow.delete(index);
  }

  save(): WindowsState['offsets'] {
    return [...this.#byWindow];
  }
}
