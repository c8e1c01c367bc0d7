/**
 * Work that usually ends at once, and sometimes must let other connections have a turn.
 * A generator serves both cases with one body, and the quick case creates no promise.
 */
import { setImmediate } from 'node:timers/promises';
import {
  compress,
  compressInBackground,
  decompress,
  decompressInBackground,
  LimitError,
  type Compression,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';

export type Work<T> = Generator<() => Promise<unknown>, T, unknown>;

/** How long one connection may keep the event loop. */
export const SLICE_MS = 5;
const INLINE_DECOMPRESS_BYTES = 4 << 20;
const INLINE_COMPRESS_BYTES = 256 << 10;

let sliceEnd = 0;

/** Long loops ask this, and then `yield breathe`. */
export function sliceIsSpent(): boolean {
  return performance.now() > sliceEnd;
}

export function breathe(): Promise<void> {
  return setImmediate();
}

export function* waitFor<T>(start: () => Promise<T>): Work<T> {
  return (yield start) as T;
}

export function run<T>(work: Work<T>): T | Promise<T> {
  sliceEnd = performance.now() + SLICE_MS;
  const step = work.next();
  return step.done ? step.value : finish(work, step.value);
}

/**
 * For a frame that may only be lent. Should the work have to wait, it starts again on a copy, so
 * it must have no effect before its last `yield`.
 */
export function runOnFrame<T>(
  frame: Buffer,
  lent: boolean,
  start: (frame: Buffer) => Work<T>,
): T | Promise<T> {
  if (!lent) return run(start(frame));
  sliceEnd = performance.now() + SLICE_MS;
  const step = start(frame).next();
  return step.done ? step.value : finish(start(Buffer.from(frame)), breathe);
}

/** Ends the turn of the work that now holds a large batch. */
let leaveLane: (() => void) | undefined;
let laneHolder: Work<unknown> | undefined;
let lane = Promise.resolve();

/** Only one piece of work at a time may hold a large decompressed batch. */
function enterLane(): Promise<() => void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const entered = lane.then(() => resolve);
  lane = promise;
  return entered;
}

async function finish<T>(work: Work<T>, first: () => Promise<unknown>): Promise<T> {
  try {
    for (let wait = first; ;) {
      if (wait === enterLane && laneHolder !== work) {
        leaveLane = await enterLane();
        laneHolder = work;
      }
      const resume = await (wait === enterLane ? breathe() : wait()).then(
        (value) => () => work.next(value),
        (error: unknown) => () => work.throw(error),
      );
      sliceEnd = performance.now() + SLICE_MS;
      const step = resume();
      if (step.done) return step.value;
      wait = step.value;
    }
  } finally {
    if (laneHolder === work) {
      laneHolder = undefined;
      leaveLane?.();
    }
  }
}

/** The uncompressed records of a batch. Throws a LimitError past `maxBytes`. */
export function* openRecords(batch: RecordBatch, maxBytes: number): Work<Buffer> {
  const { compression, payload } = batch;
  try {
    return decompress(compression, payload, Math.min(maxBytes, INLINE_DECOMPRESS_BYTES));
  } catch (error) {
    if (!(error instanceof LimitError) || maxBytes <= INLINE_DECOMPRESS_BYTES) throw error;
  }
  yield enterLane;
  return yield* waitFor(() => decompressInBackground(compression, payload, maxBytes));
}

export function* packRecords(compression: Compression, records: Buffer): Work<Buffer> {
  if (compression === 'none' || records.length <= INLINE_COMPRESS_BYTES) {
    return compress(compression, records);
  }
  return yield* waitFor(() => compressInBackground(compression, records));
}
