/**
 * Moves frames one way between two links, in order.
 *
 *   between frames --the handler lets it pass--> passing: bytes flow through as they come
 *                  --all of it is here---------> handled in place, with no copy
 *                  --otherwise-----------------> collecting, then handled
 *
 * Three things hold the pump, so that it stops reading its source: a congested destination, the
 * memory budget, and a handler that is still at work. So at most one read is ever buffered here,
 * beside the little that `readAhead` allows.
 */
import type { Link } from '../net/link.ts';
import type { FrameMemory, PartialFrame } from './frame-memory.ts';
import { yieldToOthers, SLICE_MS } from './work.ts';

/** What goes to the destination: the frame itself, a replacement, or null for nothing. */
export type FrameToSend = Buffer | null;

export interface FrameHandler {
  /** Throws if the size that a frame announces is not allowed. */
  checkSize(size: number): void;
  /**
   * Whether the frame can be relayed unread. `start` holds at least its first `HEAD_BYTES`, or all
   * of a shorter frame.
   */
  passes(start: Buffer): boolean;
  /**
   * A `borrowed` frame lies in the shared read buffer, and is valid only until this call returns.
   * Any other frame stays valid until the returned promise settles.
   */
  handle(frame: Buffer, borrowed: boolean): FrameToSend | Promise<FrameToSend>;
  /** Called when the pump has dealt with all the bytes that have arrived. */
  idle(): void;
  failed(error: unknown): void;
}

/** A request's size, API key, version and correlation id. */
const HEAD_BYTES = 12;

const READ_AHEAD_BYTES = 32 << 10;

const Hold = { congested: 1, memory: 2, busy: 4 } as const;

/**
 * Like `subarray`, but returns the chunk itself if all of it is wanted. A read usually holds
 * exactly one frame, and making a view would be the pump's largest cost for it.
 */
function part(chunk: Buffer, start: number, end: number): Buffer {
  return start === 0 && end >= chunk.length ? chunk : chunk.subarray(start, end);
}

export class Pump {
  /** The session watches this total to tell whether the connection makes progress. */
  bytesRead = 0;
  readonly #source: Link;
  readonly #destination: Link;
  readonly #handler: FrameHandler;
  readonly #memory: FrameMemory;
  /** Bytes that wait for their turn: an incomplete frame head, or what follows a slow frame. */
  #backlog: Buffer | undefined;
  #passing = 0;
  #collecting: PartialFrame | undefined;
  readonly #sending = new Set<PartialFrame>();
  /** Frees the collected frame that the handler is still at work on. */
  #releaseFrame: (() => void) | undefined;
  #holds = 0;
  #reading = true;
  #readsAhead = false;
  #stopped = false;
  /** Whether another read is likely to follow in the same turn of the event loop. */
  #more = false;
  #sliceEnd = 0;

  constructor(source: Link, destination: Link, handler: FrameHandler, memory: FrameMemory) {
    this.#source = source;
    this.#destination = destination;
    this.#handler = handler;
    this.#memory = memory;
    source.onData = (chunk, more) => {
      this.#more = more;
      this.bytesRead += chunk.length;
      this.#feed(this.#backlog ? Buffer.concat([this.#backlog, chunk]) : chunk);
      if (!more) this.#sliceEnd = 0;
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

  get reading(): boolean {
    return this.#reading;
  }

  get midFrame(): boolean {
    return this.#passing > 0 || this.#collecting !== undefined || this.#backlog !== undefined;
  }

  blocksOthersSince(time: number): boolean {
    if (this.#collecting?.blocksOthersSince(time)) return true;
    return this.#sending.values().some((frame) => frame.blocksOthersSince(time));
  }

  /**
   * Reads a little more while the handler is at work on this frame. A paused socket never reports
   * that its peer has closed it.
   */
  readAhead(): void {
    this.#readsAhead = true;
    this.#pauseOrResume();
  }

  /** Frees the frame that the handler is at work on, before the handler's promise settles. */
  releaseFrame(): void {
    this.#releaseFrame?.();
  }

  #hold(reason: number): void {
    this.#holds |= reason;
    this.#pauseOrResume();
  }

  #release(reason: number): void {
    if ((this.#holds & reason) === 0) return;
    this.#holds &= ~reason;
    this.#pauseOrResume();
  }

  #pauseOrResume(): void {
    const hasRoomAhead = this.#readsAhead && (this.#backlog?.length ?? 0) < READ_AHEAD_BYTES;
    const reading = this.#holds === 0 || (this.#holds === Hold.busy && hasRoomAhead);
    if (reading === this.#reading || this.#stopped) return;
    this.#reading = reading;
    if (reading) this.#source.resume();
    else this.#source.pause();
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
      return this.#pauseOrResume();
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

  /**
   * Relays or collects the chunk's frames, and returns how many bytes it used. Adjacent unchanged
   * frames go out in one write.
   */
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
          const toSend = this.#handler.handle(frame, true);
          if (toSend !== frame) {
            this.#send(chunk, unsent, start);
            unsent = at;
            this.#deliver(toSend);
          }
          if (timed) this.#yieldIfSpent();
        }
      }
    } finally {
      // Good frames before a bad one must still go out, because the session awaits their responses.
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
    const toSend = this.#handler.handle(partial.bytes, false);
    this.#collecting = undefined;
    this.#sending.add(partial);
    this.#deliver(toSend, () => {
      if (this.#sending.delete(partial)) partial.release();
    });
    if (timed) this.#yieldIfSpent();
  }

  #deliver(toSend: FrameToSend | Promise<FrameToSend>, release?: () => void): void {
    if (toSend === null) return release?.();
    if (!(toSend instanceof Promise)) return this.#destination.write(toSend, release);
    this.#releaseFrame = release;
    this.#hold(Hold.busy);
    toSend
      .then((ready) => this.#deliver(ready, release))
      .catch((error: unknown) => {
        release?.();
        this.#handler.failed(error);
      })
      .finally(() => {
        this.#releaseFrame = undefined;
        this.#readsAhead = false;
        this.#release(Hold.busy);
        // A session does not close while its pump is busy, so it must be told that the pump is
        // done.
        if (this.#stopped) return this.#handler.idle();
        this.#sliceEnd = 0;
        this.#feed(this.#backlog ?? Buffer.alloc(0));
        this.#sliceEnd = 0;
      });
  }

  /**
   * Starts this connection's time slice, and returns whether the caller must check for its end.
   * After the last frame of a read, other connections get their turn anyway, so no check is needed.
   */
  #startClock(framesFollow: boolean): boolean {
    if (!framesFollow && !this.#more) return false;
    this.#sliceEnd ||= performance.now() + SLICE_MS;
    return true;
  }

  #yieldIfSpent(): void {
    if (!this.busy && performance.now() > this.#sliceEnd)
      this.#deliver(yieldToOthers(this.#sliceEnd).then(() => null));
  }
}
