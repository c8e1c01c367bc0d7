/**
 * Moves frames one way between two links, in order.
 *
 *   between frames --the handler lets it pass--> passing: bytes flow through as they come
 *                  --all of it is here---------> handled in place, with no copy
 *                  --otherwise-----------------> collecting, then handled
 *
 * The source is read only while nothing holds the pump: a congested destination, the memory
 * budget, or a handler that is still at work. So at most one read waits here.
 */
import type { Link } from '../net/link.ts';
import type { FrameMemory, PartialFrame } from './frame-memory.ts';
import { breathe, SLICE_MS } from './work.ts';

/** What to send on: the frame itself, another, or nothing. */
export type Outcome = Buffer | null;

export interface FrameHandler {
  /** Throws if no frame may start with these four bytes. */
  checkSize(size: number): void;
  /** `start` is the first `HEAD_BYTES` or more. True sends the frame on unseen. */
  passes(start: Buffer): boolean;
  /** A `lent` frame is valid only until this returns. Any other, until the outcome is known. */
  handle(frame: Buffer, lent: boolean): Outcome | Promise<Outcome>;
  /** All that has arrived is dealt with. */
  idle(): void;
  failed(error: unknown): void;
}

/** A request's size, API key, version and correlation id. */
const HEAD_BYTES = 12;

const Hold = { congested: 1, memory: 2, busy: 4 } as const;

/** A read is usually one frame, and a new view costs more than all else that is done to it here. */
function part(chunk: Buffer, start: number, end: number): Buffer {
  return start === 0 && end >= chunk.length ? chunk : chunk.subarray(start, end);
}

export class Pump {
  /** Counts up with every read, for the session's time-outs. */
  bytesRead = 0;
  readonly #source: Link;
  readonly #destination: Link;
  readonly #handler: FrameHandler;
  readonly #memory: FrameMemory;
  /** Read and not yet dealt with: part of a head, or what followed a frame that made us wait. */
  #backlog: Buffer | undefined;
  #passing = 0;
  #collecting: PartialFrame | undefined;
  readonly #sending = new Set<PartialFrame>();
  #holds = 0;
  #stopped = false;
  /** Whether another read is likely to follow in the same turn of the event loop. */
  #more = false;
  #turnEnd = 0;

  constructor(source: Link, destination: Link, handler: FrameHandler, memory: FrameMemory) {
    this.#source = source;
    this.#destination = destination;
    this.#handler = handler;
    this.#memory = memory;
    source.onData = (chunk, more) => {
      this.#more = more;
      this.bytesRead += chunk.length;
      this.#feed(this.#backlog ? Buffer.concat([this.#backlog, chunk]) : chunk);
      if (!more) this.#turnEnd = 0;
    };
    destination.onDrain = () => this.#release(Hold.congested);
    source.resume();
  }

  get busy(): boolean {
    return (this.#holds & Hold.busy) !== 0;
  }

  get held(): boolean {
    return this.#holds !== 0;
  }

  get midFrame(): boolean {
    return this.#passing > 0 || this.#collecting !== undefined || this.#backlog !== undefined;
  }

  blocksOthersSince(time: number): boolean {
    if (this.#collecting?.blocksOthersSince(time)) return true;
    return this.#sending.values().some((frame) => frame.blocksOthersSince(time));
  }

  #hold(reason: number): void {
    if (this.#holds === 0 && !this.#stopped) this.#source.pause();
    this.#holds |= reason;
  }

  #release(reason: number): void {
    if ((this.#holds & reason) === 0) return;
    this.#holds &= ~reason;
    if (this.#holds === 0 && !this.#stopped) this.#source.resume();
  }

  stop(): void {
    this.#stopped = true;
    this.#backlog = undefined;
    this.#collecting?.release();
    this.#collecting = undefined;
  }

  #feed(chunk: Buffer): void {
    if (this.#stopped) return;
    if (this.busy) {
      this.#backlog = Buffer.from(chunk);
      return;
    }
    try {
      const used = this.#consume(chunk);
      this.#backlog = used < chunk.length ? Buffer.from(chunk.subarray(used)) : undefined;
    } catch (error) {
      return this.#handler.failed(error);
    }
    if (this.#destination.congested) this.#hold(Hold.congested);
    if (this.#collecting?.mayGrow(() => this.#release(Hold.memory)) === false)
      this.#hold(Hold.memory);
    if (!this.busy) this.#handler.idle();
  }

  /** Returns how much of the chunk it used. Unchanged neighbours go out in one write. */
  #consume(chunk: Buffer): number {
    let at = 0;
    let unsent = 0;
    let settled = 0;
    try {
      for (; at < chunk.length && !this.busy && !this.#stopped; settled = at) {
        const start = at;
        if (this.#passing > 0) {
          at = Math.min(at + this.#passing, chunk.length);
          this.#passing -= at - start;
        } else if (this.#collecting) {
          at = Math.min(at + this.#collecting.missing, chunk.length);
          this.#send(chunk, unsent, start);
          unsent = at;
          this.#collect(this.#collecting, chunk, start, at);
        } else {
          const frame = this.#begin(chunk, start);
          if (frame === 'wait') break;
          if (frame === 'started') continue;
          at += frame.length;
          const timed = this.#startClock(at < chunk.length);
          const outcome = this.#handler.handle(frame, true);
          if (outcome !== frame) {
            this.#send(chunk, unsent, start);
            unsent = at;
            this.#deliver(outcome);
          }
          if (timed) this.#yieldIfSpent();
        }
      }
    } finally {
      // Also when a bad frame follows good ones, whose requests are already booked.
      this.#send(chunk, unsent, settled);
    }
    return at;
  }

  #send(chunk: Buffer, start: number, end: number): void {
    if (end > start) this.#destination.write(part(chunk, start, end));
  }

  #begin(chunk: Buffer, at: number): Buffer | 'started' | 'wait' {
    const available = chunk.length - at;
    if (available < 4) return 'wait';
    const size = chunk.readInt32BE(at);
    this.#handler.checkSize(size);
    const length = size + 4;
    if (available < Math.min(length, HEAD_BYTES)) return 'wait';
    const start = part(chunk, at, at + length);
    if (this.#handler.passes(start)) this.#passing = length;
    else if (available < length) this.#collecting = this.#memory.open(length);
    else return start;
    return 'started';
  }

  #collect(partial: PartialFrame, chunk: Buffer, start: number, end: number): void {
    partial.append(chunk, start, end);
    if (partial.missing > 0) return;
    const timed = this.#startClock(end < chunk.length);
    const outcome = this.#handler.handle(partial.bytes, false);
    this.#collecting = undefined;
    this.#sending.add(partial);
    this.#deliver(outcome, () => {
      if (this.#sending.delete(partial)) partial.release();
    });
    if (timed) this.#yieldIfSpent();
  }

  #deliver(outcome: Outcome | Promise<Outcome>, release?: () => void): void {
    if (outcome === null) return release?.();
    if (!(outcome instanceof Promise)) return this.#destination.write(outcome, release);
    this.#hold(Hold.busy);
    outcome
      .then((ready) => this.#deliver(ready, release))
      .catch((error: unknown) => {
        release?.();
        this.#handler.failed(error);
      })
      .finally(() => {
        this.#release(Hold.busy);
        // A session cannot close while its pump is busy, so it must hear of this.
        if (this.#stopped) return this.#handler.idle();
        this.#turnEnd = 0;
        this.#feed(this.#backlog ?? Buffer.alloc(0));
        this.#turnEnd = 0;
      });
  }

  /** After the last frame of a turn, the others get theirs anyway, so that needs no clock. */
  #startClock(framesFollow: boolean): boolean {
    if (!framesFollow && !this.#more) return false;
    this.#turnEnd ||= performance.now() + SLICE_MS;
    return true;
  }

  #yieldIfSpent(): void {
    if (!this.busy && performance.now() > this.#turnEnd)
      this.#deliver(breathe(this.#turnEnd).then(() => null));
  }
}
