/**
 * Work that usually ends at once, and sometimes must let other connections have a turn.
 * A generator serves both cases with one body, and the quick case creates no promise.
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
import { collectIfSwollen } from './garbage.ts';
import { Semaphore } from './semaphore.ts';

export type Work<T> = Generator<() => Promise<unknown>, T, unknown>;

/** How long one connection may keep the event loop. */
export const SLICE_MS = 5;
const INLINE_DECOMPRESS_BYTES = 4 << 20;
const INLINE_COMPRESS_BYTES = 256 << 10;

const unfinished = new Semaphore(8);
const largeBatch = new Semaphore(1);
let sliceEnd = 0;

/** Long loops ask this, and then `yield breathe`. */
export function sliceIsSpent(): boolean {
  return performance.now() > sliceEnd;
}

/** Work that overran its slice rests for one, so that others can finish a whole round trip. */
export function breathe(deadline = sliceEnd): Promise<void> {
  return performance.now() > deadline + SLICE_MS ? setTimeout(SLICE_MS) : setImmediate();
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
 * For work that may be dropped and started again, so it must have no effect before its last
 * `yield`. That happens when its frame is only lent, or when too much other work is unfinished:
 * then it waits with nothing in memory but its frame.
 */
export function runOnFrame<T>(
  frame: Buffer,
  lent: boolean,
  start: (frame: Buffer) => Work<T>,
): T | Promise<T> {
  sliceEnd = performance.now() + SLICE_MS;
  const work = start(frame);
  const step = work.next();
  if (step.done) return step.value;
  if (!lent && unfinished.hasRoom) return finishInTurn(work, step.value);
  return finishInTurn(start(lent ? Buffer.from(frame) : frame), breathe);
}

async function finishInTurn<T>(work: Work<T>, first: () => Promise<unknown>): Promise<T> {
  await unfinished.acquire();
  return finish(work, first).finally(() => unfinished.release());
}

/** Yielded before a large batch is decompressed. The work keeps that turn until it ends. */
function largeBatchTurn(): Promise<void> {
  return largeBatch.acquire();
}

async function finish<T>(work: Work<T>, first: () => Promise<unknown>): Promise<T> {
  let hasTurn = false;
  try {
    for (let wait = first; ;) {
      if (wait === largeBatchTurn) [wait, hasTurn] = [hasTurn ? breathe : wait, true];
      const resume = await wait().then(
        (value) => () => work.next(value),
        (error: unknown) => () => work.throw(error),
      );
      collectIfSwollen();
      sliceEnd = performance.now() + SLICE_MS;
      const step = resume();
      if (step.done) return step.value;
      wait = step.value;
    }
  } finally {
    if (hasTurn) largeBatch.release();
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
  yield largeBatchTurn;
  return yield* waitFor(() => decompressInBackground(compression, payload, maxBytes));
}

export function* packRecords(compression: Compression, records: Buffer): Work<Buffer> {
  if (compression === 'none' || records.length <= INLINE_COMPRESS_BYTES) {
    return compress(compression, records);
  }
  return yield* waitFor(() => compressInBackground(compression, records));
}
