/**
 * Reuses buffers, whose sizes are powers of two. Fresh memory costs a page fault for every 4 kB,
 * and V8 runs a full garbage collection for every few large buffers.
 */
import { collectGarbageIfNeeded } from './garbage.ts';

const SMALLEST_BYTES = 1 << 10;
/** The largest frame that counts as ordinary. Clients keep a request under 1 MiB by default. */
export const ORDINARY_BYTES = 2 << 20;
const MOST_KEPT_BYTES = 16 << 20;
/** Buffers between ORDINARY_BYTES and this size are kept weakly, so they can still be freed. */
const REUSED_BYTES = 32 << 20;

/** The exponent of the smallest power of two that holds `size` bytes. */
function orderOf(size: number): number {
  return 32 - Math.clz32(Math.max(size, SMALLEST_BYTES) - 1);
}

export class BufferPool {
  readonly #kept: Buffer[][] = [];
  readonly #spare: WeakRef<Buffer>[][] = [];
  #keptBytes = 0;

  /** Returns a buffer of at least `size` bytes, which is not cleared. */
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
    const order = orderOf(length);
    if (length > ORDINARY_BYTES) {
      this.#spare[order] ??= [];
      this.#spare[order].push(new WeakRef(buffer));
    } else if (this.#keptBytes + length <= MOST_KEPT_BYTES) {
      this.#keptBytes += length;
      this.#kept[order] ??= [];
      this.#kept[order].push(buffer);
    }
  }

  #takeLarge(size: number, order: number): Buffer {
    for (const spare = this.#spare[order]; spare?.length;) {
      const buffer = spare.pop()!.deref();
      if (buffer) return buffer;
    }
    collectGarbageIfNeeded();
    return Buffer.allocUnsafeSlow(size > REUSED_BYTES ? size : 1 << order);
  }
}
