import type { Outcome } from './pump.ts';

/** What to do about the response to one request. An empty object lets it pass. */
export interface Exchange {
  /** Asked with the start of the response. True lets it pass even though there is a `respond`. */
  readonly passes?: (start: Buffer) => boolean;
  readonly respond?: (frame: Buffer, lent: boolean) => Outcome | Promise<Outcome>;
  /** The response is going to the client's socket in this turn, be that still open or not. */
  readonly written?: () => void;
  /** The connection ended with no response. */
  readonly abandon?: () => void;
  /** The memory that it keeps until then. */
  readonly bytes?: number;
  /** No further request is looked at until this one is answered. */
  readonly exclusive?: boolean;
}

export const PASS: Exchange = {};

/** A request that is ready for the broker. It has no exchange if no response will come. */
export interface Forward {
  readonly frame: Buffer;
  readonly exchange?: Exchange;
}

/** A peer broke the protocol, or asked for what the proxy cannot do safely. */
export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';
}
