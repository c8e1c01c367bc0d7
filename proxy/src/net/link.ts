/**
 * A socket that avoids copies. `onData` only borrows each chunk, and `write` only borrows its
 * bytes.
 *
 * All plaintext sockets read into one shared buffer, which saves an allocation for each read. That
 * is safe only if no write keeps a view of the buffer. So a write goes straight to the kernel, and
 * what does not fit there is copied. Both steps need Node's private `_handle`. Without that, and
 * for TLS, the link falls back to ordinary stream calls.
 */
import { writeSync } from 'node:fs';
import net from 'node:net';
import tls, { type SecureContext } from 'node:tls';
import { tlsTarget, type Address } from '@kafka-gatekeeper/kafka';

const SHARED_READ_BUFFER = Buffer.allocUnsafeSlow(1 << 20);
/**
 * The sizes of read that a link can use. The more links are open, the less each reads at once,
 * because each stalled link can leave one read in memory, and ALL_WINDOWS_BYTES bounds their sum.
 */
const WINDOWS = [5, 4, 3, 2, 1, 0].map((shift) =>
  SHARED_READ_BUFFER.subarray(0, SHARED_READ_BUFFER.length >> shift),
);
const ALL_WINDOWS_BYTES = 32 << 20;
const CONGESTED_BYTES = 16 << 10;
const KEEP_ALIVE_MS = 60_000;

let openLinks = 0;
let readWindow = SHARED_READ_BUFFER;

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
  /**
   * Gets each chunk that is read. `more` is true if the read filled its buffer, so that another is
   * likely to follow at once.
   */
  onData: (chunk: Buffer, more: boolean) => void = nothing;
  onDrain: () => void = nothing;
  /** Called when the peer will send no more. This can be called twice. */
  onEnd: (error?: Error) => void = nothing;
  ended = false;
  /** Whether this link reads into the shared buffer. */
  readonly direct: boolean;
  readonly closed: Promise<void>;
  readonly #socket: net.Socket;
  /**
   * The bytes that wait in the socket's write queue. Node's own getters are too slow to call for
   * every frame.
   */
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
      // Node calls this after every read. On undefined it keeps its current buffer, at no cost.
      buffer: () => {
        if (window === readWindow) return undefined!;
        window = readWindow;
        return window;
      },
      callback: (length) => {
        this.onData(SHARED_READ_BUFFER.subarray(0, length), length === window!.length);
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

  /**
   * With `release`, the bytes must stay unchanged until the link calls it. Without `release`, the
   * caller may reuse them as soon as this returns.
   */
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

  /** Sends a FIN after the bytes that are queued. */
  sendFin(): void {
    if (this.#socket.writable) this.#socket.end();
  }

  /**
   * Sends a FIN, and discards what still arrives. Unread bytes would make the kernel send a reset.
   */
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
      // The socket is full or broken. The caller's `socket.write` then waits, or reports the error.
      return 0;
    }
  }
}
