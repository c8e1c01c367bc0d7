import { ProtocolError, type Exchange } from './exchange.ts';

/** A connection stops being read while its unanswered requests weigh more than this. */
const MAX_BYTES = 4 << 20;
const BYTES_PER_REQUEST = 4096;

interface Entry {
  /** A bare SASL token has none. */
  readonly correlationId: number | undefined;
  readonly exchange: Exchange;
  next?: Entry;
}

/** The requests that await a response. A broker answers them in order. */
export class InFlight {
  #first: Entry | undefined;
  #last: Entry | undefined;
  #bytes = 0;

  get empty(): boolean {
    return this.#first === undefined;
  }

  /** No further request may go out until a response has come. */
  get full(): boolean {
    return this.#bytes > MAX_BYTES || this.#last?.exchange.exclusive === true;
  }

  add(correlationId: number | undefined, exchange: Exchange): void {
    const entry: Entry = { correlationId, exchange, next: undefined };
    if (this.#first) this.#last!.next = entry;
    else this.#first = entry;
    this.#last = entry;
    this.#bytes += BYTES_PER_REQUEST + (exchange.bytes ?? 0);
  }

  /** The exchange that this response belongs to. It stays in flight. */
  match(response: Buffer): Exchange {
    if (this.#first === undefined) throw new ProtocolError('the broker answered no request');
    const { correlationId, exchange } = this.#first;
    if (
      correlationId !== undefined &&
      (response.length < 8 || response.readInt32BE(4) !== correlationId)
    ) {
      throw new ProtocolError(`the broker answered out of turn: request ${correlationId} was due`);
    }
    return exchange;
  }

  take(): Exchange {
    const { exchange, next } = this.#first!;
    this.#first = next;
    if (next === undefined) this.#last = undefined;
    this.#bytes -= BYTES_PER_REQUEST + (exchange.bytes ?? 0);
    return exchange;
  }
}
