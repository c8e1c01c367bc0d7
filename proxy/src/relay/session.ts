/**
 * One client connection, and the broker connection that is paired with it.
 *
 *   client --> request pump  --> broker     Each request adds an exchange to the in-flight queue.
 *   client <-- response pump <-- broker     Each response takes the oldest exchange from it.
 *
 *          +----------+        drain()        +----------+   no response is due   +----------+
 *          | RELAYING | --------------------> | DRAINING | ---------------------> | FIN SENT |
 *          +----------+                       +----------+                        +----------+
 *               |                                  |                                   |
 *               +---- the client sends its FIN, or a request that cannot be read ------+
 *               v
 *        +--------------+  no response is due  +---------+  both peers have closed  +--------+
 *        | CLIENT ENDED | -------------------> | CLOSING | -----------------------> | CLOSED |
 *        +--------------+                      +---------+                          +--------+
 *                                                   ^                                   ^
 *                 from any state: the broker ends its connection,       from any state: a time-out,
 *                        or sends a response that cannot be read                    or destroy()
 *
 * RELAYING      Frames move both ways. Requests wait while the in-flight queue is full.
 * DRAINING      Responses are still delivered. Produce requests with acks=0 are still relayed, up
 *               to the first other request. From that one on, all requests are discarded. A drain
 *               begins when the proxy stops, or when a request has waited for a schema in vain.
 * FIN SENT      As DRAINING, because the client may not have seen the FIN yet.
 * CLIENT ENDED  The responses to earlier requests are still delivered.
 * CLOSING       The exchanges in flight are abandoned. Each peer gets what is queued, then a FIN.
 */
import { messageOf, WireError } from '@kafka-gatekeeper/wire';
import type { Gateway } from '../gateway.ts';
import type { Link } from '../net/link.ts';
import type { Conversation } from '../protocol/conversation.ts';
import { ProtocolError, type Connection, type Forward } from './exchange.ts';
import { sizeError } from './frame-size.ts';
import { InFlight } from './in-flight.ts';
import { Pump, type FrameHandler, type FrameToSend } from './pump.ts';

const SMALLEST_REQUEST = 10;
/** Larger than any real response, and smaller than the size that TLS or HTTP bytes read as. */
const MAX_RESPONSE_BYTES = 0x15000000;
const LINGER_MS = 5000;

type Side = 'client' | 'broker';

export class Session implements Connection {
  readonly closed: Promise<unknown>;
  readonly #client: Link;
  readonly #broker: Link;
  readonly #conversation: Conversation;
  readonly #gateway: Gateway;
  readonly #inFlight = new InFlight();
  readonly #requests: Pump;
  readonly #responses: Pump;
  #closing = false;
  #badRequest = false;
  /** Set in a drain. */
  #holdsEndAt: number | undefined;
  #discarding = false;
  /** The next request waits for this while the in-flight queue is full. */
  #roomInFlight: PromiseWithResolvers<void> | undefined;
  #countedBytes = { requests: 0, responses: 0 };
  #lastProgress = Date.now();

  constructor(client: Link, broker: Link, conversation: Conversation, gateway: Gateway) {
    this.#client = client;
    this.#broker = broker;
    this.#conversation = conversation;
    this.#gateway = gateway;
    this.#requests = new Pump(client, broker, this.#requestHandler(), gateway.memory);
    this.#responses = new Pump(broker, client, this.#responseHandler(), gateway.memory);
    client.onEnd = () => {
      // In a drain, or after a bad request, the client closes only because the proxy makes it.
      const clientChoseToClose = !this.#draining && !this.#badRequest && !broker.ended;
      conversation.closed(clientChoseToClose);
      this.#closeIfDone();
    };
    broker.onEnd = (error) => {
      if (error && !this.#closing) this.#report('broker', error);
      this.#closeIfDone();
    };
    this.closed = Promise.all([client.closed, broker.closed]).then(() => this.countBytes());
  }

  get #clientEnded(): boolean {
    return this.#client.ended || this.#badRequest;
  }

  get #draining(): boolean {
    return this.#holdsEndAt !== undefined;
  }

  get holdsEndAt(): number | undefined {
    return this.#holdsEndAt;
  }

  get isClosing(): boolean {
    return this.#closing;
  }

  get clientState(): Connection['clientState'] {
    if (this.#client.ended) return 'gone';
    return this.#requests.reading ? 'connected' : 'unknown';
  }

  async askBroker<T>(request: Buffer, read: (response: Buffer) => T): Promise<T | undefined> {
    // The pump must first write the earlier requests of the same read.
    await Promise.resolve();
    if (this.#closing) return undefined;
    const { promise, resolve } = Promise.withResolvers<T | undefined>();
    const respond = (response: Buffer): null => {
      try {
        resolve(read(response));
      } finally {
        // If `read` throws, the session closes, and the request that waits must end too.
        resolve(undefined);
      }
      return null;
    };
    const abandon = (): void => resolve(undefined);
    this.#inFlight.add(this.#conversation.correlationId(request), { respond, abandon });
    this.#broker.write(request);
    return promise;
  }

  watchClient(): void {
    this.#requests.readAhead();
  }

  releaseFrame(): void {
    this.#requests.releaseFrame();
  }

  /**
   * Delivers the responses that are due, then closes. Clients retry the discarded requests. Requests
   * with acks=0 may wait for their schemas for `holdMs` more.
   */
  drain(holdMs = 0): void {
    this.#holdsEndAt = Math.min(this.#holdsEndAt ?? Infinity, Date.now() + holdMs);
    this.#lastProgress = Date.now();
    this.#closeIfDone();
  }

  destroy(): void {
    this.#close();
    this.#client.destroy();
    this.#broker.destroy();
  }

  /** Adds the bytes read since the last call to the metrics, and returns whether there were any. */
  countBytes(): boolean {
    const requests = this.#requests.bytesRead - this.#countedBytes.requests;
    const responses = this.#responses.bytesRead - this.#countedBytes.responses;
    if (requests + responses === 0) return false;
    this.#gateway.metrics.countBytes(requests, responses);
    this.#countedBytes = {
      requests: this.#requests.bytesRead,
      responses: this.#responses.bytesRead,
    };
    return true;
  }

  /**
   * Closes the session if it has timed out. This is called once a second, which is cheaper than a
   * timer that every read must reset.
   */
  checkTimeouts(now: number): void {
    const { frameTimeoutMs, idleTimeoutMs } = this.#gateway.limits;
    if (this.countBytes() && !this.#closing) this.#lastProgress = now;
    const quietMs = now - this.#lastProgress;
    const pumps = [this.#requests, this.#responses];
    if (pumps.some((pump) => pump.blocksOthersSince(now - frameTimeoutMs))) {
      this.#timeOut('memory', `a slow frame held the memory budget for ${frameTimeoutMs} ms`);
    } else if (this.#closing) {
      const flushing = this.#client.congested || this.#broker.congested;
      if (quietMs > (flushing ? frameTimeoutMs : LINGER_MS)) this.destroy();
    } else if (pumps.some((pump) => pump.held)) {
      // A peer cannot send while the proxy does not read, so that time does not count as silence.
      if (!this.#client.congested) this.#lastProgress = now;
      else if (quietMs > idleTimeoutMs) this.#timeOut('idle', 'the client stopped reading');
    } else if (quietMs > frameTimeoutMs && pumps.some((pump) => pump.midFrame)) {
      const side = this.#requests.midFrame ? 'client' : 'broker';
      const cause = `the ${side} sent part of a frame, then nothing for ${frameTimeoutMs} ms`;
      this.#timeOut('incomplete_frame', cause);
    } else if (this.#closeIsOverdue(quietMs)) {
      this.destroy();
    } else if (quietMs > idleTimeoutMs && this.#inFlight.empty) {
      this.#timeOut('idle', `idle for ${idleTimeoutMs} ms`);
    }
  }

  /** Whether the broker is slow to answer a client that has ended, or a client ignores our FIN. */
  #closeIsOverdue(quietMs: number): boolean {
    if (this.#clientEnded) return quietMs > this.#gateway.limits.frameTimeoutMs;
    return this.#client.finSent && quietMs > LINGER_MS;
  }

  #requestHandler(): FrameHandler {
    const { maxFrameBytes } = this.#gateway.limits;
    return {
      checkSize: (size) => {
        const smallest = this.#conversation.mayBeToken ? 0 : SMALLEST_REQUEST;
        if (size > maxFrameBytes || size < smallest) {
          throw sizeError(size, SMALLEST_REQUEST, maxFrameBytes);
        }
      },
      passes: (start) => {
        if (this.#draining || this.#inFlight.full) return false;
        const correlationId = this.#conversation.correlationId(start);
        const route = this.#conversation.route(start);
        if (route === 'decode') return false;
        if (route !== 'unanswered') this.#track(correlationId, { frame: start, exchange: route });
        return true;
      },
      handle: (frame, borrowed) => this.#handleRequest(frame, borrowed),
      idle: () => this.#closeIfDone(),
      failed: (error) => this.#fail('client', error),
    };
  }

  #handleRequest(frame: Buffer, borrowed: boolean): FrameToSend | Promise<FrameToSend> {
    if (this.#inFlight.full) {
      this.#roomInFlight = Promise.withResolvers();
      const kept = borrowed ? Buffer.from(frame) : frame;
      return this.#roomInFlight.promise.then(() => this.#handleRequest(kept, false));
    }
    // A client never retries a request with acks=0, so a drain still relays those. That ends at the
    // first discarded request, because a later request must not overtake its retry.
    this.#discarding ||= this.#draining && !this.#conversation.isUnanswered(frame);
    if (this.#discarding || this.#closing) {
      this.#conversation.discard(frame);
      return null;
    }
    const correlationId = this.#conversation.correlationId(frame);
    const forward = this.#conversation.prepare(frame, borrowed, this);
    if (!(forward instanceof Promise)) return this.#track(correlationId, forward);
    return forward.then((ready) => {
      if (this.#closing) return null;
      if (ready) return this.#track(correlationId, ready);
      this.#discarding = true;
      this.drain();
      return null;
    });
  }

  #track(correlationId: number | undefined, { frame, exchange }: Forward): Buffer {
    if (exchange) this.#inFlight.add(correlationId, exchange);
    return frame;
  }

  #responseHandler(): FrameHandler {
    return {
      checkSize: (size) => {
        if (size < 0 || size > MAX_RESPONSE_BYTES) throw sizeError(size, 0, MAX_RESPONSE_BYTES);
      },
      passes: (start) => {
        const { respond, passes } = this.#inFlight.match(start);
        if (respond && !passes?.(start)) return false;
        this.#inFlight.take().written?.();
        return true;
      },
      handle: (frame, borrowed) => this.#handleResponse(frame, borrowed),
      idle: () => {
        if (!this.#inFlight.full) this.#roomInFlight?.resolve();
        this.#closeIfDone();
      },
      failed: (error) => this.#fail('broker', error),
    };
  }

  #handleResponse(frame: Buffer, borrowed: boolean): FrameToSend | Promise<FrameToSend> {
    const { respond, written } = this.#inFlight.take();
    const toSend = respond!(frame, borrowed);
    if (!written) return toSend;
    const reportWritten = (ready: FrameToSend): FrameToSend => {
      written();
      return ready;
    };
    return toSend instanceof Promise ? toSend.then(reportWritten) : reportWritten(toSend);
  }

  #closeIfDone(): void {
    if (this.#closing || this.#responses.busy) return;
    if (this.#broker.ended) return this.#close();
    if (this.#requests.busy || !this.#inFlight.empty || this.#responses.midFrame) return;
    if (this.#clientEnded) this.#close();
    // The broker's side stays open, because the client may send more with acks=0 until it sees the
    // FIN.
    else if (this.#draining) this.#client.sendFin();
  }

  #fail(side: Side, error: unknown): void {
    if (this.#closing) return;
    this.#report(side, error);
    if (side === 'broker') return this.#close();
    // The broker already has the earlier requests, so the client still gets their responses.
    this.#requests.stop();
    this.#badRequest = true;
    this.#closeIfDone();
  }

  #report(side: Side, error: unknown): void {
    const { log, metrics } = this.#gateway;
    const fields = { client: this.#conversation.client.address, cause: messageOf(error) };
    const expected =
      error instanceof ProtocolError ||
      error instanceof WireError ||
      (error instanceof Error && 'code' in error);
    if (!expected) {
      metrics.connectionErrors.inc({ reason: 'internal' });
      log.write('error', { ...fields, err: error }, 'closed a connection after an internal fault');
    } else if (side === 'client') {
      metrics.connectionErrors.inc({ reason: 'bad_frame' });
      log.write('warn', fields, 'closed a connection over a bad frame');
    } else {
      metrics.upstreamErrors.inc({ reason: 'connection' });
      log.write('warn', fields, 'lost the connection to a broker');
    }
  }

  #timeOut(reason: string, cause: string): void {
    this.#gateway.metrics.connectionErrors.inc({ reason });
    const fields = { client: this.#conversation.client.address, cause };
    this.#gateway.log.write('warn', fields, 'closed a connection that timed out');
    this.destroy();
  }

  #close(): void {
    if (this.#closing) return;
    this.#closing = true;
    this.#conversation.closed(false);
    this.#lastProgress = Date.now();
    this.#requests.stop();
    this.#responses.stop();
    while (!this.#inFlight.empty) this.#inFlight.take().abandon?.();
    this.#roomInFlight?.resolve();
    this.#client.end();
    this.#broker.end();
  }
}
