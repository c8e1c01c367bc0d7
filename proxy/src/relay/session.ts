/**
 * One client connection and its broker connection.
 *
 *   client --> request pump --> broker        each request books an exchange,
 *   client <-- response pump <-- broker       and each response takes the oldest
 *
 *   A drain sends on no request that needs an answer. Once the rest are answered, the client gets a FIN.
 *   After the client's FIN, or a bad request, the answers that are due are delivered, then both close.
 *   After the broker's FIN, or a bad response, both close at once. A time-out cuts them.
 */
import { messageOf, WireError } from '@kafka-gatekeeper/wire';
import type { Gateway } from '../gateway.ts';
import type { Link } from '../net/link.ts';
import type { Conversation } from '../protocol/conversation.ts';
import { ProtocolError, type Forward } from './exchange.ts';
import { sizeError } from './frame-size.ts';
import { InFlight } from './in-flight.ts';
import { Pump, type FrameHandler, type Outcome } from './pump.ts';

const SMALLEST_REQUEST = 10;
/** Above any frame limit, and below what the first bytes of TLS or HTTP would read as. */
const MAX_RESPONSE_BYTES = 0x15000000;
const LINGER_MS = 5000;

type Side = 'client' | 'broker';

export class Session {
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
  #draining = false;
  #discarding = false;
  /** What the next request waits on while too much is in flight. */
  #room: PromiseWithResolvers<void> | undefined;
  #seen = { requests: 0, responses: 0 };
  #lastProgress = Date.now();

  constructor(client: Link, broker: Link, conversation: Conversation, gateway: Gateway) {
    this.#client = client;
    this.#broker = broker;
    this.#conversation = conversation;
    this.#gateway = gateway;
    this.#requests = new Pump(client, broker, this.#requestHandler(), gateway.memory);
    this.#responses = new Pump(broker, client, this.#responseHandler(), gateway.memory);
    client.onEnd = () => {
      // In a drain, or after a bad request, the client only follows the proxy.
      conversation.closed(!this.#draining && !this.#badRequest && !broker.ended);
      this.#advance();
    };
    broker.onEnd = (error) => {
      if (error && !this.#closing) this.#report('broker', error);
      this.#advance();
    };
    this.closed = Promise.all([client.closed, broker.closed]).then(() => this.countBytes());
  }

  get #clientEnded(): boolean {
    return this.#client.ended || this.#badRequest;
  }

  /** Delivers the responses that are due, then closes. Clients retry what was not sent on. */
  drain(): void {
    this.#draining = true;
    this.#lastProgress = Date.now();
    this.#advance();
  }

  destroy(): void {
    this.#close();
    this.#client.destroy();
    this.#broker.destroy();
  }

  /** Adds the bytes read since the last call to the metrics, and returns whether there were any. */
  countBytes(): boolean {
    const requests = this.#requests.bytesRead - this.#seen.requests;
    const responses = this.#responses.bytesRead - this.#seen.responses;
    if (requests + responses === 0) return false;
    this.#gateway.metrics.countBytes(requests, responses);
    this.#seen = { requests: this.#requests.bytesRead, responses: this.#responses.bytesRead };
    return true;
  }

  /** Called every second, which is cheaper than a timer that each read resets. */
  checkTimeouts(now: number): void {
    const { frameTimeoutMs, idleTimeoutMs } = this.#gateway.limits;
    if (this.countBytes() && !this.#closing) this.#lastProgress = now;
    const quiet = now - this.#lastProgress;
    const pumps = [this.#requests, this.#responses];
    if (pumps.some((pump) => pump.blocksOthersSince(now - frameTimeoutMs))) {
      this.#timeOut('memory', `a slow frame held the memory budget for ${frameTimeoutMs} ms`);
    } else if (this.#closing) {
      const flushing = this.#client.congested || this.#broker.congested;
      if (quiet > (flushing ? frameTimeoutMs : LINGER_MS)) this.destroy();
    } else if (pumps.some((pump) => pump.held)) {
      // Waiting for a slow reader is no fault of the sender, whose time starts again afterwards.
      if (this.#client.congested && quiet > idleTimeoutMs)
        this.#timeOut('idle', 'the client stopped reading');
      else if (!this.#client.congested) this.#lastProgress = now;
    } else if (quiet > frameTimeoutMs && pumps.some((pump) => pump.midFrame)) {
      const side = this.#requests.midFrame ? 'client' : 'broker';
      this.#timeOut(
        'incomplete_frame',
        `the ${side} sent part of a frame, then nothing for ${frameTimeoutMs} ms`,
      );
    } else if (
      this.#clientEnded ? quiet > frameTimeoutMs : this.#client.finSent && quiet > LINGER_MS
    ) {
      this.destroy();
    } else if (quiet > idleTimeoutMs && this.#inFlight.empty) {
      this.#timeOut('idle', `idle for ${idleTimeoutMs} ms`);
    }
  }

  #requestHandler(): FrameHandler {
    const { maxFrameBytes } = this.#gateway.limits;
    return {
      checkSize: (size) => {
        if (size > maxFrameBytes || size < (this.#conversation.mayBeToken ? 0 : SMALLEST_REQUEST)) {
          throw sizeError(size, SMALLEST_REQUEST, maxFrameBytes);
        }
      },
      passes: (start) => {
        if (this.#draining || this.#inFlight.full) return false;
        const correlationId = this.#conversation.correlationId(start);
        const route = this.#conversation.route(start);
        if (route === 'decode') return false;
        if (route !== 'unanswered') this.#book(correlationId, { frame: start, exchange: route });
        return true;
      },
      handle: (frame, lent) => this.#handleRequest(frame, lent),
      idle: () => this.#advance(),
      failed: (error) => this.#fail('client', error),
    };
  }

  #handleRequest(frame: Buffer, lent: boolean): Outcome | Promise<Outcome> {
    if (this.#inFlight.full) {
      this.#room = Promise.withResolvers();
      const kept = lent ? Buffer.from(frame) : frame;
      return this.#room.promise.then(() => this.#handleRequest(kept, false));
    }
    // A client cannot retry what needs no answer, so a drain still takes that, up to the first gap.
    this.#discarding ||= this.#draining && !this.#conversation.isUnanswered(frame);
    if (this.#discarding || this.#closing) return null;
    const correlationId = this.#conversation.correlationId(frame);
    const forward = this.#conversation.prepare(frame, lent);
    if (!(forward instanceof Promise)) return this.#book(correlationId, forward);
    return forward.then((ready) => (this.#closing ? null : this.#book(correlationId, ready)));
  }

  #book(correlationId: number | undefined, { frame, exchange }: Forward): Buffer {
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
      handle: (frame, lent) => this.#handleResponse(frame, lent),
      idle: () => {
        if (!this.#inFlight.full) this.#room?.resolve();
        this.#advance();
      },
      failed: (error) => this.#fail('broker', error),
    };
  }

  #handleResponse(frame: Buffer, lent: boolean): Outcome | Promise<Outcome> {
    const { respond, written } = this.#inFlight.take();
    const outcome = respond!(frame, lent);
    if (!written) return outcome;
    const onItsWay = (ready: Outcome): Outcome => {
      written();
      return ready;
    };
    return outcome instanceof Promise ? outcome.then(onItsWay) : onItsWay(outcome);
  }

  #advance(): void {
    if (this.#closing || this.#responses.busy) return;
    if (this.#broker.ended) return this.#close();
    if (this.#requests.busy || !this.#inFlight.empty || this.#responses.midFrame) return;
    if (this.#clientEnded) this.#close();
    // Until the client has seen this, it may send more with acks=0, and that is still relayed.
    else if (this.#draining) this.#client.sendFin();
  }

  #fail(side: Side, error: unknown): void {
    if (this.#closing) return;
    this.#report(side, error);
    if (side === 'broker') return this.#close();
    // The requests before the bad one are with the broker, and deserve their answers.
    this.#requests.stop();
    this.#badRequest = true;
    this.#advance();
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
    this.#room?.resolve();
    this.#client.end();
    this.#broker.end();
  }
}
