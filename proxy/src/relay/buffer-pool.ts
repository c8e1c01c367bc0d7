/**
 * Buffers by power of two. Fresh memory costs a page fault for every 4 kB, and every few large
 * buffers cost a full garbage collection.
 */
import { collectIfSwollen } from './garbage.ts';

const SMALLEST_BYTES = 1 << 10;
/** Clients keep a request under 1 MiB by default. */
export const ORDINARY_BYTES = 2 << 20;
const MOST_KEPT_BYTES = 16 << 20;
/** Up to here, larger ones are held weakly: reused while they last, and never at a cost in memory. */
const REUSED_BYTES = 32 << 20;

function orderOf(size: number): number {
  return 32 - Math.clz32(Math.max(size, SMALLEST_BYTES) - 1);
}

export class BufferPool {
  readonly #kept: Buffer[][] = [];
  readonly #spare: WeakRef<Buffer>[][] = [];
  #keptBytes = 0;

  /** At least `size` bytes, with any content. */
  take(size: number): Buffer {
    const order = orderOf(size);
    if (size > ORDINARY_BYTES) return this.#takeLarge(size, order);
    const buffer = this.#kept[order]?.pop();
    this.#keptBytes -= buffer?.length ?? 0;
    return buffer ?? Buffer.allocUnsafeSlow(1 << order);
  }

  give(buffer: Buffer): void {
    const { length } = buffer;
    if (length > REUSED_BYTES) return;
    if (length > ORDINARY_BYTES) (this.#spare[orderOf(length)] ??= []).push(new WeakRef(buffer));
    else if (this.#keptBytes + length <= MOST_KEPT_BYTES) {
      this.#keptBytes += length;
      (this.#kept[orderOf(length)] ??= []).push(buffer);
    }
  }

  #takeLarge(size: number, order: number): Buffer {
    for (const spare = this.#spare[order]; spare?.length;) {
      const buffer = spare.pop()!.deref();
      if (buffer) return buffer;
    }
    collectIfSwollen();
    return Buffer.allocUnsafeSlow(size > REUSED_BYTES ? size : 1 << order);
  }
}
