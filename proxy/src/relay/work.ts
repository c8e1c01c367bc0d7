/**
 * Runs the work on one frame, such as checking the batches of a Produce request.
 *
 * Work is a generator. Most work ends without yielding, and then creates no promise. Long work
 * yields so that other connections get a turn, and keeps its decompressed batch meanwhile. Slots
 * bound that memory: paused work needs one of eight slots, and only one may hold a large batch.
 *
 * Work that waits for another server holds no slot (see `waitFor`). Otherwise eight connections
 * that wait for one slow server would stall all the others.
 */
import { setImmediate, setTimeout } from 'node:timers/promises';
import {
  compress,
  compressInBackground,
  decompress,
  decompressInBackground,
  LimitError,
  type Compression,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';
import { collectGarbageIfNeeded, holdYoungGeneration } from './garbage.ts';
import { Semaphore } from './semaphore.ts';

type Wait = () => Promise<unknown>;

/** What a `Work` generator yields in order to pause. It resumes with the wait's result or error. */
type Pause = Wait | { readonly withoutSlots: Wait } | typeof TAKE_LARGE_BATCH_SLOT;

export type Work<T> = Generator<Pause, T, unknown>;

/** How long one connection may keep the event loop. */
export const SLICE_MS = 5;
const INLINE_DECOMPRESS_BYTES = 4 << 20;
const INLINE_COMPRESS_BYTES = 256 << 10;
const TAKE_LARGE_BATCH_SLOT = Symbol('take the large batch slot');

const workSlots = new Semaphore(8);
const largeBatchSlot = new Semaphore(1);
let sliceEnd = 0;

/** Whether the running work has used up its time. A long loop then does `yield yieldToOthers`. */
export function sliceIsSpent(): boolean {
  return performance.now() > sliceEnd;
}

/**
 * Lets other connections run. Work that overran its time by a whole slice pauses for a slice, so
 * that the others can finish a round trip to the broker.
 */
export function yieldToOthers(deadline = sliceEnd): Promise<void> {
  return performance.now() > deadline + SLICE_MS ? setTimeout(SLICE_MS) : setImmediate();
}

/**
 * Waits for another server, and meanwhile lets other work have this work's share of memory (its
 * slots). Any number of connections can wait here, so the caller must not hold a decompressed
 * batch.
 */
export function* waitFor<T>(start: () => Promise<T>): Work<T> {
  return (yield { withoutSlots: start }) as T;
}

/** Waits for Node's thread pool. The work keeps its slots, because it holds a batch. */
function* inBackground(start: () => Promise<Buffer>): Work<Buffer> {
  return (yield start) as Buffer;
}

/**
 * Runs the work that `start` makes for a frame. The work must have no effect before its last
 * `yield`, because it is dropped at its first `yield` and started again in two cases:
 *
 * - The frame is borrowed from the read buffer, so the work must run on a copy.
 * - No slot is free, so the work must queue with nothing in memory but its frame.
 */
export function runOnFrame<T>(
  frame: Buffer,
  borrowed: boolean,
  start: (frame: Buffer) => Work<T>,
): T | Promise<T> {
  sliceEnd = performance.now() + SLICE_MS;
  const work = start(frame);
  const step = work.next();
  if (step.done) return step.value;
  if (!borrowed && workSlots.hasRoom) return finish(work, step.value);
  const ownFrame = borrowed ? Buffer.from(frame) : frame;
  return finish(start(ownFrame), yieldToOthers);
}

/**
 * The slots that one piece of work holds. A slot is the right to keep a batch in memory while
 * paused.
 */
class HeldSlots {
  #hasWorkSlot = false;
  #hasLargeBatchSlot = false;

  /** Carries out a pause. The work holds a work slot afterwards, even if the wait failed. */
  async pause(pause: Pause): Promise<unknown> {
    if (typeof pause === 'object') {
      this.release();
      try {
        return await pause.withoutSlots();
      } finally {
        await this.#takeWorkSlot();
      }
    }
    if (!this.#hasWorkSlot) await this.#takeWorkSlot();
    if (pause !== TAKE_LARGE_BATCH_SLOT) return pause();
    if (this.#hasLargeBatchSlot) return yieldToOthers();
    await largeBatchSlot.acquire();
    this.#hasLargeBatchSlot = true;
    return undefined;
  }

  release(): void {
    if (this.#hasLargeBatchSlot) largeBatchSlot.release();
    if (this.#hasWorkSlot) workSlots.release();
    this.#hasLargeBatchSlot = false;
    this.#hasWorkSlot = false;
  }

  async #takeWorkSlot(): Promise<void> {
    await workSlots.acquire();
    this.#hasWorkSlot = true;
  }
}

async function finish<T>(work: Work<T>, firstPause: Pause): Promise<T> {
  const slots = new HeldSlots();
  let pause = firstPause;
  try {
    for (;;) {
      const step = await slots.pause(pause).then(
        (value) => runSlice(() => work.next(value)),
        (error: unknown) => runSlice(() => work.throw(error)),
      );
      if (step.done) return step.value;
      pause = step.value;
    }
  } finally {
    slots.release();
  }
}

function runSlice<T>(resume: () => T): T {
  const resident = process.memoryUsage.rss();
  collectGarbageIfNeeded(resident);
  holdYoungGeneration(resident);
  sliceEnd = performance.now() + SLICE_MS;
  return resume();
}

/** Decompresses the records of a batch. Throws a LimitError if they exceed `maxBytes`. */
export function* openRecords(batch: RecordBatch, maxBytes: number): Work<Buffer> {
  const { compression, payload } = batch;
  try {
    return decompress(compression, payload, Math.min(maxBytes, INLINE_DECOMPRESS_BYTES));
  } catch (error) {
    if (!(error instanceof LimitError) || maxBytes <= INLINE_DECOMPRESS_BYTES) throw error;
  }
  // The work keeps the large batch slot until it ends, or waits for another server.
  yield TAKE_LARGE_BATCH_SLOT;
  return yield* inBackground(() => decompressInBackground(compression, payload, maxBytes));
}

/** Compresses the records of a batch. */
export function* packRecords(compression: Compression, records: Buffer): Work<Buffer> {
  if (compression === 'none' || records.length <= INLINE_COMPRESS_BYTES) {
    return compress(compression, records);
  }
  return yield* inBackground(() => compressInBackground(compression, records));
}
