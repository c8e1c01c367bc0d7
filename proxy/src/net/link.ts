/**
 * A socket that lends out what it reads and never keeps what it is lent.
 *
 * All plain sockets read into one buffer, which spares an allocation for each read. That is safe
 * only if no write holds on to it, so a write goes straight to the kernel, and what does not fit
 * there is copied. Both steps need Node's private `_handle`. Without it, and for TLS, the link
 * falls back to ordinary stream calls.
 */
import { writeSync } from 'node:fs';
import net from 'node:net';
import tls, { type SecureContext } from 'node:tls';
import { tlsTarget, type Address } from '@kafka-gatekeeper/kafka';

const SLAB = Buffer.allocUnsafeSlow(1 << 20);
/** Reads shrink as links multiply, since each stalled link can leave one read waiting in memory. */
const WINDOWS = [5, 4, 3, 2, 1, 0].map((shift) => SLAB.subarray(0, SLAB.length >> shift));
const ALL_WINDOWS_BYTES = 32 << 20;
const CONGESTED_BYTES = 16 << 10;
const KEEP_ALIVE_MS = 60_000;

let openLinks = 0;
let readWindow = SLAB;

function countLinks(change: number): void {
  openLinks += change;
  readWindow =
    WINDOWS.findLast(({ length }) => length * openLinks <= ALL_WINDOWS_BYTES) ?? WINDOWS[0]!;
}

interface Internals {
  _handle?: { fd?: number } | null;
}

function nothing(): void {}

export class Link {
  /** `more` says that the read filled its buffer, so that another is likely to follow at once. */
  onData: (chunk: Buffer, more: boolean) => void = nothing;
  onDrain: () => void = nothing;
  /** The peer will send no more. It may be called twice. */
  onEnd: (error?: Error) => void = nothing;
  ended = false;
  /** Whether this link reads into the shared buffer. */
  readonly direct: boolean;
  readonly closed: Promise<void>;
  readonly #socket: net.Socket;
  /** Bytes that wait in the stream. Its own getters are too slow to ask for every frame. */
  #queued = 0;

  /** Takes over a socket that was accepted with `pauseOnConnect`. */
  static accept(accepted: net.Socket): Link {
    const internals = accepted as Internals;
    const handle = internals._handle;
    if (accepted instanceof tls.TLSSocket || !((handle?.fd ?? -1) >= 0)) {
      return new Link(() => accepted, false);
    }
    // `createServer` has no `onread` option, so the handle moves to a socket that has one.
    internals._handle = null;
    accepted.destroy();
    return new Link(
      (onread) => new net.Socket({ handle, onread } as net.SocketConstructorOpts),
      true,
    );
  }

  static connect(
    address: Address,
    timeoutMs: number,
    secureContext?: SecureContext,
  ): Promise<Link> {
    const link = secureContext
      ? new Link(() => tls.connect({ ...tlsTarget(address), secureContext }), false)
      : new Link((onread) => net.connect({ ...address, onread }), true);
    const socket = link.#socket;
    const timer = setTimeout(
      () => socket.destroy(new Error(`no answer in ${timeoutMs} ms`)),
      timeoutMs,
    );
    return new Promise<Link>((resolve, reject) => {
      socket.once(secureContext ? 'secureConnect' : 'connect', () => resolve(link));
      socket.once('error', reject);
    }).finally(() => clearTimeout(timer));
  }

  private constructor(open: (onread: net.OnReadOpts) => net.Socket, direct: boolean) {
    countLinks(1);
    let window: Buffer | undefined;
    this.direct = direct;
    const socket = open({
      // Asked after every read. Given nothing, Node keeps the buffer that it has, at no cost.
      buffer: () => (window === readWindow ? undefined! : (window = readWindow)),
      callback: (length) => {
        this.onData(SLAB.subarray(0, length), length === window!.length);
        return true;
      },
    });
    this.#socket = socket;
    socket.allowHalfOpen = true;
    socket.pause().setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
    if (!direct) socket.on('data', (chunk: Buffer) => this.onData(chunk, false));
    const end = (error?: Error): void => {
      this.ended = true;
      this.onEnd(error);
    };
    socket.on('end', end).on('error', end);
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        countLinks(-1);
        end();
        this.onDrain();
        resolve();
      });
    });
  }

  get destroyed(): boolean {
    return this.#socket.destroyed;
  }

  get finSent(): boolean {
    return this.#socket.writableFinished;
  }

  get congested(): boolean {
    return this.#queued > CONGESTED_BYTES && !this.#socket.destroyed;
  }

  /** With `release`, the bytes stay the link's until it calls that. Without, they are lent. */
  write(bytes: Buffer, release?: () => void): void {
    const socket = this.#socket;
    const written = socket.writable ? this.#writeNow(bytes) : bytes.length;
    if (written === bytes.length) return release?.();
    const rest = bytes.subarray(written);
    const { length } = rest;
    this.#queued += length;
    socket.write(release ? rest : Buffer.from(rest), () => {
      this.#queued -= length;
      release?.();
      if (!this.congested) this.onDrain();
    });
  }

  pause(): void {
    this.#socket.pause();
  }

  resume(): void {
    this.#socket.resume();
  }

  /** Follows what is queued. */
  sendFin(): void {
    if (this.#socket.writable) this.#socket.end();
  }

  /** Discards what still arrives, since unread bytes would turn the FIN into a reset. */
  end(): void {
    this.onData = nothing;
    this.sendFin();
    this.resume();
  }

  destroy(): void {
    this.#socket.destroy();
  }

  #writeNow(bytes: Buffer): number {
    const fd = (this.#socket as Internals)._handle?.fd ?? -1;
    if (!this.direct || fd < 0 || this.#queued > 0) return 0;
    try {
      return writeSync(fd, bytes);
    } catch {
      // A full socket, or a broken one. The stream's own write waits or reports it.
      return 0;
    }
  }
}
