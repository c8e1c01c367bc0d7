/**
 * One client connection and its broker connection.
 *
 *   client --> request pump --> broker        each request books an exchange,
 *   client <-- response pump <-- broker       and each response takes the oldest
 *
 *   open --drain, the client's FIN, a bad request--> finishing: no new request goes out
 *        --the broker's FIN, a time-out------------> closing: both sides get a FIN
 *   finishing --every response is delivered--------> closing --both gone, or too slow--> closed
 */
import { messageOf, WireError } from '@kafka-gatekeeper/wire';
import type { Gateway } from '../gateway.ts';
import type { Link } from '../net/link.ts';
import type { Conversation } from '../protocol/conversation.ts';
import { ProtocolError, type Forward } from './exchange.ts';
import { sizeError } from './frame-size.ts';
import { InFlight } from './in-flight.ts';
import { Hold, Pump, type FrameHandler, type Outcome } from './pump.ts';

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
  #state: 'open' | 'finishing' | 'closing' = 'open';
  #clientEnded = false;
  #brokerEnded = false;
  #draining = false;
  #discarding = false;
  /** Set while an exclusive request is unanswered. */
  #barrier: PromiseWithResolvers<void> | undefined;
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
      this.#clientEnded = true;
      this.#advance();
    };
    broker.onEnd = (error) => {
      if (error && !this.#brokerEnded && this.#state !== 'closing') this.#report('broker', error);
      this.#brokerEnded = true;
      this.#advance();
    };
    this.closed = Promise.all([client.closed, broker.closed]).then(() => this.countBytes());
  }

  /** Delivers the responses that are due, then closes. Clients retry what was not sent on. */
  drain(): void {
    this.#draining = true;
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
    if (this.countBytes() && this.#state !== 'closing') this.#lastProgress = now;
    const quiet = now - this.#lastProgress;
    const pumps = [this.#requests, this.#responses];
    if (pumps.some((pump) => pump.blocksOthersSince(now - frameTimeoutMs))) {
      this.#timeOut('memory', `a slow frame held the memory budget for ${frameTimeoutMs} ms`);
    } else if (this.#state === 'closing') {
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
    } else if (quiet > frameTimeoutMs && this.#state === 'finishing' && !this.#draining) {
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
        if (this.#draining || this.#barrier) return false;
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
    if (this.#barrier) {
      const kept = lent ? Buffer.from(frame) : frame;
      return this.#barrier.promise.then(() => this.#handleRequest(kept, false));
    }
    // A client cannot retry what needs no answer, so a drain still takes that, up to the first gap.
    this.#discarding ||= this.#draining && !this.#conversation.isUnanswered(frame);
    if (this.#discarding || this.#state === 'closing') return null;
    const correlationId = this.#conversation.correlationId(frame);
    const forward = this.#conversation.prepare(frame, lent);
    if (!(forward instanceof Promise)) return this.#book(correlationId, forward);
    return forward.then((ready) =>
      this.#state === 'closing' ? null : this.#book(correlationId, ready),
    );
  }

  #book(correlationId: number | undefined, { frame, exchange }: Forward): Buffer {
    if (exchange === undefined) return frame;
    this.#inFlight.add(correlationId, exchange);
    if (exchange.exclusive) this.#barrier = Promise.withResolvers();
    if (this.#inFlight.full) this.#requests.hold(Hold.session);
    return frame;
  }

  #responseHandler(): FrameHandler {
    return {
      checkSize: (size) => {
        if (size < 0 || size > MAX_RESPONSE_BYTES) throw sizeError(size, 0, MAX_RESPONSE_BYTES);
      },
      passes: (start) => {
        const { respond, passes } = this.#inFlight.match(start);
        if (respond && !passes?.()) return false;
        this.#inFlight.take();
        return true;
      },
      handle: (frame, lent) => {
        const { respond, exclusive } = this.#inFlight.take();
        const outcome = respond!(frame, lent);
        if (exclusive) this.#liftBarrier();
        return outcome;
      },
      idle: () => {
        if (!this.#inFlight.full) this.#requests.release(Hold.session);
        this.#advance();
      },
      failed: (error) => this.#fail('broker', error),
    };
  }

  #liftBarrier(): void {
    this.#barrier?.resolve();
    this.#barrier = undefined;
  }

  #advance(): void {
    if (this.#state === 'closing' || this.#responses.busy) return;
    if (this.#brokerEnded) return this.#close();
    if (this.#requests.busy) return;
    if (this.#clientEnded || (this.#draining && !this.#requests.midFrame))
      this.#state = 'finishing';
    if (this.#state === 'finishing' && this.#inFlight.empty && !this.#responses.midFrame)
      this.#close();
  }

  #fail(side: Side, error: unknown): void {
    if (this.#state === 'closing') return;
    this.#report(side, error);
    if (side === 'broker') return this.#close();
    // The requests before the bad one are with the broker, and deserve their answers.
    this.#requests.stop();
    this.#clientEnded = true;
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
    if (this.#state === 'closing') return;
    this.#state = 'closing';
    this.#lastProgress = Date.now();
    this.#requests.stop();
    this.#responses.stop();
    this.#liftBarrier();
    while (!this.#inFlight.empty) this.#inFlight.take().abandon?.();
    this.#client.end();
    this.#broker.end();
  }
}
