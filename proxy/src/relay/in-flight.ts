import { ProtocolError, type Exchange } from './exchange.ts';

/** A connection is not read while its unanswered requests are charged more memory than this. */
const MAX_BYTES = 4 << 20;
const BYTES_PER_REQUEST = 4096;

interface Entry {
  /** Undefined for a raw SASL token, which has no Kafka header. */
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

  /** Whether the next request must wait until a response has arrived. */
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

  /** Returns the exchange that this response belongs to, and leaves it in the queue. */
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
